"""PATH's risk modelling: predict each patient's baseline risk, then look for benefit along it."""

from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.errors import check_choice
from hte_teach.data.folds import cross_fit, splits
from hte_teach.data.trial import Trial, check_trial
from hte_teach.data.units import in_unit
from hte_teach.effects import effects_by_quantile, quantile_groups, wald_test
from hte_teach.models.censoring import censoring_weights
from hte_teach.models.external import ExternalRisk
from hte_teach.models.risk import fit_risk_model
from hte_teach.solvers.wald import interval, with_limits


def baseline_risk(
    trial: Trial,
    risk: Any = None,
    *,
    model: Any = None,
    fit_in: str = "controls",
    folds: int = 5,
    random_state: int = 0,
) -> pd.Series:
    """Each patient's predicted risk by the horizon, from a model made here or elsewhere.

    For time gained or a continuous outcome, "risk" stands for the expected outcome under control.

    Parameters
    ----------
    trial : Trial
    risk : optional
        An external model: a column's name or a Series of risks; a fitted lifelines model or
        scikit-learn classifier, which is given the trial's columns by name; or a learner with
        `predict_risks`, fitted to other patients. It must not contain the treatment. Without it,
        an internal model is fitted.
    model : optional
        The internal model, as in `SLearner`.
    fit_in : {"controls", "both"}
        "controls" cross-fits in the control arm, so that no patient's outcome shapes their own
        risk. "both" fits once to everyone, blind to treatment, which ranks patients well but
        gives a risk between the two arms'. It also takes a smaller benefit for a higher risk, so a
        strong modifier can hide the trend along risk, or reverse it.
    folds, random_state : int
        As in `assign_folds`.

    Examples
    --------
    >>> round(float(ht.baseline_risk(ht.load_colon()).mean()), 1)
    0.5
    """
    check_trial(trial, needs_covariates=risk is None)
    check_choice("fit_in", fit_in, ("controls", "both"))

    def predict(train: Trial, patients: Trial) -> np.ndarray:
        source = train.take(~train.treated) if fit_in == "controls" else train
        return fit_risk_model(model, source, random_state).predict(patients.X)

    if risk is not None:
        values = ExternalRisk(risk, trial).of(trial)
    elif fit_in == "both":
        values = predict(trial, trial)
    else:
        values = cross_fit(predict, trial, splits(trial, folds, random_state))
    return in_unit(pd.Series(values, trial.index, name="risk"), trial.outcome.unit)


def _varying_risk(trial: Trial, risk: Any) -> np.ndarray:
    values = baseline_risk(trial, risk).to_numpy()
    if np.ptp(values) == 0:
        raise ValueError("Every patient has the same predicted risk. Use a model that ranks them.")
    return values


def risk_performance(trial: Trial, risk: Any = None) -> pd.Series:
    """How well a risk model does in this trial's control arm. `risk` is as in `baseline_risk`.

    Returns
    -------
    Series
        `c_statistic` (for the outcome at the horizon, with censoring weights); mean `predicted`
        against `observed` risk; `calibration_slope`, ideally 1; and `quarter_ratio`, mean predicted
        risk in the highest quarter over that in the lowest. The first, `observed` and the slope
        have a `_lower` and an `_upper`. The first and the last are for risks only.

    Examples
    --------
    >>> round(float(ht.risk_performance(ht.load_colon())["c_statistic"]), 1)
    0.7
    """
    values = _varying_risk(trial, risk)
    controls, theirs = trial.take(~trial.treated), values[~trial.treated]
    (slope,), (se,), _ = wald_test(controls, trial.outcome.link(theirs)[:, None], 1)
    observed, variance = trial.outcome.estimate(controls)
    measures = {"predicted": np.average(theirs, weights=controls.weights)}
    measures |= with_limits("observed", observed, np.sqrt(variance), *trial.outcome.limits)
    measures |= with_limits("calibration_slope", slope, se)
    if trial.outcome.quantity == "risk":
        quarters = pd.Series(values).groupby(quantile_groups(values, 4)).mean()
        measures = with_limits("c_statistic", *_c_statistic(controls, theirs), 0, 1) | measures
        measures["quarter_ratio"] = quarters.iloc[-1] / quarters.iloc[0]
    return pd.Series(measures, name="risk model")


def _c_statistic(arm: Trial, risks: np.ndarray) -> tuple[float, float]:
    """The chance that a patient with the event outranks one without, and DeLong's error for it."""
    weights = arm.weights * censoring_weights(arm).to_numpy()
    rank = np.unique(risks, return_inverse=True)[1]
    cases, others = weights * arm.event_by_horizon, weights * ~arm.event_by_horizon
    cases, others = cases / cases.sum(), others / others.sum()

    def below(shares: np.ndarray) -> np.ndarray:
        at_rank = np.bincount(rank, shares)
        return (at_rank.cumsum() - at_rank / 2)[rank]

    c = cases @ below(others)
    return c, float(np.linalg.norm(cases * (below(others) - c) + others * (1 - below(cases) - c)))


def risk_interaction(trial: Trial, risk: Any = None) -> pd.Series:
    """Does the relative effect change with risk? `risk` is as in `baseline_risk`.

    Returns the `coefficient` of treatment x linear predictor in a Cox or logistic model, with
    `lower`, `upper`, `se` and Wald's `p_value`. Negative means a stronger effect at higher risk.

    Without `risk`, the internal model is here fitted to both arms, blind to treatment. That treats
    the arms alike, which keeps the test at its level. A model cross-fitted in the controls ties
    their folds together, and its p-values run a little small in a trial of a few hundred.
    If a covariate strongly modifies the effect, do pass `baseline_risk(trial)`: see its `fit_in`.

    Examples
    --------
    >>> ht.risk_interaction(ht.load_gusto())[["coefficient", "p_value"]].round(2).tolist()
    [0.04, 0.34]
    """
    risk = baseline_risk(trial, fit_in="both") if risk is None else risk
    predictor = trial.outcome.link(_varying_risk(trial, risk))
    columns = np.column_stack([trial.treated, predictor, trial.treated * predictor])
    (coef,), (se,), p_value = wald_test(trial, columns, 1)
    test = {"coefficient": coef} | interval(coef, se)
    return pd.Series(test | {"se": se, "p_value": p_value}, name="treatment x risk")


def risk_strata(trial: Trial, groups: int = 4, risk: Any = None) -> pd.DataFrame:
    """`subgroup_effects` by quantile of risk, lowest first, with mean `predicted_risk`.

    `risk` is as in `baseline_risk`; for another internal model, pass that function's result. For a
    test of interaction, prefer `risk_interaction`. For other kinds of outcome, the best outlook
    comes first, and the column is `predicted_rmst` or `predicted_mean`.

    Examples
    --------
    >>> ht.risk_strata(ht.load_colon(), groups=4)["patients"].tolist()
    [155, 155, 154, 155]
    """
    values, outcome = baseline_risk(trial, risk), trial.outcome
    return effects_by_quantile(trial, values, groups, f"predicted_{outcome.quantity}", outcome.sign)
