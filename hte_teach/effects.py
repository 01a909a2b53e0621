"""Effects in groups of patients: everyone, subgroups, and quantiles of a prediction."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2

from hte_teach.data.align import align, aligned_numbers
from hte_teach.data.covariates import GAP, MOST_LEVELS
from hte_teach.data.errors import check_count, listing
from hte_teach.data.outcomes import TimeGained
from hte_teach.data.trial import Trial, check_trial
from hte_teach.data.units import in_unit
from hte_teach.models.scores import Adjusted
from hte_teach.solvers.wald import interval, p_value, with_limits


class NoEstimate(UserWarning):
    """A group's benefit cannot be estimated."""


def average_effect(trial: Trial, adjusted: bool = False) -> pd.Series:
    """The average treatment effect on every usual scale, with 95% intervals.

    Risks are Kaplan-Meier estimates (Aalen-Johansen with a competing event, and proportions for a
    binary outcome), which assume that dropout is unrelated to prognosis within an arm. With
    `propensity=`, everything is weighted, and the intervals take the propensities as known.

    Parameters
    ----------
    trial : Trial
    adjusted : bool
        Allow for the covariates, and for dropout that depends on them, by doubly robust scores
        from one model of both arms. It estimates the same benefit, usually more precisely. The
        hazard or odds ratio, and the extra restricted means, are left out.

    Returns
    -------
    Series
        `patients` and `events` (by the horizon); `risk_control` and `risk_treated`; their
        difference `benefit`, with `lower`, `upper`, `se` and `p_value`; `relative_risk`;
        `hazard_ratio` (over all follow-up) or `odds_ratio`; for survival, `rmst_control`,
        `rmst_treated` and `rmst_gain`, the restricted mean event-free times. Each of those risks,
        ratios and gains has a `_lower` and an `_upper`. `nnt` is 1 / benefit, from `nnt_best` to
        `nnt_worst`. A negative one is a number needed to harm, and an interval with both signs
        passes through infinity, not through zero. For time gained, or a continuous outcome, the
        arms are `rmst_control` or `mean_control` and so on, and what concerns risks is left out.

    Examples
    --------
    >>> ht.average_effect(ht.load_colon())[["benefit", "lower", "upper"]].round(3).tolist()
    [0.108, 0.031, 0.186]
    """
    check_trial(trial)
    if adjusted:
        scores = Adjusted(trial)
        arms = scores.arms.mean(axis=1).clip(*trial.outcome.limits)
        row = _compare(trial, arms, scores.covariance)
    else:
        row = _effect(trial)
    return in_unit(pd.Series(row, name="average effect", dtype=float), trial.outcome.unit)


def subgroup_effects(trial: Trial, by: Any) -> pd.DataFrame:
    """The columns of `average_effect`, for each level of a baseline characteristic.

    Parameters
    ----------
    trial : Trial
    by : column name or Series
        Cut a measurement into groups first, as `pd.cut` does. Patients with no value form a group
        called "missing".

    Returns
    -------
    DataFrame
        A row for each level. Two further columns repeat one test of all the levels:
        `p_interaction_absolute` (do the benefits differ?) and `p_interaction_relative` (do the
        hazard or odds ratios?). A ratio is NaN in a group where an arm has no events.

    Examples
    --------
    >>> ht.subgroup_effects(ht.load_colon(), by="female")["benefit"].round(3).tolist()
    [0.192, 0.032]
    """
    check_trial(trial)
    return _group_effects(trial, *subgroups(trial, by))


def subgroups(trial: Trial, by: Any) -> tuple[np.ndarray, pd.Index]:
    """Each patient's group, from 0, and the groups' labels."""
    column = align(by, trial.data)
    if column.name is not None and column.name in (trial.treatment, trial.event, trial.time):
        raise ValueError(
            f"{column.name!r} is not a baseline characteristic. Subgroups must be defined by "
            "something known before treatment was assigned."
        )
    codes, levels = pd.factorize(column, sort=True)
    if len(levels) > (20 if pd.api.types.is_numeric_dtype(column) else MOST_LEVELS):
        raise ValueError(
            f"{column.name!r} has {len(levels)} different values. Group them first, as in "
            f"by=pd.qcut(trial.data[{column.name!r}], 3)."
        )
    labels = [*levels, *[GAP] * bool((codes < 0).any())]
    return codes % len(labels), pd.Index(labels, name=column.name)


def quantile_groups(values: np.ndarray, groups: int) -> np.ndarray:
    """Each value's group, from 0 for the lowest. Ties stay together, so there may be fewer."""
    check_count("groups", groups, 1)
    values = values.astype(np.float32)  # so that no rounding error parts patients who are alike
    cuts = np.quantile(values, np.linspace(0, 1, groups + 1)[1:-1], method="lower")
    return np.unique(np.searchsorted(cuts, values), return_inverse=True)[1]


def effects_by_quantile(
    trial: Trial, values: Any, groups: int, name: str, sign: int = 1
) -> pd.DataFrame:
    """Subgroup effects by quantile of sign x `values`, with their mean as the column `name`."""
    numbers = aligned_numbers(values, trial.data)
    codes = quantile_groups(sign * numbers, groups)
    table = _group_effects(trial, codes, pd.RangeIndex(1, codes.max() + 2, name="group"))
    table[name] = np.bincount(codes, trial.weights * numbers) / np.bincount(codes, trial.weights)
    return table


def wald_test(
    trial: Trial, X: np.ndarray, last: int, **options: Any
) -> tuple[np.ndarray, np.ndarray, float]:
    """Regress the outcome on X. For the `last` columns: coefficients, errors and a joint p."""
    robust = not trial.randomised or trial.outcome.ratio is None
    fit = trial.outcome.regress(trial, X, weights=trial.weights, robust=robust, **options)
    covariance = (fit.robust_covariance if robust else fit.covariance)[-last:, -last:]
    coef = fit.coef[-last:]
    statistic = coef @ np.linalg.pinv(covariance) @ coef
    return coef, np.sqrt(np.diag(covariance)), float(chi2.sf(statistic, last))


def _group_effects(trial: Trial, codes: np.ndarray, labels: pd.Index) -> pd.DataFrame:
    table = pd.DataFrame([_effect(trial.take(codes == k)) for k in range(len(labels))], labels)
    usable = table.dropna(subset="benefit")
    if len(usable) < len(table):
        warnings.warn(
            f"No benefit can be estimated in {listing(table.index[table['benefit'].isna()])}: an "
            "arm is empty there, or nobody in it was followed to the horizon. Merge groups.",
            NoEstimate,
            stacklevel=3,
        )
    table["p_interaction_absolute"] = np.nan
    if len(usable) > 1:  # Cochran's Q
        precision = usable["se"] ** -2
        spread = precision @ (usable["benefit"] - np.average(usable["benefit"], 0, precision)) ** 2
        table["p_interaction_absolute"] = chi2.sf(spread, len(usable) - 1)
    if trial.outcome.ratio:
        table["p_interaction_relative"] = _relative_interaction(trial, codes)
    return in_unit(table, trial.outcome.unit)


def _relative_interaction(trial: Trial, codes: np.ndarray) -> float:
    levels = [k for k in np.unique(codes) if _is_informative(trial.take(codes == k))]
    if len(levels) < 2:
        return np.nan
    part, codes = trial.take(np.isin(codes, levels)), codes[np.isin(codes, levels)]
    groups = codes[:, None] == levels[1:]
    main = np.column_stack([part.treated, groups])
    both = np.column_stack([main, groups * part.treated[:, None]])
    if all(_has_ratio(part.take(codes == k)) for k in levels):
        return wald_test(part, both, len(levels) - 1, late=True)[2]
    # Wald's test collapses when a ratio is 0 or infinite; the likelihood ratio does not.
    small, large = (part.outcome.regress(part, X, late=True).log_likelihood for X in (main, both))
    return float(chi2.sf(2 * (large - small), len(levels) - 1)) if trial.randomised else np.nan


def _events_vary(trial: Trial, rows: Any) -> bool:
    return bool(trial.events[rows].any() and (trial.is_survival or not trial.events[rows].all()))


def _is_informative(trial: Trial) -> bool:
    return 0 < trial.treated.sum() < len(trial) and _events_vary(trial, slice(None))


def _has_ratio(trial: Trial) -> bool:
    return _events_vary(trial, trial.treated) and _events_vary(trial, ~trial.treated)


def _estimates(trial: Trial, outcome: Any) -> np.ndarray:
    """Two rows: each arm's estimate, and its variance."""
    arms = trial.take(~trial.treated), trial.take(trial.treated)
    return np.transpose([outcome.estimate(arm) if len(arm) else (np.nan, np.nan) for arm in arms])


def _ratio(name: str, logarithm: float, se: float) -> dict[str, float]:
    return {k: np.exp(v) for k, v in with_limits(name, logarithm, se, -700, 700).items()}


def _compare(trial: Trial, arms: np.ndarray, covariance: np.ndarray) -> dict[str, float]:
    """Everything that follows from the two arms' estimates."""
    outcome, limit = trial.outcome, trial.outcome.unit.limit
    names = [f"{outcome.quantity}_{arm}" for arm in ("control", "treated")]
    benefit, se = outcome.benefit(*arms), np.sqrt(np.array([1, -1]) @ covariance @ [1, -1])
    row: dict[str, Any] = {"patients": len(trial)}
    if outcome.ratio:
        row["events"] = trial.event_by_horizon.sum()
    row |= dict(zip(names, arms, strict=True)) | {"benefit": benefit}
    row |= interval(benefit, se, -limit, limit) | {"se": se, "p_value": p_value(benefit / se)}
    if outcome.quantity == "risk":
        positive = np.where(arms > 0, arms, np.nan)
        log_ratio, slope = np.log(positive[1] / positive[0]), np.array([-1, 1]) / positive
        row |= _ratio("relative_risk", log_ratio, np.sqrt(slope @ covariance @ slope))
        with np.errstate(divide="ignore"):
            nnt = 1 / np.array([benefit, row["upper"], row["lower"]])
        row["nnt"], row["nnt_best"], row["nnt_worst"] = nnt
    for name, arm, variance in zip(names, arms, np.diag(covariance), strict=True):
        row |= with_limits(name, arm, np.sqrt(variance), *outcome.limits)
    return row


def _effect(trial: Trial) -> dict[str, float]:
    arms, variances = _estimates(trial, trial.outcome)
    row = _compare(trial, arms, np.diag(variances))
    if trial.outcome.ratio:
        coef = se = np.array([np.nan])
        if _has_ratio(trial):
            coef, se, _ = wald_test(trial, trial.treated[:, None], 1, late=True)
        row |= _ratio(trial.outcome.ratio, coef[0], se[0])
    if trial.is_survival:
        means, variances = _estimates(trial, TimeGained(trial.end, ""))
        gain, se = means[1] - means[0], np.sqrt(variances.sum())
        row["rmst_control"], row["rmst_treated"] = means
        row |= with_limits("rmst_gain", gain, se, -trial.end, trial.end)
    return row
