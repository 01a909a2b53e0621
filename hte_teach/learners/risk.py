"""Risk modelling as a learner: benefit is a smooth function of baseline risk."""

from typing import Any, Self

import numpy as np

from hte_teach.data.errors import check_choice
from hte_teach.data.trial import Trial
from hte_teach.learners.base import TwoRiskLearner
from hte_teach.models.external import ExternalRisk
from hte_teach.models.risk import DefaultModel, fit_risk_model
from hte_teach.risk_modelling import baseline_risk
from hte_teach.solvers.splines import restricted_spline


class RiskLearner(TwoRiskLearner):
    """Regress the outcome on treatment and on the linear predictor of a risk model.

    Parameters
    ----------
    effect : {"linear", "constant", "spline"}
        How the log hazard (or odds) ratio changes along that predictor. The spline is a restricted
        cubic one with knots at the 10th, 50th and 90th centiles.
    risk, model, fit_in, folds, random_state
        As in `baseline_risk`. If `risk` names a column, new patients need that column too; a Series
        serves only the patients in it.

    Examples
    --------
    >>> trial = ht.load_colon()
    >>> ht.RiskLearner("constant").fit(trial).predict_benefit(trial.data).head(2).round(2).tolist()
    [0.11, 0.09]
    """

    def __init__(
        self,
        effect: str = "linear",
        *,
        risk: Any = None,
        model: Any = None,
        fit_in: str = "controls",
        folds: int = 5,
        random_state: int = 0,
    ) -> None:
        self.effect = effect
        self.risk = risk
        self.model = model
        self.fit_in = fit_in
        self.folds = folds
        self.random_state = random_state

    def __sklearn_clone__(self) -> Self:
        """An external model stays fitted."""
        return super().__sklearn_clone__().set_params(risk=self.risk)

    def _needs_covariates(self) -> bool:
        return self.risk is None

    def _fit(self, trial: Trial) -> None:
        check_choice("effect", self.effect, ("constant", "linear", "spline"))
        options = {k: getattr(self, k) for k in ("model", "fit_in", "folds", "random_state")}
        risk = baseline_risk(trial, self.risk, **options).to_numpy()
        if self.risk is None:
            source = trial.take(~trial.treated) if self.fit_in == "controls" else trial
            self.risk_model_ = fit_risk_model(self.model, source, self.random_state)
        else:
            self.encoder_ = ExternalRisk(self.risk, trial)  # the risk is the one covariate
        self.knots_ = np.quantile(self.outcome_.link(risk), [0.1, 0.5, 0.9])
        self.model_ = DefaultModel(trial, self._design(risk, trial.treated))

    def _design(self, risk: np.ndarray, treated: np.ndarray) -> np.ndarray:
        predictor = self.outcome_.link(risk)
        spline = self.effect == "spline"
        terms = restricted_spline(predictor, self.knots_) if spline else predictor[:, None]
        products = [] if self.effect == "constant" else [treated[:, None] * terms]
        return np.column_stack([treated, terms, *products])

    def _risks(self, X: np.ndarray) -> list[np.ndarray]:
        risk = self.risk_model_.predict(X) if self.risk is None else X[:, 0]
        return [self.model_.predict(self._design(risk, np.full(len(X), arm))) for arm in (0, 1)]
