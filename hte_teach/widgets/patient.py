"""One patient's characteristics in; their two risks, benefit and interval out."""

from collections.abc import Hashable
from typing import Any

import ipywidgets
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hte_teach.data.trial import Trial, check_trial
from hte_teach.data.units import POINTS, Unit
from hte_teach.learners.base import TwoRiskLearner, refit
from hte_teach.plots.style import BENEFIT, CONTROL, HARM, TREATED, zero_line
from hte_teach.validation.bootstrap import percentile_limits, resampled
from hte_teach.widgets.explorer import Explorer, choice, slider

WARNING = "FOR TEACHING ONLY: not validated, and not for decisions about patients"


def patient_benefit(
    learner: Any, trial: Trial, resamples: int = 200, n_jobs: int = 1, *, random_state: int = 0
) -> Explorer:
    """Two risks and a benefit for patients with the chosen covariates. For teaching only.

    The arguments and the interval are those of `bootstrap_benefit`. The learner must predict both
    risks: an `SLearner`, `TLearner`, `RiskLearner` or `EnsembleLearner`. Every redraw asks each
    resample's fit for a prediction, which is slow with an ensemble or with a `model=` of your own.

    Examples
    --------
    >>> widget = ht.widgets.patient_benefit(ht.TLearner(), ht.load_colon())
    """
    check_trial(trial, needs_covariates=True)
    if not isinstance(learner, TwoRiskLearner):
        raise TypeError(
            "This widget needs a learner that predicts both risks, such as ht.TLearner() or "
            f"ht.EnsembleLearner(), but found {learner!r:.60}. For others, use bootstrap_benefit."
        )
    original, unit = refit(learner, trial), trial.outcome.unit
    fits = list(resampled(lambda fitted: fitted, learner, trial, resamples, n_jobs, random_state))
    outcome = f"{trial.event!s:.30}{trial.by_when}"

    def draw(left: Axes, right: Axes, /, **values: Any) -> None:
        patient = pd.DataFrame({name: [values[str(name)]] for name in trial.covariates})
        control, treated, benefit = unit.factor * original.predict_risks(patient).iloc[0]
        if unit == POINTS:
            _icons(left, control, treated, outcome)
        else:
            bars = left.bar(["Control", "Treated"], [control, treated], color=[CONTROL, TREATED])
            left.bar_label(bars, fmt="%.1f", label_type="center", color="white")
            left.set(yticks=[], title=f"Expected: {outcome} ({unit.short})")
        X = original.code(patient)
        draws = np.concatenate([fit.predict_coded(X) for fit in fits])
        _interval(right, benefit, unit.factor * draws, unit)
        left.text(0.02, 0.94, WARNING, color=HARM, weight="bold", transform=left.figure.transFigure)

    controls = {str(name): _control(trial, name) for name in trial.covariates}
    title = "one patient's risks and benefit, for teaching only"
    return Explorer(title, draw, controls, panels=2, left=0.02, top=0.77, wspace=0.12)


def _control(trial: Trial, name: Hashable) -> ipywidgets.ValueWidget:
    """A control over the values seen in the trial, starting at the median or the commonest."""
    label, start = str(name), trial.encoder.fill[name]
    if name in trial.encoder.levels:
        return choice(label, trial.encoder.levels[name], start)
    seen = np.unique(trial.X[:, trial.encoder.sources.index(name)])
    if len(seen) <= 2:
        return choice(label, [(f"{value:g}", value) for value in seen.tolist()], start)
    return slider(label, start, seen[0], seen[-1], np.ptp(seen) / 100 if (seen % 1).any() else 1)


def _icons(ax: Axes, control: float, treated: float, outcome: str) -> None:
    """A separate array for each arm, because no trial can say who would change places."""
    row, column = np.divmod(np.arange(100), 10)
    counts = [round(np.clip(risk, 0, 100)) for risk in (control, treated)]
    arms = ("Control", CONTROL, 0), ("Treated", TREATED, 11.5)
    for count, (arm, colour, start) in zip(counts, arms, strict=True):
        for part, face in ((slice(count), colour), (slice(count, None), "white")):
            ax.plot(start + column[part], row[part], "o", color=colour, mfc=face, markersize=8)
        ax.text(start - 0.4, -1, f"{arm}: {count} in 100")
    net = counts[0] - counts[1]
    change = f"about {abs(net)} {'fewer' if net > 0 else 'more'}" if net else "about as many"
    note = f"Net: {change} in 100 if treated.\nTreatment may help some and harm others."
    ax.text(-0.4, 10.2, note, va="top")
    ax.set_title(f"Filled: {outcome}", y=1.09)
    ax.set(xlim=(-0.5, 21), ylim=(9.6, -1))
    ax.set_axis_off()


def _interval(ax: Axes, benefit: float, draws: np.ndarray, unit: Unit) -> None:
    lower, upper = percentile_limits(draws, len(draws)).values()
    widest = max(abs(benefit), *np.abs(draws), 1e-9)
    reach = 50 * 2 ** np.ceil(np.log2(widest / 50))  # an axis that seldom moves
    counts, edges = np.histogram(draws, 50, (-reach, reach))
    ax.stairs(counts / counts.max(), edges, fill=True, color=BENEFIT, alpha=0.4)
    ax.plot([lower, upper], [1.15, 1.15], color=BENEFIT, linewidth=2)
    ax.plot(benefit, 1.15, "s", color=BENEFIT)
    zero_line(ax, vertical=True)
    numbers = f"{benefit:z.1f} {unit.short} (95% CI {lower:z.1f} to {upper:z.1f})"
    ax.set_title(f"Average benefit in patients like this:\n{numbers}", y=1)
    ax.set(xlim=(-reach, reach), ylim=(0, 1.3), yticks=[])
    ax.set_xlabel(f"Benefit in each resample ({unit.name})")
    ax.spines["left"].set_visible(False)
