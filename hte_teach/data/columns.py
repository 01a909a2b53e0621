"""Find a user's column and turn it into numbers, or say exactly what is wrong with it."""

import re
from collections.abc import Hashable
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.errors import listing, refuse_rows
from hte_teach.data.spelling import label, look_up

MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = (
    rf"\d{{1,4}}[-/.]\d\d?[-/.]\d{{2,4}}|(?:19|20)\d\d[-/][01]\d$|(?:\d\d?\W*)?{MONTH}\W*\d\d?\W*\d"
)
# The usual codes for "missing": 9, 99.9, 9997, 77, 888, 666, and any of those or a digit below zero.
CODE = re.compile(r"-?(9|9{1,6}\.9+|9+[789]|99+[56]|77+|88+|666+)|-\d")
NEAR = 5  # a value no further than this from the others is taken for one of them


def listed(values: Any) -> list[Any]:
    """A list, also from a single value or from None."""
    return list(values) if pd.api.types.is_list_like(values) else [values] * (values is not None)


def get_column(frame: pd.DataFrame, name: Hashable, any_case: bool = False) -> pd.Series:
    """One column, by name."""
    if not isinstance(name, Hashable):
        raise TypeError(f"Expected the name of a column, but found a {type(name).__name__}.")
    name = look_up(name, frame.columns) if any_case and name not in frame.columns else name
    if name not in frame.columns:
        names = {str(column).lower(): column for column in frame.columns}
        close = get_close_matches(str(name).lower(), names, n=1)
        hint = f" Did you mean {names[close[0]]!r}?" if close else ""
        raise ValueError(
            f"There is no column {name!r}.{hint} The columns are {listing(frame.columns, 30)}."
        )
    if isinstance(frame[name], pd.DataFrame):
        raise ValueError(f"Several columns are called {name!r}. Rename or drop all but one.")
    return frame[name]


def is_calendar(column: pd.Series) -> bool:
    """Whether a column holds dates or time spans, as such or as text."""
    kind = pd.api.types.infer_dtype(column)
    if kind == "string":
        return bool(column.dropna().head(50).str.match(DATE, case=False).mean() > 0.5)
    return kind.startswith(("date", "time", "period"))


def to_numbers(column: pd.Series) -> np.ndarray:
    """Finite floats, with NaN for missing values."""
    if is_calendar(column):
        raise ValueError(
            f"Column {column.name!r} holds dates or time spans ({listing(column.astype(str), 2)}), "
            "not numbers. Work out a duration first, such as (end - start).dt.days."
        )
    plain = column if pd.api.types.is_numeric_dtype(column) else column.astype(object)
    numbers = pd.to_numeric(plain, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    remedy = (
        "Correct those values, take off any unit, or declare them when reading a file (missing=). If "
        'this is a covariate with categories, say so with categorical= or .astype("category").'
    )
    refuse_rows(column, np.isnan(numbers) & column.notna().to_numpy(), "is not a number", remedy)
    refuse_rows(column, np.isinf(numbers), "is infinite", "Correct those values.")
    return numbers


def refuse_codes(column: pd.Series, numbers: np.ndarray, known: Any = ()) -> None:
    """Refuse a usual code for "missing", such as 999, that stands far from the other values.

    `known` is the range in the trial, when these are new patients.
    """
    rounded = numbers.round(3)
    values = np.unique(rounded)
    ends = values if len(values) < 100 else [*values[:20], *values[-20:]]  # only these can be far
    suspect = np.isin(rounded, [value for value in ends if CODE.fullmatch(label(value))])
    others = np.concatenate([numbers[~suspect & ~np.isnan(numbers)], known])
    if not suspect.any() or (others == others[:1]).all():
        return
    low, high = others.min(), others.max()
    positive = low >= 0
    for code in sorted(np.unique(rounded[suspect]), key=lambda code: max(code - high, low - code)):
        count, gap = np.sum(rounded == code), max(code - high, low - code)
        # A skewed laboratory value may stand far out as well, but seldom twice at such a number.
        far = gap > (high - low) * (1 if count > 1 or len(known) else 4)
        just_below = 0.75 * low < code < low  # such as an oxygen saturation of 88
        if (far and not just_below) or (positive and code < 0 and gap > NEAR):
            raise ValueError(
                f"Column {column.name!r} holds {code:g} in {count} rows, and otherwise runs from "
                f"{low:zg} to {high:g}. If that means missing, pass missing={{{column.name!r}: "
                f"[{code:g}]}} when reading the file, or replace it by NaN. If it is a real value, "
                "give the column in another unit."
            )
        if gap <= NEAR:  # a real value, from which the next is measured
            low, high = min(low, code), max(high, code)
