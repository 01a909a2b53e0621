"""The recommended learner: several stories about the effect, each weighted by its evidence."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from hte_teach.data.trial import Trial
from hte_teach.learners.base import Patients, TwoRiskLearner
from hte_teach.learners.ensemble.average import Average
from hte_teach.learners.ensemble.shapes import FORMS, STEPS, Shape
from hte_teach.models.scores import Adjusted
from hte_teach.repeat import repeat

BEYOND = 5  # patients at each end of a measurement, who count as at its edge
FURTHEST = 10.0  # that an arm's linear predictor may be moved, to meet the trial's estimate
NUDGE = 0.01  # of a linear predictor, to find how much benefit changes with it


class EnsembleLearner(TwoRiskLearner):
    """Bayesian averaging of penalised regressions: simple unless the data object.

    All the models share one penalised model of prognosis. They differ in their story of the effect:
    none; a constant ratio; a ratio that follows risk; straight-line interactions, with one covariate
    or with all; and steps, curves and pairs of covariates, found by a forward search. Each model
    counts by its prior chance times its marginal likelihood. Nothing is random.

    Only differences between patients are shrunk: in the trial's own patients, the predictions
    average to `average_effect(trial, adjusted=True)`. It does not extrapolate: a measurement
    beyond all but five of the trial's patients counts as at that edge.

    Parameters
    ----------
    later_events : bool
        Also learn who benefits from events after the horizon. That is more precise if the hazard
        ratios stay the same over time, and misleading if they do not.

    Attributes
    ----------
    weights_ : Series
        The weight of each story. It depends on the priors, and is no test.

    Examples
    --------
    >>> ensemble = ht.EnsembleLearner().fit(ht.load_gusto())
    >>> ensemble.weights_.idxmax()
    'constant'
    """

    def __init__(self, *, later_events: bool = False) -> None:
        self.later_events = later_events

    def _fit(self, trial: Trial) -> None:
        self._learn_scales(trial)
        Z, outcome = self._standardised(trial.X), trial.outcome
        # Unequal propensity weights carry less information than their sum suggests.
        weights = trial.weights * trial.weights.sum() / (trial.weights**2).sum()

        def one_cause(cause: int) -> tuple:
            regress = partial(
                outcome.regress, trial, cause=cause, weights=weights, late=self.later_events
            )
            average = Average(regress, Z, trial.treated)
            return average, regress(Z[:, :0], offset=np.choose(trial.treated, average.predictor(Z)))

        causes = repeat(one_cause, range(outcome.causes), "Models")
        self.averages_, self.baselines_ = zip(*causes, strict=True)
        self.weights_ = self.averages_[0].weights

        # Move each arm's level until its predictions average to the trial's own estimate.
        scores, predictors = Adjusted(trial), self._predictors(Z)
        self.levels_ = list(map(self._level, predictors, scores.arms.mean(axis=1), strict=True))
        self.average_se_ = np.sqrt(np.array([1, -1]) @ scores.covariance @ [1, -1])
        self.mean_slope_ = self._slopes(predictors)[0].mean()

    def _learn_scales(self, trial: Trial) -> None:
        self.columns_ = trial.distinct
        X = np.sort(trial.X[:, self.columns_], axis=0)
        binary = ((X[0] == X) | (X[-1] == X)).all(axis=0)
        beyond = min(BEYOND, len(X) // 50)
        whole = binary | (X[beyond] == X[-1 - beyond])
        self.low_, self.high_ = np.where(whole, X[[0, -1]], X[[beyond, -1 - beyond]])
        X = X.clip(self.low_, self.high_)
        # Scaling a rare 0/1 covariate by its tiny SD would make huge effects seem likely.
        self.scale_ = np.where(binary, (X[-1] - X[0]) / 2, X.std(axis=0))
        self.centre_ = X.mean(axis=0)

    def _standardised(self, X: np.ndarray) -> np.ndarray:
        inside = X[:, self.columns_].clip(self.low_, self.high_)
        return np.asfortranarray((inside - self.centre_) / self.scale_)

    def _predictors(self, Z: np.ndarray) -> np.ndarray:
        """By arm, cause and patient."""
        return np.stack([average.predictor(Z) for average in self.averages_], axis=1)

    def _expect(self, predictors: np.ndarray, level: float) -> np.ndarray:
        return self.outcome_.expect(self.baselines_, [predictors[0] + level, *predictors[1:]])

    def _level(self, predictors: np.ndarray, target: float) -> float:
        def gap(level: float) -> float:
            return self.outcome_.sign * (self._expect(predictors, level).mean() - target)

        for reach in (0.5, FURTHEST):
            if gap(-reach) < 0 < gap(reach):
                return brentq(gap, -reach, reach, xtol=1e-10)
        return -FURTHEST * np.sign(gap(0))

    def _risks(self, X: np.ndarray) -> list[np.ndarray]:
        predictors = self._predictors(self._standardised(X))
        return list(map(self._expect, predictors, self.levels_, strict=True))

    def _slopes(self, predictors: np.ndarray) -> np.ndarray:
        """For each cause, how much a patient's benefit changes with their log ratio."""

        def benefit(change: np.ndarray) -> np.ndarray:
            moved = predictors[0] - change[:, None] / 2, predictors[1] + change[:, None] / 2
            return self.outcome_.benefit(*map(self._expect, moved, self.levels_, strict=True))

        unmoved = benefit(np.zeros(len(self.averages_)))
        nudges = NUDGE * np.eye(len(self.averages_))
        return np.abs([benefit(nudge) - unmoved for nudge in nudges]) / NUDGE

    def predict_interval(self, patients: Patients) -> pd.DataFrame:
        """`benefit`, with `lower` and `upper` 95% limits for the average of patients like each one.

        They allow for the error of the average effect, and for doubt within and between the
        stories, with a floor that keeps them wide when a small trial favours a simple story.
        They are right on average over many kinds of truth. Where benefit takes a sharp
        step they miss too often, above all in those who gain most, whose benefit they understate.
        """
        X = self.code(patients)
        Z = self._standardised(X)
        slopes = self._slopes(self._predictors(Z))
        own = slopes * [average.uncertainty(Z) for average in self.averages_]
        shared = self.average_se_ * slopes[0] / self.mean_slope_
        se = np.sqrt(shared**2 + (own**2).sum(axis=0))
        return self._with_interval(X, patients, self._benefit(X), se)

    def summary(self) -> pd.DataFrame:
        """The fitted model: a row for each term, in the covariates' own units.

        A patient's linear predictor under control is the sum of their terms times `control`. Under
        treatment, add the sum of their terms times `treatment`; a negative sum is a benefit. Square
        brackets are 1 if true and 0 if not. First bring each measurement within `low` and `high`.

        Risk is 1 / (1 + exp(-predictor)) for a binary outcome, and 1 - exp(-exp(predictor)) for the
        time to an event. Other kinds of outcome need the whole curve, or another scale: for those,
        the table shows what matters (to the event itself, if another competes).
        """
        model, names = self.averages_[0], np.array(self.encoder_.names)[self.columns_]
        base = self.outcome_.link(self._expect(np.zeros((len(self.averages_), 1)), 0))
        coef = np.column_stack([model.main - model.effect / 2, model.effect])
        coef[0] += base[0] + self.levels_[0], self.levels_[1] - self.levels_[0]
        rows = {"intercept": coef[0]}
        for shape, pair in zip(model.shapes[1:], coef[1:], strict=True):
            pair /= np.prod([self.scale_[j] ** FORMS[form][2] for j, form, _ in shape])
            j = shape[0].column
            if len(shape) == 1 and shape[0].form == "line":
                coef[0] -= pair * self.centre_[j]
                rows[names[j]] = np.array([*pair, self.low_[j], self.high_[j]])
            else:
                rows[self._formula(shape, names)] = pair
        table = pd.DataFrame(list(map(list, rows.values())), pd.Index(rows, name="term"))
        columns = ["control", "treatment", "low", "high"]
        return table.reindex(columns=range(4)).set_axis(columns, axis=1)

    def _formula(self, shape: Shape, names: np.ndarray) -> str:
        factors = []
        for j, form, knot in shape:
            knot, scale = self.centre_[j] + knot * self.scale_[j], self.scale_[j]
            formula = FORMS[form][1]
            if form in STEPS and (self.low_[j], self.high_[j], scale) == (0, 1, 0.5):  # yes or no
                formula = "[{x}]" if form == "above" else "[not {x}]"
            factors.append(formula.format(x=names[j], knot=f"{knot:.6g}", scale=f"{scale:.6g}"))
        return " × ".join(factors).replace("− -", "+ ")
