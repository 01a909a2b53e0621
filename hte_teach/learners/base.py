"""What every learner shares."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone, is_regressor
from sklearn.exceptions import NotFittedError

from hte_teach.data.trial import Trial, check_enough_events, check_trial
from hte_teach.data.units import in_unit
from hte_teach.learners.provenance import Seen, mark
from hte_teach.models.outside import fit_estimator
from hte_teach.solvers.linear import LeastSquares
from hte_teach.solvers.wald import interval

type Patients = pd.DataFrame | Trial


class Learner(BaseEstimator, ABC):
    """A model of benefit. A subclass fits itself in `_fit`, and predicts from coded covariates."""

    def fit(self, trial: Trial) -> Self:
        """Learn from a trial, and return the learner."""
        check_trial(trial, needs_covariates=self._needs_covariates())
        if trial.treated.all() or not trial.treated.any():
            raise ValueError("These patients are all in one arm. A learner needs both.")
        self.encoder_: Any = trial.encoder
        self.outcome_ = trial.outcome
        self._fit(trial)
        self.seen_ = Seen(self._coded(trial), trial.index)
        return self

    def predict_benefit(self, patients: Patients) -> pd.Series:
        """Predicted benefit, on the index of `patients`: a table of covariates, or a Trial."""
        X = self.code(patients)
        return self.labelled(X, patients, {"benefit": self.predict_coded(X)})["benefit"]

    def code(self, patients: Patients) -> np.ndarray:
        """The patients as numbers. The same matrix serves every fit to a part of the same trial."""
        if not hasattr(self, "seen_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted. Call .fit(trial).")
        if not isinstance(patients, Trial | pd.DataFrame):
            raise TypeError(
                f"Columns go by name, so patients must be a DataFrame, not a "
                f"{type(patients).__name__}. For one patient, use data.loc[[label]] or "
                "pd.DataFrame([{...}])."
            )
        return self._coded(patients)

    def predict_coded(self, X: np.ndarray) -> np.ndarray:
        """Benefit for the result of `code`, within what is possible."""
        return self._benefit(X).clip(-self.outcome_.unit.limit, self.outcome_.unit.limit)

    def labelled(self, X: np.ndarray, patients: Patients, columns: dict) -> pd.DataFrame:
        """Results for coded patients, with their index and unit, and marked if they are in-sample."""
        table = in_unit(pd.DataFrame(columns, patients.index), self.outcome_.unit)
        own = self.seen_.among(X, patients.index)
        mixed = len(X) > self.seen_.size  # then the others may be picked out for a fair test
        return mark(table, own if mixed else None) if own.any() else table

    @abstractmethod
    def _fit(self, trial: Trial) -> None: ...

    @abstractmethod
    def _benefit(self, X: np.ndarray) -> np.ndarray: ...

    def _needs_covariates(self) -> bool:
        return True

    def _coded(self, patients: Patients) -> np.ndarray:
        if not isinstance(patients, Trial):
            return self.encoder_.transform(patients)
        return patients.X if patients.encoder is self.encoder_ else self._coded(patients.data)

    def _with_interval(self, X: np.ndarray, patients: Patients, benefit: Any, se: Any) -> Any:
        limit = self.outcome_.unit.limit
        columns = {"benefit": benefit.clip(-limit, limit)} | interval(benefit, se, -limit, limit)
        return self.labelled(X, patients, columns)


class TwoRiskLearner(Learner):
    """A learner that predicts the outcome in both arms, and benefit as their difference."""

    def predict_risks(self, patients: Patients) -> pd.DataFrame:
        """`risk_control`, `risk_treated` and `benefit`, on the index of `patients`.

        For time gained the first two start with `rmst_`, and for a continuous outcome with `mean_`.
        """
        X, quantity = self.code(patients), self.outcome_.quantity
        control, treated = self._risks(X)
        columns = {f"{quantity}_control": control, f"{quantity}_treated": treated}
        columns["benefit"] = self.outcome_.benefit(control, treated)
        return self.labelled(X, patients, columns)

    @abstractmethod
    def _risks(self, X: np.ndarray) -> list[np.ndarray]: ...

    def _benefit(self, X: np.ndarray) -> np.ndarray:
        return self.outcome_.benefit(*self._risks(X))


class RegressionLearner(TwoRiskLearner):
    """A learner whose default model is one straight line for each arm, on the link's scale."""

    model: Any

    def fit(self, trial: Trial) -> Self:
        """Learn from a trial, and return the learner."""
        super().fit(trial)
        self.mean_, self.step_ = trial.X.mean(axis=0), (trial.X.std(axis=0) + 1e-9) / 100
        return self

    def summary(self) -> pd.DataFrame:
        """The default model's coefficients, to be read as in `EnsembleLearner.summary`."""
        if self.model is not None or not self.outcome_.linear:
            raise ValueError(
                "Only the default model of a binary, survival or continuous outcome has a table of "
                "coefficients. Use predict_risks instead."
            )
        # Read each line off the predictions: at the average patient, and one step along each column.
        patients = np.vstack([self.mean_, self.mean_ + np.diag(self.step_)])
        lines = np.array([self.outcome_.link(risks) for risks in self._risks(patients)])
        slopes = (lines[:, 1:] - lines[:, :1]) / self.step_
        control, treated = np.column_stack([lines[:, 0] - slopes @ self.mean_, slopes])
        added = np.where(np.isclose(treated, control, 1e-7, 0), 0, treated - control)
        terms = pd.Index(["intercept", *self.encoder_.names], name="term")
        return pd.DataFrame({"control": control, "treatment": added}, terms)


class EffectModel:
    """The last stage of the X-, DR- and R-learners: a regression of noisy benefits."""

    def __init__(
        self, model: Any, trial: Trial, benefit: np.ndarray, seed: int, weights: Any = None
    ) -> None:
        self.names = trial.encoder.names
        if model is None:
            self.model: Any = LeastSquares(trial.X, benefit, weights)
        elif isinstance(model, BaseEstimator) and is_regressor(model):
            order = trial.order
            design, weights = trial.take(order).design, None if weights is None else weights[order]
            self.model = fit_estimator(model, design, benefit[order], seed, weights)
        else:
            raise ValueError(
                f"{type(model).__name__} cannot serve as final_model=. Benefit is a number, so use "
                "a scikit-learn regressor, such as Ridge() or RandomForestRegressor()."
            )

    def predict(self, X: np.ndarray) -> np.ndarray:
        ours = isinstance(self.model, LeastSquares)
        return self.model.predict(X if ours else pd.DataFrame(X, columns=self.names))


def check_events_in_each_arm(trial: Trial, model: Any) -> None:
    """The default model has hardly any penalty, so each arm must be able to carry one."""
    if model is None:
        for name, arm in (("control", ~trial.whole.treated), ("treated", trial.whole.treated)):
            check_enough_events(trial.whole, arm, f"the {name} arm")


def check_learner(learner: Any) -> None:
    if isinstance(learner, type) or not hasattr(learner, "predict_benefit"):
        raise TypeError(f"Expected a learner, such as ht.TLearner(), but found {learner!r:.60}.")


def refit(learner: Any, trial: Trial) -> Any:
    """A fresh copy of the learner, fitted to these patients."""
    check_learner(learner)
    fitted = clone(learner, safe=False)
    fitted.fit(trial)
    return fitted


def predict(fitted: Any, patients: Patients) -> np.ndarray:
    """Benefit from one of our learners, or from a student's own, which expects a table."""
    if isinstance(fitted, Learner):
        return fitted.predict_coded(fitted.code(patients))
    table = patients.data if isinstance(patients, Trial) else patients
    return np.asarray(fitted.predict_benefit(table), dtype=float)
