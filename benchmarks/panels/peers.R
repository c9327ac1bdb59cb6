# glmnet on one split. Arguments: a folder of raw arrays, the rows, the columns and the family.
suppressMessages(library(glmnet))
given <- commandArgs(trailingOnly = TRUE)
folder <- given[1]
n_columns <- as.integer(given[2])
family <- given[3]
read <- function(name, n_columns) {
  path <- file.path(folder, name)
  matrix(readBin(path, "double", file.size(path) / 8), ncol = n_columns, byrow = TRUE)
}
x <- read("x", n_columns)
new <- read("new", n_columns)
y <- read("y", if (family == "cox") 2 else 1)
if (family == "cox") colnames(y) <- c("time", "status")
set.seed(1)
scores <- list()
seconds <- list()
for (name in c("ridge", "elastic net")) {
  alpha <- if (name == "ridge") 0 else 0.5
  used <- system.time(fit <- cv.glmnet(x, y, family = family, alpha = alpha))
  seconds[[name]] <- used[["user.self"]] + used[["sys.self"]]
  scores[[name]] <- drop(predict(fit, new, s = "lambda.min"))
}
path <- glmnet(x, y, family = family, dfmax = 40, nlambda = 300)
for (size in c(5, 10, 20)) {
  last <- max(which(path$df <= size))
  scores[[paste("lasso", size)]] <- drop(predict(path, new, s = path$lambda[last]))
}
write.csv(data.frame(scores, check.names = FALSE), file.path(folder, "scores"), row.names = FALSE)
write.csv(data.frame(seconds, check.names = FALSE), file.path(folder, "seconds"), row.names = FALSE)
