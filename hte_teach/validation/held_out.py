"""Predictions for patients that the learner has not seen."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.align import align, aligned_numbers
from hte_teach.data.errors import check_count, check_range
from hte_teach.data.folds import assign_folds, cross_fit, splits
from hte_teach.data.trial import Trial, check_trial
from hte_teach.data.units import Unit, in_unit
from hte_teach.learners.base import predict, refit
from hte_teach.learners.provenance import is_marked, mark
from hte_teach.models.scores import benefit_scores
from hte_teach.repeat import repeat
from hte_teach.solvers.wald import Z95, interval

SMALL_TRIAL = 2_000  # patients, up to which twice as many orderings cost little


def cross_predict(
    learner: Any,
    trial: Trial,
    *,
    risks: bool = False,
    folds: int = 5,
    n_jobs: int = 1,
    random_state: int = 0,
) -> pd.Series | pd.DataFrame:
    """Each patient's benefit, from a copy of the learner fitted to the other folds.

    Use these for figures. For intervals, give the learner itself to `validate`: each fold's
    predictions depend on the other folds' outcomes, so intervals that pool them are too narrow.

    Parameters
    ----------
    learner, trial
        The learner is left as it is.
    risks : bool
        Return the table of `predict_risks`, for a learner that has it.
    folds, random_state : int
        As in `assign_folds`.
    n_jobs : int
        Processes; -1 uses every core.

    Examples
    --------
    >>> round(float(ht.cross_predict(ht.TLearner(), ht.load_colon()).mean()), 1)
    0.1
    """
    check_trial(trial)
    if risks and not hasattr(learner, "predict_risks"):
        raise ValueError(f"{type(learner).__name__} predicts benefit only. Leave risks= out.")

    def one_fold(train: Trial, patients: Trial) -> Any:
        fitted = refit(learner, train)
        return fitted.predict_risks(patients) if risks else predict(fitted, patients)

    values = cross_fit(one_fold, trial, splits(trial, folds, random_state), n_jobs)
    arms = [f"{trial.outcome.quantity}_{arm}" for arm in ("control", "treated")]
    columns = [*arms, "benefit"] if risks else ["benefit"]
    table = mark(in_unit(pd.DataFrame(values, trial.index, columns), trial.outcome.unit))
    return table if risks else table["benefit"]


def held_out(
    learner: Any,
    trial: Trial,
    *,
    folds: int = 10,
    orderings: int | None = 1,
    n_jobs: int = 1,
    random_state: int = 0,
) -> pd.DataFrame:
    """Predictions by sequential folds, beside the scores that judge them.

    The first third of the folds is for training only. Each later fold is predicted by a copy of the
    learner fitted to all the folds before it, as if patients arrived in that order. No prediction
    then depends on a later outcome, which is what keeps intervals honest. The price: these copies
    have less data than a learner fitted to the whole trial, so they do somewhat worse.

    Parameters
    ----------
    learner
        A learner, which is always refitted; or fixed predictions (a Series or a column's name),
        which are judged on every patient as one fold. They must be made without this trial's
        outcomes: those from one of our learners, fitted to these patients, are refused.
    trial, folds, n_jobs, random_state
        As in `cross_predict`.
    orderings : int or None
        How often to do all this. Every second ordering is the one before it backwards, so two
        judge every patient. With more than one, patients recur, and the folds are numbered on.
        None means 16 for up to 2,000 patients, and 8 for more.

    Returns
    -------
    DataFrame
        For each predicted patient: `row` (position in the trial), `fold`, `benefit` and `score`
        (from `benefit_scores`); and `ordering`, if there are several.

    Examples
    --------
    >>> ht.held_out(ht.TLearner(), ht.load_colon()).shape
    (433, 4)
    """
    check_trial(trial)
    if orderings is None:
        orderings = 16 if len(trial) <= SMALL_TRIAL else 8
    check_count("orderings", orderings, 1)
    fixed = None if hasattr(learner, "predict_benefit") else fixed_predictions(learner, trial)
    seeds = np.random.default_rng(random_state).integers(2**31, size=orderings).tolist()
    scores: dict[int, np.ndarray] = {}

    def one_ordering(number: int) -> pd.DataFrame:
        seed = random_state if number < 2 else seeds[number // 2]
        if seed not in scores:
            scores[seed] = benefit_scores(trial, random_state=seed).to_numpy()
        fold, benefit = np.zeros(len(trial), dtype=int), fixed
        if benefit is None:
            fold = assign_folds(trial, folds, seed)
            fold = folds - 1 - fold if number % 2 else fold
            parts = [(fold < k, fold == k) for k in range(max(1, folds // 3), folds)]
            benefit = cross_fit(lambda a, b: predict(refit(learner, a), b), trial, parts, n_jobs)
        columns = {"row": np.arange(len(trial)), "fold": fold + number * folds, "benefit": benefit}
        table = pd.DataFrame(columns | {"score": scores[seed]}, trial.index)[~np.isnan(benefit)]
        return table.assign(ordering=number) if orderings > 1 else table

    tables = repeat(one_ordering, range(orderings), "Orderings")
    return in_unit(pd.concat(tables), trial.outcome.unit)


def fixed_predictions(predictions: Any, trial: Trial) -> np.ndarray:
    column = align(predictions, trial.data)
    values = aligned_numbers(column, trial.data)
    ours, theirs = trial.outcome.unit, Unit(*column.attrs.get("unit", trial.outcome.unit))
    if theirs.factor != ours.factor:
        raise ValueError(
            f"These predictions are in {theirs.name}, but this trial's benefit is in {ours.name}. "
            "Make both trials with the same kind of outcome and the same scale=."
        )
    if is_marked(column):
        raise ValueError(
            "These predictions come from a learner fitted to these same patients (in-sample, or by "
            "cross_predict), so judging them here would flatter them. Pass the learner itself."
        )
    reach = 2 * trial.outcome.unit.limit  # a linear model may stray past 1; points go further
    check_range("benefit", values, -reach, reach)
    return values


def pooled(measure: Callable[[pd.DataFrame], pd.DataFrame], judged: pd.DataFrame) -> pd.DataFrame:
    """`measure` (`estimate`, `lower` and `upper`) over all the orderings in a `held_out` table.

    The variance of one ordering's estimate is that of the pooled one, plus the luck of the ordering,
    which the orderings show by how they differ. To be safe we take off only half of that luck.
    """
    judged = judged.reset_index(drop=True)
    table = measure(judged)
    if "ordering" not in judged:
        return table
    each = pd.concat([measure(part)["estimate"] for _, part in judged.groupby("ordering")], axis=1)
    of_one = ((table["upper"] - table["estimate"]) / Z95) ** 2 * each.shape[1]
    luck = each.var(axis=1, ddof=0).clip(upper=of_one / 2)
    return table.assign(**interval(table["estimate"], np.sqrt(of_one - luck / 2)))
