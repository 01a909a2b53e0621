# Writes the R files that test_reading.py reads. Run it from the project's root.
colon <- read.csv("hte_teach/data/bundled/colon.csv")
colon <- head(subset(colon, etype == 2 & rx != "Lev"), 80)
trial <- with(colon, data.frame(
  id, arm = factor(rx), age, bmi = 20 + (id * 7) %% 130 / 10,
  site = c("C\u00f4lon droit", "Left side", "None")[id %% 3 + 1],
  obstruct = obstruct == 1, nodes, time, status,
  differ = factor(differ), entry = as.Date("2020-01-01") + id
))
saveRDS(trial, "tests/files/samples/trial.rds")
first <- head(trial, 3)
class(first) <- c("tbl_df", "tbl", "data.frame")
first$remark <- c("a", NA, "b")
first$seen <- c(TRUE, NA, FALSE)
first$grade <- factor(c("low", NA, "high"), c("low", "high"))
first$visits <- list(1:2, 3, 4:6)
horizon <- 1826
save(trial, first, horizon, file = "tests/files/samples/several.RData")

# Columns that an analysis does not use, and SPSS's missing codes as haven keeps them.
awkward <- trial
awkward$outcome <- survival::Surv(trial$time, trial$status)
awkward$scaled <- scale(cbind(trial$age, trial$bmi))
awkward$nodes <- haven::labelled_spss(ifelse(is.na(trial$nodes), 99, trial$nodes), na_values = 99)
awkward$score <- haven::labelled_spss(c(-9, -8, 3:80), na_range = c(-9, -1))
awkward$coded <- haven::labelled(1 * (trial$arm == "Obs"), c(Active = 0, Placebo = 1))
tags <- haven::tagged_na("a", "b")
awkward$tagged <- haven::labelled(c(tags, 3:80), setNames(tags, c("Refused", "Unknown")))
awkward$sex <- haven::labelled(rep(c("M", "F"), 40), c(Male = "M", Female = "F"))
awkward$z <- scale(trial$age)
awkward$visit <- structure(c(NA, 18000L + 1:79), class = c("IDate", "Date"))
awkward$smoker <- addNA(factor(rep(c("yes", "no", NA), length.out = 80)))
saveRDS(transform(trial, age = factor(age)), "tests/files/samples/factor.rds")
saveRDS(awkward, "tests/files/samples/awkward.rds")
plain <- transform(trial[1:9], arm = as.character(arm), obstruct = 1 * obstruct)
suppressWarnings(haven::write_sas(plain, "tests/files/samples/trial.sas7bdat"))
# trial.xls holds the table of trial.sas7bdat under a title. It was written with Python's xlwt.
