# Times glmnet on F's penalty path and fastglm on DE. Reads the problem as JSON from standard
# input, and writes each peer's seconds, fitted means and version to standard output.

problem <- jsonlite::fromJSON(file("stdin"))

median_seconds <- function(work, repeats) {
  median(replicate(repeats, {
    start <- Sys.time()
    work()
    as.numeric(Sys.time() - start, units = "secs")
  }))
}

glmnet_path <- function(alpha) {
  glmnet::glmnet(
    problem$x, problem$y,
    family = MASS::negative.binomial(theta = 1 / alpha),
    offset = problem$offset,
    penalty.factor = problem$penalised,
    lambda = problem$lambdas * mean(problem$penalised), # glmnet rescales the factors to mean 1
    standardize = FALSE,
    control = list(thresh = 1e-8) # the default is no faster, and can fail at lambda_max
  )
}

glmnet_means <- function(ratio) {
  fit <- glmnet_path(problem$alpha[ratio])
  predict(fit, problem$x, newoffset = problem$offset, type = "response")[, ratio]
}

fastglm_bands <- function() {
  fastglm::fastglm_nb(problem$de_x, problem$y, offset = problem$offset)
}

result <- list(
  glmnet = list(
    mu = lapply(seq_along(problem$alpha), glmnet_means),
    seconds = median(sapply(problem$alpha, \(alpha) median_seconds(\() glmnet_path(alpha), 3))),
    version = format(packageVersion("glmnet"))
  ),
  fastglm = list(
    mu = fastglm_bands()$fitted.values,
    seconds = median_seconds(fastglm_bands, 51),
    version = format(packageVersion("fastglm"))
  )
)
cat(jsonlite::toJSON(result, digits = NA, auto_unbox = TRUE))
