# Puts a call's arguments in files, and runs the study.

bootstrap <- function(data, statistic, cluster, replicates = 1999, seed = 1, out, ranks = 1,
                      weights = FALSE, level = 0.95, progress = interactive(), ...) {
  stopifnot(is.data.frame(data), is.null(cluster) || is.character(cluster) && length(cluster) == 1)
  statistic <- match.fun(statistic)
  if (!is.null(cluster) && sum(names(data) == cluster) != 1) {
    refuse("`data` must have one column ", dQuote(cluster, FALSE), "; it has ",
           toString(names(data)))
  }
  if (nrow(data) == 0) refuse("`data` has no rows")
  added_column(data, weights)
  clusters <- clusters_of(data, cluster)
  column <- if (is.null(cluster)) "row" else cluster
  protocol <- list(study = "statistic", columns = list(cluster = column), literal_clusters = TRUE,
                   bootstrap = list(seed = structure(as_text(seed), class = "json"), level = level))

  with_scratch(out, function(scratch) {
    # The program needs only the clusters, and something that changes when the rows do.
    table <- data.frame(clusters$names, tabulate(clusters$codes), "same")
    names(table) <- c(column, "rows_in_cluster", "data_hash")
    table$data_hash[1] <- digest(data, file.path(scratch, "rows"))
    saved <- file.path(scratch, "statistic")
    session <- list(globals = globals_of(statistic), packages = .packages(),
                    options = options("contrasts", "na.action"), generator = RNGkind())
    write_bytes(serialize(c(session, list(statistic = statistic, data = data, weights = weights,
                                          codes = clusters$codes)), NULL, xdr = FALSE), saved)
    child <- c(file.path(R.home("bin"), "Rscript"), "--vanilla", "--default-packages=NULL",
               "-e", "panelboot:::serve_saved(commandArgs(TRUE))", saved)
    options <- as_words(list(ranks = ranks, replicates = replicates, ...))
    call_program(protocol, table, out, c(options, "--", child), scratch, progress)
  })
}

run <- function(protocol, data, out, ranks = 1, progress = interactive(), ...) {
  options <- as_words(list(ranks = ranks, ...))
  with_scratch(out, function(scratch) call_program(protocol, data, out, options, scratch, progress))
}

# In a Slurm job the scratch directory is beside `out`, which every node can read.
with_scratch <- function(out, work) {
  force(out)
  home <- if (nzchar(Sys.getenv("SLURM_JOB_ID"))) dirname(path.expand(out)) else tempdir(TRUE)
  scratch <- tempfile(".panelboot-", home)
  dir.create(dirname(scratch), FALSE, recursive = TRUE)
  dir.create(scratch, mode = "0700")
  result <- tryCatch(work(normalizePath(scratch)), finally = unlink(scratch, recursive = TRUE))
  if (is.null(result)) stopped_early() else result
}

write_bytes <- function(bytes, path) {
  connection <- file(path, "wb")
  on.exit(close(connection))
  writeBin(bytes, connection)
}

# Of the values alone: R's version, and how it holds or marks them, play no part.
digest <- function(data, path) {
  plain <- function(x) {
    if (is.character(x) || is.factor(x)) enc2utf8(as.character(x)) else unclass(x)
  }
  bytes <- serialize(lapply(data, plain), NULL, xdr = FALSE, version = 2)
  bytes[1:14] <- as.raw(0)
  write_bytes(bytes, path)
  paste0("md5:", tools::md5sum(path))
}

# What a function needs of the workspace, which is not saved with it: the variables that its code
# names, those that theirs does, and any S3 method.
globals_of <- function(statistic) {
  found <- list()
  seen <- character()
  look_up <- function(name, home) {
    while (!exists(name, home, inherits = FALSE)) {
      if (identical(home, globalenv()) || identical(home, emptyenv())) return()
      home <- parent.env(home)
    }
    key <- paste(format.default(home), name)
    if (nzchar(environmentName(home)) && !identical(home, globalenv()) || key %in% seen) return()
    seen <<- c(seen, key)
    value <- tryCatch(get(name, home), error = function(missing_argument) NULL)
    if (identical(home, globalenv())) found[name] <<- list(value)
    visit(value, home)
  }
  visit <- function(x, home) {
    if (is.function(x) || is.language(x)) {
      if (!is.null(environment(x))) home <- environment(x)
      if (!isNamespace(home)) for (name in unique(words_in(x))) look_up(name, home)
    } else if (is.list(x) && !is.data.frame(x)) {
      lapply(unclass(x), visit, home)
    }
  }
  visit(statistic, globalenv())
  methods <- grep(".", ls(globalenv()), fixed = TRUE, value = TRUE)
  for (name in methods) if (is.function(globalenv()[[name]])) look_up(name, globalenv())
  found
}

# Short strings count too, for get("name") and do.call("name", ...).
words_in <- function(code) {
  if (is.function(code)) code <- c(formals(code), body(code))
  if (is.symbol(code) || is.character(code)) {
    words <- as.character(code)
    words[!is.na(words) & nchar(words, "bytes") %in% 1:256]
  } else if (is.language(code) || is.list(code)) {
    unlist(lapply(as.list(code), words_in), use.names = FALSE)
  }
}
