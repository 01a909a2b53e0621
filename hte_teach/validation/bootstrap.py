"""Intervals for each patient's predicted benefit, by refitting the learner to resamples."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.errors import check_count
from hte_teach.data.folds import arms_in_order
from hte_teach.data.trial import Trial, check_trial
from hte_teach.data.units import in_unit
from hte_teach.learners.base import Learner, predict, refit
from hte_teach.learners.provenance import mark
from hte_teach.repeat import repeat


def resample(trial: Trial, random_state: Any) -> Trial:
    """Draw patients with replacement within each arm. Copies keep one identity in `rows`.

    Examples
    --------
    >>> len(ht.resample(ht.load_colon(), random_state=1))
    619
    """
    rng = np.random.default_rng(random_state)
    return trial.take(np.concatenate([rng.choice(arm, len(arm)) for arm in arms_in_order(trial)]))


def bootstrap_benefit(
    learner: Any,
    trial: Trial,
    resamples: int = 1000,
    n_jobs: int = 1,
    *,
    patients: pd.DataFrame | None = None,
    random_state: int = 0,
) -> pd.DataFrame:
    """Predicted `benefit`, with the `lower` and `upper` limits of a 95% percentile interval.

    The interval is for the average benefit of patients with these covariates, never for one
    person's effect. It shows noise, not bias, so it covers too seldom if the learner is penalised
    or wrong. Propensities are held fixed. No resample is ever dropped: the default models stay
    finite, and another model's failure is raised.

    Parameters
    ----------
    learner, trial, n_jobs, random_state
        As in `cross_predict`.
    resamples : int
    patients : DataFrame, optional
        Whom to predict for; by default the trial's own patients.

    Examples
    --------
    >>> list(ht.bootstrap_benefit(ht.TLearner(), ht.load_colon(), resamples=50))
    ['benefit', 'lower', 'upper']
    """
    check_trial(trial)
    target = trial if patients is None else patients
    original = refit(learner, trial)
    X = original.code(target) if isinstance(original, Learner) else None  # once, for all resamples

    def benefit(fitted: Any) -> np.ndarray:
        return predict(fitted, target) if X is None else fitted.predict_coded(X)

    draws = resampled(benefit, learner, trial, resamples, n_jobs, random_state)
    columns = {"benefit": benefit(original)} | percentile_limits(draws, resamples)
    if X is not None:
        return original.labelled(X, target, columns)
    table = in_unit(pd.DataFrame(columns, target.index), trial.outcome.unit)
    return mark(table) if patients is None else table


def resampled(
    use: Callable[[Any], Any], learner: Any, trial: Trial, resamples: int, n_jobs: int, seed: int
) -> Iterator[Any]:
    """`use(fitted)`, for the learner fitted to each resample in turn."""
    check_count("resamples", resamples, 2)

    def one_resample(number: int) -> Any:
        return use(refit(learner, resample(trial, [seed, number])))

    return repeat(one_resample, range(resamples), "Resamples", n_jobs)


def percentile_limits(draws: Iterable[np.ndarray], count: int) -> dict[str, np.ndarray]:
    """The 2.5th and 97.5th centiles of `count` draws. Only the tails are kept, to save memory."""
    position = max(0.025 * (count + 1) - 1, 0)  # of a limit, counting from 0 at the extreme
    tail, kept = int(position) + 2, []
    for draw in draws:
        kept.append(draw)
        if len(kept) > 4 * tail:
            kept = list(np.delete(np.sort(kept, axis=0), slice(tail, -tail), axis=0))
    ascending = np.sort(kept, axis=0)

    def limit(extreme_first: np.ndarray) -> np.ndarray:
        outer, inner = extreme_first[int(position)], extreme_first[int(position) + 1]
        return outer + position % 1 * (inner - outer)

    return {"lower": limit(ascending), "upper": limit(ascending[::-1])}
