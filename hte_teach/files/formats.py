"""One call of an established reader for each kind of file, within limits on size."""

import csv
import gzip
import re
import warnings
from collections import Counter
from io import StringIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import numpy as np
import pandas as pd

from hte_teach.data.errors import listing
from hte_teach.data.spelling import look_up
from hte_teach.data.trial import MOST_PATIENTS

MOST_FILE_CELLS = 50_000_000
MOST_BYTES = 1_000_000_000
TEXT = (".csv", ".tsv", ".txt", ".tab", ".gz")
EXCEL = {".xlsx": "openpyxl", ".xlsm": "openpyxl", ".xls": "xlrd"}
LABELLED = {".dta": "dta", ".sav": "sav", ".zsav": "sav", ".sas7bdat": "sas7bdat", ".xpt": "xport"}
R = (".rds", ".rda", ".rdata")


class Refusal(ValueError):
    """An error of ours, which already says what to do."""


class Labelled(NamedTuple):
    values: Any
    labels: dict


def check_size(rows: int = 0, cells: int = 0, size: int = 0) -> None:
    if rows > MOST_PATIENTS or cells > MOST_FILE_CELLS or size > MOST_BYTES:
        raise Refusal(
            f"The file is too large: the limits are {MOST_PATIENTS:,} rows, {MOST_FILE_CELLS:,} "
            f"cells and {MOST_BYTES:,} bytes. Save only the rows and columns that you need."
        )


def read_text(path: Path, encoding: str, sep: str | None) -> tuple[pd.DataFrame, str]:
    """The cells of a delimited file, with None where a row stops short; and its separator."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding=encoding) as file:
        text = file.read(MOST_BYTES + 1).replace("\0", "")  # pandas compares text only up to a NUL
    top = re.sub(r'"[^"]*"', "", text[:100_000]).splitlines()

    def agreeing(mark: str) -> float:
        """How many lines it cuts into equally many pieces. Spaces are the last resort."""
        widths = Counter(line.count(mark) for line in top if mark in line)
        return max(widths.values(), default=0) / (2 if mark == " " else 1)

    sep = sep or max("\t;,| ", key=agreeing)
    check_size(text.count("\n") - 1, text.count("\n") + text.count(sep), len(text))
    rows, lines, done = [], StringIO(text).readlines(), 0
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            taken, done = lines[done : reader.line_num], reader.line_num
            if len(taken) > 1 and all(line.count(sep) == len(row) - 1 > 1 for line in taken):
                raise csv.Error("it swallows the lines below")
            rows.append(row)
    except csv.Error as error:
        raise Refusal(
            f"Line {len(rows) + 1} seems to have a stray quotation mark ({error}). Mend it, or "
            f"check that sep={sep!r} is right."
        ) from None
    return pd.DataFrame(rows, dtype=object), sep


def read_sheet(path: Path, sheet: str | None) -> pd.DataFrame:
    """The cells of the chosen sheet, or of the only one with a table."""
    engine = EXCEL[path.suffix.lower()]
    if engine == "openpyxl":
        with ZipFile(path) as archive:
            check_size(size=sum(part.file_size for part in archive.infolist()))
    with pd.ExcelFile(path, engine=engine) as book:
        names = book.sheet_names
        if sheet is None:  # notes are a single column
            tops = book.parse(None, header=None, nrows=200)
            names = [k for k in names if tops[k].count(axis=1).gt(1).any()] or names
        sheet = _choose(names, sheet, "sheets")
        cells = book.parse(sheet, header=None, dtype=object, na_filter=False)
    return cells.mask(cells.isna(), "#ERROR")  # such as #DIV/0!


def read_labelled(path: Path, encoding: str | None) -> tuple[pd.DataFrame, dict[str, dict]]:
    """A Stata, SPSS or SAS table with its codes, and each column's value labels."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{LABELLED[path.suffix.lower()]}")
    _, about = read(str(path), metadataonly=True, encoding=encoding)
    check_size(about.number_rows or 0, (about.number_rows or 0) * about.number_columns)
    if path.suffix.lower() == ".dta" and not encoding:  # pandas knows all of Stata's dates
        return pd.read_stata(path, convert_categoricals=False), about.variable_value_labels
    return read(str(path), encoding=encoding)[0], about.variable_value_labels


def read_r(path: Path, sheet: str | None, encoding: str | None) -> tuple[pd.DataFrame, dict]:
    """The chosen data frame of an R file, or its only one; and haven's label for each code 1."""
    import rdata

    def labelled(values: Any, about: dict) -> Labelled:
        column, codes = pd.Series(values), about.get("labels", ())
        within = column.between(*about["na_range"]) if "na_range" in about else False
        named = codes.to_series().items() if hasattr(codes, "to_series") else ()
        labels = {code: text for text, code in named if code == 1}
        return Labelled(column.mask(column.isin(about.get("na_values", [])) | within).array, labels)

    def frame(columns: dict, about: dict) -> pd.DataFrame:
        """Without its list, matrix and Surv columns. scale() makes a matrix of just one."""
        arrays = {k: x.values if isinstance(x, Labelled) else x for k, x in columns.items()}
        arrays = {k: x for k, x in arrays.items() if hasattr(x, "shape") and x.size == len(x)}
        plain = {k: x if x.ndim == 1 else np.ravel(x) for k, x in arrays.items()}
        table = rdata.conversion.dataframe_constructor(plain, about)
        table.attrs = {str(k): x.labels for k, x in columns.items() if isinstance(x, Labelled)}
        return table

    classes: Any = dict(rdata.conversion.DEFAULT_CLASS_MAP) | {
        "haven_labelled": labelled,
        "data.frame": frame,
        "factor": lambda codes, about: _factor(codes, list(about["levels"])),
        "Date": lambda days, _: pd.to_datetime(pd.Series(days), unit="D").array,
        "POSIXct": lambda seconds, _: pd.to_datetime(pd.Series(seconds), unit="s").array,
    }
    read = rdata.read_rds if path.suffix.lower() == ".rds" else rdata.read_rda
    with warnings.catch_warnings(action="ignore"):  # of each class that is read as its parent
        found = read(path, constructor_dict=classes, default_encoding=encoding or "utf-8")
    objects = found if isinstance(found, dict) else {path.stem: found}
    frames = {str(name): x for name, x in objects.items() if isinstance(x, pd.DataFrame)}
    table = frames[_choose(list(frames), sheet, "data frames")]
    labels, table.attrs = table.attrs, {}
    return table, labels


def _factor(codes: Any, levels: list) -> pd.Categorical:
    """R lets NA be a level, and pandas does not."""
    return pd.Categorical(
        pd.Series(codes).map(dict(enumerate(levels, 1))), pd.Index(levels).dropna()
    )


def _choose(names: list[str], sheet: str | None, kind: str) -> str:
    sheet = names[0] if sheet is None and len(names) == 1 else look_up(sheet, names)
    if sheet not in names:
        raise Refusal(
            f"The file has the {kind} {listing(names, 30) or '(none)'}. Name one in sheet=."
        )
    return str(sheet)
