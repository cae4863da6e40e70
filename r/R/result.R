# A run's files, as data frames.

read <- function(directory) {
  manifest <- file.path(directory, "manifest.json")
  if (!file.exists(manifest)) {
    refuse(directory, " holds no results; for an unfinished run, ",
           "`panelboot report` writes those that there are so far")
  }
  files <- grep("\\.csv$", names(jsonlite::read_json(manifest)), value = TRUE)
  tables <- lapply(file.path(directory, files), read_table)
  names(tables) <- sub("\\.csv$", "", files)
  summary <- jsonlite::read_json(file.path(directory, "summary.json"), simplifyVector = TRUE)
  structure(c(list(directory = normalizePath(directory), summary = summary), tables),
            class = "panelboot_result")
}

read_table <- function(path) {
  rows <- function(classes, ...) {
    utils::read.csv(path, colClasses = classes, na.strings = "", check.names = FALSE,
                    encoding = "UTF-8", ...)
  }
  # Names may look like numbers.
  texts <- c("area", "cluster", "cluster_left_out", "code", "message", "name", "region")
  first <- rows(NA, nrows = 1)
  classes <- ifelse(names(first) %in% texts, "character", NA)
  # R is far quicker if told which columns are numbers. These long tables have no mixed column.
  if (basename(path) %in% c("replicates.csv", "exact.csv")) {
    classes[is.na(classes) & vapply(first, is.numeric, NA)] <- "numeric"
    classes[1] <- NA
  }
  table <- rows(classes)
  # The apostrophe keeps a spreadsheet from taking text for a formula.
  unguarded <- function(x) if (is.character(x)) sub("^'(?=[-=+@])", "", x, perl = TRUE) else x
  names(table) <- unguarded(names(table))
  table[] <- lapply(table, unguarded)
  table
}

table_names <- function(x) toString(setdiff(names(x), c("directory", "summary")))

as.data.frame.panelboot_result <- function(x, ...) {
  estimates <- x$summary[["estimates"]]
  if (is.null(estimates)) stop("this study has no one table: choose among ", table_names(x))
  known <- function(value, size = 1) if (is.null(value)) rep(NA_real_, size) else value
  rows <- lapply(estimates, function(estimate) {
    ends <- unlist(lapply(estimate$intervals, known, 2))
    names(ends) <- paste0(rep(names(estimate$intervals), each = 2), c("_lower", "_upper"))
    c(vapply(estimate[c("value", "standard_error", "bias")], known, 0), ends)
  })
  as.data.frame(do.call(rbind, rows))
}

print.panelboot_result <- function(x, digits = 5, ...) {
  summary <- x$summary
  if (is.null(summary[["estimates"]])) {
    writeLines(c(attr(x, "account"),
                 paste0("A run in ", x$directory, ", with the tables ", table_names(x), ".")))
    return(invisible(x))
  }
  draws <- summary[[summary$estimates_from]]
  cat(sprintf("%g%% t intervals, from %d of %d resamples of %d clusters\n",
              100 * summary$bootstrap$level, draws$complete, draws$planned, summary$clusters))
  print(as.data.frame(x)[1:5], digits = digits, ...)
  writeLines(strwrap(as.character(summary$caveats)))
  invisible(x)
}
