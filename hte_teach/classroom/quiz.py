"""Quizzes that check themselves. The questions are in quizzes/, out of the learner's sight."""

import tomllib
from html import escape
from pathlib import Path
from typing import Any

from IPython.display import HTML, display

from hte_teach.data.errors import check_choice

QUIZZES = Path(__file__).parent / "quizzes"


def questions(lesson: str) -> list[dict[str, Any]]:
    """A lesson's questions. Each has `text` and `options`; an option has `text`, `why`, `right`."""
    check_choice("lesson", lesson, sorted(path.stem for path in QUIZZES.glob("*.toml")))
    with (QUIZZES / f"{lesson}.toml").open("rb") as file:
        return tomllib.load(file)["question"]


def quiz(lesson: str) -> None:
    """Show a lesson's quiz. Click an option to learn if it is right, and why.

    It is plain HTML, so it works in a notebook, on a slide and on a web page alike.

    Examples
    --------
    >>> ht.quiz("01")
    <IPython.core.display.HTML object>
    """
    numbered = enumerate(questions(lesson), start=1)
    page = "".join(question_html(question, f"{number}. ") for number, question in numbered)
    display(HTML(f'<div class="hte-quiz tex2jax_ignore mathjax_ignore">{page}</div>'))


def question_html(question: dict[str, Any], number: str = "") -> str:
    options = ""
    for option in question["options"]:
        verdict, colour = ("Right.", "#009E73") if option.get("right") else ("No.", "#D55E00")
        options += (
            f'<details name="{escape(question["text"])}" style="margin: 0.3em 0 0.3em 1em">'
            f'<summary style="cursor: pointer">{escape(option["text"])}</summary>'
            f'<p style="border-left: 4px solid {colour}; margin: 0.3em 1em; padding-left: 0.6em">'
            f"<b>{verdict}</b> {escape(option['why'])}</p></details>"
        )
    return f"<p><b>{number}{escape(question['text'])}</b></p>{options}"
