"""Loaded into a lesson's kernel by the build, to record what learners' notebooks later look up."""

import json
from pathlib import Path
from typing import Any

import hte_teach as ht
from hte_teach.classroom import checks, patient

KEYS: dict[str, dict[str, Any]] = {}


def start(answers: str) -> None:
    """Put these functions in place of the library's, and write the answers to this folder."""
    checks.ANSWERS = Path(answers)
    ht.check, ht.slip, ht.her_table = check, slip, her_table


def check(task: str, answer: Any, tolerance: float = 0.001, unit: str = "") -> None:
    KEYS[task] = {"answer": checks.plain(answer), "tolerance": tolerance, "unit": unit, "slips": []}
    _save(task)
    checks.check(task, answer)


def slip(task: str, answer: Any, hint: str) -> None:
    key, wrong = KEYS[task], checks.plain(answer)
    if checks.matches(wrong, key["answer"], key["tolerance"]):
        raise ValueError(f"This slip would pass as the answer to {task!r}: tighten the tolerance.")
    key["slips"].append({"answer": wrong, "hint": hint})
    _save(task)
    checks.slip(task, answer, hint)


def her_table(lesson: str, question: str, answer: str) -> None:
    row = json.dumps([question, patient.with_minus_signs(answer)])
    (patient.ROWS / f"{lesson}.json").write_bytes(row.encode() + b"\n")
    patient.her_table(lesson, question, answer)


def _save(task: str) -> None:
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(key)}" for name, key in KEYS.items())
    checks.answers_file(task).write_bytes(f"{{\n{lines}\n}}\n".encode())
