"""How a model of baseline risk behaves in a trial."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hte_teach.data.units import POINTS, Unit, unit_of
from hte_teach.plots.style import CONTROL, NEUTRAL, axes, label


def risk_calibration(table: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The controls' observed risk against predicted risk, for a table from `risk_strata`.

    Examples
    --------
    >>> ax = ht.plots.risk_calibration(ht.risk_strata(ht.load_colon()))
    """
    values = pd.DataFrame(table).filter(regex="^predicted_(?!benefit)")
    if values.empty:
        raise ValueError("Expected a table from risk_strata, with a column such as predicted_risk.")
    arm, unit = f"{values.columns[0].removeprefix('predicted_')}_control", unit_of(table)
    shown = unit.factor * values.join(table[[arm, f"{arm}_lower", f"{arm}_upper"]]).to_numpy().T
    ax, (predicted, observed, lower, upper) = axes(ax), shown
    ends = (0 if unit == POINTS else np.nanmin(shown)), np.nanmax(shown)
    ax.plot(ends, ends, "--", color=NEUTRAL, linewidth=1, label="Perfect calibration")
    ax.vlines(predicted, lower, upper, color=CONTROL)
    ax.plot(predicted, observed, "o", color=CONTROL, label="Controls, 95% interval")
    ax.legend(loc="lower right" if unit == POINTS else "best")
    return label(ax, f"Predicted baseline {_quantity(unit)}", f"Observed {_quantity(unit)}")


def risk_histogram(risks: pd.Series, *, ax: Axes | None = None) -> Axes:
    """A histogram of predicted risks, such as `baseline_risk` gives, with their mean and median.

    Examples
    --------
    >>> ax = ht.plots.risk_histogram(ht.baseline_risk(ht.load_colon()))
    """
    unit = getattr(risks, "attrs", {}).get("unit", POINTS)
    shown, span = unit.factor * np.asarray(risks, dtype=float), None
    if unit == POINTS:
        if not (shown.size and ((shown >= 0) & (shown <= 100)).all()):
            raise ValueError("Expected risks: probabilities from 0 to 1, with none missing.")
        span = 0, np.clip(10 * np.ceil(shown.max() / 10), 10, 100)
    ax, sign = axes(ax), "%" * (unit == POINTS)
    ax.stairs(*np.histogram(shown, 40, span), fill=True, color=CONTROL)
    for name, value, style in (("Median", np.median(shown), "-"), ("Mean", shown.mean(), "--")):
        words = f"{name} {value:.1f}{sign}"
        ax.axvline(value, color="black", linestyle=style, linewidth=1, label=words)
    ax.legend(loc="best")
    return label(ax, f"Predicted baseline {_quantity(unit)}", "Patients")


def _quantity(unit: Unit) -> str:
    return "risk (%)" if unit == POINTS else f"outcome ({unit.short})"
