# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 15. How do I do all this on my data, and get it used?
#
# A trial's file lands on your desk with a question: should everyone get this treatment, or only some?
# This notebook takes you from that file to a report that a co-author can read. Until you name a file,
# it analyses the colon trial. Its advice holds whatever the data, so it never quotes a result.
#
# After this lesson (30 minutes, and 30 for the exercises) you can:
#
# - plan an analysis before you see any result, and run it on your own file;
# - read its report, and claim no more than the report shows;
# - name the steps from there to the clinic, and the people to take with you.

# %%
import hte_teach as ht

# %% [markdown] slide="A plan and a file go in, and a report comes out"
# ![Your plan and your file go into one analysis. It gives report.html, which you read and then share, and patients.csv, which you guard like your own file.](diagrams/15_plan_to_report.svg)
#
# **Your data stay on the machine that runs this notebook.** But the saved `patients.csv` has a row for
# each patient, and this notebook's output can show single values. Guard both as you do your file.

# %% [markdown] slide="Make five choices before you see any result"
# ## Plan first
#
# A choice made after seeing results tends to flatter them. So write these five down first, with your
# reasons and the date.
#
# | Choice | A good one |
# |:--|:--|
# | Outcome and horizon | Matters to patients, and many in both arms were followed that long |
# | Covariates | A short list, all known before treatment was assigned |
# | Modifiers | The few covariates that earlier evidence points to, or none |
# | Threshold | The benefit that just repays the burden of treatment |
# | Learner | Only one: the ensemble (lesson 11), unless you have a reason |

# %% [markdown] slide="The threshold comes from values, not from data"
# > Patients and their doctors would accept treating 20 people to prevent one event, but no more. What
# > is the threshold?
#
# It is 1 / 20, or 5 percentage points, which you write as 0.05. You needed no data to find it.

# %% [markdown] slide="The kind of outcome decides which settings you need"
# ## Fill in the settings
#
# Your file needs two arms and a row for each patient. Patients are taken as independent, so a
# cluster-randomised trial does not fit. Every analysis needs `FILE`, `TREATMENT`, `COVARIATES`,
# `THRESHOLD` and an outcome.
#
# | Your outcome | Its settings |
# |:--|:--|
# | An unwanted event, yes or no | `EVENT` |
# | The time to such an event | `EVENT`, `TIME`, `HORIZON`, `UNIT` |
# | The same, but another event can rule it out | Those four, and `COMPETING` |
# | A measurement, such as a pain score | `OUTCOME`, `BETTER`, `UNIT` |
#
# If your outcome is a good one, such as cure, make its absence the event. If death can come before your
# event, analyse "event or death", or read lesson 19 on `COMPETING`.

# %% [markdown]
# 1. **Make a copy** of this notebook, with **File > Save Notebook As**.
# 2. **Upload your file** with the upward arrow above JupyterLab's list of files, either beside this
#    notebook or beside the welcome page. It may be CSV, Excel, Stata, SPSS, SAS or R.
# 3. **Or give its whole path.** On Windows, put an `r` before the quotes, so that Python leaves the
#    backslashes alone: `FILE = r"C:\Users\me\trial.csv"`.
# 4. **Replace `None`** in the settings that you need, and leave the rest. Then choose
#    **Kernel > Restart Kernel and Run All Cells**, so that no earlier result lingers.

# %% tags=["hide-input"]
# This makes `logistic`, a model that you can give as PROPENSITY.
# isort: split
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

logistic = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8))

# %% tags=["parameters"]
# Always needed
FILE = None            # "my_trial.csv"
TREATMENT = None       # the column of arms: "arm"
TREATED = None         # its value for the treated, unless that is 1: "B"
COVARIATES = None      # ["age", "sex", "stage"]
THRESHOLD = None       # 0.05 for 5 points; for a measurement or time gained, in UNIT

# The outcome: either an unwanted event ...
EVENT = None           # its column: "status"
EVENT_VALUE = None     # its value for the event, unless that is 1: "dead", or [2, 3]
TIME = None            # the column of follow-up, if there is one: "follow_up"
HORIZON = None         # in the same unit as TIME: 24
UNIT = None            # "days", "weeks", "months" or "years"; for a measurement, "mmHg"
COMPETING = None       # the value for an event that rules yours out: "other death"
SCALE = None           # "time", to give benefit as event-free time gained (lesson 19)
# ... or a measurement
OUTCOME = None         # its column: "pain"
BETTER = None          # which way is good: "higher" or "lower"

# The rest of your plan, if you need it
MODIFIERS = None       # covariates named in advance: ["stage"]
LEARNER = None         # in place of the ensemble: ht.SLearner(interactions=["stage"])
RISK = None            # a column of risks from an external model, or "controls" (lesson 04)
PROPENSITY = None      # if not randomised: logistic (no quotes), or a column of probabilities
SECOND_OUTCOME = None  # a harm, as a 0/1 column: "bleeding"
COSTS = None           # {"wtp": 50_000, "cost": 3000, "qalys": 6, "currency": "euros"}

# Reading the file, and wording the report
READING = None         # {"missing": {"age": [99]}, "categorical": ["stage"]}
IDENTIFIER = None      # a column to copy into patients.csv: "patient_id"
LABELS = None          # {"status": "death", "control": "placebo", "treated": "aspirin"}
UNITS = None           # of the covariates: {"age": "years"}

# %% [markdown]
# Real files often need rows dropped or an outcome recoded. Do that in `prepare`, so that your file
# stays as it came and each change is on record. To use a line, remove its first `#` and the space after
# it, and adapt it. Drop patients only for reasons known before randomisation, or the arms may no longer
# be comparable. A column of Yes and No arrives here as 1 and 0, so compare it with those numbers.
#
# Missing covariates are filled in for you, with a note. A missing outcome stops the analysis: if you
# must drop those patients, report how many in each arm. Take care that recoding does not hide them.
# `table["rankin"] >= 3` would count a missing score as a good outcome, whereas `.map` leaves it missing.


# %%
def prepare(table):
    # print(table.head(3).T)                       # see every column, as it was read
    # table = table[table["arm"] != "low dose"]    # keep two of three arms
    # table = table.assign(poor=table["rankin"].map({0: 0, 1: 0, 2: 0, 3: 1, 4: 1, 5: 1, 6: 1}))  # EVENT = "poor"
    return table


# %% [markdown]
# ## Was the file read as you meant?
#
# The next cell reads the file and checks your settings, which `globals()` hands over. If some are
# wrong, it stops with a short message about what to mend.

# %% slide="Check the counts against the study's own paper" show="code"
trial, plan = ht.read_settings(globals())
trial

# %% [markdown] slide="Some mistakes give no error, so look for them"
# Do these counts match the study's own paper? Read any note printed above them, too. The library
# copes with titles, semicolons and decimal commas, and asks when in doubt (see
# [your own data](../course/your_data.md)). But some mistakes look like good data.
#
# | Mistake | What you would see | Remedy |
# |:--|:--|:--|
# | An age of 99 stands for "unknown" | A surprising maximum | `"missing"` in `READING` |
# | Numbers stand for categories | A mean for "hospital" | `"categorical"` in `READING` |
# | The arms are swapped | A benefit of the wrong sign | `TREATED` |
# | The event has a second code | Too few events | A list in `EVENT_VALUE` |
#
# Look for the first two below. `.describe()` summarises each covariate that was read as a number.

# %%
trial.data[trial.covariates].describe().round(1)

# %% [markdown]
# ## Read the report
#
# One call now does the work of the whole course, which takes from a few seconds to a minute or two.
# The two stars unpack your plan into named arguments, such as `threshold=`.

# %%
report = ht.analyse(trial, **plan)

# %% slide="The summary answers four questions"
report.show("summary")

# %% [markdown] slide="Each answer supports one claim, and no more"
# Keep these answers apart. Benefit can vary although no model predicts it, and a model can predict it
# without improving any decision.
#
# | If the report shows | You may write | What next |
# |:--|:--|:--|
# | The advice beats both simple policies | Individualising is supported | Validate it elsewhere |
# | Only that the model ranks patients | Acting on it is not shown to pay | Do not yet treat by it |
# | Only that benefit varies | It varies, but we cannot yet predict it | Test the leads in new data |
# | None of these | No evidence that benefit varies | Go by the average |
#
# The simple policies are lesson 13's single policies: treating everyone, and treating nobody. The
# validation section says whether the model ranks patients.
#
# Expect the table's last row, because most
# trials are sized for the average effect alone (lesson 11). It never means that everyone benefits
# alike. The other sections hold the evidence, and advice on reading each one follows it.

# %%
report.show("methods")

# %% [markdown]
# Check the numbers of patients, events and missing values. If a label reads like a column's name,
# give it words in `LABELS`.
#
# In a randomised trial, the arms differ only by chance. With a `PROPENSITY`, also run
# `ht.balance_table(trial)`, and improve the propensity model if a weighted difference is beyond 0.1
# (lesson 12). No table can show balance in what was never measured.

# %%
report.show("average")

# %% [markdown]
# The first column of results, before adjustment, should be close to the study's main finding.
# If it is not, stop and
# find out why. Then set the benefit beside your threshold. The nearer they are, the more decisions a
# model could change.

# %%
report.show("risk")

# %% [markdown]
# This is risk modelling (lesson 04). Judge the risk model first: with a c-statistic near 0.5 it cannot
# rank patients, and its quarters mean little. The wider the spread of risk, the more room benefit has
# to vary.
#
# Then look for a trend across the quarters, and not for one whose interval misses zero. A steady
# ratio usually gives more benefit at higher risk, so a large p-value for the ratio does not mean that
# everyone gains alike.
#
# As PATH advises, the risk model is normally fitted to both arms. But patients whom treatment fails then
# look sicker than they were. So when the covariates clearly change the benefit, the report fits its
# model to the control arm instead, and says so.

# %%
report.show("who")

# %% [markdown]
# Read the general test first (lesson 08), and then any modifiers that you named in advance. The other
# characteristics were found by searching, so go by their adjusted p-values. Some characteristic must
# come top of the list, even when none matters.
#
# Nor are the fitted model's coefficients evidence: a learner can spread its predictions when everyone
# benefits alike. The next section puts them to the test.

# %%
report.show("validation")

# %% [markdown] slide="A model must pass three checks in unseen patients"
# You met these checks in lesson 09 and lesson 10. The report's "targeting curve" is the TOC curve, and
# the area under it is AUTOC.
#
# | Question | Measure | What you hope for |
# |:--|:--|:--|
# | Is predicted benefit the right size? | Calibration slope | Near 1, and clear of 0 |
# | Do those ranked high gain more? | AUTOC | An interval above 0 |
# | Does acting on it pay? | The two gains | Both intervals above 0 |
#
# If an interval includes zero, its upper limit tells you how much the study could have missed. A gain
# of exactly 0 means that the model gave the same advice as that simple policy.
#
# These checks judge the learner, refitted to parts of your data. The final model has seen every
# patient, so only new data can test it. Where its interval for a patient crosses the threshold, it
# leaves that decision open.

# %% [markdown] slide="A second try is a second chance of a false finding"
# > Your planned analysis does not support individualising. A colleague tries four other learners at
# > three thresholds, and one of those twelve analyses does. What do you report?
#
# Report the planned analysis as your result, and all twelve as exploratory. Each interval allows for
# one try, so the best of many looks better than it is. The lucky one is a lead for another study.
#
# The next cell prices the advice, and shows nothing unless you gave `COSTS`.

# %%
report.show("value")

# %% [markdown]
# If you did, quote the *delivered* value with its interval, since the promised value can never be
# negative (lesson 14). Prices also imply a threshold of their own. If it is far from yours, this
# section and the summary judge different advice, and you should say why.

# %%
report.show("limits")

# %% [markdown] slide="The report cannot write these parts of your paper"
# Every item that is "left to the authors" is yours to write. Above all, only you know these:
#
# - **the question:** who the patients were, and why you chose this outcome, horizon and threshold;
# - **the plan:** what was fixed in advance, and every other analysis that you tried;
# - **the data:** whom you left out, and why;
# - **the meaning:** what should change in care, if anything, whichever way the result came out.

# %% [markdown]
# ## Save it
#
# Each run makes a new folder within `results`, beside the welcome page, and never overwrites an
# earlier one. It holds the report, its tables and figures, the fitted learner and `patients.csv`.
# If you gave the learner a model of your own, the learner is left out, since such a model may hold
# patients' records.
#
# The report opens in any browser, without a network. It lists no patients and pools rare categories,
# but read it yourself before you share it.

# %% tags=["nbval-ignore-output", "remove-output"]
report.save("../results")

# %% [markdown]
# <details><summary>Using the predictions</summary>
#
# `patients.csv` gives each patient's predicted `benefit`, with its `lower` and `upper` 95% limits. A
# difference in risk is a proportion there, so 0.05 is 5 points. Match it to another table by your
# `IDENTIFIER`, as in `other.merge(predictions, on="patient_id")`, and never by position:
# `row` counts only the patients whom `prepare` kept.
#
# These predictions come from a model that saw the same patients' outcomes, so they would flatter any
# plot against those outcomes. For such a plot use `ht.cross_predict(report.learner, trial)`, and take
# intervals from the report.
#
# For new patients, give a table with the same covariates to `report.learner.predict_benefit`. The
# report's numbers are in `report.tables`, as in `report.tables["validation"]`.
#
# </details>

# %% [markdown] slide="A good report is only the first stop on the road"
# ## The road to the clinic
#
# A model helps nobody until it is used, and even the best report only starts that work.
#
# ![Four stops in a row: report, validate, approve and implement, with an arrow back from the last to validation. Stakeholders take part at every stop.](diagrams/15_road_to_the_clinic.svg)
#
# 1. **Validate in the target population.** Say where the model will be used, freeze it, and test it in
#    such patients (lesson 12). That needs both arms, ideally randomised.
# 2. **Seek approval.** Software that guides treatment may be regulated as a medical device, so ask your
#    institution early. This course is for teaching and research, and has no such approval.
# 3. **Implement, and keep watching.** Test whether using the model improves outcomes, and for whom.
#    Check its calibration again as care changes.

# %% [markdown] slide="Ask the stakeholders before you fill in the settings"
# The **stakeholders** are the people who must live with the model, and any of them can stop it. Their
# answers shape your plan, so ask them at the start.
#
# | Who | Ask them |
# |:--|:--|
# | Patients | Which outcome matters, and what benefit is worth the burden? |
# | Clinicians | When do you decide, and what would make you trust a number? |
# | Payers | Which costs count, and what is a year of good health worth? |
# | Regulators | What evidence will you need? |
# | Health-record teams | Are the covariates at hand when the decision is made? |

# %% [markdown] slide="Plan first, and claim only what was shown"
# ## Recap
#
# - Fix the outcome and horizon, covariates, modifiers, threshold and learner before you see a result.
# - Check how the file was read, and reproduce the average effect, before you ask who benefits.
# - Individualising is supported only if it beats both simple policies in patients that the model has
#   not seen. "No evidence" is common, and worth reporting.
# - Validation elsewhere, approval and implementation come next, with the stakeholders throughout.

# %%
ht.quiz("15")

# %% [markdown]
# ## Further reading
#
# - Kent DM et al. The Predictive Approaches to Treatment effect Heterogeneity (PATH) Statement.
#   *Ann Intern Med* 2020;172:35-45.
# - Collins GS et al. TRIPOD+AI statement: updated guidance for reporting clinical prediction models
#   that use regression or machine learning methods. *BMJ* 2024;385:e078378.
# - Sperrin M, Riley RD, Collins GS, Martin GP. Targeted validation: validating clinical prediction
#   models in their intended population and setting. *Diagn Progn Res* 2022;6:24.
# - Janse RJ. "Moving beyond the mythical average individual" (talk, UMC Utrecht), from which we take
#   the road to the clinic.
