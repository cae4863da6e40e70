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

glmnet_path <- function(alpha, threshold) {
  glmnet::glmnet(
    problem$x, problem$y,
    family = MASS::negative.binomial(theta = 1 / alpha),
    offset = problem$offset,
    penalty.factor = problem$penalised,
    lambda = problem$lambdas * mean(problem$penalised), # glmnet rescales the factors to mean 1
    standardize = FALSE,
    control = list(thresh = threshold)
  )
}

# At lambda_max glmnet's step control fails unless its inner threshold is tight enough, so it gets
# the loosest that works. Its default, 1e-7, is no faster.
glmnet_at <- function(ratio) {
  alpha <- problem$alpha[ratio]
  for (threshold in 10^-(8:14)) {
    fit <- try(glmnet_path(alpha, threshold), silent = TRUE)
    if (!inherits(fit, "try-error")) break
  }
  list(
    seconds = median_seconds(\() glmnet_path(alpha, threshold), 3),
    mu = predict(fit, problem$x, newoffset = problem$offset, type = "response")[, ratio]
  )
}

fastglm_bands <- function() {
  fastglm::fastglm_nb(problem$de_x, problem$y, offset = problem$offset)
}

paths <- lapply(seq_along(problem$alpha), glmnet_at)
result <- list(
  glmnet = list(
    mu = lapply(paths, \(path) path$mu),
    seconds = median(sapply(paths, \(path) path$seconds)),
    version = format(packageVersion("glmnet"))
  ),
  fastglm = list(
    mu = fastglm_bands()$fitted.values,
    seconds = median_seconds(fastglm_bands, 51),
    version = format(packageVersion("fastglm"))
  )
)
cat(jsonlite::toJSON(result, digits = NA, auto_unbox = TRUE))
