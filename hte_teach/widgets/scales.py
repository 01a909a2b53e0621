"""The benefit that one relative effect implies at each baseline risk."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from hte_teach.plots.style import BENEFIT, NEUTRAL, zero_line
from hte_teach.widgets.explorer import Explorer, slider

LINES = {
    "Relative risk": (BENEFIT, "-"),
    "Hazard ratio": ("#CC79A7", "--"),
    "Odds ratio": (NEUTRAL, "-."),
}


def implied_benefits(baseline_risk: ArrayLike, ratio: float) -> dict[str, np.ndarray]:
    """Benefit if `ratio` is a relative risk, a hazard ratio (constant in time) or an odds ratio.

    It is NaN where a relative risk would take the risk under treatment above 1.
    """
    risk = np.asarray(baseline_risk, dtype=float)
    treated = {
        "Relative risk": np.where(ratio * risk <= 1, ratio * risk, np.nan),
        "Hazard ratio": 1 - (1 - risk) ** ratio,
        "Odds ratio": ratio * risk / (1 - risk + ratio * risk),
    }
    return {scale: risk - value for scale, value in treated.items()}


def effect_scales() -> Explorer:
    """What benefit does one ratio imply, read as a relative risk, a hazard ratio or an odds ratio?

    Examples
    --------
    >>> widget = ht.widgets.effect_scales()
    """
    risks = np.linspace(0, 1, 501)

    def draw(ax: Axes, baseline_risk: float, ratio: float) -> None:
        curves = implied_benefits(risks, ratio)
        points = implied_benefits(baseline_risk / 100, ratio)
        for scale, (colour, dashes) in LINES.items():
            benefit = 100 * points[scale]
            text = "impossible (risk above 100%)" if np.isnan(benefit) else f"{benefit:z.1f} points"
            label = f"{scale} {ratio:.2f}:\n{text}"
            ax.plot(100 * risks, 100 * curves[scale], dashes, color=colour, label=label)
            ax.plot(baseline_risk, benefit, "o", color=colour)
        ax.axvline(baseline_risk, color=NEUTRAL, linestyle=":", linewidth=1)
        zero_line(ax)
        ax.set(xlim=(0, 100), ylim=(-5, 52) if ratio <= 1 else (-52, 5))
        ax.set(xlabel="Baseline risk: risk under control (%)", ylabel="Benefit (percentage points)")
        ax.set_title(f"Benefit at a baseline risk of {baseline_risk:g}%")
        ax.legend(loc="center left", bbox_to_anchor=(1.01, 0.5), labelspacing=1.2)

    controls = {
        "baseline_risk": slider("Baseline risk (%)", 40, 1, 99, 1),
        "ratio": slider("Ratio", 0.7, 0.5, 2, 0.05),
    }
    title = "the benefit that a relative effect implies at each baseline risk"
    return Explorer(title, draw, controls, right=0.66)
