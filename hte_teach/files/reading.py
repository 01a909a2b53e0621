"""From a file on your computer to a clean table, or straight to a Trial."""

import inspect
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from hte_teach.data.columns import get_column, listed
from hte_teach.data.errors import check_choice, listing
from hte_teach.data.roles import CONTROL, EVENT_FREE
from hte_teach.data.spelling import IDENTIFIER, key, look_up, tidy
from hte_teach.data.trial import Trial
from hte_teach.files import formats
from hte_teach.files.cells import clean_column, is_identifier, labelled_by_numbers, read_numbers
from hte_teach.files.layout import find_table

VALUES = {"treated": "treatment", "event_value": "event", "competing": "event"}  # and their columns


def read_table(path: str | PathLike, **options: Any) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, Stata, SPSS, SAS or R file, and tidy it without guessing.

    Parameters
    ----------
    path : str or Path
        A file on this computer. Its extension gives the format.
    sheet : str, optional
        The name of the Excel sheet, or of the R data frame, when there are several.
    encoding : str
        How text is stored: "utf-8-sig" by default, "cp1252" for older Windows files.
    sep, decimal : str, optional
        The separator and the decimal mark, where the file leaves them in doubt.
    header : int, optional
        The line with the column names, counting from 1 as an editor or Excel does.
    skip : list of int
        Lines that are not patients, such as units, totals and footnotes.
    missing : list, or dict of lists
        Further codes for a missing value: for every column, or by column, as in {"age": [999]}.
    categorical, numeric : lists of column names
        Columns whose numbers are codes for categories; columns to read as numbers, not labels.
    case : dict
        For a column whose labels differ only in letter case: "merge" them, or "keep" them apart.

    Examples
    --------
    >>> from importlib.resources import files
    >>> table = ht.read_table(files("hte_teach.data") / "bundled/colon.csv", categorical=["differ"])
    >>> table["differ"].cat.categories.tolist()
    [1, 2, 3]
    """
    return File(path, **options).clean()


def read_trial(path: str | PathLike, *, prepare: Any = None, **arguments: Any) -> Trial:
    """Read a file as a Trial. It takes the arguments of `Trial` and those of `read_table`.

    Names and labels match whatever their letter case and spacing, and the trial takes your spelling.
    With Stata's or SPSS's value labels, `treated`, `event_value` and `competing` may be label or code.
    `prepare` is a function from the clean table to the one to analyse: it may drop rows or add columns.

    Examples
    --------
    >>> from importlib.resources import files
    >>> path = files("hte_teach.data") / "bundled/gbsg.csv"
    >>> ht.read_trial(path, treatment="Hormon", event="status", time="rfstime", horizon=1826)
    Trial of 686 patients (246 treated, 440 control): 'status' by time 1826, 0 covariates
    """
    roles = {k: arguments.pop(k) for k in inspect.signature(Trial).parameters if k in arguments}
    file = File(path, **arguments)
    names = [roles.get(role) for role in ("treatment", "event", "time", "outcome", "propensity")]
    names = [name for name in [*names, *listed(roles.get("covariates"))] if isinstance(name, str)]
    frame = file.clean(needed=[look_up(name, file.table.columns) for name in names])
    frame = frame if prepare is None else prepare(frame)
    spelling = {get_column(frame, name, any_case=True).name: name for name in names}
    if len(spelling) < len(names):
        raise ValueError(f"A column is named twice among {listing(names, 30)}. Give each one part.")
    labels = {spelling[name]: file.labels.get(name, {}) for name in spelling}
    hints = {spelling[name]: file.hints.get(name, {}) for name in spelling}
    frame = frame.rename(columns=spelling)
    for argument, role in VALUES.items():
        given, name = roles.get(argument), roles.get(role)
        if name is not None and (given is not None or argument != "competing"):
            known = labels[name] | (hints[name] if given is None else {})
            meant = roles[argument] = _meant(given, frame[name], known, argument)
            if isinstance(meant, str) and key(meant) == key(given):  # take the user's spelling
                respelt = {value: value for value in frame[name].unique()} | {meant: given}
                frame[name], roles[argument] = frame[name].map(respelt), given
    trial = Trial(frame, **roles)
    trial.source, trial.rows_read = Path(path).name, len(file.table)
    return trial


def _meant(given: Any, column: pd.Series, labels: dict, argument: str) -> Any:
    """The value in a clean column that the user means by a label, a code, or yes."""
    if pd.api.types.is_list_like(given):
        return [_meant(value, column, labels, argument) for value in given]
    values = column.dropna().unique().tolist()
    by_code = {code: look_up(text, values) for code, text in labels.items()}
    if given is None:
        return _code_one(column, labels, by_code, argument)
    as_label = look_up(given, values)
    code = None if isinstance(given, bool) else look_up(given, by_code)
    as_code = by_code.get(code, as_label)
    is_label = key(given) in map(key, labels.values())
    both = is_label and as_code != as_label and key(given) in map(key, by_code)
    if both or (not is_label and list(by_code.values()).count(as_code) > 1):
        problem = "could be a label or a code" if both else "shares its label with another code"
        raise ValueError(
            f"{argument}={given!r} {problem} in {column.name!r}, whose labels are {labels}. "
            f"Pass numeric=[{column.name!r}], and give the code."
        )
    return as_label if is_label else as_code


def _code_one(column: pd.Series, labels: dict, by_code: dict, argument: str) -> Any:
    """Labels on 0 and 1 speak for themselves, unless they say the opposite."""
    values, one = set(column.dropna()), key(labels.get(1))
    if values == {0, 1} and len(labels) > 1:  # yes and no, which are 1 and 0 by now
        return None
    opposite = CONTROL if argument == "treated" else EVENT_FREE
    if (one == "no" or opposite.search(one)) and 0 in {*labels, *values}:
        raise ValueError(
            f"Code 1 in {column.name!r} is labelled {labels[1]!r}, so the codes may be the other "
            f"way round. Say which you mean: {argument}=0 or {argument}=1."
        )
    if opposite.search(key(column.name)) or values != {by_code.get(0), by_code.get(1)}:
        return None
    print(f"Took {argument}={by_code[1]!r}, which is code 1 in {column.name!r}.")
    return by_code[1]


@dataclass
class File:
    """A file's table as it was written, and the user's word on how to read it."""

    path: str | PathLike
    sheet: str | None = None
    encoding: str = "utf-8-sig"
    sep: str | None = None
    decimal: str | None = None
    header: int | None = None
    skip: Any = ()
    missing: Any = ()
    categorical: Any = ()
    numeric: Any = ()
    case: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_choice("decimal", self.decimal, (None, ".", ","))
        path = Path(self.path).expanduser()
        if not path.is_file():
            raise FileNotFoundError(f"There is no file {str(path.absolute())!r} on this computer.")
        formats.check_size(size=path.stat().st_size)
        self.labels: dict[str, dict] = {}
        self.hints: dict[str, dict] = {}  # labels that are not applied
        table = self._open(path)
        formats.check_size(len(table) - 1, table.size)
        if path.suffix.lower() in (*formats.TEXT, *formats.EXCEL):
            table = find_table(table, self.header, listed(self.skip))
        elif self.header is not None or listed(self.skip):
            raise ValueError("header= and skip= are for text files and Excel. Leave them out.")
        self.table: pd.DataFrame = table.reset_index(drop=True).rename(
            columns=lambda k: tidy(str(k))
        )
        for name in map(self.find, listed(self.numeric)):
            column, labels = self.table[name], self.labels.pop(name, {})
            if labelled_by_numbers(column, labels):
                self.table[name] = column.map(labels) if labels else column.astype(object)

    def _open(self, path: Path) -> pd.DataFrame:
        kind = path.suffix.lower()
        known = [*formats.TEXT, *formats.EXCEL, *formats.LABELLED, *formats.R]
        if kind not in known:
            raise ValueError(f"{path.name} has none of the extensions {listing(known, 30)}.")
        override = None if self.encoding == "utf-8-sig" else self.encoding  # most declare their own
        try:
            if kind in formats.TEXT:
                table, self.sep = formats.read_text(path, self.encoding, self.sep)
            elif kind in formats.LABELLED:
                table, self.labels = formats.read_labelled(path, override)
            elif kind in formats.EXCEL:
                table = formats.read_sheet(path, self.sheet)
            else:
                table, self.hints = formats.read_r(path, self.sheet, override)
        except formats.Refusal, PermissionError, MemoryError:
            raise
        except Exception as error:  # each reader has errors of its own
            raise ValueError(
                f"{path.name} could not be read as a {kind} file ({error}). Check its extension, and "
                "that it is whole and has no password. For text that is not UTF-8, try "
                "encoding='cp1252' (Western Windows) or 'utf-16' (Excel's Unicode text)."
            ) from error
        return table

    def find(self, name: Any) -> str:
        """The file's spelling of a column's name."""
        return get_column(self.table, name, any_case=True).name

    def clean(self, needed: Collection[str] | None = None) -> pd.DataFrame:
        """The clean table. A doubtful column that is not `needed` stays as it was written."""
        categorical = [self.find(name) for name in listed(self.categorical)]
        case = {self.find(name): choice for name, choice in self.case.items()}
        for choice in case.values():
            check_choice("case", choice, ("merge", "keep"))
        if isinstance(self.missing, Mapping):
            missing = {self.find(name): codes for name, codes in self.missing.items()}
        else:  # patient 99 is no gap
            missing = {k: self.missing for k in self.table if not IDENTIFIER.fullmatch(key(k))}
        columns, read = [], partial(read_numbers, decimal=self.decimal, commas=self.sep == ",")
        for name, column in self.table.items():
            declared = name in categorical
            wanted = declared or name in (needed or ())
            codes, labels = listed(missing.get(name)), self.labels.get(name, {})
            try:
                if column.dtype.kind not in "mM" and (wanted or not is_identifier(column)):
                    column = clean_column(column, read, codes, labels, declared, case.get(name))
            except ValueError:
                if needed is None or wanted:
                    raise
            columns.append(column)
        return pd.concat(columns, axis=1)
