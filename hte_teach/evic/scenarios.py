"""The paper's scenarios: risks follow a beta distribution, set by their mean and a c-statistic."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize.elementwise import find_root
from scipy.special import betainc, betaln

from hte_teach.data.errors import check_choice, check_count, check_range
from hte_teach.evic.miscalibration import TINY, check_distortion, miscalibrate, true_risk_at
from hte_teach.evic.value import (
    COST,
    QALYS,
    RELATIVE_RISK,
    WTP,
    break_even_risk,
    individualised_care,
)

LOG_SIZES = (-25.0, 20.0)  # of alpha + beta: from all risks 0 or 1, to all risks equal


def beta_c_statistic(alpha: Any, beta: Any) -> Any:
    """The c-statistic of calibrated risks that follow Beta(alpha, beta).

    Examples
    --------
    >>> round(float(ht.beta_c_statistic(1, 1)), 3)
    0.833
    """
    ratio = np.exp(betaln(2 * alpha, 2 * beta) - 2 * betaln(alpha, beta))
    return 0.5 + ratio * (alpha + beta) / (alpha * beta)


def _beta_parameters(mean_risk: Any, c_statistic: Any, alpha: str) -> tuple[Any, Any]:
    check_range("mean_risk", mean_risk, 0, 1)
    check_range("c_statistic", c_statistic, 0.5, 1)
    check_choice("alpha", alpha, ("paper", "exact"))
    p, c = np.clip(np.asarray(mean_risk), TINY, 1 - TINY), np.asarray(c_statistic, dtype=float)
    if alpha == "paper":
        size = np.exp(9.35 - 12.15 * c) / p
    else:

        def excess(log_size: Any, p: Any, c: Any) -> Any:
            return beta_c_statistic(np.exp(log_size) * p, np.exp(log_size) * (1 - p)) - c

        root = find_root(excess, LOG_SIZES, args=(p, c), tolerances={"xatol": 1e-9})
        size = np.exp(np.where(root.success, root.x, np.where(c > 0.75, *LOG_SIZES)))
    return size * p, size * (1 - p)


def risk_distribution(
    mean_risk: float = 0.07, c_statistic: float = 0.8, *, alpha: str = "paper"
) -> Any:
    """The beta distribution of true risks, from SciPy; its `args` are alpha and beta.

    With `alpha="paper"`, ln(alpha) = 9.35 - 12.15 c, a regression fitted to trials with c from 0.58
    to 0.75. With "exact", alpha is solved so that the distribution really has that c-statistic.

    Examples
    --------
    >>> round(float(ht.risk_distribution(0.07, 0.8).mean()), 2)
    0.07
    """
    return stats.beta(*_beta_parameters(mean_risk, c_statistic, alpha))


def scenario_evic(
    mean_risk: Any = 0.07,
    c_statistic: Any = 0.8,
    wtp: Any = WTP,
    miscalibration: Any = 1.0,
    *,
    relative_risk: Any = RELATIVE_RISK,
    qalys: Any = QALYS,
    cost: Any = COST,
    intercept: Any = 0.0,
    slope: Any = 1.0,
    alpha: str = "paper",
) -> Any:
    """EVIC per patient, in closed form: a float, or an array if any argument is one.

    Parameters
    ----------
    mean_risk, c_statistic, alpha
        As in `risk_distribution`.
    miscalibration, intercept, slope
        The factor, intercept and slope of `miscalibrate`.
    wtp, relative_risk, qalys, cost
        As in `individualised_care`.

    Examples
    --------
    >>> round(ht.scenario_evic(mean_risk=0.05, c_statistic=0.8, wtp=50_000))
    516
    """
    a, b = _beta_parameters(mean_risk, c_statistic, alpha)
    check_distortion(miscalibration, intercept, slope)
    break_even = break_even_risk(wtp, relative_risk=relative_risk, qalys=qalys, cost=cost)
    cut = true_risk_at(break_even, *map(np.asarray, (miscalibration, intercept, slope)))
    wtp, relative_risk, qalys, cost = map(np.asarray, (wtp, relative_risk, qalys, cost))
    gain = wtp * (1 - relative_risk) * qalys * np.asarray(mean_risk)
    # The treated are those above the cut. Among patients with the event, risks are Beta(a + 1, b).
    individualised = gain * (1 - betainc(a + 1, b, cut)) - cost * (1 - betainc(a, b, cut))
    evic = individualised - np.maximum(gain - cost, 0)
    return evic if np.ndim(evic) else float(evic)


def simulate_evic(
    mean_risk: float = 0.07,
    c_statistic: float = 0.8,
    wtp: float = WTP,
    miscalibration: float = 1.0,
    *,
    n: int = 5000,
    intercept: float = 0.0,
    slope: float = 1.0,
    alpha: str = "paper",
    random_state: int = 0,
    **economics: Any,
) -> pd.Series:
    """The paper's simulation: `individualised_care` for `n` patients drawn from a scenario.

    The other arguments are those of `scenario_evic`.

    Examples
    --------
    >>> round(ht.simulate_evic()["evic"]), round(ht.scenario_evic())
    (423, 411)
    """
    check_count("n", n, 1)
    risk = risk_distribution(mean_risk, c_statistic, alpha=alpha).rvs(n, random_state=random_state)
    reported = miscalibrate(risk, miscalibration, intercept=intercept, slope=slope).to_numpy()
    return individualised_care(risk=risk, reported=reported, wtp=wtp, **economics)
