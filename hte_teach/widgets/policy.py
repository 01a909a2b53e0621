"""A decision threshold, moved along the TOC and policy-value curves."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hte_teach.data.units import unit_of
from hte_teach.plots.discrimination import policy_curve, toc
from hte_teach.validation.discrimination import policy_value, toc_curve
from hte_teach.widgets.explorer import Explorer, threshold_slider


def policy_threshold(benefit: pd.Series, scores: pd.Series) -> Explorer:
    """Whom does a threshold treat, and what does that gain over treating all or none?

    The bands hold only for predictions made without these patients' outcomes, or by `held_out`.

    Examples
    --------
    >>> judged = ht.held_out(ht.TLearner(), ht.simulate_trial(2000, "crossover"))
    >>> widget = ht.widgets.policy_threshold(judged["benefit"], judged["score"])
    """
    curve = toc_curve(benefit, scores)
    unit = unit_of(benefit, getattr(scores, "attrs", {}).get("unit"))
    control = threshold_slider(unit, benefit)
    cuts = np.arange(0, control.max + control.step / 2, control.step) / unit.factor
    table = pd.concat({cut: policy_value(benefit, scores, min(cut, unit.limit)) for cut in cuts})
    digits = 1 if control.step >= 0.5 else 2

    def draw(left: Axes, right: Axes, threshold: float) -> None:
        cut = min(threshold / unit.factor, unit.limit)
        treated = 100 * (curve["benefit"] > cut).mean()
        over_all, over_none = unit.factor * policy_value(benefit, scores, cut)["estimate"]
        toc(curve, ax=left).axvline(treated, color="black", linestyle="--")
        policy_curve(table, ax=right).axvline(threshold, ymax=0.78, color="black", linestyle="--")
        left.set_title(f"The rule treats {treated:.0f}% of patients", y=1)  # a fixed y draws faster
        gains = f"{over_all:z.{digits}f} over all, {over_none:z.{digits}f} over none"
        right.set_title(f"Gain: {gains}", y=1)

    title = "the value of treating above a threshold"
    return Explorer(title, draw, {"threshold": control}, panels=2)
