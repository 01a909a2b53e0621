"""Check every option of an analysis at once, before any of it runs."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from typing import Any

from hte_teach.classroom.export import identifiers
from hte_teach.data.columns import get_column, listed
from hte_teach.data.errors import check_choice, check_range
from hte_teach.data.trial import Trial
from hte_teach.data.units import check_threshold
from hte_teach.evic.delivered import patient_prices
from hte_teach.learners.base import check_learner
from hte_teach.models.external import ExternalRisk

COSTS = ("wtp", "cost", "currency", "qalys", "harm", "quality", "discount")
OTHER_LABELS = {"control", "treated", "competing", "title"}


class SettingsError(ValueError):
    """Mistakes in the settings, a line for each. A notebook shows them without a traceback."""

    def _render_traceback_(self) -> list[str]:
        return ["Please mend these settings, and run the cells again.", "", *str(self).splitlines()]


class Mistakes(dict[str, str]):
    """The first mistake in each setting."""

    @contextmanager
    def of(self, setting: str) -> Iterator[None]:
        try:
            yield
        except (ValueError, TypeError, OSError) as error:
            self.setdefault(setting, " ".join(str(error).split()))


def need(holds: Any, message: str) -> None:
    if not holds:
        raise ValueError(message)


def check_with_table(found: Mistakes, table: Any, covariates: list, options: dict) -> None:
    """The checks that need only the table, so that they run even if no trial can be made."""
    with found.of("threshold"):
        need(isinstance(options["threshold"], Real), "Give a number, such as 0.05 for 5 points.")
    with found.of("learner"):
        if options["learner"] is not None:
            check_learner(options["learner"])
    with found.of("modifiers"):
        for name in listed(options["modifiers"]):
            check_choice("modifiers", name, covariates)
    for setting in ("labels", "units"):
        with found.of(setting):
            need(isinstance(options[setting] or {}, Mapping), 'Give a dict, as in {"age": "..."}.')
            for name in set(options[setting] or ()) - OTHER_LABELS:
                get_column(table, name, any_case=True)
    with found.of("identifier"):
        if options["identifier"] is not None:
            identifiers(table, options["identifier"])
    with found.of("costs"):
        if costs := options["costs"]:
            given = set(costs) if isinstance(costs, Mapping) else set()
            need(set(COSTS[:3]) <= given, 'Give a dict with "wtp", "cost" and "currency".')
            for name in costs:
                check_choice("costs", name, COSTS)
            check_range("wtp", costs["wtp"], 1e-9)


def check_with_trial(found: Mistakes, trial: Trial, options: dict) -> None:
    check_with_table(found, trial.data, trial.covariates, options)
    with found.of("threshold"):
        check_threshold(options["threshold"], trial.outcome.unit)
    with found.of("risk"):
        if options["risk"] is not None and not internal_risk(options["risk"]):
            ExternalRisk(options["risk"], trial).of(trial)
    with found.of("second_outcome"):
        second_trial(trial, options["second_outcome"])
    with found.of("costs"):
        if options["costs"]:
            patient_prices(trial, **per_patient(options["costs"]))


def internal_risk(risk: Any) -> str:
    """Which arms the risk model is fitted in; nothing, for an external one."""
    return risk if isinstance(risk, str) and risk in ("both", "controls") else ""


def per_patient(costs: Any) -> dict[str, Any]:
    return {name: costs[name] for name in costs if name not in ("wtp", "currency")}


def second_trial(trial: Trial, second: Any) -> Trial | None:
    """The same patients, with the outcome that is shown beside the benefit."""
    if second is None:
        return trial.other_cause() if trial.competing.any() else None
    if not isinstance(second, Trial):
        column = get_column(trial.data, second, any_case=True)
        frame = column.to_frame().assign(_treated=trial.treated, _chance=trial.propensity)
        chance = None if trial.randomised else "_chance"
        return Trial(frame, treatment="_treated", event=column.name, propensity=chance)
    same = second.index.equals(trial.index) and (second.treated == trial.treated).all()
    need(same, "Give a Trial of the same patients, in the same order and with the same arms.")
    return second
