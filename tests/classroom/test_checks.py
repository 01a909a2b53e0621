import json

import numpy as np
import pandas as pd
import pytest
import recording

import hte_teach as ht
from hte_teach.classroom import checks, quiz

SERIES = pd.Series([0.1, 0.3], [0, 1])


@pytest.fixture
def said(tmp_path, monkeypatch, capsys):
    """Record a small solution, then return what `check` says to an answer."""
    monkeypatch.setattr(checks, "ANSWERS", tmp_path)
    for task, answer in (("number", 0.25), ("series", SERIES), ("word", "Women"), ("truth", True)):
        recording.check(f"99.{task}", answer, unit="proportion" * (task == "number"))
    recording.check("99.benefit", 0.1234, unit="benefit")
    recording.check("99.nnt", 12.84, tolerance=0.2, unit="patients")
    recording.check("99.ratio", 2.5, unit="ratio")
    recording.check("99.days", 346.7, tolerance=1, unit="days")
    recording.check("99.small", 0.001, tolerance=0.005)
    recording.check("99.rough", 0.53, tolerance=0.07)
    recording.slip("99.number", 0.21, "That ignores censoring.")
    with pytest.raises(ValueError, match="would pass"):
        recording.slip("99.number", 0.2505, "Too near.")

    def say(task, answer):
        capsys.readouterr()
        ht.check(f"99.{task}", answer)
        return capsys.readouterr().out

    return say


@pytest.mark.parametrize(
    ("task", "answer", "expected"),
    [
        ("number", ..., "Not attempted"),
        ("number", np.float32(0.2504), "Right"),
        ("number", pd.Series([0.25]), "Right"),
        ("benefit", -0.1234, "not the sign. Benefit is"),
        ("benefit", 0.12, "rounded too far"),
        ("benefit", 0.8766, "Read the task"),
        ("nnt", 0.1284, "Divide by a proportion"),
        ("nnt", 1284, "Read the task"),
        ("ratio", 0.4, "upside down"),
        ("days", 3.467, "Read the task"),
        ("number", SERIES.mean, "a method"),
        ("number", ht.TLearner(), "a model"),
        ("number", ht.load_colon(), "That is a Trial"),
        ("number", 25, "100 times too large"),
        ("number", 0.75, "one minus"),
        ("number", 0.21, "ignores censoring"),
        ("number", 0.253, "some step differs"),
        ("number", 0.6, "Read the task"),
        ("small", 0.06, "Read the task"),
        ("rough", 0.31, "Read the task"),
        ("number", np.nan, "NaN"),
        ("number", SERIES, "single value"),
        ("number", pd.DataFrame(np.eye(2)), "a whole table"),
        ("series", SERIES[::-1], "Right"),
        ("series", SERIES.set_axis([False, True]), "Right"),
        ("series", SERIES.to_numpy(), "Right"),
        ("series", SERIES.set_axis([1, 0]), "Not yet"),
        ("series", 0.1, "Series of 2 values"),
        ("word", " women", "Right"),
        ("word", 1, "in quotes"),
        ("truth", np.True_, "Right"),
        ("truth", False, "Read the task"),
        ("gone", 1, "hte-teach reset"),
    ],
)
def test_what_a_check_says(task, answer, expected, said):
    assert expected in said(task, answer)


@pytest.mark.parametrize("path", sorted(checks.ANSWERS.glob("*.json")), ids=lambda path: path.stem)
def test_every_recorded_slip_gets_its_own_hint(path, capsys):
    for task, key in json.loads(path.read_bytes()).items():
        ht.check(task, key["answer"])
        assert capsys.readouterr().out == "Right.\n"
        for slip in key["slips"]:
            ht.check(task, slip["answer"])
            assert slip["hint"] in capsys.readouterr().out, task


@pytest.mark.parametrize("path", sorted(quiz.QUIZZES.glob("*.toml")), ids=lambda path: path.stem)
def test_each_question_has_one_right_option_and_a_reason_for_all(path):
    for question in quiz.questions(path.stem):
        assert sum(option.get("right", False) for option in question["options"]) == 1
        assert len(question["options"]) > 2 and all(option["why"] for option in question["options"])
