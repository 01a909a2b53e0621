"""Baseline risk that comes from elsewhere: a column, a Series, or a model that is already fitted."""

from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.align import align, aligned_numbers
from hte_teach.data.assignment import refuse_class_weights
from hte_teach.data.columns import get_column
from hte_teach.data.errors import listing, refuse_rows
from hte_teach.data.trial import Trial
from hte_teach.models.outside import (
    check_single_event,
    check_strata,
    lifelines_columns,
    lifelines_prediction,
)

BEYOND_CHANCE = 5  # standard errors
WRONG_UNIT = 10  # times too low a mean risk: no model is so poor, unless its clock is another


class ExternalRisk:
    """Turns a table of patients into one column of risks, as an `Encoder` makes covariates."""

    def __init__(self, source: Any, trial: Trial) -> None:
        self.source, self.outcome, whole = source, trial.outcome, trial.whole
        if isinstance(source, pd.Series):  # any other table may have the same labels
            align(source, whole.data)
            self.labels, self.columns = whole.index, whole.covariates or list(whole.data)
            self.own = self._checksums(whole.data)

    def of(self, trial: Trial) -> np.ndarray:
        """The risks of a trial's patients, which must not depend on their treatment."""
        whole = trial.whole
        risks = self.transform(whole.data)[:, 0]
        if self._contains_treatment(risks, whole):
            raise ValueError(
                f"These risks depend on the treatment, {whole.treatment!r}, so they are not baseline "
                "risks. Fit the model without it, or predict every patient as a control."
            )
        observed = whole.event_by_horizon.mean()
        if hasattr(self.source, "durations") and WRONG_UNIT * risks.mean() < observed:
            raise ValueError(
                f"The external model gives a mean risk of {risks.mean():.2%}, where {observed:.0%} "
                f"had the event. Give {whole.time!r} and horizon= in the model's unit of time."
            )
        return risks[trial.rows]

    def _contains_treatment(self, risks: np.ndarray, trial: Trial) -> bool:
        """By name, if swapping the arms changes a model's risks; or else by more than chance."""
        if hasattr(self.source, "fit"):
            arms, swapped = trial.data[trial.treatment], trial.data.copy()
            control, treated = arms[~trial.treated].iloc[0], arms[trial.treated].iloc[0]
            others = np.where(trial.treated, control, treated)
            swapped[trial.treatment] = pd.Series(others, trial.index, arms.dtype)
            if not np.allclose(risks, self.transform(swapped)[:, 0]):
                return True
        gap = (risks - risks.mean()) * (trial.treated - trial.treated.mean())
        return trial.randomised and abs(gap.sum()) > BEYOND_CHANCE * np.linalg.norm(gap)

    def transform(self, patients: pd.DataFrame) -> np.ndarray:
        values = self.source
        if isinstance(values, pd.Series):
            values = self._look_up(values, patients)
        elif hasattr(values, "fit"):
            values = pd.Series(self._predict(values, patients), patients.index, name="risk")
        risks, (low, high) = aligned_numbers(values, patients), self.outcome.limits
        remedy = f"It runs from {low:g} to {high:g}: convert a score or a percentage first."
        problem = f"is not a {self.outcome.noun}"
        refuse_rows(align(values, patients), (risks < low) | (risks > high), problem, remedy)
        return risks[:, None]

    def _checksums(self, patients: pd.DataFrame) -> np.ndarray:
        return pd.util.hash_pandas_object(patients.reindex(columns=self.columns)).to_numpy()

    def _look_up(self, risks: pd.Series, patients: pd.DataFrame) -> pd.Series:
        others = patients.index.isin(self.labels) & ~np.isin(self._checksums(patients), self.own)
        if others.any() or not patients.index.isin(risks.index).all():
            raise ValueError(
                "The Series given as risk= holds the risks of other patients than these. Put each "
                "patient's risk in a column of both tables, and give that column's name as risk=."
            )
        return risks.loc[patients.index] if risks.index.is_unique else risks

    def _predict(self, model: Any, patients: pd.DataFrame) -> np.ndarray:
        name = type(model).__name__
        if hasattr(model, "predict_risks"):
            return self._of_learner(model, patients)
        if hasattr(model, "predict_survival_function") and hasattr(model, "durations"):
            check_single_event(name, self.outcome)
            if self.outcome.horizon > np.max(model.durations):
                raise ValueError(
                    f"The external model's follow-up ends at {np.max(model.durations):g}, before "
                    f"horizon={self.outcome.horizon:g}. Check the unit of time, or use an earlier one."
                )
            _complete(patients, lifelines_columns(model))
            check_strata(model, patients, self.outcome.horizon)
            return lifelines_prediction(model, patients, self.outcome)
        risk = self.outcome.quantity == "risk"
        if not hasattr(model, "feature_names_in_") or risk != hasattr(model, "predict_proba"):
            raise ValueError(
                f"risk={name} must predict the {self.outcome.noun}, and be fitted already, on a "
                "table with named columns. To fit it to this trial, pass it as model= instead."
            )
        columns = pd.concat([get_column(patients, k) for k in model.feature_names_in_], axis=1)
        if risk:
            refuse_class_weights(model)
        if risk and list(model.classes_) != [0, 1]:
            raise ValueError(
                f"{name} was fitted to the classes {listing(model.classes_)}, so which is the event "
                "is not known. Fit it to 0 and 1, or pass the right column of its predict_proba."
            )
        try:
            return model.predict_proba(columns)[:, 1] if risk else model.predict(columns)
        except ValueError:
            _complete(patients, columns)  # only some estimators take gaps
            raise

    def _of_learner(self, learner: Any, patients: pd.DataFrame) -> np.ndarray:
        both = learner.predict_risks(patients)
        horizon = getattr(learner, "outcome_", self.outcome).horizon
        if None not in (horizon, self.outcome.horizon) and horizon != self.outcome.horizon:
            raise ValueError(
                f"risk={type(learner).__name__} predicts to time {horizon:g}, and this trial has "
                f"horizon={self.outcome.horizon:g}. Fit it with this horizon, in this unit of time."
            )
        if both.attrs.get("in_sample"):
            raise ValueError(
                f"risk={type(learner).__name__} was fitted to these same patients, so its risks "
                "know their outcomes and would invent a trend in benefit. Leave risk= out, for a "
                "cross-fitted model; baseline_risk takes another kind as model=."
            )
        return get_column(both, f"{self.outcome.quantity}_control").to_numpy()


def _complete(patients: pd.DataFrame, names: Any) -> None:
    remedy = "The external model takes no gaps. Fill them in the table, as its authors did."
    for name in names:
        column = get_column(patients, name)
        refuse_rows(column, column.isna(), "is missing", remedy)
