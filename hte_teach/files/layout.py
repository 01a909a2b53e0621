"""Find the table among the cells of a text file or a sheet. Rows count from 1, as in Excel."""

import re
from typing import NoReturn

import pandas as pd

from hte_teach.data.errors import listing
from hte_teach.data.spelling import key, tidy

NUMERAL = re.compile(r"\s*[-+−]?[\d.,]*\d\s*")
SUMMARY = re.compile(r"((grand |sub)?tota+l\w*|sum|summe|gesamt|mean|average|median|count)\b.*")


def find_table(cells: pd.DataFrame, header: int | None, skip: list[int]) -> pd.DataFrame:
    """The patients' cells as written, under their column names and indexed by line."""
    cells = cells.set_axis(range(1, len(cells) + 1)).drop(skip, errors="ignore")
    present = cells.notna()
    filled = present & ~cells.isin(["", " "])
    counts = filled.sum(axis=1).loc[lambda count: count > 0]
    if counts.empty:
        raise ValueError("The file holds no table: it is empty.")
    widest = counts.head(200).max()  # a title is narrower than the names
    header = header or counts.index[(counts > max(2, widest / 2)) | (counts == widest)][0]
    lines = counts.index[counts.index > header]
    if header not in counts.index or lines.empty:
        raise ValueError(f"There are no patients under line {header}, or no names on it (header=).")
    for line in counts.index[counts.index <= header]:
        if _numbers(cells.loc[line]) > (line < header):
            _refuse(cells.loc[line], "holds numbers, not names", "Name the right line in header=.")
    names, body = [tidy(str(cell)) for cell in cells.loc[header].dropna()], cells.loc[lines]
    used, widths = filled.loc[lines].any(), present.loc[lines].sum(axis=1)
    width = widths.mode().iloc[0]
    if width == len(names) + 1 and used[width - 1] and body[0].is_unique:
        names.insert(0, "")  # R writes no name above its row names
    overflows = filled.loc[lines].iloc[:, len(names) :].any(axis=1)
    for line in lines[(widths != width) | overflows | any(names[width:])]:
        _refuse(body.loc[line], f"has a width of {widths[line]}, not {len(names)} (see sep=)")
    _check_patients(body, filled.loc[lines], names)
    row_numbers = not names[0] and pd.to_numeric(body[0], "coerce").diff().iloc[1:].eq(1).all()
    kept = [k for k, name in enumerate(names[:width]) if name or used[k]][int(row_numbers) :]
    return body[kept].set_axis([names[k] or f"column {k + 1}" for k in kept], axis=1)


def _check_patients(body: pd.DataFrame, filled: pd.DataFrame, names: list[str]) -> None:
    """Refuse units at the top, the names again, and totals or notes at the foot."""
    if not _numbers(body.iloc[0]) and len(body) > 2 and _numbers(body.iloc[1]):
        _refuse(body.iloc[0], f"has no numbers, like units or names (header={body.index[0]})")
    place, name = next((k, name) for k, name in enumerate(names) if name)
    for _, row in body[body[place].isin([name, name.upper(), name.lower()])].head(200).iterrows():
        if list(map(key, row[: len(names)])) == list(map(key, names)):
            _refuse(row, "repeats the column names")
    for line, row in body.tail(10).iterrows():
        place, lonely = filled.loc[line].argmax(), filled.loc[line].sum() == 1 and len(names) > 2
        odd = (body[place] == row[place]).sum() == 1 and not NUMERAL.fullmatch(str(row[place]))
        if odd and (lonely or SUMMARY.fullmatch(key(row[place]))):
            _refuse(row, "looks like totals or a footnote")


def _numbers(row: pd.Series) -> int:
    return row.astype(str).str.fullmatch(NUMERAL).sum()


def _refuse(row: pd.Series, problem: str, remedy: str = "") -> NoReturn:
    remedy = remedy or f"Mend it or, if it is not a patient, add {row.name} to skip=[...]."
    raise ValueError(
        f"Line {row.name} {problem}: {listing(row[row.notna() & row.ne('')])}. {remedy}"
    )
