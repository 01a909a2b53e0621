"""Pairs of one control and one treated patient, standing in for one patient's two futures."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression
from scipy.spatial import KDTree

from hte_teach.data.align import aligned_numbers
from hte_teach.data.errors import check_choice
from hte_teach.data.trial import Trial, check_trial
from hte_teach.data.units import in_unit
from hte_teach.models.censoring import censoring_weights


def matched_pairs(
    benefit: Any, trial: Trial, on: str = "benefit", *, random_state: int = 0
) -> pd.DataFrame:
    """Match everyone in the smaller arm, 1:1 without replacement.

    Parameters
    ----------
    benefit : Series, column name or DataFrame
        Predicted benefit, or the table of `predict_risks`.
    trial : Trial
    on : {"benefit", "covariates"}
        Match in order of predicted benefit, or greedily by Mahalanobis distance.
    random_state : int
        Breaks ties.

    Returns
    -------
    DataFrame
        A row for each pair: the `control` and `treated` patients' labels; `observed`, the control's
        outcome minus the treated patient's (or the reverse, if more is better); `predicted`, their
        mean predicted benefit; and `weight`, the product of their censoring and propensity weights,
        which is 0 if either outcome is unknown. Given risks, also `factual`: the control's
        predicted risk under control minus the treated patient's under treatment.

    Examples
    --------
    >>> trial = ht.load_colon()
    >>> len(ht.matched_pairs(ht.cross_predict(ht.TLearner(), trial), trial))
    304
    """
    check_trial(trial, needs_covariates=on == "covariates")
    has_risks = isinstance(benefit, pd.DataFrame)
    values = aligned_numbers(benefit["benefit"] if has_risks else benefit, trial.data)
    control, treated = match(values, trial, on, random_state)
    weights = trial.weights * censoring_weights(trial).to_numpy()
    pairs = pair_table(values, trial, weights, control, treated)
    if has_risks:
        names = (f"{trial.outcome.quantity}_{arm}" for arm in ("control", "treated"))
        risks = [aligned_numbers(benefit[name], trial.data) for name in names]
        pairs["factual"] = trial.outcome.benefit(risks[0][control], risks[1][treated])
    return in_unit(pairs, trial.outcome.unit)


def pair_table(
    benefit: np.ndarray, trial: Trial, weights: np.ndarray, control: np.ndarray, treated: np.ndarray
) -> pd.DataFrame:
    outcome = trial.outcome.observed(trial)
    return pd.DataFrame(
        {
            "control": trial.index[control].to_flat_index(),
            "treated": trial.index[treated].to_flat_index(),
            "observed": trial.outcome.benefit(outcome[control], outcome[treated]),
            "predicted": (benefit[control] + benefit[treated]) / 2,
            "weight": weights[control] * weights[treated],
        }
    )


def match(benefit: np.ndarray, trial: Trial, on: str, random_state: int) -> np.ndarray:
    """Two rows of positions in the trial: each pair's control, and its treated patient."""
    check_choice("on", on, ("benefit", "covariates"))
    rng = np.random.default_rng(random_state)
    order = rng.permutation(trial.order)
    if on == "benefit":
        order = order[np.argsort(benefit[order].astype(np.float32), kind="stable")]
    few, many = sorted((order[~trial.treated[order]], order[trial.treated[order]]), key=len)
    if on == "benefit":
        partner = _in_order(*(benefit[side].astype(np.float32) for side in (few, many)))
    else:
        points = _whitened(trial.X[order], rng)[np.argsort(order)]
        partner = _nearest(points[few], points[many])
    pairs = np.array([few, many[partner]])
    return pairs[::-1] if trial.treated[few[0]] else pairs


def _in_order(few: np.ndarray, many: np.ndarray) -> np.ndarray:
    """For sorted values: partners in the same order, as near to their place as no reuse allows."""
    steps = np.arange(len(few))
    skipped = isotonic_regression(np.searchsorted(many, few) - steps).x
    return steps + skipped.clip(0, len(many) - len(few)).astype(int)


def _whitened(X: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Coordinates in which Mahalanobis distance is ordinary distance, with ties broken."""
    spread = np.ptp(X, axis=0)
    scaled = (X - X.mean(axis=0)) / np.where(spread > 0, spread, np.inf)
    left, size, _ = np.linalg.svd(scaled, full_matrices=False)
    points = left[:, size > 1e-8 * size[0]] * np.sqrt(len(X))
    # A further coordinate, since the signs of these ones differ between machines.
    return np.column_stack([points, rng.uniform(0, 0.01, len(X))])


def _nearest(few: np.ndarray, many: np.ndarray) -> np.ndarray:
    """Closest pairs first, among each patient's nearest few; then again for those left over."""
    partner, free = np.full(len(few), -1), np.ones(len(many), dtype=bool)
    while (partner < 0).any():
        seeking, offered = np.flatnonzero(partner < 0), np.flatnonzero(free)
        count = min(max(10, 100_000 // len(seeking)), len(offered))
        distance, near = KDTree(many[offered]).query(few[seeking], range(1, count + 1))
        edges = np.argsort(distance, axis=None)
        seekers, offers = seeking[edges // count].tolist(), offered[near.flat[edges]].tolist()
        for i, j in zip(seekers, offers, strict=True):
            if partner[i] < 0 and free[j]:
                partner[i], free[j] = j, False
    return partner
