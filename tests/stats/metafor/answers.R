# Writes estimates.csv, which is simulated, and metafor's summaries of it: Rscript answers.R
library(metafor)
set.seed(1)
estimates <- do.call(rbind, lapply(1:60, function(feature) {
  k <- sample(2:8, 1)
  error <- exp(runif(k, log(0.05), log(0.6)))
  spread <- sample(c(0, 0.1, 0.5), 1)
  effect <- rnorm(k, rnorm(1, 0, 0.5), sqrt(error^2 + spread^2))
  data.frame(feature, cohort = sort(sample(8, k)), effect = round(effect, 4), error = round(error, 4))
}))
answers <- do.call(rbind, lapply(split(estimates, estimates$feature), function(own) {
  fit <- rma(own$effect, sei = own$error, method = "REML", test = "knha",
             control = list(threshold = 1e-12, stepadj = 0.5, maxiter = 10000))
  data.frame(effect = fit$b[1], low = fit$ci.lb, high = fit$ci.ub, p_value = fit$pval,
             tau2 = fit$tau2, i2 = fit$I2 / 100)
}))
write.csv(estimates, "estimates.csv", row.names = FALSE)
write.csv(signif(answers, 8), "answers.csv", row.names = FALSE)
