"""Baseline risk that comes from elsewhere: a column, a Series, or a model that is already fitted."""

from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.align import align, aligned_numbers
from hte_teach.data.assignment import refuse_class_weights
from hte_teach.data.columns import get_column
from hte_teach.data.errors import listing, refuse_rows
from hte_teach.data.trial import Trial
from hte_teach.models.outside import check_single_event, check_strata, lifelines_prediction

BEYOND_CHANCE = 5  # standard errors


class ExternalRisk:
    """Turns a table of patients into one column of risks, as an `Encoder` makes covariates."""

    def __init__(self, source: Any, trial: Trial) -> None:
        self.source, self.outcome = source, trial.outcome

    def of(self, trial: Trial) -> np.ndarray:
        """The risks of a trial's patients, which must not depend on their treatment."""
        whole = trial.whole
        risks = self.transform(whole.data)[:, 0]
        if hasattr(self.source, "fit"):
            arms = whole.data[whole.treatment]
            control, treated = arms[~whole.treated].iloc[0], arms[whole.treated].iloc[0]
            others = np.where(whole.treated, control, treated)
            swapped = whole.data.copy()
            swapped[whole.treatment] = pd.Series(others, whole.index, arms.dtype)
            contains = not np.allclose(risks, self.transform(swapped)[:, 0])
        else:
            gap = (risks - risks.mean()) * (whole.treated - whole.treated.mean())
            contains = whole.randomised and abs(gap.sum()) > BEYOND_CHANCE * np.linalg.norm(gap)
        if contains:
            raise ValueError(
                f"These risks depend on the treatment, {whole.treatment!r}, so they are not baseline "
                "risks. Fit the model without it, or predict every patient as a control."
            )
        return risks[trial.rows]

    def transform(self, patients: pd.DataFrame) -> np.ndarray:
        values = self.source
        if hasattr(values, "fit"):
            values = pd.Series(self._predict(values, patients), patients.index, name="risk")
        risks, (low, high) = aligned_numbers(values, patients), self.outcome.limits
        remedy = f"It runs from {low:g} to {high:g}: convert a score or a percentage first."
        problem = f"is not a {self.outcome.noun}"
        refuse_rows(align(values, patients), (risks < low) | (risks > high), problem, remedy)
        return risks[:, None]

    def _predict(self, model: Any, patients: pd.DataFrame) -> np.ndarray:
        name = type(model).__name__
        if hasattr(model, "predict_risks"):
            both = model.predict_risks(patients)
            return get_column(both, f"{self.outcome.quantity}_control").to_numpy()
        if hasattr(model, "predict_survival_function") and hasattr(model, "durations"):
            check_single_event(name, self.outcome)
            if self.outcome.horizon > np.max(model.durations):
                raise ValueError(
                    f"The external model's follow-up ends at {np.max(model.durations):g}, before "
                    f"horizon={self.outcome.horizon:g}. Check the unit of time, or use an earlier one."
                )
            check_strata(model, patients, self.outcome.horizon)
            return lifelines_prediction(model, patients, self.outcome)
        risk = self.outcome.quantity == "risk"
        if not hasattr(model, "feature_names_in_") or risk != hasattr(model, "predict_proba"):
            raise ValueError(
                f"risk={name} must predict the {self.outcome.noun}, and be fitted already, on a "
                "table with named columns. To fit it to this trial, pass it as model= instead."
            )
        columns = pd.concat([get_column(patients, k) for k in model.feature_names_in_], axis=1)
        if not risk:
            return model.predict(columns)
        refuse_class_weights(model)
        if list(model.classes_) != [0, 1]:
            raise ValueError(
                f"{name} was fitted to the classes {listing(model.classes_)}, so which is the event "
                "is not known. Fit it to 0 and 1, or pass the right column of its predict_proba."
            )
        return model.predict_proba(columns)[:, 1]
