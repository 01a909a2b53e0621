"""Who benefits: benefit along one covariate, and the ranking of them all."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hte_teach.data.units import unit_of
from hte_teach.plots.style import BENEFIT, NEUTRAL, axes, band, label, zero_line


def benefit_along(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The table of `ht.benefit_along`: a curve with its 95% band, or a point for each category.

    Examples
    --------
    >>> ax = ht.plots.benefit_along(ht.benefit_along(ht.load_colon(), "age"))
    """
    ax, unit = axes(ax), unit_of(table)
    benefit, lower, upper = unit.factor * table[["benefit", "lower", "upper"]].to_numpy().T
    if len(table) > 2 and pd.api.types.is_numeric_dtype(table.index):
        band(ax, table.index, lower, upper)
        ax.plot(table.index, benefit, color=BENEFIT)
    else:
        places = np.arange(len(table))
        ax.vlines(places, lower, upper, color=BENEFIT)
        ax.plot(places, benefit, "s", color=BENEFIT)
        ax.set_xticks(places, list(map(_value, table.index)), parse_math=False)
        ax.set_xlim(-0.5, len(table) - 0.5)
    zero_line(ax)
    return label(ax, str(table.index.name), f"Benefit ({unit.name})")


def modifier_ranking(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The table of `effect_modifiers`: how much benefit differs along each covariate, surest first.

    The 95% intervals take each covariate alone. The p-values allow for having looked at them all.

    Examples
    --------
    >>> ax = ht.plots.modifier_ranking(ht.effect_modifiers(ht.load_colon()))
    """
    ax, unit, rows = axes(ax, height=1.3 + 0.3 * len(table)), unit_of(table), np.arange(len(table))
    difference, lower, upper = unit.factor * table[["difference", "lower", "upper"]].to_numpy().T
    colours = np.where(table["p_adjusted"] < 0.05, BENEFIT, NEUTRAL).tolist()
    ax.hlines(rows, lower, upper, color=colours)
    ax.scatter(difference, rows, marker="s", color=colours)
    zero_line(ax, vertical=True)
    names = [f"{k}: {_value(row.high)} against {_value(row.low)}" for k, row in table.iterrows()]
    ax.set_yticks(rows, names, parse_math=False)
    ax.set_ylim(len(table) - 0.5, -0.5)
    beside = ax.secondary_yaxis("right")
    beside.set_yticks(rows, ["< 0.01" if p < 0.01 else f"{p:.2f}" for p in table["p_adjusted"]])
    beside.set_ylabel("Adjusted p-value")
    return label(ax, f"Difference in benefit ({unit.name}), 95% interval", "")


def _value(value: object) -> str:
    small = isinstance(value, float) and abs(value) < 1000
    return f"{value:.3g}" if small else str(value).removesuffix(".0")
