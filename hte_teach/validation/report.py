"""Every measure of predicted benefit, in one table."""

from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.trial import Trial, check_trial
from hte_teach.data.units import check_threshold, in_unit
from hte_teach.learners.base import predict, refit
from hte_teach.models.censoring import censoring_weights
from hte_teach.solvers.wald import interval
from hte_teach.validation.calibration import ERRORS, Smoother, calibration_line, summarise
from hte_teach.validation.discrimination import (
    concordance,
    rule_gains,
    toc_areas,
    weighted_concentration,
)
from hte_teach.validation.held_out import held_out, pooled
from hte_teach.validation.matching import match, pair_table

DRAWS = 200  # of random weights, for the measures that have no formula for their error


def validate(
    learner: Any,
    trial: Trial,
    *,
    threshold: float = 0.0,
    match_on: str = "benefit",
    folds: int = 10,
    orderings: int | None = None,
    n_jobs: int = 1,
    random_state: int = 0,
) -> pd.DataFrame:
    """Calibration, discrimination and value of predicted benefit, on patients held out from fitting.

    The estimates pool several orderings of sequential folds, so that every patient is judged and
    the seed hardly matters. Pooling adds no patients, so it narrows the intervals only a little.

    Parameters
    ----------
    learner, trial, folds, orderings, n_jobs, random_state
        As in `held_out`. To test a fitted learner on outside data, pass its predictions.
    threshold : float
        As in `policy_value`. The table remembers it, for `verdict`.
    match_on : {"benefit", "covariates"}
        As in `matched_pairs`.

    Returns
    -------
    DataFrame
        `estimate`, and the `lower` and `upper` limits of a 95% interval that takes the fitted
        models as given, for `calibration_intercept`, `calibration_slope`, `e_avg`, `e_50`, `e_90`,
        `c_for_benefit` (for risks only), `concentration_of_benefit`, `autoc`, `qini`,
        `gain_over_all` and `gain_over_none`. Patients are compared within folds. The limits of the
        three errors are cautious: the estimate, give or take the most that noise in the smoother is
        likely to add. The concentration uses no outcomes, and is that of the fit to everyone.

    Examples
    --------
    >>> table = ht.validate(ht.TLearner(), ht.simulate_trial(5000, "crossover"))
    >>> table.loc["autoc"].round(2).tolist()
    [0.08, 0.05, 0.11]
    """
    check_trial(trial)
    check_threshold(threshold, trial.outcome.unit)
    judged = held_out(
        learner, trial, folds=folds, orderings=orderings, n_jobs=n_jobs, random_state=random_state
    )
    if hasattr(learner, "predict_benefit"):
        final = predict(refit(learner, trial), trial)
    else:
        final = judged["benefit"].to_numpy()[: len(trial)]
    return measures(judged, final, trial, threshold, match_on, random_state)


def measures(
    judged: pd.DataFrame, final: np.ndarray, trial: Trial, threshold: float, on: str, seed: int
) -> pd.DataFrame:
    """The table of `validate`, from that of `held_out` and the final model's predictions."""
    orderings = judged["ordering"].nunique() if "ordering" in judged else 1
    rng = np.random.default_rng(seed)
    parts = [
        pooled(lambda j: calibration_line(j["benefit"], j["score"], j["fold"]), judged),
        _pair_measures(_pairs_within_folds(judged, trial, on, seed), orderings, rng),
        _concentration(np.sort(final), rng),
        pooled(lambda j: toc_areas(j["benefit"], j["score"], j["fold"]), judged),
        pooled(lambda j: rule_gains(j["benefit"] > threshold, j["score"] - threshold), judged),
    ]
    table = in_unit(pd.concat(parts).rename_axis("measure"), trial.outcome.unit)
    table.attrs |= {"threshold": float(threshold), "trial": repr(trial)}
    return table if trial.outcome.quantity == "risk" else table.drop("c_for_benefit")


def _pairs_within_folds(judged: pd.DataFrame, trial: Trial, on: str, seed: int) -> pd.DataFrame:
    weights, tables = trial.weights * censoring_weights(trial).to_numpy(), []
    for _, fold in judged.groupby("fold"):
        rows, benefit = fold["row"].to_numpy(), fold["benefit"].to_numpy()
        part = trial.take(rows)
        pairs = pair_table(benefit, part, weights[rows], *match(benefit, part, on, seed))
        rank = pairs["predicted"].astype(np.float32).rank()
        tables.append(pairs.assign(rank=(rank - 0.5) / len(pairs)))
    return in_unit(pd.concat(tables), trial.outcome.unit)


def _pair_measures(pairs: pd.DataFrame, orderings: int, rng: np.random.Generator) -> pd.DataFrame:
    """With intervals from reweighting the pairs at random, as many as one ordering has."""

    def prepared(rows: pd.DataFrame) -> tuple:
        rank = np.unique(rows["rank"], return_inverse=True)[1]
        observed = np.sign(rows["observed"].to_numpy()).astype(int)
        return Smoother(rows, "predicted"), rank, observed, rows["weight"].to_numpy()

    noise, concordances = [], []
    for rows in np.array_split(np.arange(len(pairs)), orderings):
        smoother, rank, observed, weights = prepared(pairs.iloc[rows])
        curve, c = smoother(weights), concordance(rank, observed, weights)
        for _ in range(-(-DRAWS // orderings)):
            drawn = weights * rng.exponential(size=len(weights))
            noise.append(summarise(smoother(drawn) - curve))
            concordances.append(concordance(rank, observed, drawn) - c)
    smoother, rank, observed, weights = prepared(pairs)
    errors = np.array(summarise(smoother(weights) - smoother.predicted))
    margin = np.quantile(noise, 0.95, axis=0)
    limits = {"lower": np.maximum(errors - margin, 0), "upper": errors + margin}
    c_for_benefit = _from_draws("c_for_benefit", concordance(rank, observed, weights), concordances)
    return pd.concat([pd.DataFrame({"estimate": errors} | limits, ERRORS), c_for_benefit])


def _concentration(ascending: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    size = len(ascending)
    draws = [weighted_concentration(ascending, rng.exponential(size=size)) for _ in range(DRAWS)]
    estimate = weighted_concentration(ascending, np.ones(size))
    return _from_draws("concentration_of_benefit", estimate, draws)


def _from_draws(name: str, estimate: float, draws: list[float]) -> pd.DataFrame:
    return pd.DataFrame({"estimate": estimate} | interval(estimate, np.std(draws), 0, 1), [name])
