"""The report's figures. Each takes the page, for its analysis and its words."""

from collections.abc import Iterator
from textwrap import fill, shorten
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from hte_teach.data.outcomes import event_free
from hte_teach.data.units import in_unit
from hte_teach.plots.calibration import benefit_calibration
from hte_teach.plots.discrimination import toc
from hte_teach.plots.effects import forest
from hte_teach.plots.modifiers import benefit_along, modifier_ranking
from hte_teach.plots.risk import risk_calibration, risk_histogram
from hte_teach.plots.style import BENEFIT, CONTROL, NEUTRAL, TREATED, band, label, zero_line
from hte_teach.report.privacy import FEWEST
from hte_teach.solvers.wald import interval
from hte_teach.validation.discrimination import toc_curve

if TYPE_CHECKING:
    from hte_teach.report.page import Page


def figures(page: Page) -> Iterator[tuple[str, Figure]]:
    for draw in (curves, risk, strata, ranking, profiles, validation, intervals, value):
        figure = Figure(figsize=(7.5, 3), layout="constrained")
        draw(figure, page, page.analysis)
        if figure.axes:
            yield draw.__name__, figure


def curves(figure: Figure, page: Page, analysis: Any) -> None:
    trial = analysis.trial
    if trial.is_survival:
        ax, times = figure.subplots(), np.linspace(0, trial.end, 200)
        for rows, colour in ((~trial.treated, CONTROL), (trial.treated, TREATED)):
            arm = trial.take(rows)
            curve = event_free(arm)
            steps = np.searchsorted(curve.times, times, "right")
            heights = np.append(0, curve.incidence(arm.events))[steps]
            ax.step(times, 100 * heights, where="post", color=colour)
        ax.legend(ax.lines, page.arms)
        label(ax, f"Time ({page.time_unit})", "Patients with the event (%)").set_ylim(0)


def risk(figure: Figure, page: Page, analysis: Any) -> None:
    left, right = figure.subplots(1, 2)
    ordered = np.sort(analysis.risk)
    risk_histogram(analysis.risk.clip(ordered[FEWEST], ordered[-1 - FEWEST]), ax=left)
    parts: list[Any] = [*left.lines, left.legend()]  # the page gives the median
    for part in parts:
        part.remove()
    risk_calibration(analysis.tables["risk_strata"], ax=right)


def strata(figure: Figure, page: Page, analysis: Any) -> None:
    table = analysis.tables["risk_strata"]
    panels = [(table, measure, page.event) for measure in (page.strata_ratio, "benefit") if measure]
    if page.second:
        panels.append((analysis.tables["second_outcome"], "benefit", page.second))
    axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for ax, (rows, measure, title) in zip(axes, panels, strict=True):
        forest(rows.rename_axis("Risk quarter" if ax is axes[0] else None), measure, ax=ax)
        ax.set_title(fill(title, 30, max_lines=2), fontsize=9)
        ax.set_xlabel(ax.get_xlabel().removesuffix(", 95% interval"), fontsize=9)


def ranking(figure: Figure, page: Page, analysis: Any) -> None:
    table = analysis.tables["modifiers"].head(15)
    figure.set_figheight(1 + 0.3 * len(table))
    ax = modifier_ranking(table, ax=figure.subplots())
    ax.set_yticklabels([shorten(page.contrast(name), 60) for name in table.index], fontsize=9)
    ax.set_xlabel(ax.get_xlabel().removesuffix(", 95% interval"))


def profiles(figure: Figure, page: Page, analysis: Any) -> None:
    rows = -(-len(analysis.profiles) // 3)
    figure.set_figheight(2.7 * rows)
    axes = figure.subplots(rows, min(3, len(analysis.profiles)), sharey=True, squeeze=False).ravel()
    for ax, (name, table) in zip(axes, analysis.profiles.items(), strict=False):
        if name in analysis.shown.encoder.flags:
            table = table.set_axis(["no", "yes"])
        benefit_along(table, ax=ax).set_xlabel(fill(page.name(name, with_unit=True), 30))
        ax.set_ylabel(ax.get_ylabel() * ax.get_subplotspec().is_first_col())
        ax.tick_params("x", labelrotation=30 * (table.index.dtype == object and len(table) > 3))
    for ax in axes[len(analysis.profiles) :]:
        ax.remove()


def validation(figure: Figure, page: Page, analysis: Any) -> None:
    """All the orderings together, with the intervals of one. Patients are ranked within folds."""
    left, right = figure.subplots(1, 2)
    judged, unit = analysis.judged.reset_index(drop=True), analysis.trial.outcome.unit
    each = judged.assign(rank=judged.groupby("fold")["benefit"].rank(pct=True))
    quarters = each.groupby(np.ceil(4 * each["rank"]))
    groups = quarters.agg(predicted_benefit=("benefit", "mean"), benefit=("score", "mean"))
    se = quarters["score"].sem() * np.sqrt(judged["ordering"].nunique())
    benefit_calibration(in_unit(groups.assign(**interval(groups["benefit"], se)), unit), ax=left)
    toc(toc_curve(each["rank"], in_unit(each["score"], unit)), ax=right)


def intervals(figure: Figure, page: Page, analysis: Any) -> None:
    ax, unit = figure.subplots(), analysis.trial.outcome.unit
    ordered = analysis.patients[["benefit", "lower", "upper"]].sort_values("benefit").to_numpy()
    groups = np.array_split(ordered, min(20, len(ordered) // FEWEST))
    benefit, lower, upper = unit.factor * np.array([group.mean(axis=0) for group in groups]).T
    centiles = 100 * (np.arange(len(groups)) + 0.5) / len(groups)
    ax.vlines(centiles, lower, upper, color=BENEFIT)
    ax.plot(centiles, benefit, "s", color=BENEFIT)
    ax.axhline(unit.factor * analysis.options["threshold"], color="black", linestyle="--")
    zero_line(ax)
    label(ax, "Patients, from least to most predicted benefit (%)", f"Benefit ({unit.name})")


def value(figure: Figure, page: Page, analysis: Any) -> None:
    if costs := analysis.options["costs"]:
        ax, table = figure.subplots(), analysis.tables["evic"].xs("evic", level="measure")
        band(ax, table.index, table["lower"], table["upper"])
        ax.plot(table["delivered"], color=BENEFIT, label="Delivered, with its 95% band")
        ax.plot(table["promised"], "--", color=NEUTRAL, label="Promised by the predictions")
        ax.axvline(costs["wtp"], color="black", linestyle=":")
        zero_line(ax)
        ax.legend()
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter("{x:,.0f}")
        money = costs["currency"]
        willingness = f"Willingness to pay for a quality-adjusted year ({money})"
        label(ax, willingness, f"Value per patient ({money})")
