"""The R-learner: residuals of the outcome against residuals of the treatment."""

from typing import Any

import numpy as np

from hte_teach.data.folds import cross_fit, splits
from hte_teach.data.trial import Trial
from hte_teach.learners.base import EffectModel
from hte_teach.learners.dr import ScoreLearner
from hte_teach.models.censoring import completed_outcome
from hte_teach.models.risk import fit_risk_model


class RLearner(ScoreLearner):
    """Find the benefit b(x) that best fits: expected risk - outcome = b(x) (treated - propensity).

    Expected risk comes from one cross-fitted model of both arms, blind to treatment.

    Parameters
    ----------
    model, final_model, folds, random_state
        As in `DRLearner`. The final model must take `sample_weight`, unless the weights are equal,
        as they are in a trial with `propensity=0.5`.

    Examples
    --------
    >>> trial = ht.load_colon()
    >>> round(float(ht.RLearner().fit(trial).predict_benefit(trial.data).mean()), 1)
    0.1
    """

    def _fit(self, trial: Trial) -> None:
        averted, treatment = residuals(trial, self.model, self.folds, self.random_state)
        weights = None if np.ptp(treatment**2) == 0 else treatment**2 / np.mean(treatment**2)
        benefit = averted / treatment
        self.effect_ = EffectModel(self.final_model, trial, benefit, self.random_state, weights)


def residuals(
    trial: Trial, model: Any, folds: int, random_state: int
) -> tuple[np.ndarray, np.ndarray]:
    """How much better each patient did than expected, and treatment minus the propensity."""

    def predict(train: Trial, held_out: Trial) -> np.ndarray:
        return fit_risk_model(model, train, random_state, adjust=False).predict(held_out.X)

    expected = cross_fit(predict, trial, splits(trial, folds, random_state))
    averted = trial.outcome.benefit(expected, completed_outcome(trial).to_numpy())
    return averted, trial.treated - trial.propensity
