"""A clinical threshold over the benefit in each stratum of baseline risk."""

import warnings
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from hte_teach.data.trial import Trial
from hte_teach.effects import NoEstimate
from hte_teach.plots.style import CONTROL, TREATED, zero_line
from hte_teach.risk_modelling import baseline_risk, risk_strata
from hte_teach.widgets.explorer import Explorer, slider, threshold_slider

FEWEST, MOST = 2, 8


def strata_threshold(trial: Trial, risk: Any = None) -> Explorer:
    """Which risk strata clear a threshold of benefit? `risk` is as in `baseline_risk`.

    Examples
    --------
    >>> widget = ht.widgets.strata_threshold(ht.load_colon())
    """
    risks, unit = baseline_risk(trial, risk), trial.outcome.unit
    predicted = f"predicted_{trial.outcome.quantity}"
    scale = "%" if unit.factor == 100 else unit.short
    with warnings.catch_warnings(action="ignore", category=NoEstimate):  # the figure marks those
        strata = {groups: risk_strata(trial, groups, risks) for groups in range(FEWEST, MOST + 1)}
    columns = [predicted, "benefit", "lower", "upper"]
    tables = {groups: unit.factor * table[columns] for groups, table in strata.items()}
    every = pd.concat(tables)
    low, high = min(0, every["lower"].min()), max(every["upper"].max(), -every["lower"].min() / 4)

    def draw(ax: Axes, groups: float, threshold: float) -> None:
        table = tables[round(groups)]
        above = table["benefit"] > threshold
        for rows, colour, marker, label in (
            (table[above], TREATED, "s", "Estimate above"),
            (table[~above], CONTROL, "o", "Estimate not above"),
        ):
            ax.vlines(rows.index, rows["lower"], rows["upper"], color=colour)
            ax.plot(rows.index, rows["benefit"], marker, color=colour, label=label)
        for stratum in table.index[table["benefit"].isna()]:
            ax.text(stratum, (low + high) / 2, "no estimate", rotation=90, ha="center", va="center")
        zero_line(ax)
        ax.axhline(threshold, color="black", linestyle="--", label="Threshold")
        ax.set_xticks(table.index, [f"{value:.1f}" for value in table[predicted]])
        ax.set(xlim=(0.5, len(table) + 0.5), ylim=(low - 0.05 * high, 1.05 * high))
        ax.set_xlabel(f"Predicted {trial.outcome.noun} in the stratum ({scale})")
        ax.set_ylabel(f"Benefit ({unit.name})")
        ax.set_title(
            f"Above {unit.amount(threshold)}: the estimate in {above.sum()} of {len(table)} strata, "
            f"the whole 95% interval in {(table['lower'] > threshold).sum()}"
        )
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))

    controls = {
        "groups": slider("Strata", 4, FEWEST, MOST, 1),
        "threshold": threshold_slider(unit, every["upper"] / unit.factor),
    }
    return Explorer("which risk strata clear a threshold of benefit", draw, controls, right=0.74)
