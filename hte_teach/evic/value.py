"""Net benefit and EVIC, for any group of patients.

The defaults are the paper's case: tPA in place of streptokinase after a myocardial infarction.
"""

from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.align import side_by_side
from hte_teach.data.errors import check_range
from hte_teach.data.units import POINTS

WTP = 50_000  # willingness to pay for one quality-adjusted life year (QALY)
QALYS = 12  # gained by preventing one event
COST = 2_000  # of treating one patient, beyond the control treatment
RELATIVE_RISK = 0.85


def prices(table: pd.DataFrame, wtp: float) -> tuple[pd.Series, pd.Series]:
    """In money: what one prevented event is worth, and what treating one patient takes."""
    check_range("wtp", wtp, 0)
    check_range("qalys", table["qalys"], 0)
    check_range("harm", table["harm"], 0)
    return wtp * table["qalys"], table["cost"] + wtp * table["harm"]


def _check_benefit(name: str, values: pd.Series, given: Any) -> float:
    """The largest possible benefit, in the unit that `given` carries."""
    limit = getattr(given, "attrs", {}).get("unit", POINTS)[-1]
    check_range(name, values, -limit, limit)
    return limit


def net_benefit(
    benefit: Any, *, wtp: float = WTP, qalys: Any = QALYS, cost: Any = COST, harm: Any = 0
) -> pd.Series:
    """What treating each patient is worth: wtp x (benefit x qalys - harm) - cost.

    Parameters
    ----------
    benefit : Series or list
        The fall in each patient's risk. With a constant relative risk, risk x (1 - relative risk).
        For time gained or a continuous outcome, `qalys` is what one unit of benefit is worth.
    wtp : float
        Willingness to pay for one quality-adjusted life year (QALY).
    qalys, cost, harm : a number, or one for each patient
        QALYs gained by preventing one event; the extra cost of treating; QALYs lost by being
        treated, whatever the outcome.

    Examples
    --------
    >>> ht.net_benefit([0.07 * 0.15]).round().tolist()
    [4300.0]
    """
    table = side_by_side(benefit=benefit, qalys=qalys, cost=cost, harm=harm)
    _check_benefit("benefit", table["benefit"], benefit)
    worth, burden = prices(table, wtp)
    return (worth * table["benefit"] - burden).rename("net_benefit")


def icer(benefit: Any, *, qalys: Any = QALYS, cost: Any = COST, harm: Any = 0) -> pd.Series:
    """Each patient's incremental cost-effectiveness ratio: cost per QALY gained.

    It is infinite for a patient who gains nothing or loses, since no willingness to pay buys a QALY
    there. The arguments are those of `net_benefit`.

    Examples
    --------
    >>> ht.icer([0.01, 0.0]).round().tolist()
    [16667.0, inf]
    """
    gained = net_benefit(benefit, wtp=1, qalys=qalys, cost=0, harm=harm)
    spent = side_by_side(benefit=benefit, cost=cost)["cost"]
    return (spent / gained).where(gained > 0, np.inf).rename("icer")


def break_even_risk(
    wtp: Any = WTP,
    *,
    relative_risk: Any = RELATIVE_RISK,
    qalys: Any = QALYS,
    cost: Any = COST,
    harm: Any = 0,
) -> Any:
    """The baseline risk above which treatment pays. Above 1, it never does. Arrays broadcast.

    Examples
    --------
    >>> ht.break_even_risk([20_000, 50_000, 100_000]).round(3).tolist()
    [0.056, 0.022, 0.011]
    """
    inputs = dict(wtp=wtp, relative_risk=relative_risk, qalys=qalys, cost=cost, harm=harm)
    for name, value in inputs.items():
        check_range(name, value, 0)
    wtp, relative_risk, qalys, cost, harm = (np.asarray(v, dtype=float) for v in inputs.values())
    gain = wtp * (1 - relative_risk) * qalys
    return np.where(gain > 0, (cost + wtp * harm) / np.where(gain > 0, gain, 1), np.inf)[()]


def individualised_care(
    benefit: Any = None,
    *,
    risk: Any = None,
    relative_risk: Any = RELATIVE_RISK,
    reported: Any = None,
    wtp: float = WTP,
    qalys: Any = QALYS,
    cost: Any = COST,
    harm: Any = 0,
) -> pd.Series:
    """The value, per patient, of treating only those whose net benefit is positive.

    Parameters
    ----------
    benefit, risk : Series or list
        True benefits, true baseline risks, or both. Without `benefit`, it is
        risk x (1 - `relative_risk`).
    reported : Series or list, optional
        What a model says in place of the truth: benefits if `benefit` is given, otherwise risks.
        Decisions are made on these, and valued on the true ones.
    wtp, qalys, cost, harm
        As in `net_benefit`.

    Returns
    -------
    Series
        `treat_all`, the mean net benefit (treating none is worth 0); `best_for_all`, the larger of
        those two; `individualised`; `evic`, its excess over `best_for_all`; `share_treated`;
        `share_switched` from the best strategy for all; and `ceiling`, the EVIC of knowing who
        would have the event untreated (or, without `risk`, who would be saved). The ceiling assumes
        that a treatment which lowers a patient's risk never causes their event.

    Examples
    --------
    >>> ht.individualised_care(risk=[0.01, 0.13])[["treat_all", "evic"]].round().tolist()
    [4300.0, 550.0]
    """
    given = {"benefit": benefit, "risk": risk}
    given = {name: value for name, value in given.items() if value is not None}
    if not given:
        raise ValueError("Give each patient's true benefit, or their true baseline risk as risk=.")
    reported = next(iter(given.values())) if reported is None else reported
    table = side_by_side(
        **given, reported=reported, relative_risk=relative_risk, qalys=qalys, cost=cost, harm=harm
    )
    if risk is not None:
        check_range("risk", table["risk"], 0, 1)
    if benefit is not None:
        for name in ("benefit", "reported"):
            _check_benefit(name, table[name], benefit)
    else:
        check_range("reported", table["reported"], 0, 1)
        check_range("relative_risk", table["relative_risk"], 0)
        table["benefit"] = table["risk"] * (1 - table["relative_risk"])
        table["reported"] *= 1 - table["relative_risk"]
    worth, burden = prices(table, wtp)
    net, treat = worth * table["benefit"] - burden, worth * table["reported"] > burden
    best = max(net.mean(), 0.0)
    at_stake = table["risk"] if risk is not None else table["benefit"].abs()
    spared = (1 - at_stake) * burden  # what those who would do well anyway need not bear
    perfect = (net + spared).clip(lower=0) + (-spared).clip(lower=0)
    values = {
        "treat_all": net.mean(),
        "best_for_all": best,
        "individualised": (net * treat).mean(),
        "evic": (net * treat).mean() - best,
        "share_treated": treat.mean(),
        "share_switched": (treat != (net.mean() > 0)).mean(),
        "ceiling": perfect.mean() - best,
    }
    if benefit is not None and _check_benefit("benefit", table["benefit"], benefit) != 1:
        del values["ceiling"]  # there is no event to foresee
    return pd.Series(values, name="per patient")
