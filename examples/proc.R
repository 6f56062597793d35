# An enew worker for R's pROC:  enew check 'exec:Rscript examples/proc.R'
suppressPackageStartupMessages({
  library(jsonlite)
  library(pROC)
})

# Left to itself, pROC picks the direction in which the classes' medians are in order.
curve <- function(given, direction) {
  roc(given$y_true, given$y_score, levels = c(0, 1), direction = direction, quiet = TRUE)
}

# jsonlite writes at most 15 digits, and a double needs 17.
exactly <- function(x) {
  text <- sub("(-?)Inf", '"\\1Infinity"', sprintf("%.17g", x))
  structure(paste0("[", paste(text, collapse = ","), "]"), class = "json")
}

answer <- function(request) {
  if (request$op == "hello") {
    return(list(
      protocol = 1, name = "pROC", version = as.character(packageVersion("pROC")),
      runtime = R.version.string,
      implementations = list(
        list(formula = "roc-auc", call = "auc"),
        list(formula = "roc-auc", call = "auc", label = "auto",
             conventions = list(direction = "by the class medians")),
        list(formula = "roc", call = "roc")
      )
    ))
  }
  fitted <- curve(request$arguments, if (request$label == "auto") "auto" else "<")
  if (request$formula == "roc-auc") return(list(value = exactly(auc(fitted))))
  list(value = lapply(list(1 - fitted$specificities, fitted$sensitivities, fitted$thresholds), exactly))
}

input <- file("stdin", "r")
while (length(line <- readLines(input, n = 1)) > 0) {
  request <- fromJSON(line)
  reply <- tryCatch(answer(request), error = function(e) {
    list(error = list(type = "Error", message = conditionMessage(e)))
  })
  cat(toJSON(c(list(id = request$id), reply), auto_unbox = TRUE, json_verbatim = TRUE), "\n")
  flush(stdout())
}
