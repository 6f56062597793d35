# An enew worker for R's pROC:  enew check 'exec:Rscript examples/proc.R'
suppressPackageStartupMessages({
  library(jsonlite)
  library(pROC)
})

# Left to itself, pROC picks the direction in which the classes' medians are in order.
curve <- function(given, direction) {
  roc(given$y_true, given$y_score, levels = c(0, 1), direction = direction, quiet = TRUE)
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
  if (request$formula == "roc-auc") return(list(value = as.numeric(auc(fitted))))
  list(value = list(1 - fitted$specificities, fitted$sensitivities, fitted$thresholds))
}

input <- file("stdin", "r")
while (length(line <- readLines(input, n = 1)) > 0) {
  request <- fromJSON(line)
  reply <- tryCatch(answer(request), error = function(e) {
    list(error = list(type = "Error", message = conditionMessage(e)))
  })
  # 17 digits keep a double whole. jsonlite writes infinities as "Inf".
  text <- toJSON(c(list(id = request$id), reply), auto_unbox = TRUE, digits = I(17), na = "string")
  cat(gsub('Inf"', 'Infinity"', text, fixed = TRUE), "\n", sep = "")
  flush(stdout())
}
