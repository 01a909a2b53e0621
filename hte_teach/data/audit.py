"""Mistakes that only the table as a whole can show. Each would give a wrong result in silence."""

import re
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hte_teach.data.spelling import IDENTIFIER, key
from hte_teach.solvers.linear import LeastSquares

if TYPE_CHECKING:
    from hte_teach.data.trial import Trial

IMPUTATION = re.compile(r"\.imp|_mi_m|_mj|_?imputation_?")  # as mice, Stata, SPSS and SAS name it
CLUSTER = re.compile(r"cluster|site|cent(re|er)|hospital|clinic|practice|school|village|ward")
# The days in each unit, and the horizons that suggest it.
USUAL_HORIZONS: dict[str, tuple[float, Any]] = {
    "years": (365.25, np.arange(1, 61) / 2),
    "months": (365.25 / 12, (6, 12, 18, 24, 36, 48, 60)),
}
RENAME = "If the column means something else, rename or drop it."
BASELINE = "Leave it out: covariates must be known before treatment is assigned."


def check_follow_up(trial: Trial) -> None:
    """The horizon must lie where both arms have events and follow-up."""
    unit = f"The horizon must be in the unit of {trial.time!r}"
    early = trial.event_by_horizon.sum() < 0.1 * trial.events.sum()
    for word, (days, usual) in USUAL_HORIZONS.items():
        if early and trial.end in usual and trial.end * int(days) <= trial.times.max():
            raise ValueError(
                f"horizon={trial.end:g} looks like {word}, but {trial.time!r} runs to "
                f"{trial.times.max():g}, like days. {unit}: try {trial.end * days:.0f}. If you "
                "do mean so early a horizon, censor everyone's follow-up soon after it."
            )
    for name, arm in (("control", ~trial.treated), ("treated", trial.treated)):
        if not trial.events[arm].any():
            raise ValueError(
                f"Column {trial.event!r} shows no events in the {name} arm, so its risk cannot "
                "be modelled. Check event_value=, or use a commoner outcome."
            )
        first, last = trial.times[arm & trial.events].min(), trial.times[arm].max()
        if not first <= trial.end <= last:
            where = "past the end of follow-up" if trial.end > last else "before the first event"
            raise ValueError(
                f"horizon={trial.end:g} is {where} in the {name} arm. {unit}, and for this arm "
                f"between {first:g} (the first event) and {last:g} (the last contact)."
            )


def check_independent_rows(trial: Trial) -> None:
    """One row for each patient, and patients randomised one by one."""
    for name, column in trial.data.items():
        if IMPUTATION.fullmatch(key(name)) and column.dtype.kind in "iuf" and column.nunique() > 1:
            raise ValueError(
                f"Column {name!r} numbers imputed copies of the patients, and multiple imputation "
                "is not supported. Keep the original rows, whose gaps are then filled, or analyse "
                f"each copy by itself and compare the results. {RENAME}"
            )
    alike = pd.util.hash_pandas_object(trial.design.assign(one=1), index=False).to_numpy()
    for name, column in trial.data.items():
        if name not in (trial.time, *trial.covariates) and _repeats_patients(column, trial, alike):
            raise ValueError(
                f"Column {name!r} repeats {column[column.duplicated()].tolist()[0]!r}, and a "
                "trial needs one row for each patient. Keep one, with the baseline covariates "
                f"and the final outcome. {RENAME}"
            )
        if CLUSTER.search(key(name)) and _clusters(column, trial.treated):
            raise ValueError(
                f"Every {name!r} lies wholly in one arm, as in a cluster-randomised trial, for "
                "which our intervals would be too narrow. Analyse a row for each cluster, or "
                f"use a method that allows for clusters, such as grf's. {RENAME}"
            )
    for name in trial.covariates:
        values = trial.coded(name)
        if _nested(trial.treated, values, groups=2, size=10) or _splits(values, trial.treated):
            raise ValueError(f"Covariate {name!r} gives away {trial.treatment!r}. {BASELINE}")
    same = alike ^ pd.util.hash_array(trial.times + trial.measured)
    if _nested(trial.treated, alike, groups=30) or _nested(trial.treated, same, groups=30):
        raise ValueError(
            "Rows with the same covariates always share their arm, so patients seem to be repeated. "
            "A trial needs one row for each patient: keep one, with the final outcome."
        )


def _repeats_patients(column: pd.Series, trial: Trial, alike: np.ndarray) -> bool:
    """Centres may each number their patients from 1, but those differ in arm and covariates."""
    if pd.api.types.infer_dtype(column) == "mixed":  # such as lists, which cannot be counted
        return False
    distinct = column.nunique()
    if not 10 < distinct < column.count():
        return False
    many = distinct > len(column) / 20  # fewer values may be studies, or strata
    if IDENTIFIER.fullmatch(key(column.name)):
        measured = [x for x in trial.X.T if len(np.unique(x)) > 10]  # two eyes share an age
        same_arm = _nested(trial.treated, column)
        same_person = any(_nested(values, column) for values in (*measured, alike))
        if many and trial.covariates:
            return same_arm or same_person
        return same_arm and same_person
    if not many or (column.dtype.kind == "f" and (column % 1 > 0).any()):  # such as a weight
        return False
    # Under any other name: rows that share a value share their arm and all their covariates.
    return _nested(alike + trial.treated, column, groups=10) and len(np.unique(alike)) > 10


def _clusters(column: pd.Series, treated: np.ndarray) -> bool:
    """Each arm has several. A site of injection, which controls lack, is no cluster."""
    several = min(column[treated].nunique(), column[~treated].nunique()) > 1
    return several and _nested(treated, column, groups=4, size=5)


def _nested(values: np.ndarray, group: Any, groups: int = 1, size: int = 2) -> bool:
    """Whether at least `groups` groups have `size` rows or more, and nearly all just one value."""
    codes = pd.factorize(group)[0] + 1  # 0 is for gaps, which are no group
    one_of_each = np.zeros(codes.max() + 1, values.dtype)
    one_of_each[codes] = values
    mixed = np.bincount(codes, values != one_of_each[codes])[1:] > 0
    large = np.bincount(codes)[1:] >= size
    return bool(large.sum() >= groups and mixed[large].mean() < 0.03)


def check_baseline(trial: Trial) -> None:
    """No covariate may be made from the outcome or the follow-up."""
    outcomes = trial.events, trial.event_by_horizon, trial.events | trial.competing
    source, amount = trial.time or trial.event, trial.times + trial.measured  # one is a constant
    for name in trial.covariates:
        measured = name in trial.encoder.ranges
        codes = pd.factorize(trial.data[name], sort=measured)[0] + 1  # gaps first, then each value
        if any(_gives_away(codes, had) or (measured and _splits(codes, had)) for had in outcomes):
            raise ValueError(f"Covariate {name!r} gives away {trial.event!r}. {BASELINE}")
        cut = codes.max() == 2 and 0.1 < np.mean(codes == 2) < 0.9 and _splits(amount, codes == 2)
        if cut or (measured and _in_step(codes, amount)):
            raise ValueError(f"Covariate {name!r} gives away {source!r}. {BASELINE}")
    # Nothing at baseline foretells the day of an event, or a measurement exactly. Age at death does.
    X, target, unexplained = trial.X[trial.events], trial.times[trial.events], 0.1
    if not trial.events.any():
        X, target, unexplained = trial.X, trial.measured, 0.001
    if X.size and len(X) >= 20 + 3 * X.shape[1] and np.ptp(target) > 0:
        for values in (target, np.log(target - target.min() + np.ptp(target) / 1000)):
            pull = np.abs(LeastSquares(X, values).coef) * X.std(axis=0)
            top = [j for j in np.argsort(-pull)[:2] if pull[j] >= pull.max() / 5]
            terms = np.column_stack([X, X[:, top].prod(axis=1)])  # as baseline x percent change
            left = values - LeastSquares(terms, values).predict(terms)
            if left.var() < unexplained * values.var():
                names = " or ".join(repr(trial.encoder.sources[j]) for j in top)
                raise ValueError(f"Covariate {names} gives away {source!r}. {BASELINE}")


def _in_step(codes: np.ndarray, amount: np.ndarray) -> bool:
    """Whether a covariate of many values only ever rises with the amount, or only ever falls."""
    steps = np.diff(codes[np.argsort(amount)])
    return codes.max() >= 20 and np.ptp(amount) > 0 and (steps.min() >= 0 or steps.max() <= 0)


def _gives_away(codes: np.ndarray, had: np.ndarray) -> bool:
    """Whether nearly all with the event, or all without, have common values of their very own."""
    sizes, events = np.bincount(codes), np.bincount(codes, had)
    only_with, only_without = (sizes[(sizes >= 5) & (events == k)].sum() for k in (sizes, 0))
    enough = 10 <= had.sum() <= len(had) - 10
    return bool(enough and (only_with > 0.9 * had.sum() or only_without == (~had).sum()))


def _splits(values: np.ndarray, flag: np.ndarray) -> bool:
    """Whether one cut of the values parts the flagged patients from the others."""
    inside, outside = values[flag], values[~flag]
    enough = min(len(inside), len(outside)) >= 20
    return bool(enough and (inside.min() > outside.max() or inside.max() < outside.min()))
