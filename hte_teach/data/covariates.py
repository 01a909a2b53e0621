"""Covariates as a numeric matrix, made in the same way for the trial and for new patients."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.columns import get_column, is_calendar, refuse_codes, to_numbers
from hte_teach.data.errors import listing, refuse_rows
from hte_teach.data.spelling import IDENTIFIER, YES_NO, key, label, look_up, refuse_twins

MOST_LEVELS = 200
MOST_BANDS = 25  # more labels that start with a digit, such as "24+3", are a measurement
MOST_COLUMNS = 1_000
MOST_CELLS = 100_000_000
GAP = "missing"  # the category of patients who have none
# "45%", "<0.5", "$20", "120/80" or "3,5 mg", but not the band "20-24" or the code "1_UM".
MEASUREMENT = re.compile(r"[<>≤≥~$€£]?\s*-?\d+([.,/:]\d+)?(\s*[%°a-zA-Zµ][^\s_]*)?")


class Encoder:
    """Remembers each covariate's categories, or its range and the median that fills its gaps.

    A gap in a category (or in a column of two values) is a category too. Two categories make one
    0/1 column. More make a column each, with no reference, so that a penalty treats them all alike.
    """

    def __init__(self, frame: pd.DataFrame, covariates: Sequence[Hashable]) -> None:
        self.fill: dict[Hashable, Any] = {}  # the median, or the commonest category
        self.levels: dict[Hashable, list[str]] = {}
        self.ranges: dict[Hashable, tuple[float, float]] = {}
        self.flags: list[Hashable] = []  # those of 0 and 1
        self.names: list[str] = []
        self.sources: list[Hashable] = []  # the covariate behind each of `names`
        self.reference_levels: list[str] = []
        for name in covariates:
            column = _with_gaps(get_column(frame, name))
            if column.isna().all():
                raise ValueError(f"Covariate {name!r} is missing for everyone. Leave it out.")
            if _is_numeric(column):
                self._learn_numbers(column)
            else:
                self._learn_categories(column)
            self.sources += [name] * (len(self.names) - len(self.sources))
        if len(self.names) > MOST_COLUMNS or len(self.names) * len(frame) > MOST_CELLS:
            raise ValueError(
                f"The covariates make {len(self.names):,} columns for {len(frame):,} patients; the "
                f"limits are {MOST_COLUMNS:,} columns and {MOST_CELLS:,} values in all. "
                "Use fewer covariates, merge categories or take a sample of the patients."
            )

    def _learn_numbers(self, column: pd.Series) -> None:
        numbers = to_numbers(column)
        if _is_identifier(column.name, numbers):
            raise ValueError(
                f"Covariate {column.name!r} looks like an identifier: every patient has another "
                f"whole number ({listing(column, 3)}). Leave it out."
            )
        refuse_codes(column, numbers)
        numbers = numbers[~np.isnan(numbers)]
        self.fill[column.name] = np.quantile(numbers, 0.5, method="lower")
        self.ranges[column.name] = numbers.min(), numbers.max()
        self.flags += [column.name] * (set(np.unique(numbers)[:3]) == {0, 1})
        self.names.append(str(column.name))

    def _learn_categories(self, column: pd.Series) -> None:
        counts = column.value_counts(sort=False)
        counts = counts[counts > 0]
        if len(counts) > min(MOST_LEVELS, max(10, len(column) // 3)):
            raise ValueError(
                f"Covariate {column.name!r} has {len(counts):,} categories "
                f"({listing(counts.index, 3)}); the limit is {MOST_LEVELS}, or one for every three "
                "patients. Leave it out if it is an identifier or free text, or merge categories."
            )
        if not isinstance(column.dtype, pd.CategoricalDtype):
            refuse_twins(column)
            counts = counts.sort_index(key=lambda values: values.map(label))
        levels = list(dict.fromkeys([*map(label, counts.index), *[GAP] * column.hasnans]))
        self.levels[column.name] = levels
        self.fill[column.name] = label(counts.idxmax())
        names = [f"{column.name}={level}" for level in _with_column(levels)]
        self.names += names
        self.reference_levels += names[:1] if len(levels) > 2 else []

    def transform(self, frame: pd.DataFrame) -> np.ndarray:
        """The matrix, a row for each patient. Prints one line if it meets any gap."""
        columns, filled = [], []
        for name, fill in self.fill.items():
            column = _with_gaps(get_column(frame, name, any_case=True))
            levels = self.levels.get(name, [])
            fill = GAP if GAP in levels else fill
            if column.hasnans:
                shown = f"a category {GAP!r}" if fill == GAP else label(fill)
                filled.append(f"{column.isna().sum()} in {name!r} with {shown}")
            if not levels:
                columns.append(np.where(column.isna(), fill, self._numbers(name, column)))
                continue
            codes, values = pd.factorize(column)  # a gap gets -1, which picks `fill` below
            labels = [k if k in levels else look_up(k, levels) for k in map(label, values)]
            position = pd.Index(levels).get_indexer([*labels, fill])[codes]
            remedy = f"The trial has only {listing(levels, 12)}. Recode to one of those."
            refuse_rows(column, position < 0, "has an unseen category", remedy)
            columns += [position == levels.index(level) for level in _with_column(levels)]
        if filled:
            print(f"Filled in missing covariate values: {'; '.join(filled)}.")
        return np.column_stack(columns).astype(float) if columns else np.empty((len(frame), 0))

    def _numbers(self, name: Hashable, column: pd.Series) -> np.ndarray:
        if name in self.flags and not pd.api.types.is_numeric_dtype(column):
            column = column.astype(object).map(lambda value: YES_NO.get(key(value), value))
        numbers = to_numbers(column)
        refuse_codes(column, numbers, self.ranges[name])
        if name in self.flags:
            remedy = "The trial has 0 for no and 1 for yes. Recode to those."
            refuse_rows(column, (numbers < 0) | (numbers > 1), "has an unseen code", remedy)
        elif self.ranges[name] == (1, 2):
            remedy = "The trial has only 1 and 2. Use its codes; if 0 is real, it has nobody alike."
            refuse_rows(column, numbers == 0, "has an unseen code", remedy)
        return numbers


def distinct_columns(X: np.ndarray) -> np.ndarray:
    """Positions of the columns that vary and are not perfectly correlated with an earlier one."""
    varying = np.flatnonzero(np.ptp(X, axis=0) > 0)
    if len(varying) < 2:
        return varying
    copies = np.abs(np.corrcoef(X[:, varying].T)) > 1 - 1e-10
    return varying[~np.triu(copies, 1).any(axis=0)]


def _with_column(levels: list[str]) -> list[str]:
    return levels[1:] if len(levels) == 2 else levels


def _with_gaps(column: pd.Series) -> pd.Series:
    return column if pd.api.types.is_numeric_dtype(column) else column.mask(column.isin(["", " "]))


def _is_numeric(column: pd.Series) -> bool:
    """Text that is mostly numbers or measurements counts too, so that it gets reported."""
    if isinstance(column.dtype, pd.CategoricalDtype) or (column.hasnans and column.nunique() <= 2):
        return False
    if pd.api.types.is_numeric_dtype(column) or is_calendar(column):
        return True
    texts = pd.Series(column.unique()[:500]).astype(str)
    if texts.str.fullmatch(MEASUREMENT).sum() > 10 or texts.str.match(r"\d").sum() > MOST_BANDS:
        return True
    numbers = pd.to_numeric(column.dropna().head(5000).astype(object), errors="coerce")
    return bool(numbers.notna().mean() > 0.5)


def _is_identifier(name: Hashable, numbers: np.ndarray) -> bool:
    if len(numbers) < 30 or (numbers % 1 != 0).any() or len(np.unique(numbers)) < len(numbers):
        return False
    nearly_consecutive = np.median(np.diff(np.sort(numbers))) <= 2
    return bool(nearly_consecutive or IDENTIFIER.fullmatch(key(name)) or key(name).endswith("_id"))
