"""Other libraries' models (lifelines, scikit-learn), made to predict the outcome by the horizon."""

from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from hte_teach.data.assignment import last_step, seeded
from hte_teach.data.columns import listed
from hte_teach.data.errors import listing, refuse_rows
from hte_teach.data.outcomes import Outcome
from hte_teach.data.trial import Trial
from hte_teach.models.censoring import censoring_weights, completed_outcome
from hte_teach.solvers.linear import independent_columns

# What a lifelines fitter keeps of each patient, and no prediction needs.
PER_PATIENT = ("durations", "event_observed", "_predicted_partial_hazards_", "_predicted_median")


def _weight_argument(model: BaseEstimator) -> str | None:
    if isinstance(model, Pipeline):
        inner = _weight_argument(model[-1])
        return inner and f"{model.steps[-1][0]}__{inner}"
    if has_fit_parameter(model, "sample_weight"):
        return "sample_weight"
    return _weight_argument(model.estimator) if hasattr(model, "scoring") else None  # a search


def fit_estimator(
    model: Any, design: pd.DataFrame, target: np.ndarray, seed: int, weights: np.ndarray | None
) -> BaseEstimator:
    """Fit a seeded copy of a scikit-learn estimator. Weights are honoured or refused."""
    if weights is None:
        return seeded(model, seed).fit(design, target)
    argument = _weight_argument(model)
    if argument is None:
        name = type(last_step(model)).__name__
        raise ValueError(
            f"{name} cannot serve here: its fit() takes no sample_weight, and this analysis needs "
            "weights (for censoring or propensity). Use an estimator that does, such as a linear "
            "model, a random forest or gradient boosting."
        )
    used = weights > 0
    return seeded(model, seed).fit(design[used], target[used], **{argument: weights[used]})


class SklearnModel:
    """A classifier or regressor of the outcome at the horizon, corrected for censoring."""

    def __init__(
        self, model: Any, design: pd.DataFrame, trial: Trial, weights: np.ndarray, seed: int
    ) -> None:
        risk = trial.outcome.quantity == "risk"
        gives_risks = is_classifier(model) and hasattr(model, "predict_proba")
        if not (is_regressor(model) or (risk and gives_risks)):
            raise ValueError(
                f"{type(model).__name__} cannot serve as model=. Use a regressor or, for a risk, a "
                "classifier that predicts probabilities, such as LogisticRegression."
            )
        self.names, self.limits = design.columns, trial.outcome.limits
        weighted = (risk and not trial.whole.known.all()) or (weights != 1).any()
        if risk:
            outcome, weights = trial.event_by_horizon * 1, weights * censoring_weights(trial).values
        else:
            outcome = completed_outcome(trial).to_numpy()
        seen = np.unique(outcome[weights > 0])
        self.only = float(seen[0]) if len(seen) == 1 else None  # classifiers refuse a single class
        if self.only is None:
            self.model = fit_estimator(model, design, outcome, seed, weights if weighted else None)

    def predict(self, X: np.ndarray) -> np.ndarray:
        if self.only is not None:
            return np.full(len(X), self.only)
        design = pd.DataFrame(X, columns=self.names)
        if is_classifier(self.model):
            return self.model.predict_proba(design)[:, 1]
        return self.model.predict(design).clip(*self.limits)


class LifelinesModel:
    """One of lifelines' regression fitters, with follow-up censored at the horizon."""

    def __init__(self, model: Any, design: pd.DataFrame, trial: Trial, weights: np.ndarray) -> None:
        from lifelines.exceptions import ConvergenceError

        name, self.outcome = type(model).__name__, trial.outcome
        check_single_event(name, self.outcome)
        self.kept = independent_columns(design.to_numpy())  # lifelines cannot fit the others
        self.names = design.columns[self.kept]
        times = np.minimum(trial.times, trial.end)
        table = design.iloc[:, self.kept].assign(_time=times, _event=trial.event_by_horizon)
        options: dict[str, Any] = {}
        if (weights != 1).any():
            table["_weight"], options["weights_col"] = weights, "_weight"
            if hasattr(model, "robust") or hasattr(model, "_fitted_parameter_names"):
                options["robust"] = True
        try:
            self.model = deepcopy(model).fit(table, "_time", "_event", **options)
        except ConvergenceError as error:
            raise ValueError(
                f"{name} did not converge, usually because a rare covariate separates the events. "
                f"Use {name}(penalizer=0.01), or leave model= out: the default stays finite."
            ) from error
        except KeyError as error:
            raise ValueError(
                f"{name} names a column that the learner does not give it. In its strata=, "
                f"use only the coded covariates: {listing(self.names, 30)}."
            ) from error
        check_strata(self.model, table, trial.end)
        for record in PER_PATIENT:
            vars(getattr(self.model, "_model", self.model)).pop(record, None)

    def predict(self, X: np.ndarray) -> np.ndarray:
        design = pd.DataFrame(X[:, self.kept], columns=self.names)
        return lifelines_prediction(self.model, design, self.outcome)


def check_single_event(name: str, outcome: Outcome) -> None:
    if outcome.horizon is None or outcome.causes > 1:
        raise ValueError(
            f"{name} models the time to a single event, and this trial's outcome is of another "
            f"kind: a {outcome.kind} outcome. Use a scikit-learn estimator, or the default model."
        )


def lifelines_prediction(fitted: Any, patients: pd.DataFrame, outcome: Any) -> np.ndarray:
    """The expected outcome by the horizon, from a fitted lifelines model."""
    patients = _typed_as_in_fitting(fitted, patients).reset_index(drop=True)
    times = outcome.moments()
    if getattr(fitted, "baseline_estimation_method", None) == "breslow":
        steps = fitted.baseline_cumulative_hazard_.index  # lifelines would interpolate between them
        times = np.append(-1, steps)[np.searchsorted(steps, times, "right")]
    curves = fitted.predict_survival_function(patients, times=np.unique(times))[patients.index]
    curves.loc[-1] = 1.0  # before the first step
    steps = curves.sort_index().reindex(times, method="ffill")  # Aalen's model keeps its own times
    return outcome.from_curves(steps.clip(0, 1).to_numpy())


def lifelines_columns(fitted: Any) -> list[str]:
    """The names of the columns that a fitted lifelines model reads."""
    names = listed(getattr(fitted, "strata", None))
    for formula in fitted.regressors.mappings.values():
        if isinstance(formula, list):
            names += formula
        else:
            names += sorted(formula.variables_by_source.get("data", ()))
    return [name for name in names if name != "Intercept"]


def check_strata(fitted: Any, patients: pd.DataFrame, horizon: Any) -> None:
    """Past the end of a stratum's follow-up, lifelines would keep its risk as it stood."""
    names = listed(getattr(fitted, "strata", None))
    if names and getattr(fitted, "baseline_estimation_method", None) == "breslow":
        strata = fitted._predicted_partial_hazards_.index  # in the order of its durations
        last = fitted.durations.set_axis(strata).groupby(level=names).max()
        last = patients.join(last.rename("_last"), on=names)["_last"]
        remedy = f"Use a horizon of at most {last.min():g}, or merge strata."
        problem = "has a stratum that was followed for less than the horizon"
        refuse_rows(patients[names[0]], last < horizon, problem, remedy)


def _typed_as_in_fitting(fitted: Any, patients: pd.DataFrame) -> pd.DataFrame:
    """Given numbers where it was fitted to categories, a formula miscodes them without a word."""
    patients = patients.copy()
    for formula in fitted.regressors.mappings.values():
        for name, (_, state) in getattr(formula, "encoder_state", {}).items():
            if name in patients and "categories" in state:
                column, known = patients[name], state["categories"]
                remedy = f"The external model knows only {known}. Recode the column to match."
                refuse_rows(column, ~column.isin(known), "is not a known category", remedy)
                patients[name] = pd.Categorical(column, known)
            elif name in patients:
                patients[name] = patients[name].astype(float)
    return patients
