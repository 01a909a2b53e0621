"""Answer checks. The expected values are recorded from the solutions when the course is built."""

import json
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

ANSWERS = Path(__file__).parent / "answers"
RIGHT = "Right."
NOT_ATTEMPTED = "Not attempted: replace the ... above with your answer, and run both cells again."
SIGN = "The size is right, but not the sign."
PERCENT = "That is 100 times too large. Give a proportion (0.05), not a percentage (5)."
PROPORTION = "That is 100 times too small. This task asks for a percentage, or percentage points."
COMPLEMENT = "That is one minus the answer. Did you mix up risk and survival, or the two groups?"
REVERSED = f"{SIGN} Benefit is risk under control minus risk under treatment."
BY_POINTS = "That is 100 times too small. Divide by a proportion (0.05), not by points (5)."
ONE_OVER = "That is one over the answer. This task asks for a number of patients."
# The slips that any task in a unit invites: each hint, and how to undo its slip.
USUAL: dict[str, dict[str, Any]] = {
    "benefit": {REVERSED: lambda x: -x, PERCENT: lambda x: x / 100},
    "proportion": {PERCENT: lambda x: x / 100, COMPLEMENT: lambda x: 1 - x},
    "points": {REVERSED: lambda x: -x, PROPORTION: lambda x: 100 * x},
    "percent": {PROPORTION: lambda x: 100 * x, COMPLEMENT: lambda x: 100 - x},
    "ratio": {"That is upside down. Swap the two sides of the ratio.": lambda x: x and 1 / x},
    "patients": {BY_POINTS: lambda x: 100 * x, ONE_OVER: lambda x: x and 1 / x},
}


def check(task: str, answer: Any, tolerance: float = 0.001, unit: str = "") -> None:
    """Say whether an exercise's answer is right, and give a hint if it is not.

    An answer is a number, a word, True or False, a list of them, or a Series, which is matched by
    its index. Numbers may be off by `tolerance`. The `unit` decides which slips are looked for:
    "benefit" or "proportion" (as in 0.05), "points", "percent", "ratio", "patients", or any other.

    Examples
    --------
    >>> ht.check("01.benefit", ...)
    Not attempted: replace the ... above with your answer, and run both cells again.
    """
    path = answers_file(task)
    key = json.loads(path.read_bytes()).get(task) if path.exists() else None
    if answer is ... or answer is None:
        print(NOT_ATTEMPTED)
    elif key is None:
        print(
            f"This sheet is from another version of the course, which has no task {task!r} now. To "
            "update the sheet and keep yours as a backup, run: hte-teach reset NOTEBOOK"
        )
    else:
        hint = _wrong_kind(answer) or _hint(plain(answer), key)
        print(RIGHT if hint is None else f"Not yet. {hint}")


def slip(task: str, answer: Any, hint: str) -> None:
    """In a solution: name a usual wrong answer to a task, and the hint that `check` gives for it.

    Examples
    --------
    >>> ht.slip("01.benefit", 0.54, "That is the relative risk.")
    A usual slip gives 0.54. That is the relative risk.
    """
    wrong = plain(answer)
    if isinstance(wrong, float):
        wrong = f"{wrong:.4g}" if abs(wrong) < 1000 else f"{wrong:,.0f}"
    print(f"A usual slip{'' if isinstance(wrong, dict | list) else f' gives {wrong}'}. {hint}")


def answers_file(task: str) -> Path:
    return ANSWERS / f"{task.partition('.')[0]}.json"


def plain(value: Any) -> Any:
    """A float, a lower-case word, or a list or dict of those."""
    if isinstance(value, pd.DataFrame) and value.shape[1] == 1:
        value = value.iloc[:, 0]
    if isinstance(value, pd.Series | dict):
        return {_label(label): plain(item) for label, item in value.items()}
    if isinstance(value, np.ndarray | pd.Index):
        return plain(np.squeeze(np.asarray(value)).tolist())
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Real | np.bool_):
        return float(f"{float(value):.7g}")
    return str(value).strip().lower()


def _label(label: Any) -> str:
    value = plain(label)
    return f"{value:.7g}" if isinstance(value, float) else str(value)


def _like(answer: Any, expected: Any) -> list[Any] | None:
    """The answer's values in the order of the expected ones, or None if its shape is wrong."""
    if isinstance(answer, dict) and isinstance(expected, dict):
        return [answer[label] for label in expected] if answer.keys() == expected.keys() else None
    return _values(answer) if len(_values(answer)) == len(_values(expected)) else None


def _values(answer: Any) -> list[Any]:
    if isinstance(answer, dict):
        return list(answer.values())
    return answer if isinstance(answer, list) else [answer]


def matches(answer: Any, expected: Any, tolerance: float, undo: Any = float) -> bool:
    values = _like(answer, expected)
    return values is not None and all(
        abs(undo(got) - want) <= tolerance
        if isinstance(got, float) and isinstance(want, float)
        else got == want
        for got, want in zip(values, _values(expected), strict=True)
    )


def _wrong_kind(answer: Any) -> str | None:
    if isinstance(answer, pd.DataFrame) and answer.shape[1] > 1:
        return 'That is a whole table. Pick out what is asked, as in table.loc["row", "column"].'
    if callable(answer):
        return "That is a method or a function, not its result. Call it, with () after its name."
    if hasattr(answer, "fit"):
        return "That is a model. Give the value that the task asks you to get from it."
    if not (pd.api.types.is_scalar(answer) or pd.api.types.is_list_like(answer)):
        return f"That is a {type(answer).__name__}. Give the value that the task asks for."
    return None


def _hint(answer: Any, key: dict[str, Any]) -> str | None:
    expected, tolerance = key["answer"], key["tolerance"]
    if matches(answer, expected, tolerance):
        return None
    for known in key["slips"]:
        if matches(answer, known["answer"], tolerance):
            return known["hint"]
    values, wanted = _like(answer, expected), _values(expected)
    if values is None and isinstance(expected, dict):
        labels = ", ".join(list(expected)[:4]) + ", ..." * (len(expected) > 4)
        return f"Give a Series of {len(expected)} values, with the index {labels}."
    if values is None:
        count = len(wanted)
        return "Give a single value." if count == 1 else f"Give a list of {count} values."
    if type(values[0]) is not type(wanted[0]):
        text = isinstance(wanted[0], str)
        return "Give text, in quotes." if text else "Give a number (or True or False), not text."
    if np.any(pd.isna(values)):
        return (
            "The answer has missing values (NaN). pandas subtracts by index: do the indexes match?"
        )
    size = max((abs(value) for value in wanted if isinstance(value, float)), default=0)
    for hint, undo in USUAL.get(key["unit"], {SIGN: lambda x: -x}).items():
        if size > 2 * tolerance and matches(answer, expected, tolerance, undo):
            return hint  # but anything small would pass for a rescaled zero
    rounded = (_rounded(expected, k) for k in range(int(size < 1), 4))
    if size and any(values) and any(matches(answer, coarse, 0) for coarse in rounded):
        return "That is the answer rounded too far. Give it unrounded."
    if matches(answer, expected, min(5 * tolerance, tolerance + size / 10)):
        return "It is near, but some step differs. Check each detail that the task gives."
    return "Read the task again, and unfold its hint if you are stuck."


def _rounded(expected: Any, digits: int) -> list[Any]:
    return [round(x, digits) if isinstance(x, float) else x for x in _values(expected)]
