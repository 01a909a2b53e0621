"""What a ranking of patients, and a rule built on it, are worth."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hte_teach.data.errors import check_range
from hte_teach.data.units import POINTS, unit_of
from hte_teach.plots.style import BENEFIT, axes, band, label, zero_line

GAINS = {
    "gain_over_all": ("Over treating all", BENEFIT, "-"),
    "gain_over_none": ("Over treating none", "#CC79A7", "-."),
}


def toc(curve: pd.DataFrame, *, start: float = 0.05, ax: Axes | None = None) -> Axes:
    """The curve of `toc_curve`, from the fraction `start`: before that, noise would swamp it.

    Examples
    --------
    >>> trial = ht.simulate_trial(2000, "crossover")
    >>> ax = ht.plots.toc(ht.toc_curve(trial.data["true_benefit"], ht.benefit_scores(trial)))
    """
    check_range("start", start, 0, 1)
    ax, unit = axes(ax), unit_of(curve["toc"])
    first = np.searchsorted(curve["fraction"], start)
    rows = np.unique(np.linspace(first, len(curve) - 1, 700).round().astype(int))  # one a pixel
    fraction, height = (curve.iloc[rows][["fraction", "toc"]] * [100, unit.factor]).to_numpy().T
    ax.plot(fraction, height, color=BENEFIT)
    ax.fill_between(fraction, height, color=BENEFIT, alpha=0.15, linewidth=0)
    zero_line(ax)
    ax.locator_params(nbins=6)
    ax.set_xlim(-2, 102)
    above = f"Benefit above average ({unit.short})"
    return label(ax, "Patients, highest prediction first (%)", above)


def policy_curve(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A rule's gains at each threshold, with 95% bands. It pays where both are above zero.

    `table` stacks results of `policy_value`, with their thresholds as the outer index.

    Examples
    --------
    >>> trial = ht.simulate_trial(2000, "crossover")
    >>> benefit, scores = trial.data["true_benefit"], ht.benefit_scores(trial)
    >>> table = pd.concat({t: ht.policy_value(benefit, scores, t) for t in [0, 0.05, 0.1]})
    >>> ax = ht.plots.policy_curve(table)
    """
    if table.index.nlevels != 2:
        raise ValueError(
            "A curve needs several thresholds. Stack them, as in "
            "pd.concat({t: ht.policy_value(benefit, scores, t) for t in [0, 0.05, 0.1]})."
        )
    ax, unit = axes(ax), unit_of(table)
    for name, (text, colour, style) in GAINS.items():
        gain = table.xs(name, level=1).sort_index()
        threshold = unit.factor * gain.index.to_numpy()
        estimate, lower, upper = unit.factor * gain[["estimate", "lower", "upper"]].to_numpy().T
        ax.plot(threshold, estimate, color=colour, linestyle=style, label=text)
        band(ax, threshold, lower, upper, colour)
    zero_line(ax)
    ax.locator_params(nbins=6)
    ax.legend(loc="upper left")
    gain = "Net events prevented per 100" if unit == POINTS else f"Net gain ({unit.short})"
    return label(ax, f"Threshold ({unit.name})", gain)
