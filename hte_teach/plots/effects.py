"""Effects in groups, and predicted benefit across patients."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from hte_teach.data.errors import check_choice
from hte_teach.data.units import unit_of
from hte_teach.plots.style import BENEFIT, CONTROL, NEUTRAL, TREATED, axes, label, zero_line


def forest(
    table: pd.DataFrame,
    measure: str = "benefit",
    *,
    overall: pd.Series | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A forest plot of a table from `subgroup_effects` or `risk_strata`, or several concatenated.

    `measure` is "benefit", "relative_risk", "hazard_ratio" or "odds_ratio". `overall`, from
    `average_effect`, is drawn as a dashed line.

    Examples
    --------
    >>> ax = ht.plots.forest(ht.subgroup_effects(ht.load_colon(), by="female"))
    """
    ratios = [name for name in ("relative_risk", "hazard_ratio", "odds_ratio") if name in table]
    check_choice("measure", measure, ["benefit", *ratios])
    ax = axes(ax, height=1.2 + 0.22 * len(table))
    absolute, unit = measure == "benefit", unit_of(table)
    scale, prefix = (unit.factor, "") if absolute else (1, f"{measure}_")
    rows = np.arange(len(table))
    ax.hlines(rows, scale * table[f"{prefix}lower"], scale * table[f"{prefix}upper"], color=BENEFIT)
    ax.plot(scale * table[measure], rows, "s", color=BENEFIT, markersize=5)
    zero_line(ax, 0 if absolute else 1, vertical=True)
    if overall is not None:
        ax.axvline(scale * overall[measure], color=NEUTRAL, linestyle="--", linewidth=1)
    labels = [": ".join(map(str, k)) if isinstance(k, tuple) else str(k) for k in table.index]
    ax.set_yticks(rows, labels, parse_math=False)
    ax.set_ylim(len(table) - 0.5, -0.5)
    name = f"Benefit ({unit.name})" if absolute else measure.replace("_", " ").capitalize()
    label(ax, f"{name}, 95% interval", str(table.index.name or ""))
    if not absolute:
        ax.set_xscale("log")
        decades = np.ptp(np.log10(ax.get_xlim()))
        ticks = (1,) if decades > 2 else (1, 2, 5) if decades > 0.8 else (1, 1.5, 2, 3, 5, 7)
        ax.xaxis.set_major_locator(LogLocator(subs=ticks))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter(NullFormatter())
    return ax


def benefit_distribution(
    benefit: pd.Series,
    *,
    threshold: float | None = None,
    limits: tuple[float, float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A histogram of predicted benefit; with a `threshold`, coloured by who is above it.

    `threshold` and `limits` (the range of the axis) are on the scale of `benefit`: 0.05 is five
    percentage points.

    Examples
    --------
    >>> trial = ht.load_colon()
    >>> ax = ht.plots.benefit_distribution(ht.TLearner().fit(trial).predict_benefit(trial.data))
    """
    ax, unit = axes(ax), unit_of(benefit)
    shown = unit.factor * np.asarray(benefit, dtype=float)
    low, high = min(shown.min(), 0), max(shown.max(), 0)
    if limits:
        low, high = unit.factor * np.array(limits)
    edges = MaxNLocator(80, steps=[1, 2, 5]).tick_values(low, high)
    everyone = np.histogram(shown.clip(low, high), edges)[0]
    if threshold is None:
        ax.stairs(everyone, edges, fill=True, color=BENEFIT)
    else:
        above = shown[shown > unit.factor * threshold]
        advised = np.histogram(above.clip(low, high), edges)[0]
        others = len(shown) - len(above)
        ax.stairs(everyone, edges, fill=True, color=CONTROL, label=f"Not above: {others:,}")
        ax.stairs(advised, edges, fill=True, color=TREATED, label=f"Above: {len(above):,}")
        ax.axvline(unit.factor * threshold, color="black", linestyle="--", label="Threshold")
        ax.legend(loc="upper right")
    zero_line(ax, vertical=True)
    return label(ax, f"Predicted benefit ({unit.name})", "Patients")
