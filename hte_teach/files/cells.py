"""What the cells of one column mean: numbers, labels, yes or no, and missing values."""

import re
from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.covariates import MOST_BANDS
from hte_teach.data.spelling import IDENTIFIER, YES_NO, key, label, refuse_twins, tidy

MISSING = {"", ".", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL"}
PLAIN = r"(?:(?:-?\d{1,15}(?:[%s]\d+)?(?:[eE][-+]?\d+)?|NA|\.)?\n)*+"  # a column, a line a cell
NOT_THOUSANDS = r"[%s](\d\d?|\d{4,})\n"
NUMBER = {  # by decimal mark; longer runs of digits are identifiers, which a float would round
    mark: rf"[-+−]?((\d{{1,15}}|[1-9]\d{{0,2}}([{other} '’]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
    r"([eE][-+]?\d+)?"
    for mark, other in (".,", ",.")
}


def is_identifier(column: pd.Series) -> bool:
    """Text that names the patients, and would be changed by being read as numbers."""
    named = IDENTIFIER.fullmatch(key(column.name))
    if column.dtype != object or not (named or column.is_unique):
        return False
    lines = "\n".join(map(str, column))
    if named:
        return bool(re.search(r"(?m)^(?! *[1-9]\d{0,14} *$)", lines))
    shortened = re.findall(r"(?m)^(\d+\.\d*[1-9])0+$", lines)  # 101.10 is not patient 101.1
    return bool(re.search(r"(?m)^0\d+$", lines) or column.isin(shortened).any())


def labelled_by_numbers(column: pd.Series, labels: dict) -> bool:
    """Whether a factor has so many numbers or dates for labels that it may be a measurement."""
    texts = pd.Series(getattr(column.dtype, "categories", list(labels.values())), dtype=object)
    return texts.astype(str).str.match(r"\d").sum() > MOST_BANDS and not column.is_unique


def read_numbers(written: pd.Series, decimal: str | None, commas: bool) -> pd.Series:
    """Text as numbers, NaN or tidy text. Only the column itself can show its decimal mark."""
    is_text = np.array([isinstance(value, str) for value in written], dtype=bool)
    text = written[is_text]
    lines = "\n".join([*text, ""])
    one_each = is_text.all() and lines.count("\n") == len(text) > 0
    for mark in decimal or ".,":  # most columns are plain, and need no look at each value
        sure = decimal or (commas and mark == ".") or re.search(NOT_THOUSANDS % mark, lines)
        if sure and one_each and re.fullmatch(PLAIN % mark, lines):
            cells = lines.replace(",", ".").splitlines()
            return pd.Series([np.nan if k in MISSING else float(k) for k in cells], name=text.name)
    text = text.map(tidy).astype(object)
    fits = {mark: text.str.fullmatch(pattern).astype(bool) for mark, pattern in NUMBER.items()}
    shown = [mark for mark, other in (".,", ",.") if (fits[mark] & ~fits[other]).any()]
    doubtful = text[fits["."] & fits[","] & text.str.contains("[.,]")]
    if commas and not shown and not doubtful.str.contains(",").any():
        shown = ["."]  # a file that separates with commas puts no points between thousands
    decimal = decimal or (shown[0] if len(shown) == 1 else None)
    if decimal is None and len(doubtful):
        raise ValueError(
            f"Column {written.name!r} has {doubtful.iloc[0]!r}, which may be a decimal or "
            "thousands. Give the decimal mark: decimal='.' or decimal=','."
        )
    values = written.mask(is_text, text.mask(text.isin(MISSING)))
    for mark in sorted(NUMBER, key=lambda mark: mark == decimal):  # that one has the last word
        digits = text[fits[mark]].str.replace(rf"[^-−+\deE{mark}]", "", regex=True)
        values[digits.index] = digits.str.translate(str.maketrans("−,", "-.")).astype(float)
    return values


def clean_column(
    column: pd.Series, read: Any, missing: list, labels: dict, categorical: bool, case: str | None
) -> pd.Series:
    """One column as numbers or labels. A stray word stays, so that Trial's error can name it."""
    if not categorical and labelled_by_numbers(column, labels):
        raise ValueError(
            f"Column {column.name!r} is stored as categories, but their labels look like numbers or "
            "dates. Name it in numeric= if it is a measurement, or in categorical= if not."
        )
    if column.dtype == np.float32:
        column = column.astype(str).astype(float)  # 99.9, and not 99.900002
    factor = isinstance(column.dtype, pd.CategoricalDtype)
    codes, distinct = pd.factorize(column, sort=factor or bool(labels))  # read each value once
    written = pd.Series(distinct.tolist(), dtype=object, name=column.name)
    values = read(written)
    if missing:
        gaps = set(read_numbers(pd.Series(missing, dtype=object), ".", True).dropna().map(key))
        values = values.mask(values.map(key).isin(gaps) | values.map(labels).map(key).isin(gaps))
    named = values.map({code: tidy(text) for code, text in labels.items() if tidy(text)}).dropna()
    if 0 < len(named) < values.count() and not categorical:
        code = label(values[named.index[-1]])
        raise ValueError(
            f"Column {column.name!r} labels only some of its values, such as {code} "
            f"({named.iloc[-1]!r}). Name the column in numeric= or categorical=; or, if that "
            f"means missing, pass missing={{{column.name!r}: [{code}]}}."
        )
    if categorical and values.dropna().duplicated().any():  # the codes 250.1 and 250.10 differ
        values = values.where(values.isna(), written.astype(str).map(tidy))
    if len(named):
        values[named.index], factor = named, True
    if pd.api.types.infer_dtype(values) not in ("floating", "integer", "mixed-integer-float"):
        keys = values.dropna().map(key)
        if keys.isin(list(YES_NO)).all():
            values, factor = keys.map(YES_NO).reindex(values.index), False
        elif case == "merge":
            values = values.groupby(keys).transform("first").reindex(values.index)
        elif case is None and (factor or categorical):  # for plain text, Trial looks
            refuse_twins(values)
    values = values.infer_objects()
    cleaned = values.reindex(codes).set_axis(column.index).rename(column.name)
    if not (categorical or factor or case == "keep"):
        return _whole(cleaned)
    levels = _whole(values.dropna()).drop_duplicates()
    levels = levels if factor else sorted(levels, key=str if values.dtype == object else None)
    return cleaned.astype(pd.CategoricalDtype(levels))


def _whole(values: pd.Series) -> pd.Series:
    whole = values.dtype == float and ((values % 1 == 0) & (values.abs() < 2**53)).all()
    return values.astype("int64") if whole else values
