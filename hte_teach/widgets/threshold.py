"""A clinical threshold over each learner's predicted benefit."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hte_teach.data.units import in_unit, unit_of
from hte_teach.plots.effects import benefit_distribution
from hte_teach.widgets.explorer import Explorer, choice, threshold_slider


def benefit_threshold(
    benefits: Any, menu: str = "Learner", quantity: str = "Predicted benefit"
) -> Explorer:
    """Who is advised treatment if predicted benefit must exceed a threshold?

    `benefits` has a Series for each learner: in a dict, which keeps their unit, or (for risks) as
    the columns of a table. `menu` labels the choice among them, and `quantity` the axis.

    Examples
    --------
    >>> trial = ht.load_colon()
    >>> learners = {"S-learner": ht.SLearner(), "T-learner": ht.TLearner()}
    >>> benefits = {k: v.fit(trial).predict_benefit(trial) for k, v in learners.items()}
    >>> widget = ht.widgets.benefit_threshold(benefits)
    """
    benefits = benefits.to_frame() if isinstance(benefits, pd.Series) else benefits
    unit = unit_of(benefits[next(iter(benefits))])
    benefits = in_unit(pd.DataFrame(benefits).copy(), unit)
    control = threshold_slider(unit, benefits)
    low, high = np.nanquantile(benefits, [0.001, 0.999])
    limits = min(low, -0.2 * control.max / unit.factor), max(high, 1.2 * control.max / unit.factor)

    def draw(ax: Axes, learner: str, threshold: float) -> None:
        cut = threshold / unit.factor
        benefit_distribution(benefits[learner], threshold=cut, limits=limits, ax=ax)
        share = f"{np.sum(benefits[learner] > cut):,} of {len(benefits):,}"
        ax.set_title(f"{learner}: {share} are above {unit.amount(threshold)}")
        ax.set_xlabel(f"{quantity} ({unit.name})")

    controls = {"learner": choice(menu, benefits.columns), "threshold": control}
    return Explorer("who is above a threshold of predicted benefit", draw, controls)
