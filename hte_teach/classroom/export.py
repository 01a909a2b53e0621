"""Results as files: a page to share, and a table to join. No existing file is ever replaced."""

import re
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from io import BytesIO
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from hte_teach.data.align import align
from hte_teach.data.columns import get_column
from hte_teach.data.errors import refuse_rows
from hte_teach.data.trial import Trial, check_trial

DOCUMENT = jinja2.PackageLoader("hte_teach.classroom")  # the page that the report builds on too
# Where a spreadsheet could start a formula. Some split a line at semicolons or tabs, not commas.
FORMULA = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@])')


def export_report(path: str | PathLike, title: str, sections: Mapping[str, Any]) -> Path:
    """Write one self-contained HTML page, without scripts or links, and return its path.

    Parameters
    ----------
    path : str or Path
        If another file has this name, the page gets a numbered one, such as report-2.html.
    title : str
    sections : dict
        For each heading: plain text (a paragraph a line), a DataFrame, a Series, a matplotlib
        figure, or a list of these. A figure's label becomes its caption. Round tables first.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> sections = {"Baseline": ht.balance_table(ht.load_colon()).round(2)}
    >>> with TemporaryDirectory() as folder:
    ...     ht.export_report(f"{folder}/report.html", "The colon trial", sections).name
    'report.html'
    """
    parts = {heading: _html(part) for heading, part in sections.items()}
    page = jinja2.Environment(loader=DOCUMENT, autoescape=True).get_template("document.html")
    return write_new(path, page.render(title=title, sections=parts))


def _html(part: Any) -> str:
    if isinstance(part, list | tuple):
        return "\n".join(map(_html, part))
    if isinstance(part, pd.Series):
        return f"<div>{part.to_frame().to_html(header=False, border=0, na_rep='')}</div>"
    if isinstance(part, pd.DataFrame):
        return f"<div>{part.to_html(border=0, na_rep='')}</div>"
    if isinstance(part, str):
        return "\n".join(f"<p>{escape(line)}</p>" for line in part.splitlines())
    figure = getattr(part, "figure", None)  # of Axes, or a figure itself
    if figure is None:
        raise TypeError(f"A section holds text, tables and figures, not a {type(part).__name__}.")
    source, caption = b64encode(png(figure, 150, bbox_inches="tight")).decode(), figure.get_label()
    alt = escape(caption or "Figure")
    return f'<img alt="{alt}" src="data:image/png;base64,{source}">\n{_html(caption)}'


def png(figure: Any, dpi: int, **options: Any) -> bytes:
    image = BytesIO()
    figure.savefig(image, format="png", dpi=dpi, metadata={"Software": None}, **options)
    return image.getvalue()


def export_benefit(
    path: str | PathLike,
    benefit: pd.Series | pd.DataFrame,
    trial: Trial,
    *,
    identifier: str | None = None,
) -> Path:
    """Write a CSV file with a row for each patient, and return its path.

    The columns are the identifier, `row` (the patient's place in the trial, from 1) and `benefit`'s
    own. Text that a spreadsheet would run as a formula gets an apostrophe in front.

    Parameters
    ----------
    path : str or Path
        As in `export_report`.
    benefit : Series or DataFrame
        Predictions, on the index of `trial.data`. They are rounded to six decimals.
    trial : Trial
    identifier : column name, optional
        A column of `trial.data` with another value for every patient.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> trial = ht.load_colon()
    >>> benefit = ht.TLearner().fit(trial).predict_benefit(trial)
    >>> with TemporaryDirectory() as folder:
    ...     list(pd.read_csv(ht.export_benefit(f"{folder}/b.csv", benefit, trial, identifier="id")))
    ['id', 'row', 'benefit']
    """
    check_trial(trial)
    if not isinstance(benefit, pd.DataFrame):
        benefit = align(benefit, trial.data).to_frame("benefit")
    columns = {name: align(values, trial.data).to_numpy() for name, values in benefit.items()}
    table = pd.DataFrame({"row": trial.rows + 1} | columns).round(6)
    if identifier is not None:
        ids = identifiers(trial.data, identifier)
        table = ids.reset_index(drop=True).to_frame().join(table, rsuffix="_2")
    return write_table(path, table)


def identifiers(frame: pd.DataFrame, name: Any) -> pd.Series:
    ids = get_column(frame, name, any_case=True)
    remedy = "An identifier needs another value for every patient. Mend it, or leave it out."
    refuse_rows(ids, ids.isna() | ids.duplicated(keep=False), "is missing or repeated", remedy)
    return ids


def write_table(path: str | PathLike, table: pd.DataFrame) -> Path:
    table = table.astype(object).map(_inert).rename(columns=_inert)
    return write_new(path, table.to_csv(index=False, lineterminator="\r\n"), "utf-8-sig")


def _inert(cell: Any) -> Any:
    if isinstance(cell, float) and not pd.isna(cell):
        return int(cell) if cell.is_integer() else cell  # 7, not 7.0
    return FORMULA.sub("'", cell) if isinstance(cell, str) else cell


def write_new(path: str | PathLike, text: str, encoding: str = "utf-8") -> Path:
    """Write under the first of name, name-2, ... that is free or holds this very text already."""
    path, content = Path(path).expanduser(), text.encode(encoding)
    path.parent.mkdir(parents=True, exist_ok=True)
    for number in count(1):
        target = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        try:
            with target.open("xb") as file:
                file.write(content)
            break
        except FileExistsError:
            if target.is_file() and target.read_bytes() == content:
                break
    return target
