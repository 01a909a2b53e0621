"""Put an analysis into the words of `page.html`, to show in a notebook or to save."""

import html
import pickle
import platform
import re
from base64 import b64encode
from datetime import date
from importlib.metadata import version
from itertools import count
from pathlib import Path
from textwrap import fill
from typing import Any
from urllib.parse import quote

import jinja2
import matplotlib as mpl
import numpy as np
import pandas as pd

from hte_teach.classroom.export import DOCUMENT, export_benefit, png, write_table
from hte_teach.data.assignment import doubt_about_randomisation
from hte_teach.data.errors import check_choice
from hte_teach.data.spelling import label, look_up
from hte_teach.data.trial import Trial
from hte_teach.learners.base import Learner
from hte_teach.plots.style import STYLE
from hte_teach.report import privacy
from hte_teach.report.figures import figures
from hte_teach.validation.verdict import in_words, p_in_words

SECTIONS = ("summary", "methods", "average", "risk", "who", "validation", "value", "limits")
SOFTWARE = ("hte-teach", "numpy", "pandas", "scipy", "scikit-learn")
TEMPLATES = jinja2.Environment(
    loader=jinja2.ChoiceLoader([jinja2.PackageLoader("hte_teach.report"), DOCUMENT]),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.filters |= {"p": p_in_words, "count": privacy.count, "number": privacy.number}
TEMPLATES.globals |= {"doubt": doubt_about_randomisation, "b64": b64encode}
# Only a first word in plain lower case: "tPA" and "min(age, 60)" stay as they are.
TEMPLATES.filters["first_up"] = lambda text: re.sub(
    r"^[^\W\dA-Z]+(?![\w(])", lambda word: word[0].capitalize(), text
)


class Page:
    """The words for an analysis' columns and numbers, and its figures."""

    def __init__(self, analysis: Any) -> None:
        self.analysis, trial = analysis, analysis.trial
        self.labels, self.units = (analysis.options[k] or {} for k in ("labels", "units"))
        arm, self.second = trial.data[trial.treatment], None
        control = self._word("control", arm[~trial.treated], "control")
        self.arms = control, self._word("treated", arm[trial.treated], "treatment")
        self.event = self._event(trial, trial.event, self.name(trial.event))
        if analysis.options["second_outcome"] is not None:
            second = analysis.second
            self.second = self._event(second, second.event, self.name(second.event))
        elif analysis.second is not None:
            self.second = self._event(analysis.second, "competing", "the competing event")
        self.time_unit = trial.unit or _entry(self.units, trial.time) or "units of time"
        versions = {name: version(name) for name in SOFTWARE}
        self.made = date.today(), {"Python": platform.python_version()} | versions
        with mpl.rc_context(STYLE):
            self.figures = dict(figures(self))
            self.images = {name: png(figure, 130) for name, figure in self.figures.items()}

    def _word(self, name: Any, values: pd.Series, default: str) -> str:
        """The user's label; or else the column's own words for these patients, if it has words."""
        words = [value for value in values.unique() if isinstance(value, str)]
        return str(_entry(self.labels, name) or " or ".join(words) or default)

    def _event(self, trial: Trial, name: Any, default: str) -> str:
        return self._word(name, trial.data[trial.event][trial.events], default)

    def name(self, column: Any, with_unit: bool = False) -> str:
        words = str(_entry(self.labels, column) or label(column).replace("_", " "))
        unit = _entry(self.units, column)
        return f"{words} ({unit})" if with_unit and unit else words

    def value(self, column: Any, value: Any) -> str:
        if column in self.analysis.shown.encoder.flags:
            return "yes" if value else "no"
        unit = _entry(self.units, column)
        return value if isinstance(value, str) else privacy.number(value) + f" {unit}" * bool(unit)

    def contrast(self, column: Any) -> str:
        high, low = self.analysis.tables["modifiers"].loc[column, ["high", "low"]]
        return f"{self.name(column)}: {self.value(column, high)} against {self.value(column, low)}"

    @property
    def strata_ratio(self) -> str | None:
        """Beside risks by a horizon, a hazard ratio over all follow-up can point the other way."""
        trial = self.analysis.trial
        by_horizon = trial.is_survival and trial.outcome.quantity == "risk"
        return "relative_risk" if by_horizon else trial.outcome.ratio

    @property
    def saves_learner(self) -> bool:
        """Only ours are known to hold no patients: nearest neighbours, for one, keep them all."""
        learner = self.analysis.learner
        return isinstance(learner, Learner) and not any(
            hasattr(value, "fit") or isinstance(value, pd.Series)
            for value in learner.get_params().values()
        )

    def term(self, text: str) -> str:
        """A term of the fitted model, with the user's words for its columns."""
        names = {str(name): self.name(name) for name in self.analysis.trial.covariates}
        pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)({pattern})(?!\w)", lambda found: names[found[0]], text)

    def limits(self, row: pd.Series, name: str, factor: float | None = None, unit: str = "") -> str:
        """An estimate in a row of results, with its 95% limits."""
        ends = [f"{name}_{end}" if f"{name}_{end}" in row else end for end in ("lower", "upper")]
        values = row[[name, *ends]].astype(float)
        factor = self.analysis.trial.outcome.unit.factor if factor is None else factor
        text = in_words(values, factor, unit) if np.isfinite(values).all() else "no estimate"
        return text.replace(" to ", "\xa0to\xa0")

    def render(self, template: str, **values: Any) -> str:
        values |= {"page": self, "a": self.analysis, "trial": self.analysis.trial}
        return TEMPLATES.get_template(template).render(values)

    def save(self, parent: Path) -> Path:
        trial, name = self.analysis.trial, Path(self.analysis.trial.source).stem
        names = (name if k == 1 else f"{name}-{k}" for k in count(1))
        folder = next(parent / name for name in names if not (parent / name).exists())
        (folder / "figures").mkdir(parents=True)
        (folder / "report.html").write_text(self.render("page.html", sections=SECTIONS), "utf-8")
        with mpl.rc_context(STYLE):
            for name, figure in self.figures.items():
                (folder / "figures" / f"{name}.png").write_bytes(png(figure, 300))
        for name, table in self.analysis.tables.items():
            write_table(folder / "tables" / f"{name}.csv", table.reset_index())
        patients, identifier = self.analysis.patients, self.analysis.options["identifier"]
        export_benefit(folder / "patients.csv", patients, trial, identifier=identifier)
        if self.saves_learner:
            (folder / "learner.pickle").write_bytes(pickle.dumps(self.analysis.learner))
        return Saved(folder)


class Saved(type(Path())):  # type: ignore[misc]
    """A saved folder, which a notebook shows as a link."""

    def __repr__(self) -> str:
        return f"Saved in {self.as_posix()}"

    def _repr_html_(self) -> str:
        link = self.as_uri() if self.is_absolute() else quote(self.as_posix())
        return f'{html.escape(repr(self))}. <a href="{link}/report.html">Open the report</a>.'


class Shown:
    """Some sections, in a notebook or as plain text."""

    def __init__(self, page: Page, sections: tuple[str, ...]) -> None:
        for section in sections:
            check_choice("section", section, SECTIONS)
        self.page, self.sections = page, sections

    def _repr_html_(self) -> str:
        return self.page.render("sections.html", sections=self.sections)

    def __repr__(self) -> str:
        if self.sections != ("summary",):
            return f"The report's {' and '.join(self.sections)}"
        points = re.findall(r"<p>(.*?)</p>", self._repr_html_(), re.S)
        texts = (html.unescape(re.sub("<.*?>", "", " ".join(point.split()))) for point in points)
        return "\n".join(fill(text, 100) for text in texts)


def _entry(words: dict, name: Any) -> Any:
    return words.get(name if name in words else look_up(name, words))
