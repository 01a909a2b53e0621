"""What the treatment and outcome columns mean. Where that is in doubt, ask: never guess."""

import re
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.columns import CODE, listed, refuse_codes, to_numbers
from hte_teach.data.errors import listing, refuse_missing, refuse_rows
from hte_teach.data.spelling import key, label, refuse_twins

# Names and labels that suggest the control arm, no event, a death, and an unknown outcome.
CONTROL = re.compile(r"(\b|_)(placebo|control|sham|untreated|usual|standard|observation|no)(\b|_)")
EVENT_FREE = re.compile(r"cnsr|(?<!li)cens(?!us)|alive|surviv|free(\b|_)|eventfree|^no[\W_]")
DEATH = re.compile(r"(?<!no )\b(dead|death|died|deceased)")
UNKNOWN = re.compile(
    r"\b(lost|unknown|missing|withdr|censor|(not |un|non-?)(eval|assess|done|avail|record))"
    r"|^(unk|ltfu|ne|nd|n\.[ade]|\?|#error)$"
)
MOST_GRADES = 7


def _values(column: pd.Series) -> list[Any]:
    if column.nunique() == 1:
        remedy = 'If a blank means no, say so in the table, as with column.fillna("no").'
        refuse_rows(column, column.isna(), "has one value, and is otherwise missing", remedy)
    refuse_missing(column)
    return sorted(column.unique(), key=str)


def _holds(column: pd.Series, named: Any, argument: str) -> np.ndarray:
    """True where the column holds a `named` value, which only 0/1 and booleans may leave unsaid."""
    values = _values(column)
    found = f"Column {column.name!r} holds {listing(values, 12)}"
    if named is None and not all(value in (0, 1) for value in values):
        raise ValueError(
            f"{found}, and only 0/1 or True/False speak for themselves. "
            f"Name the right value with {argument}=."
        )
    wanted = [1] if named is None else listed(named)
    absent = [value for value in listed(named) if value not in values]
    for value in absent:  # in a run of grades, one that nobody has is no mistake
        in_run = isinstance(value, Real) and (value - 1 in wanted or value + 1 in wanted)
        if not in_run or len(absent) == len(wanted):
            raise ValueError(
                f"{found}, and {argument}={value!r} is not among them. Use one of those."
            )
    return column.isin([value for value in values if value in wanted]).to_numpy(dtype=bool)


def read_treatment(column: pd.Series, treated: Any) -> np.ndarray:
    values = _values(column)
    if len(values) > 2:
        refuse_twins(column)
        raise ValueError(
            f"Column {column.name!r} holds {listing(values)}, but a trial compares two arms. Keep "
            "the rows of the two that you want to compare, or make a column that pools them into two."
        )
    arms = _holds(column, treated, "treated")
    if treated is None and CONTROL.search(key(column.name)):
        raise ValueError(
            f"Column {column.name!r} looks like a flag for the control arm. Say which value is the "
            "treated arm: treated=0 or treated=1."
        )
    if arms.all() or not arms.any():
        raise ValueError(
            f"Column {column.name!r} holds only {listing(values)}, so one arm is absent. Include "
            "both treated and control patients."
        )
    return arms


def read_events(
    column: pd.Series, event_value: Any, competing: Any, times: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Who had the event, and who a competing one. Any other value means censored, or no event."""
    values, name = _values(column), column.name
    if len(values) > 12 and event_value is None:
        raise ValueError(
            f"Column {name!r} has {len(values)} different values, so it is no event. For a "
            "continuous outcome, give it as outcome=, with better='higher' or 'lower'."
        )
    if len(values) > 2 and not isinstance(column.dtype, pd.CategoricalDtype):
        refuse_twins(column)
    events = _holds(column, event_value, "event_value")
    other = _holds(column, listed(competing), "competing")
    if (events & other).any():
        raise ValueError("A value is in both event_value= and competing=. Give each one part only.")
    if event_value is None:
        # Follow-up that ends on one last day for many patients is censoring, not an epidemic.
        last = events[times == times.max()] if times is not None else events[:0]
        if EVENT_FREE.search(key(name)) or (len(last) >= max(10, len(events) / 20) and last.all()):
            raise ValueError(
                f"Column {name!r} looks like a flag for censoring or survival, in which 1 means no "
                "event. Say which value is the unwanted event: event_value=0 or event_value=1."
            )
    rest = _values(column[~events & ~other])
    deaths = [value for value in rest if DEATH.search(key(value))]
    if times is not None and deaths and len(values) > 2:
        raise ValueError(
            f"Column {name!r} also holds {listing(deaths)}. To count deaths as censored would "
            "overstate the risk: list them in competing=, or in event_value= to count them too."
        )
    if times is None and len(rest) > 1:
        if any(_unknown(v, values) for v in rest) or not pd.api.types.is_list_like(event_value):
            raise ValueError(
                f"Column {name!r} holds {listing(values, 12)}, but ordinal and unknown outcomes are "
                "not modelled. Remove patients whose outcome is unknown, and report that you did. "
                "For grades, list those that count as the event, as in event_value=[3, 4, 5]."
            )
        print(f"In {name!r}, counted {listing(rest, 12)} as no event.")
    elif len(rest) > 1:
        print(f"In {name!r}, counted {listing(rest)} as censored. Name any competing= event.")
    return events, other


def _unknown(value: Any, grades: list[Any]) -> bool:
    """A word for an unknown outcome, or a code such as 9 that adjoins none of the grades."""
    if isinstance(value, str):
        return bool(UNKNOWN.search(key(value)))
    return bool(CODE.fullmatch(label(value))) and not {value - 1, value + 1} & set(grades)


def read_times(column: pd.Series) -> np.ndarray:
    refuse_missing(column)
    times = to_numbers(column)
    remedy = (
        "Follow-up is the time from randomisation to the event or the last contact. Correct it."
    )
    refuse_rows(column, times < 0, "is negative", remedy)
    shares = pd.Series(times[times < 999]).value_counts() / len(times)
    refuse_codes(column, times, shares.index[shares > 0.2])  # a visit on day 98 is no code
    return times


def read_measurement(column: pd.Series) -> np.ndarray:
    """A continuous outcome."""
    graded = isinstance(column.dtype, pd.CategoricalDtype)
    if column.nunique() <= MOST_GRADES:
        graded = graded or not (pd.to_numeric(column, errors="coerce") % 1 > 0).any()
    if graded:
        raise ValueError(
            f"Column {column.name!r} holds only the grades {listing(_values(column), 8)}, and ordinal "
            "outcomes are not modelled. Give it as event=, with the unwanted grades listed in "
            "event_value=; or replace each grade by its utility, from 0 to 1."
        )
    refuse_missing(column)
    numbers = to_numbers(column)
    refuse_codes(column, numbers)
    return numbers
