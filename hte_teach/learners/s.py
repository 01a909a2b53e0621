"""The S-learner: a single model, with treatment as one more covariate."""

from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.columns import listed
from hte_teach.data.errors import check_choice
from hte_teach.data.trial import Trial
from hte_teach.learners.base import RegressionLearner, check_events_in_each_arm
from hte_teach.models.risk import fit_risk_model, rare_penalty


class SLearner(RegressionLearner):
    """Fit one model to both arms; predict each patient untreated, then treated.

    By default this is a constant hazard (or odds) ratio, so benefit varies only with baseline risk.

    Parameters
    ----------
    model : optional
        A lifelines regression fitter or a scikit-learn estimator; by default Cox, logistic or
        linear regression. Follow-up is censored at the horizon. The default has no penalty, except
        on a covariate with a category that has under 15 patients, or only one outcome. A
        scikit-learn estimator learns the outcome at the horizon, corrected for censoring.
    interactions : bool or list of covariates
        Add treatment x covariate terms: for the covariates listed, or with True for all.
    random_state : int
        The seed for a model that has none.

    Examples
    --------
    >>> trial = ht.load_colon(horizon=3000)
    >>> round(float(ht.SLearner().fit(trial).predict_benefit(trial.data).mean()), 5)
    0.12966
    """

    def __init__(
        self, model: Any = None, *, interactions: Any = False, random_state: int = 0
    ) -> None:
        self.model = model
        self.interactions = interactions
        self.random_state = random_state

    def _fit(self, trial: Trial) -> None:
        named = self.interactions
        if isinstance(named, bool | np.bool_):
            named = trial.covariates if named else []
        for name in listed(named):
            check_choice("interactions", name, trial.covariates)
        self.modifiers_ = [j for j, k in enumerate(trial.encoder.sources) if k in listed(named)]
        if len(self.modifiers_) == trial.X.shape[1]:
            check_events_in_each_arm(trial, self.model)
        self.centre_ = trial.X.mean(axis=0)
        names, penalty = trial.encoder.names, rare_penalty(trial)
        products = [f"{trial.treatment}*{names[j]}" for j in self.modifiers_]
        names = [str(trial.treatment), *names, *products]
        penalty = np.array([0, *penalty, *penalty[self.modifiers_]])
        design = pd.DataFrame(self._design(trial.X, trial.treated), columns=names)
        self.model_ = fit_risk_model(self.model, trial, self.random_state, design, penalty)

    def _design(self, X: np.ndarray, treated: np.ndarray) -> np.ndarray:
        products = (X - self.centre_)[:, self.modifiers_] * (treated[:, None] - 0.5)
        return np.column_stack([treated, X, products])

    def _risks(self, X: np.ndarray) -> list[np.ndarray]:
        return [self.model_.predict(self._design(X, np.full(len(X), arm))) for arm in (0, 1)]
