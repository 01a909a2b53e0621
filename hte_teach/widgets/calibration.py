"""One set of predictions, calibrated in groups and in matched pairs."""

import warnings

import pandas as pd
from matplotlib.axes import Axes

from hte_teach.data.trial import Trial
from hte_teach.effects import NoEstimate
from hte_teach.plots import calibration as plots
from hte_teach.validation.calibration import (
    calibration_curve,
    calibration_errors,
    calibration_groups,
)
from hte_teach.validation.matching import matched_pairs
from hte_teach.widgets.explorer import Explorer, choice, slider


def benefit_calibration(benefit: pd.Series, trial: Trial) -> Explorer:
    """How much do the number of groups and the way of matching change a calibration plot?

    Examples
    --------
    >>> trial = ht.load_colon()
    >>> widget = ht.widgets.benefit_calibration(ht.cross_predict(ht.TLearner(), trial), trial)
    """
    factor = trial.outcome.unit.factor
    with warnings.catch_warnings(action="ignore", category=NoEstimate):  # the title says so
        tables = {count: calibration_groups(benefit, trial, count) for count in range(2, 11)}
    methods = ["benefit", "covariates"] if len(trial.covariates) else ["benefit"]
    pairs = {on: matched_pairs(benefit, trial, on) for on in methods}
    curves = {on: calibration_curve(pairs[on]) for on in methods}
    errors = {on: factor * calibration_errors(pairs[on]) for on in methods}
    heights = [table[end] for table in tables.values() for end in ("lower", "upper")]
    heights += [curve[name] for curve in curves.values() for name in curve]
    low, high = factor * pd.concat(heights).agg(["min", "max"])

    def draw(left: Axes, right: Axes, groups: float, on: str) -> None:
        table = tables[round(groups)]
        plots.benefit_calibration(table, ax=left)
        plots.pair_calibration(curves[on], ax=right)
        lost, each = table["benefit"].isna().sum(), len(trial) // len(table)
        note = f"{lost} too small to estimate" if lost else f"about {each:,} each"
        left.set_title(f"Groups: {len(table)}, {note}", y=1)  # a fixed y draws faster
        right.set_title("Pairs: Eavg {:.1f}, E50 {:.1f}, E90 {:.1f}".format(*errors[on]), y=1)
        for ax in (left, right):
            ax.set_ylim(min(low, 0) - (high - low) / 25, max(high, 0) + (high - low) / 25)

    controls = {"groups": slider("Groups", 4, 2, 10, 1), "on": choice("Match on", methods)}
    return Explorer("calibration in groups and in matched pairs", draw, controls, panels=2)
