"""What the columns mean: mistakes are refused by name, and ordinary data pass."""

import numpy as np
import pandas as pd
import pytest

import hte_teach as ht

BASE = ht.load_colon().data
RNG = np.random.default_rng(0)
SOME = BASE.index % 20 == 0
DAYS = pd.Series(pd.to_datetime(RNG.integers(150, size=619), unit="D", origin="2020-01-01"))
CENTRE = BASE["id"] % 12


def plus(values, name="x"):
    return BASE.assign(**{name: values}), {"covariates": ["age", "nodes", name]}


def stacked(**columns):
    return pd.concat([BASE.assign(**{k: v[copy] for k, v in columns.items()}) for copy in (0, 1)])


REFUSED = {
    "CNSR": (BASE.assign(CNSR=1 - BASE.death), {"event": "CNSR"}, "censoring.*event_value="),
    "alive": (BASE.assign(alive=1 - BASE.death), {"event": "alive"}, "censoring.*event_value="),
    "flag shown by the data": (
        BASE.assign(death=1 * (BASE.time >= 2000), time=BASE.time.clip(upper=2000)),
        {},
        "censoring",
    ),
    "visits": (stacked(visit=[1, 2]), {}, "'id' repeats 1.*one row for each"),
    "visits without a name": (stacked(visit=[1, 2]).drop(columns="id"), {}, "one row for each"),
    "one patient twice": (pd.concat([BASE, BASE.head(1)]), {}, "'id' repeats"),
    "crossover trial": (stacked(trt=[BASE.trt, 1 - BASE.trt]), {}, "'id' repeats"),
    "imputed copies": (stacked(**{".imp": [1, 2]}), {}, "multiple imputation"),
    "clusters": (BASE.assign(practice=CENTRE, trt=CENTRE % 2), {}, "cluster-randomised.*grf"),
    "cause of death": (
        *plus(np.where(BASE.death, "cause " + (BASE.id % 3).astype(str), "none")),
        "'x' gives away 'death'",
    ),
    "blank for the living": (*plus(BASE.age.where(BASE.death == 1)), "'x' gives away 'death'"),
    "dead by the horizon": (*plus(BASE.death * (BASE.time <= 1826)), "'x' gives away 'death'"),
    "age at last contact": (*plus((BASE.age + BASE.time / 365).round()), "gives away 'time'"),
    "log of follow-up": (*plus(np.log(BASE.time)), "'x' gives away 'time'"),
    "followed for two years": (*plus(BASE.time > 730), "'x' gives away 'time'"),
    "percent": (*plus(BASE.age.astype(str) + "%"), "'x' is not a number.*unit"),
    "unit": (*plus(BASE.age.astype(str) + " kg/m2"), "'x' is not a number"),
    "blood pressure": (*plus((BASE.age + 80).astype(str) + "/80"), "'x' is not a number"),
    **{
        f"date as {form}": (*plus(DAYS.dt.strftime(form)), "'x' holds dates")
        for form in ("%d%b%Y", "%B %d, %Y", "%Y-%m", "%d.%m.%y", "%b %Y")
    },
    **{
        f"code {code}": (*plus(BASE.age.mask(SOME, code)), f"'x' holds {code}.*missing=")
        for code in (999, -9, -99, -1, 9999)
    },
    "one 999": (*plus(BASE.age.mask(BASE.index == 0, 999)), "holds 999"),
    "9 among 0 and 1": (*plus(BASE.female.mask(SOME, 9)), "holds 9"),
    "code in the follow-up": (
        BASE.assign(time=BASE.time.mask(SOME, 99999)),
        {},
        "'time' holds 99999",
    ),
    "the other arm's chance": (
        BASE[(BASE.trt == 1) | (BASE.id % 3 == 0)],
        {"propensity": 0.25},
        "arms contradict",
    ),
    "the other arm's column": (
        BASE[(BASE.trt == BASE.female) | (BASE.id % 3 == 0)].assign(p=0.75 - BASE.female / 2),
        {"propensity": "p"},
        "arms contradict",
    ),
    "few events by the horizon": (BASE, {"horizon": 120}, "more covariates than events.*horizon"),
    "other deaths as censored": (
        BASE.assign(
            death=BASE.death.map({0: "alive", 1: "dead, cancer"}).mask(SOME, "dead, other")
        ),
        {"event_value": "dead, cancer"},
        "competing=",
    ),
    "event in two spellings": (
        BASE.assign(death=BASE.death.map({0: "a", 1: "d"}).mask(SOME, "D")),
        {"event_value": "d"},
        "letter case",
    ),
    "grades": (
        BASE.assign(death=BASE.id % 5),
        {"time": None, "horizon": None, "event_value": 4},
        "ordinal",
    ),
    "lost, with no times": (
        BASE.assign(death=BASE.death.map({0: "no", 1: "yes"}).mask(SOME, "lost")),
        {"time": None, "horizon": None, "event_value": ["yes"]},
        "unknown",
    ),
    "a measurement as the event": (BASE, {"event": "age", "covariates": []}, "outcome=.*better="),
}
MEASURED = {"event": None, "time": None, "horizon": None, "outcome": "time"}
REFUSED |= {
    "no better": (BASE, MEASURED, "better="),
    "ordinal": (
        BASE.assign(time=BASE.id % 6),
        MEASURED | {"better": "lower"},
        "ordinal.*event_value=",
    ),
    "competing with time gained": (BASE, {"competing": 0, "scale": "time"}, "List every kind"),
}
SCORE = RNG.normal(150, 15, 619).round()
LATER = (SCORE - 3 * BASE.trt + RNG.normal(0, 10, 619)).round()
GRADES = {"time": None, "horizon": None, "event_value": [3, 4, 5, 6]}


def measured_with(values):
    frame = BASE.assign(time=LATER, before=SCORE, x=values)
    return frame, MEASURED | {"better": "lower", "covariates": ["age", "before", "x"]}


def visits(name):
    frame = BASE.rename(columns={"id": name})
    return pd.concat([frame, frame.head(25).assign(time=90, death=0)])


for name in ("OSCENS", "pfsCensor", "survival_28d", "relapse_free", "no_event"):
    REFUSED[name] = BASE.assign(**{name: 1 - BASE.death}), {"event": name}, "event_value="
for name in ("placebo", "is_control", "Usual care"):
    REFUSED[name] = BASE.assign(**{name: 1 - BASE.trt}), {"treatment": name}, "treated=0"
for name in ("study_id", "participant", "MRN", "Nummer", "kit"):
    REFUSED[f"visits by {name}"] = visits(name), {}, f"'{name}' repeats"
for code in (9, 99, -99, "NE", "Not evaluable", "UNK", "LTFU", "#ERROR"):
    grades = (BASE.id % 7).astype(object).mask(SOME, code)
    REFUSED[f"grade {code}"] = BASE.assign(death=grades), GRADES, "unknown"
for code in (999999, 9997, 7777, 999.99, 9999.9, 666, -8, -2):
    REFUSED[f"code {code}"] = *plus(BASE.age.mask(SOME, code)), f"'x' holds {code}.*missing="
for months in (12, 24, 60):
    REFUSED[f"{months} months"] = BASE, {"horizon": months}, "looks like months"
REFUSED |= {
    "percent change": (*measured_with((100 * (LATER / SCORE - 1)).round(1)), "'x'.* gives away"),
    "change": (*measured_with(LATER - SCORE), "'x'.* gives away"),
    "responder": (*measured_with(LATER < 140), "'x' gives away 'time'"),
    "rank of the outcome": (*measured_with(LATER.rank() ** 3), "'x' gives away 'time'"),
    "two eyes": (stacked(trt=[0, 1], nodes=[BASE.nodes, BASE.nodes + 1]), {}, "'id' repeats"),
    "two codes": (*plus((BASE.id % 41).mask(SOME, -9).mask(BASE.index < 3, -1)), "holds -9"),
    "a mistyped grade": (BASE.assign(death=BASE.id % 7), GRADES | {"event_value": [4, 55]}, "=55"),
    "dose": (*plus(BASE.trt * SCORE), "'x' gives away 'trt'"),
    "weeks and days": (*plus([f"{k // 7:.0f}+{k % 7:.0f}" for k in SCORE]), "'x' is not a number"),
    "Y or blank": (BASE.assign(death=BASE.death.map({1: "Y"})), {"event_value": "Y"}, "means no"),
}
PASSING = {
    "base excess": plus(np.append([-8, -6, -4, -2, -1], RNG.integers(0, 12, 614))),
    "saturation": plus(94 + BASE.id % 6),
    "pooled studies": (
        BASE.assign(study_id=CENTRE, year=1990 + CENTRE),
        {"covariates": ["age", "year"]},
    ),
    "a blinded code": (BASE.assign(rand_code=BASE.trt * 6 + CENTRE % 6), {}),
    "a low saturation": plus(np.append([88, 88], RNG.integers(95, 101, 617))),
    "a site of injection": (BASE.assign(injection_site=(CENTRE % 4).where(BASE.trt == 1)), {}),
    "sessions attended": (BASE.assign(clinic_sessions=BASE.trt * (CENTRE + 1)), {}),
    "a method of imputation": (BASE.assign(imputation=np.where(SOME, "LOCF", "none")), {}),
    "weights": (
        BASE.assign(weight=1 / (0.3 + BASE.age / 300 + BASE.trt / 10)),
        {"covariates": ["age"]},
    ),
    "a visit on day 98": (
        BASE.assign(time=pd.cut(BASE.time, [0, 300, 900, 1826, 9999], labels=[7, 14, 28, 98])),
        {"horizon": 28},
    ),
    "a grade that nobody has": (
        BASE.assign(death=6 * BASE.death + CENTRE % 3 * (1 - BASE.death)),
        GRADES,
    ),
    "alive, with no death": (
        BASE.assign(death=np.where(BASE.death, "Death", np.where(SOME, "Lost", "No death seen"))),
        {"event_value": "Death"},
    ),
    "an age of 99": plus(BASE.age.mask(SOME, 99)),
    "skewed values": plus(np.append(RNG.lognormal(3, 1, 618).round(), 999)),
    "a count with a 9": plus((BASE.id % 4).mask(BASE.index == 0, 9)),
    "minus one to one": plus(BASE.id % 3 - 1),
    "a strong predictor": plus(BASE.death * 2 - np.log(BASE.time) + RNG.normal(0, 0.7, 619)),
    "bands": plus((BASE.age // 5 * 5).map(lambda age: f"{age}-{age + 4}")),
    "doses": plus(BASE.differ.map({1: "5 mg", 2: "10 mg", 3: "20 mg"}).astype(str)),
    "alike patients": (BASE.drop(columns="id"), {"covariates": ["female", "obstruct", "differ"]}),
    "numbered within centres": (BASE.assign(centre=CENTRE, id=BASE.groupby(CENTRE).cumcount()), {}),
    "events at time 0": (BASE.assign(time=BASE.time.mask(SOME, 0)), {}),
    "a flag, once named": (BASE.assign(CNSR=1 - BASE.death), {"event": "CNSR", "event_value": 0}),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_mistake_is_refused_by_name(case, remake):
    frame, arguments, message = REFUSED[case]
    with pytest.raises(ValueError, match=message):
        remake(frame, **arguments)


@pytest.mark.parametrize("case", PASSING)
def test_ordinary_data_pass(case, remake):
    frame, arguments = PASSING[case]
    trial = remake(frame, **arguments)
    assert len(trial) == 619 and 0 < ht.average_effect(trial, adjusted=True).benefit < 0.2


def test_several_reasons_for_censoring_and_several_events(colon, remake, capsys):
    words = np.where(
        BASE.death, np.where(SOME, "dead, heart", "dead, cancer"), np.where(SOME, "lost", "alive")
    )
    trial = remake(BASE.assign(death=words), event_value=["dead, heart", "dead, cancer"])
    assert "'alive', 'lost' as censored" in capsys.readouterr().out
    pd.testing.assert_series_equal(ht.average_effect(trial), ht.average_effect(colon))


def test_too_few_events_for_a_learner_is_said_in_words(remake):
    with pytest.raises(ValueError, match="fewer than 10 events.*later horizon"):
        ht.validate(ht.EnsembleLearner(), remake(horizon=140, covariates=["age"]))


@pytest.mark.parametrize("ticked", ["Diabetes", 1, True])
@pytest.mark.parametrize("blank", ["", None])
def test_a_blank_is_a_category_of_its_own(ticked, blank, remake):
    frame, arguments = plus(pd.Series([ticked if k else blank for k in SOME]))
    np.testing.assert_array_equal(remake(frame, **arguments).X[:, -1], ~SOME)


def test_any_spelling_that_fitted_a_model_predicts_with_it(remake):
    frame = BASE.assign(
        smoker=BASE.female, drinks=BASE.differ.map({1: "Yes", 2: "No", 3: "Unknown"})
    )
    learner = ht.TLearner().fit(remake(frame, covariates=["age", "smoker", "drinks"]))
    new = pd.DataFrame(
        {" AGE": 60, "smoker": [1, "Yes", "TRUE", True], "drinks": ["Yes", "yes ", 1, True]}
    )
    assert learner.predict_benefit(new).nunique() == 1
    for change, message in (({"smoker": 2}, "unseen code"), ({" AGE": 999}, "holds 999")):
        with pytest.raises(ValueError, match=message):
            learner.predict_benefit(new.assign(**change))


def test_new_patients_take_the_trials_own_codes(remake):
    frame = BASE.assign(sex=BASE.female + 1, centre=pd.Categorical(CENTRE % 3 + 1))
    learner = ht.TLearner().fit(remake(frame, covariates=["sex", "centre"]))
    new = pd.DataFrame({"sex": 2, "centre": [1, "01", "1"]})
    assert learner.predict_benefit(new).nunique() == 1
    with pytest.raises(ValueError, match="'sex' has an unseen code"):
        learner.predict_benefit(new.assign(sex=0))


@pytest.mark.parametrize(("usual", "rare"), [(1, 2), (2, 1), (0, 30), (-0.5, 0.5)])
def test_a_rare_category_gets_the_same_penalty_however_it_is_coded(usual, rare, remake):
    few = (BASE.index < 12) & (BASE.death == 1)
    flag, coded = (plus(np.where(few, *codes)) for codes in ((1, 0), (rare, usual)))
    risks = [ht.baseline_risk(remake(frame, **roles)) for frame, roles in (flag, coded)]
    np.testing.assert_allclose(*risks, atol=1e-6)
    without = ht.baseline_risk(remake(covariates=["age", "nodes"]))
    assert (risks[1] - without).abs().max() < 0.2


def test_a_true_propensity_passes_in_a_study_with_unlucky_arms():
    """Its share treated is one that chance gives once in 10,000 studies."""
    study = ht.simulate_trial(600, confounding=0.7, random_state=[8, 32])
    assert study.propensity.mean() - study.treated.mean() > 0.07
