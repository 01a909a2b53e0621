"""Who got treated, and why: propensity scores and the checks on them."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.special import logit
from scipy.stats import chi2
from sklearn.base import BaseEstimator, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline

from hte_teach.data.align import align, aligned_numbers
from hte_teach.data.errors import refuse_rows
from hte_teach.data.folds import cross_fit, splits

if TYPE_CHECKING:
    from hte_teach.data.trial import Trial

SMALLEST_PROPENSITY = 0.01
BEYOND_CHANCE = 1e-4
FAR_BEYOND_CHANCE = 1e-6  # for true propensities, which a simulation gives thousands of times
RESTRICT = "Restrict the analysis to patients who could have had either treatment."


def seeded(model: BaseEstimator, random_state: int) -> BaseEstimator:
    """A fresh copy of a scikit-learn estimator, with a seed wherever it had none."""
    refuse_class_weights(model)
    params = model.get_params()
    unseeded = [k for k in params if k.endswith("random_state") and params[k] is None]
    return clone(model).set_params(**dict.fromkeys(unseeded, random_state))


def refuse_class_weights(model: BaseEstimator) -> None:
    """Also among the choices of a search. Recalibration undoes them."""
    model = getattr(model, "best_estimator_", model)
    settings = model.get_params().items()
    weighted = any(name.endswith("class_weight") and value is not None for name, value in settings)
    searched = any("param_" in name and "class_weight" in repr(value) for name, value in settings)
    if (weighted or searched) and not isinstance(last_step(model), CalibratedClassifierCV):
        raise ValueError(
            f"{type(model).__name__} has class_weight set, so its probabilities are not risks: they "
            "describe a world in which the classes are of other sizes. Fit it with class_weight=None."
        )


def last_step(model: BaseEstimator) -> BaseEstimator:
    return model[-1] if isinstance(model, Pipeline) else model


def propensity_scores(source: Any, trial: Trial) -> np.ndarray:
    """Each patient's probability of treatment, from a number, a column or a classifier."""
    if trial.randomised:
        share = trial.treated.mean() if source is None else source
        if not 0 < share < 1:
            raise ValueError(f"propensity={share} must be a probability between 0 and 1.")
        scores = np.full(len(trial), share)
        _check_against_arms(scores, trial.treated, BEYOND_CHANCE)
        if doubt := doubt_about_randomisation(trial):
            warnings.warn(
                f"This trial is taken as randomised, but {doubt}. Comparisons of the arms may be "
                "confounded. Pass propensity= to adjust them.",
                stacklevel=3,
            )
        return scores
    if isinstance(source, BaseEstimator):
        scores = _predict_treatment(source, trial)
        _check_overlap(scores, trial)
    else:
        scores = aligned_numbers(source, trial.data)
        remedy = (
            f"A propensity is a probability strictly between 0 and 1, or overlap fails. {RESTRICT}"
        )
        impossible = (scores <= 0) | (scores >= 1)
        refuse_rows(align(source, trial.data), impossible, "is out of range", remedy)
        _check_overlap(scores, trial)
        _check_against_arms(scores, trial.treated, FAR_BEYOND_CHANCE)
    return scores.clip(SMALLEST_PROPENSITY, 1 - SMALLEST_PROPENSITY)


def _check_against_arms(scores: np.ndarray, treated: np.ndarray, chance: float) -> None:
    excess = np.sum(treated - scores) ** 2 / np.sum(scores * (1 - scores))
    for_the_other_arm = np.where(treated, -1, 1) @ logit(scores)  # a log likelihood ratio
    if chi2.sf(excess, 1) < chance or for_the_other_arm > -np.log(chance):
        raise ValueError(
            f"The arms contradict propensity=: it averages {scores[treated].mean():.2f} in the "
            f"treated and {scores[~treated].mean():.2f} in the controls, and {treated.mean():.0%} "
            "were treated. Give the probability of the treated arm, and check treated=. In a "
            "randomised trial you may leave propensity= out."
        )


def _predict_treatment(model: Any, trial: Trial) -> np.ndarray:
    if not hasattr(model, "predict_proba") or not trial.covariates:
        raise ValueError(
            f"propensity={type(model).__name__} cannot serve. It takes a classifier with "
            "predict_proba, such as LogisticRegression(), and a trial with covariates=."
        )

    def predict(train: Trial, patients: Trial) -> np.ndarray:
        train = train.take(train.order)
        fitted = seeded(model, 0).fit(train.design, train.treated)
        return fitted.predict_proba(patients.design)[:, 1]

    trial.propensity = np.zeros(len(trial))  # until they are known, so that parts can be taken
    if isinstance(last_step(model), LogisticRegression):
        return predict(trial, trial)
    return cross_fit(predict, trial, splits(trial))  # a flexible model can memorise who was treated


def _check_overlap(scores: np.ndarray, trial: Trial) -> None:
    # A smooth model can hide a group in which one arm never occurs, so look for those directly.
    arms = (trial.treated, scores, "treated"), (~trial.treated, 1 - scores, "control")
    for name, column in trial.design.items():
        values, group = np.unique(column, return_inverse=True)
        for arm, chance, word in arms:
            never = (np.bincount(group, arm) == 0) & (np.bincount(group, chance) > 15)
            if never.any():
                raise ValueError(
                    f"No overlap (positivity fails): there is no {word} patient among the "
                    f"{np.sum(group == never.argmax())} with {name!r} = "
                    f"{values[never.argmax()]:g}. {RESTRICT}"
                )
    extreme = np.minimum(scores, 1 - scores) < SMALLEST_PROPENSITY
    if extreme.mean() > 0.05:
        column = pd.Series(scores.round(4), trial.index, name="propensity")
        refuse_rows(column, extreme, "is within 0.01 of 0 or 1 (no overlap)", RESTRICT)


def doubt_about_randomisation(trial: Trial) -> str:
    """Words for it, if the covariates predict treatment far better than chance allows."""
    X, treated = trial.X[:, trial.distinct], trial.treated
    if not X.size:
        return ""
    columns = (X - X.mean(axis=0)) / X.std(axis=0)
    correlations = columns.T @ (treated - treated.mean()) / (len(treated) * treated.std())
    slopes, _, rank, _ = np.linalg.lstsq(columns.T @ columns / len(treated), correlations, 1e-10)
    p_value = chi2.sf(len(treated) * slopes @ correlations, rank)  # the score test
    name = trial.encoder.names[trial.distinct[np.abs(correlations).argmax()]]
    words = f"its covariates predict treatment (p = {p_value:.0e}; most of all {name!r})"
    return words if p_value < BEYOND_CHANCE else ""
