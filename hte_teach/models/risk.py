"""One way to fit any model of the expected outcome, such as the risk by the horizon."""

from typing import Any, Protocol

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from hte_teach.data.trial import Trial
from hte_teach.models.outside import LifelinesModel, SklearnModel

RARE = 15  # patients in the whole trial
RARE_SD = 0.5  # of a log hazard (or odds) ratio that the data cannot pin down


class RiskModel(Protocol):
    """All that a learner asks of a fitted model."""

    def predict(self, X: np.ndarray) -> np.ndarray: ...


class DefaultModel:
    """The outcome's own model: Cox, logistic or linear regression; weighted if confounded."""

    def __init__(self, trial: Trial, X: np.ndarray, **options: Any) -> None:
        options.setdefault("weights", trial.weights)
        self.outcome = trial.outcome
        causes = range(self.outcome.causes)
        self.fits = [self.outcome.regress(trial, X, cause, **options) for cause in causes]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.outcome.expect(self.fits, [fit.linear_predictor(X) for fit in self.fits])


def rare_penalty(trial: Trial) -> np.ndarray:
    """For each column, 0; or a ridge penalty if its covariate has a category too thin to fit freely.

    That is one with few patients, or in which nobody (or everybody) has the event. A number on
    which most patients agree, however it is coded, has two categories: that value, and any other.
    """
    coding, whole = trial.encoder, trial.whole
    rare = {}
    for j, name in enumerate(coding.sources):
        low, high = coding.ranges.get(name, (0, 1))
        usual = coding.fill[name] if name in coding.ranges else 0
        sizes = np.bincount(whole.X[:, j] != usual, minlength=2)
        if name in coding.levels or sizes[0] >= sizes[1]:
            cells = np.bincount(2 * (trial.X[:, j] != usual) + trial.event_by_horizon, minlength=4)
            if 0 < sizes.min() < RARE or (sizes.min() and whole.events.any() and not cells.all()):
                rare[name] = ((high - low) / RARE_SD) ** 2
    return np.array([rare.get(name, 0.0) for name in coding.sources])


def fit_risk_model(
    model: Any,
    trial: Trial,
    random_state: int,
    design: pd.DataFrame | None = None,
    penalty: np.ndarray | None = None,
    adjust: bool = True,
) -> RiskModel:
    """Fit `model` to the trial's covariates, or to `design`. None means `DefaultModel`.

    With `adjust`, patients are weighted by their inverse propensity, so that the model is free of
    confounding even by things that are not among its covariates.
    """
    weights = trial.weights if adjust else np.ones(len(trial))
    if model is None:
        X, penalty = (trial.X, rare_penalty(trial)) if design is None else (design.values, penalty)
        return DefaultModel(trial, X, weights=weights, penalty=penalty)
    order = trial.order  # another library's model may draw patients by their position
    design = (trial.design if design is None else design).iloc[order].reset_index(drop=True)
    if isinstance(model, BaseEstimator):
        return SklearnModel(model, design, trial.take(order), weights[order], random_state)
    if isinstance(model, type):
        raise TypeError(f"model= needs an instance: write {model.__name__}(), with the brackets.")
    from lifelines.fitters import RegressionFitter

    if isinstance(model, RegressionFitter):
        return LifelinesModel(model, design, trial.take(order), weights[order])
    raise TypeError(
        f"{type(model).__name__} cannot serve as model=. Use one of lifelines' regression fitters, "
        "such as CoxPHFitter(), or a scikit-learn estimator."
    )


def fit_each_arm(
    model: Any, trial: Trial, random_state: int, adjust: bool = True
) -> list[RiskModel]:
    """A model of the controls and a model of the treated."""
    arms = trial.take(~trial.treated), trial.take(trial.treated)
    return [fit_risk_model(model, arm, random_state, adjust=adjust) for arm in arms]
