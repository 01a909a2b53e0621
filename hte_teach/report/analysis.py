"""Every step from a trial to its findings. `page.html` puts them into words."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.columns import listed
from hte_teach.data.folds import cross_fit, splits
from hte_teach.data.trial import Trial, check_trial
from hte_teach.effects import NoEstimate, average_effect, effects_by_quantile
from hte_teach.evic.delivered import priced, value_of_rule
from hte_teach.heterogeneity.modifiers import benefit_along, effect_modifiers
from hte_teach.heterogeneity.omnibus import MODIFIED, heterogeneity_test
from hte_teach.learners.base import predict, refit
from hte_teach.learners.ensemble.learner import EnsembleLearner
from hte_teach.learners.forest import CausalForest
from hte_teach.models.risk import fit_risk_model
from hte_teach.repeat import repeat
from hte_teach.report import page
from hte_teach.report.options import (
    Mistakes,
    SettingsError,
    check_with_trial,
    internal_risk,
    per_patient,
    second_trial,
)
from hte_teach.report.privacy import baseline_table, without_rare_categories, without_rare_terms
from hte_teach.risk_modelling import baseline_risk, risk_interaction, risk_performance, risk_strata
from hte_teach.validation.balance import balance_table
from hte_teach.validation.bootstrap import bootstrap_benefit
from hte_teach.validation.held_out import held_out
from hte_teach.validation.report import measures
from hte_teach.validation.verdict import Findings

RESAMPLES = 500
MOST_DRAWN = 3  # of the modifiers that were not named in advance


def analyse(
    trial: Trial,
    *,
    threshold: float,
    learner: Any = None,
    modifiers: Sequence[Hashable] = (),
    risk: Any = None,
    second_outcome: Any = None,
    costs: Mapping[str, Any] | None = None,
    labels: Mapping[Hashable, str] | None = None,
    units: Mapping[Hashable, str] | None = None,
    identifier: Hashable | None = None,
) -> Analysis:
    """Analyse a trial along both of PATH's routes, and report it in words.

    The result shows itself in a notebook, whole or by `show`, and `save` writes it to a folder.

    Parameters
    ----------
    trial : Trial
    threshold : float
        The benefit that just repays the burden of treatment: 0.05 for five percentage points.
    learner : optional
        The one learner to judge; `EnsembleLearner()` by default.
    modifiers : list of covariates
        Those that you named before seeing any result.
    risk : optional
        The model of baseline risk: "both" (fitted to both arms, as PATH advises), "controls", or an
        external one, as in `baseline_risk`. By default it is the one that `heterogeneity_test` uses:
        "both", unless the covariates modify the effect.
    second_outcome : optional
        A harm to show beside the benefit: a 0/1 column, or a Trial of the same patients. By default
        it is the competing event, if there is one.
    costs : dict, optional
        The prices of `trial_evic` (numbers or columns), and their "currency".
    labels, units : dict, optional
        Words for each column, and the unit of each measurement. `labels` may also name "control",
        "treated", "competing" (the other event) and "title".
    identifier : column name, optional
        For the per-patient file. It never appears on the page.

    Examples
    --------
    >>> report = ht.analyse(ht.load_colon(), threshold=0.05, learner=ht.SLearner())
    >>> report.findings.conclusion()
    'No evidence that benefit varies, which is not evidence that it does not.'
    """
    options = {name: value for name, value in locals().items() if name != "trial"}
    check_trial(trial, needs_covariates=True)
    check_with_trial(found := Mistakes(), trial, options)
    if found:
        raise SettingsError("\n".join(f"{name}: {words}" for name, words in found.items()))
    return Analysis(trial, options)


class Analysis:
    """The result of `analyse`.

    Attributes
    ----------
    tables : dict of DataFrames
        The numbers behind the page, which `save` writes as CSV files.
    patients : DataFrame
        Each patient's baseline risk, and predicted benefit with the learner's own 95% limits;
        and beside it the benefit for a second outcome that has covariates.
    learner
        Fitted to everyone.
    """

    def __init__(self, trial: Trial, options: dict[str, Any]) -> None:
        self.trial, self.options = trial, options
        self.shown = without_rare_categories(trial)
        self.learner = options["learner"] or EnsembleLearner()
        self.tables: dict[str, pd.DataFrame] = {}
        steps = [self._describe, self._model_risk, self._find_modifiers, self._predict]
        with warnings.catch_warnings(action="ignore", category=NoEstimate):  # the page says so
            list(repeat(lambda step: step(), steps, "Analysis"))
            self._validate()
        self.page = page.Page(self)

    def _describe(self) -> None:
        self.tables["baseline"] = baseline_table(self.shown)
        if not self.trial.randomised:
            self.tables["balance"] = balance_table(self.shown)[["smd", "weighted_smd"]]
        crude, adjusted = average_effect(self.trial), average_effect(self.trial, adjusted=True)
        self._keep("average", pd.DataFrame({"crude": crude, "adjusted": adjusted}).T)

    def _keep(self, name: str, effects: pd.DataFrame) -> None:
        """Keep a table of effects without its counts of events, which may be tiny."""
        self.tables[name] = effects.drop(columns="events", errors="ignore")

    def _model_risk(self) -> None:
        trial, chosen = self.trial, self.options["risk"]
        self.tested_in = "controls" if heterogeneity_test(trial).p_covariates < MODIFIED else "both"
        self.risk_source = self.tested_in if chosen is None else internal_risk(chosen)
        external = None if self.risk_source else chosen
        self.risk = unseen = baseline_risk(trial, external, fit_in=self.risk_source or "both")
        if self.risk_source == "both":  # ranked in one fit, but judged on patients it has not seen
            unseen = pd.Series(cross_fit(_risk_of_others, trial, splits(trial)), trial.index)
        self.tables["risk_model"] = risk_performance(trial, unseen).to_frame().T
        self.relative = risk_interaction(trial, self.risk)
        self._keep("risk_strata", risk_strata(trial, 4, self.risk))
        self.second = second_trial(trial, self.options["second_outcome"])
        if self.second is not None:
            strata = effects_by_quantile(self.second, self.risk, 4, "predicted", trial.outcome.sign)
            self._keep("second_outcome", strata)
            self.second_average = average_effect(self.second)

    def _find_modifiers(self) -> None:
        ranked = self.tables["modifiers"] = effect_modifiers(self.shown)
        self.tables["modifiers_by_value"] = effect_modifiers(self.shown, by_value=True)
        self.named = [name for name in listed(self.options["modifiers"]) if name in ranked.index]
        others = [name for name in ranked.index if name not in self.named][:MOST_DRAWN]
        self.profiles = {name: benefit_along(self.shown, name) for name in [*self.named, *others]}

    def _predict(self) -> None:
        trial, self.learner = self.trial, refit(self.learner, self.trial)
        if isinstance(self.learner, CausalForest):
            self.patients = self.learner.predict_interval()  # out of bag
        elif hasattr(self.learner, "predict_interval"):
            self.patients = self.learner.predict_interval(trial)
        else:
            self.patients = bootstrap_benefit(self.learner, trial, RESAMPLES)
        self.patients[f"baseline_{trial.outcome.quantity}"] = self.risk.to_numpy()
        if self.second is not None and self.second.covariates:
            of_second = refit(self.learner, self.second)
            self.patients["benefit_second_outcome"] = predict(of_second, self.second)
        if hasattr(self.learner, "summary"):
            with suppress(ValueError):  # this model has no such table, and the page says so
                self.tables["model"] = without_rare_terms(self.learner.summary(), trial, self.shown)

    def _validate(self) -> None:
        trial, threshold = self.trial, self.options["threshold"]
        self.judged = held_out(self.learner, trial, orderings=None)
        table = measures(self.judged, predict(self.learner, trial), trial, threshold, "benefit", 0)
        self.tables["validation"], self.findings = table, Findings(table, trial)
        if costs := self.options["costs"]:
            wtp = costs["wtp"]
            judged = priced(self.learner, trial, self.judged, **per_patient(costs))
            values = {wtp * k / 5: value_of_rule(judged, wtp * k / 5) for k in range(1, 16)}
            self.tables["evic"] = pd.concat(values, names=["willingness_to_pay", "measure"])
            self.implied = np.median((judged["cost"] / wtp + judged["harm"]) / judged["qalys"])

    def show(self, *sections: str) -> page.Shown:
        """Some of: "summary", "methods", "average", "risk", "who", "validation", "value", "limits"."""
        return page.Shown(self.page, sections)

    def save(self, folder: str | PathLike = "results") -> Path:
        """Write a new folder within `folder`, named for the trial's file, and return its path.

        It holds `report.html`, `tables`, `figures`, the fitted learner and `patients.csv`. Only the
        last has a row for each patient. So a learner that holds another library's model, or a
        Series of risks, is left out. An earlier run's folder is never changed.
        """
        return self.page.save(Path(folder).expanduser())

    def __repr__(self) -> str:
        return repr(self.show("summary"))

    def _repr_html_(self) -> str:
        return self.show(*page.SECTIONS)._repr_html_()


def _risk_of_others(train: Trial, patients: Trial) -> np.ndarray:
    return fit_risk_model(None, train, 0).predict(patients.X)
