# Calls the panelboot program.

failure <- function(message, class) {
  errorCondition(message, class = c(class, "panelboot_error"))
}

refuse <- function(...) stop(failure(paste0(...), "panelboot_input_error"))

# A job script tells a run that can carry on from one that failed by the status 75.
stopped_early <- function() {
  condition <- failure("stopped early: the same call carries on", "panelboot_stopped")
  if (interactive()) stop(condition)
  signalCondition(condition)
  quit(save = "no", status = 75)
}

find_program <- function() {
  wanted <- Sys.getenv("PANELBOOT")
  if (!nzchar(wanted)) wanted <- "panelboot"
  found <- Sys.which(path.expand(wanted))
  if (nzchar(found)) return(unname(found))
  stop(failure(paste0("cannot find the program ", dQuote(wanted, FALSE),
                      ": put it on the PATH, or its path in PANELBOOT"), NULL))
}

# 100000 is not 1e+05.
as_text <- function(x) {
  text <- as.character(x)
  if (is.double(x) && is.numeric(x)) {
    whole <- which(x == round(x))
    text[whole] <- sprintf("%.0f", x[whole])
  }
  enc2utf8(text)
}

as_words <- function(options) {
  if (!all(nzchar(names(options)))) refuse("further arguments must be named, as in exact = TRUE")
  options <- Filter(function(value) !is.null(value) && !isFALSE(value), options)
  values <- vapply(options, function(x) if (isTRUE(x)) "" else paste0("=", as_text(x)), "")
  paste0("--", gsub("_", "-", names(options)), values)
}

# write.csv would round numbers to 15 digits.
write_table <- function(data, path) {
  quoted <- function(x) paste0('"', gsub('"', '""', as_text(x), fixed = TRUE), '"')
  cells <- function(x) {
    distinct <- unique(x) # a panel repeats most of its values
    text <- if (is.numeric(x)) sprintf("%.17g", distinct) else quoted(distinct)
    replace(text, is.na(distinct), "")[match(x, distinct)]
  }
  rows <- do.call(paste, c(unname(lapply(data, cells)), sep = ","))
  writeLines(c(paste(quoted(names(data)), collapse = ","), rows), path, useBytes = TRUE)
}

# The results of `panelboot run`, or NULL if it was stopped early.
call_program <- function(protocol, data, out, words, scratch, progress) {
  if (is.list(protocol)) {
    jsonlite::write_json(protocol, file.path(scratch, "protocol"), auto_unbox = TRUE,
                         digits = NA, null = "null", json_verbatim = TRUE)
    protocol <- file.path(scratch, "protocol")
  }
  if (is.data.frame(data)) {
    write_table(data, file.path(scratch, "data"))
    data <- file.path(scratch, "data")
  }
  files <- c(normalizePath(protocol, mustWork = FALSE),
             paste0(c("--data=", "--out="), path.expand(c(data, out))))
  screen <- tempfile()
  process <- processx::process$new(
    find_program(), c("run", "--progress-lines", files, words), stdout = screen, stderr = "|",
    env = c("current", R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = ""),
    encoding = "UTF-8"
  )
  on.exit(if (process$is_alive()) {
    process$signal(tools::SIGUSR1) # each rank keeps what it has finished
    process$read_all_error()
  })
  on.exit(unlink(screen), add = TRUE)
  error <- gsub(paste0(scratch, "/"), "", follow(process, progress, scratch), fixed = TRUE)
  status <- process$wait()$get_exit_status()
  if (status == 0) return(structure(read(out), account = readLines(screen, encoding = "UTF-8")))
  if (status == 75) return(NULL)
  if (status == 2) refuse(error)
  stop(failure(trimws(paste0(error, "\n(panelboot ended with status ", status, ")")), NULL))
}

# Shows the progress and whatever is printed, but for the error. Returns that, or else the last
# lines, which a launcher or a refused option may have left.
follow <- function(process, progress, scratch) {
  error <- last <- character()
  stage <- ""
  bar <- NULL
  on.exit(if (!is.null(bar)) close(bar))
  while (process$is_incomplete_error()) {
    process$poll_io(-1)
    for (line in process$read_error_lines()) {
      parts <- regmatches(line, regexec("(.*)progress (\\S+) (\\d+) (\\d+)$", line))[[1]]
      if (length(parts) > 0) line <- parts[2]
      if (length(error) > 0 || startsWith(line, "panelboot: ")) {
        error <- c(error, line)
      } else if (nzchar(line)) {
        message(line)
        last <- utils::tail(c(last, line), 3)
      }
      # By then every rank has its inputs: leave none to a kill.
      if (identical(parts[3], "replicates")) unlink(scratch, recursive = TRUE)
      if (length(parts) == 0 || !progress) next
      if (parts[3] != stage) {
        if (!is.null(bar)) close(bar)
        message(stage <- parts[3])
        bar <- utils::txtProgressBar(max = max(1, as.numeric(parts[5])), style = 3, file = stderr())
      }
      utils::setTxtProgressBar(bar, as.numeric(parts[4]))
    }
  }
  sub("^panelboot: ", "", paste(if (length(error) > 0) error else last, collapse = "\n"))
}
