import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from lifelines import AalenAdditiveFitter, CoxPHFitter
from numpy.testing import assert_allclose
from scipy.special import logit
from scipy.stats import mannwhitneyu
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV

import hte_teach as ht


def test_a_patients_own_outcome_never_shapes_their_risk(colon, remake):
    changed = colon.data.copy()
    changed.loc[2, ["time", "death"]] = 3000, 0
    before, after = ht.baseline_risk(colon), ht.baseline_risk(remake(changed))
    assert before[2] == pytest.approx(after[2], abs=1e-12) and (before - after).abs().max() > 1e-3


def test_the_default_test_is_free_of_the_heterogeneity_that_in_sample_risk_invents():
    found = []
    for seed in range(60):
        trial = ht.simulate_trial(200, "null", outcome="binary", random_state=seed)
        in_sample = ht.TLearner().fit(trial).predict_risks(trial).risk_control
        found.append([ht.risk_interaction(trial, risk).coefficient for risk in (in_sample, None)])
    in_sample, default = np.mean(found, axis=0)
    assert in_sample < -0.25 and abs(default) < 0.15


def test_the_test_the_c_statistic_and_the_learner_equal_statsmodels_and_scipy():
    indo = ht.load_indo_rct()
    risk = ht.baseline_risk(indo)
    d = indo.data.assign(lp=logit(risk))
    fit = smf.logit("pancreatitis ~ trt * lp", d).fit(disp=0)
    assert ht.risk_interaction(indo, risk).p_value == pytest.approx(fit.pvalues["trt:lp"], abs=1e-4)
    cases, others = (risk[(d.trt == 0) & (d.pancreatitis == y)] for y in (1, 0))
    assert ht.risk_performance(indo).c_statistic == pytest.approx(
        mannwhitneyu(cases, others)[0] / 52 / 255
    )
    low, middle, high = d.lp.quantile([0.1, 0.5, 0.9])
    spline = (
        f"cr(lp, knots=[{middle}], lower_bound={low}, upper_bound={high}, constraints='center')"
    )
    for effect, formula in (
        ("constant", "trt + lp"),
        ("linear", "trt * lp"),
        ("spline", f"trt * {spline}"),
    ):
        fit = smf.logit(f"pancreatitis ~ {formula}", d).fit(disp=0)
        ours = ht.RiskLearner(effect, risk=risk).fit(indo).predict_benefit(indo)
        assert_allclose(
            ours, fit.predict(d.assign(trt=0)) - fit.predict(d.assign(trt=1)), atol=1e-5
        )


def test_external_models_are_read_off_the_step_function_and_stay_fitted(colon, remake):
    outside = ht.load_colon(arm="Lev").data.query("trt == 1")
    cox = CoxPHFitter().fit(outside, "time", "death", formula="age + nodes")
    expected = 1 - cox.predict_survival_function(colon.data).loc[:1826].iloc[-1]
    assert_allclose(ht.baseline_risk(colon, cox), expected)
    classifier = LogisticRegression().fit(outside[["nodes", "age"]], outside.death)
    for model in (cox, classifier, ht.TLearner().fit(remake(outside.assign(trt=outside.id % 2)))):
        risks = ht.baseline_risk(colon, model)
        by_model, by_value = (
            ht.cross_predict(ht.RiskLearner(risk=r), colon) for r in (model, risks)
        )
        pd.testing.assert_series_equal(by_model, by_value)


def test_an_external_formula_gets_each_column_as_it_was_fitted(colon, remake):
    numeric = remake(colon.data.astype({"differ": int}))
    for fitted_to, other in ((colon, numeric), (numeric, colon)):
        cox = CoxPHFitter().fit(fitted_to.data, "time", "death", formula="age + differ")
        expected = 1 - cox.predict_survival_function(fitted_to.data).loc[:1826].iloc[-1]
        assert_allclose(ht.baseline_risk(other, cox), expected)
    cox = CoxPHFitter().fit(colon.data, "time", "death", formula="differ")
    with pytest.raises(ValueError, match="'differ' is not a known category"):
        ht.baseline_risk(remake(numeric.data.replace({"differ": {3: 4}})), cox)


def test_bad_external_risks_are_refused(colon):
    for risk, message in (("age", "'age' is not a risk"), (LogisticRegression(), "fitted already")):
        with pytest.raises(ValueError, match=message):
            ht.risk_strata(colon, risk=risk)


def test_an_outside_model_that_would_mislead_is_refused(colon):
    d = ht.load_colon(arm="Lev").data
    X, short = d[["age", "nodes"]], d[(d.female == 0) | (d.time < 900)]
    with_treatment = ht.SLearner().fit(colon).predict_risks(colon)
    with_treatment = with_treatment.risk_treated.where(colon.treated, with_treatment.risk_control)
    for risk, message in (
        (
            LogisticRegression().fit(X, d.death.map({0: "well", 1: "dead"})),
            "classes 'dead', 'well'",
        ),
        (LogisticRegression().fit(X, d.death + 1), "classes 1, 2"),
        (LogisticRegression().fit(X, d.death * (1 + d.female)), "classes 0, 1, 2"),
        (LogisticRegression(class_weight="balanced").fit(X, d.death), "class_weight"),
        (LogisticRegression().fit(d[["age", "trt"]], d.death), "depend on the treatment"),
        (CoxPHFitter().fit(d, "time", "death", formula="age + trt"), "depend on the treatment"),
        (with_treatment, "depend on the treatment"),
        (
            CoxPHFitter(strata="female").fit(short, "time", "death", formula="age"),
            "'female' has a stratum",
        ),
    ):
        with pytest.raises(ValueError, match=message):
            ht.baseline_risk(colon, risk)
    with pytest.raises(ValueError, match="class_weight"):
        ht.TLearner(LogisticRegression(class_weight="balanced")).fit(colon)


def test_an_outside_model_that_does_not_suit_the_trial_is_refused(remake):
    ours, theirs = (ht.simulate_trial(1000, random_state=seed).data for seed in (0, 1))
    roles = {"event": "event", "horizon": 5, "covariates": ["age", "severity"]}

    def cox(frame=theirs, formula="age + severity"):
        return CoxPHFitter().fit(frame, "time", "event", formula=formula)

    trial, gaps = remake(ours, **roles), remake(ours.assign(age=ours.age.shift()), **roles)
    renamed = remake(ours.assign(arm=ours.trt), treatment="arm", **roles)
    plain = CoxPHFitter().fit(theirs[["age", "noise", "time", "event"]], "time", "event")
    for patients, risk, message in (
        (trial, ht.TLearner().fit(trial), "fitted to these same patients"),
        (trial, ht.TLearner().fit(remake(theirs, **roles | {"horizon": 1})), "predicts to time 1"),
        (trial, cox(theirs.assign(time=365 * theirs.time)), "unit of time"),
        (renamed, cox(formula="age + trt"), "depend on the treatment"),
        (gaps, cox(), "'age' is missing.*takes no gaps"),
        (gaps, LogisticRegression().fit(theirs[["age"]], theirs.event), "takes no gaps"),
        (remake(ours.drop(columns="noise"), **roles), plain, "no column 'noise'"),
    ):
        with pytest.raises(ValueError, match=message):
            ht.baseline_risk(patients, risk)


def test_a_formula_may_have_rs_dotted_names(colon, remake):
    dotted = remake(colon.data.assign(**{"ph.age": colon.data.age}))
    models = (
        CoxPHFitter().fit(dotted.data, "time", "death", formula=f"{age} + np.log(nodes + 1)")
        for age in ("age", "ph.age")
    )
    assert_allclose(*(ht.baseline_risk(dotted, model) for model in models))


def test_less_usual_outside_models_come_near_the_truth():
    trial, theirs = ht.simulate_trial(500), ht.simulate_trial(3000, random_state=1).data
    theirs = theirs.query("trt == 0")[["age", "severity", "female", "time", "event"]]
    spline = CoxPHFitter(baseline_estimation_method="spline", n_baseline_knots=2, strata="female")
    for model in (spline, AalenAdditiveFitter()):
        risk = ht.baseline_risk(trial, model.fit(theirs, "time", "event"))
        assert (risk - trial.data["true_risk_control"]).abs().mean() < 0.08


def test_class_weights_in_a_search_are_refused_and_recalibrated_ones_pass(colon):
    weighted = LogisticRegression(class_weight="balanced", max_iter=1000)
    with pytest.raises(ValueError, match="class_weight"):
        ht.baseline_risk(
            colon, model=GridSearchCV(LogisticRegression(), {"class_weight": ["balanced"]})
        )
    trial = ht.load_colon(500)
    risk = ht.baseline_risk(trial, model=CalibratedClassifierCV(weighted))
    assert risk.mean() == pytest.approx(ht.average_effect(trial).risk_control, abs=0.02)


def test_a_stratum_that_is_not_a_coded_covariate_is_named(colon):
    with pytest.raises(ValueError, match="strata=.*'differ=1'"):
        ht.SLearner(CoxPHFitter(strata="differ")).fit(colon)


def test_a_series_of_risks_serves_only_its_own_patients():
    trial, new = ht.simulate_trial(400), ht.simulate_trial(400, random_state=1).data
    by_series = ht.RiskLearner(risk=trial.data["true_risk_control"])
    by_name = ht.RiskLearner(risk="true_risk_control")
    pd.testing.assert_frame_equal(
        *(ht.bootstrap_benefit(k, trial, 5) for k in (by_series, by_name))
    )
    assert len(by_series.fit(trial).predict_benefit(trial.data.head())) == 5
    for others in (new, new.head(1), new.set_axis(new.index + 400)):
        with pytest.raises(ValueError, match="other patients.*column's name"):
            by_series.predict_benefit(others)


@pytest.mark.parametrize("centres", [1, 3])
def test_small_centres_leave_the_risk_model_sound(centres):
    gaps = []
    for seed in range(8):
        trial = ht.simulate_trial(600, outcome="binary", random_state=seed)
        frame = trial.data.assign(
            site=[f"small{k // 6}" if k < 6 * centres else "AB"[k % 2] for k in range(600)]
        )
        sites = ht.Trial(
            frame, treatment="trt", event="event", covariates=[*trial.covariates, "site"]
        )
        gaps.append(
            (ht.baseline_risk(sites) - frame.true_risk_control).abs().head(6 * centres).mean()
        )
    assert np.mean(gaps) < 0.11


def test_the_c_statistics_interval_is_that_of_a_bootstrap():
    trial = ht.simulate_trial(1000, outcome="binary")
    ours, controls = ht.risk_performance(trial, "true_risk_control"), trial.data.query("trt == 0")
    draws = (controls.sample(frac=1, replace=True, random_state=k) for k in range(300))
    spread = np.std([roc_auc_score(d.event, d.true_risk_control) for d in draws])
    assert (ours.c_statistic_upper - ours.c_statistic) / 1.96 == pytest.approx(spread, rel=0.1)
