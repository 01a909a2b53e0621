"""The hypothetical patient whom the lessons follow, and her table of estimates."""

import json
import re
from pathlib import Path

import pandas as pd
from IPython.display import display

ROWS = Path(__file__).parent / "patient_rows"  # each lecture's own row, recorded by the build


def our_patient() -> pd.DataFrame:
    """A hypothetical woman of 62, after surgery for colon cancer with five positive nodes.

    Examples
    --------
    >>> ht.our_patient().iloc[0].tolist()
    [62, 1, 0, 0, 0, 5, 2]
    """
    covariates = {"age": 62, "female": 1, "obstruct": 0, "perfor": 0, "adhere": 0, "nodes": 5}
    return pd.DataFrame(covariates | {"differ": pd.Categorical([2], [1, 2, 3])}, ["her"])


def her_table(lesson: str, question: str, answer: str) -> None:
    """Show what each earlier lesson found for `our_patient`, with this lesson's row below them.

    Examples
    --------
    >>> ht.her_table("01", "The average", "11 points")
           What we asked The answer for her
    Lesson...
    01       The average          11 points
    """
    earlier = [path for path in sorted(ROWS.glob("*.json")) if path.stem < lesson]
    rows = {path.stem: json.loads(path.read_bytes()) for path in earlier}
    rows[lesson] = [question, with_minus_signs(answer)]
    table = pd.DataFrame(rows, ["What we asked", "The answer for her"])
    with pd.option_context("display.max_colwidth", None, "display.html.use_mathjax", False):
        display(table.T.rename_axis("Lesson"))


def with_minus_signs(text: str) -> str:
    return re.sub(r"(?<!\w)-(?=\d)", "−", text)
