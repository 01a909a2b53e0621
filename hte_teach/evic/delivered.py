"""EVIC on trial data: what a learner promises, and what its decisions deliver."""

from copy import copy
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.align import aligned_numbers, side_by_side
from hte_teach.data.errors import check_range
from hte_teach.data.outcomes import TimeGained
from hte_teach.data.trial import Trial, check_trial
from hte_teach.data.units import unit_of
from hte_teach.evic.value import prices
from hte_teach.validation.discrimination import rule_gains
from hte_teach.validation.held_out import fixed_predictions, held_out, pooled

IN_A_YEAR = {"days": 365.25, "weeks": 365.25 / 7, "months": 12.0, "years": 1.0}


def delivered_evic(
    benefit: Any, scores: Any, *, wtp: float, qalys: Any, cost: Any, harm: Any = 0
) -> pd.DataFrame:
    """Value the rule "treat if predicted net benefit is positive", by its own account and by scores.

    `benefit` and `scores` are the columns of `held_out`; the rest is as in `net_benefit`.

    Returns
    -------
    DataFrame
        Per patient, `promised` (taking the predictions as true) and `delivered`, with its `lower`
        and `upper` 95% limits. The rows are `gain_over_all` and `gain_over_none`, each unbiased for
        the fitted rules, and `evic`, the smaller of the two. Taking the smaller makes `evic` and
        its limits low when treating all and treating none are nearly tied: at worst, by 0.4
        standard errors of the mean net benefit.

    Examples
    --------
    >>> table = ht.delivered_evic([0.2, 0.0], [0.1, 0.1], wtp=1000, qalys=1, cost=50)
    >>> table.loc["evic", ["promised", "delivered"]].tolist()
    [25.0, -25.0]
    """
    unit_of(benefit)  # refuses percentages
    table = side_by_side(benefit=benefit, score=scores, qalys=qalys, cost=cost, harm=harm)
    return value_of_rule(table, wtp)


def value_of_rule(judged: pd.DataFrame, wtp: float) -> pd.DataFrame:
    """`delivered_evic` for a `held_out` table that also has each patient's prices."""
    worth, burden = prices(judged, wtp)
    net = judged.assign(**{k: worth * judged[k] - burden for k in ("benefit", "score")})
    gains = pooled(lambda j: rule_gains(j["benefit"] > 0, j["score"]), net)
    gains.insert(0, "promised", rule_gains(net["benefit"] > 0, net["benefit"])["estimate"])
    gains.loc["evic"] = gains.min()
    return gains.rename(columns={"estimate": "delivered"})


def in_years(trial: Trial, discount: float) -> Trial:
    """The trial on a clock of discounted years, on which time gained is discounted life-years."""
    check_range("discount", discount, 0, 1)
    if trial.unit not in IN_A_YEAR:
        raise ValueError(f"To count life-years, give the trial a unit= of time: {list(IN_A_YEAR)}.")

    def clock(time: Any) -> Any:
        years, rate = time / IN_A_YEAR[str(trial.unit)], np.log1p(discount)
        return -np.expm1(-rate * years) / rate if discount else years

    changed = copy(trial)
    changed._whole = None if trial.whole is trial else in_years(trial.whole, discount)
    changed.times, changed.horizon, changed.unit = clock(trial.times), clock(trial.end), "years"
    changed.outcome = TimeGained(changed.end, "years")
    return changed


def trial_evic(
    learner: Any,
    trial: Trial,
    *,
    wtp: float,
    cost: Any,
    qalys: Any = None,
    harm: Any = 0,
    quality: Any = None,
    discount: float = 0.0,
    **options: Any,
) -> pd.DataFrame:
    """`delivered_evic` for a learner's `held_out` predictions, pooled as in `validate`.

    Parameters
    ----------
    learner, trial, **options
        As in `held_out`.
    wtp, cost, qalys, harm
        As in `net_benefit`. `qalys` is for each event prevented, or each unit of a continuous
        outcome. The last three, and `quality`, may be a number, a column's name or a Series.
    quality, discount
        For time gained, in place of `qalys`: what one year is worth, from 0 to 1, and the yearly
        rate at which later years count less. Only years up to the horizon are counted.

    Examples
    --------
    >>> trial = ht.load_colon(scale="time")
    >>> value = ht.trial_evic(ht.SLearner(), trial, wtp=50_000, cost=5000, quality=0.8, discount=0.03)
    >>> value.columns.tolist(), value.index.tolist()
    (['promised', 'delivered', 'lower', 'upper'], ['gain_over_all', 'gain_over_none', 'evic'])
    """
    prices = {"cost": cost, "qalys": qalys, "harm": harm, "quality": quality, "discount": discount}
    return value_of_rule(priced(learner, trial, None, options, **prices), wtp)


def patient_prices(
    trial: Trial,
    cost: Any,
    qalys: Any = None,
    harm: Any = 0,
    quality: Any = None,
    discount: float = 0,
) -> tuple[Trial, pd.DataFrame]:
    """The trial to value (in years, for time gained), and each patient's checked prices."""
    check_trial(trial)
    timed = isinstance(trial.outcome, TimeGained)
    if (quality is None) == timed or (qalys is None) != timed or (discount and not timed):
        raise ValueError(
            "Value time gained (scale='time') by quality= and discount=. Value any other benefit by "
            "qalys=, which you discount yourself."
        )
    given = {"qalys": quality if timed else qalys, "cost": cost, "harm": harm}
    each = {
        k: v if isinstance(v, Real) else aligned_numbers(v, trial.data) for k, v in given.items()
    }
    table = pd.DataFrame(each, range(len(trial)))
    check_range("quality" if timed else "qalys", table["qalys"], 0, 1 if timed else np.inf)
    return in_years(trial, discount) if timed else trial, table


def priced(
    learner: Any, trial: Trial, judged: Any = None, options: Any = (), **prices: Any
) -> pd.DataFrame:
    """The `held_out` table (`judged`, if that will serve) with each patient's prices."""
    valued, table = patient_prices(trial, **prices)
    fixed = not hasattr(learner, "predict_benefit")
    if fixed and valued is not trial:  # they cannot be refitted in years, only rescaled
        learner = pd.Series(fixed_predictions(learner, trial) * valued.end / trial.end, trial.index)
    if judged is None or valued is not trial:
        options = {"orderings": None, **dict(options)}
        judged = held_out(learner, valued, **options)
    return judged.assign(**{name: table[name].to_numpy()[judged["row"]] for name in table})
