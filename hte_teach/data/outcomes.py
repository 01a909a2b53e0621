"""The kinds of outcome. Whatever depends on the kind is here, and nowhere else.

An `Outcome` holds no patients: its methods take a trial, an arm or a fold.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import logit

from hte_teach.data.units import POINTS, Unit
from hte_teach.solvers.cox import Cox
from hte_teach.solvers.glm import Logistic, Normal
from hte_teach.solvers.kaplan_meier import KaplanMeier

if TYPE_CHECKING:
    from hte_teach.data.trial import Trial

STEPS = 100  # curves with more event times are followed in this many steps
NEARLY = 1e-4  # a model can say 0 or 1 for a rare category, which has no logarithm


class Outcome(ABC):
    """The defaults are those of a risk."""

    kind: str  # in words
    linear = True  # does `link` turn the default model's predictions into a straight line?
    model: str  # the default model, in words
    estimator: str  # of an arm's outcome, in words
    quantity, noun = "risk", "risk"  # what is compared between the arms: in columns, and in words
    ratio: str | None  # the relative effect that the default model estimates
    unit = POINTS
    limits = (0.0, 1.0)  # of the quantity
    sign = 1  # 1 if less is better
    causes = 1  # the default model has a regression for each
    horizon: float | None = None

    def benefit(self, control: Any, treated: Any) -> Any:
        """The difference between the arms, with the sign that makes positive good."""
        return self.sign * (control - treated)

    def observed(self, trial: Trial) -> np.ndarray:
        """Each patient's outcome. It means nothing for those censored before the horizon."""
        return trial.event_by_horizon.astype(int)

    def estimate(self, arm: Trial) -> tuple[float, float]:
        """An arm's risk (or mean), and its variance. NaN if nobody was followed long enough."""
        curve = event_free(arm)
        if not curve.reaches_horizon:
            return np.nan, np.nan
        risk, variance = curve.risk(arm.events)
        if not NEARLY**3 < risk < 1 - NEARLY**3:  # the variance would be 0: add one of each outcome
            size = arm.known.sum() + 2
            variance = (size - 1) / size**3
        return risk, variance

    def variance(self, expected: np.ndarray) -> np.ndarray:
        """How the outcome's variance changes with its expected value, up to a factor."""
        return (expected - self.limits[0]) * (self.limits[1] - expected)

    @abstractmethod
    def regress(self, trial: Trial, X: np.ndarray, cause: int = 0, **options: Any) -> Any:
        """Fit the default model's regression. A higher linear predictor is always worse.

        `late=True` also counts events after the horizon, as a trial's usual hazard ratio does.
        """

    def expect(self, fits: Sequence[Any], predictors: Any) -> np.ndarray:
        """The expected outcome, from each cause's regression and linear predictor."""
        return fits[0].mean_from(predictors[0])

    @abstractmethod
    def link(self, expected: np.ndarray) -> np.ndarray:
        """An expected outcome on the scale of a linear predictor."""


def event_free(arm: Trial) -> KaplanMeier:
    return KaplanMeier(arm.times, arm.events | arm.competing, arm.end, arm.weights)


class Binary(Outcome):
    kind, model, estimator = "binary", "logistic regression", "proportions"
    ratio = "odds_ratio"

    def regress(self, trial: Trial, X: np.ndarray, cause: int = 0, **options: Any) -> Logistic:
        options.pop("late", None)
        return Logistic(X, trial.events, **options)

    def link(self, expected: np.ndarray) -> np.ndarray:
        return logit(expected.clip(NEARLY, 1 - NEARLY))


class Continuous(Outcome):
    """`noise` is the standard deviation that the covariates leave unexplained."""

    kind, model, estimator = "continuous", "linear regression", "means"
    quantity, noun, ratio, limits = "mean", "mean outcome", None, (-np.inf, np.inf)
    # Log odds have this standard deviation. On their scale, one set of penalties suits every kind.
    LOGISTIC_SD = np.pi / np.sqrt(3)

    def __init__(self, unit: str, better: str, centre: float, noise: float) -> None:
        self.unit, self.sign = Unit(unit, unit), 1 if better == "lower" else -1
        self.centre, self.scale = centre, self.sign * noise / self.LOGISTIC_SD

    def observed(self, trial: Trial) -> np.ndarray:
        return trial.measured

    def estimate(self, arm: Trial) -> tuple[float, float]:
        if len(arm) < 2:
            return np.nan, np.nan
        shares = arm.weights / arm.weights.sum()
        mean = shares @ arm.measured
        return mean, shares**2 @ (arm.measured - mean) ** 2 * len(arm) / (len(arm) - 1)

    def variance(self, expected: np.ndarray) -> np.ndarray:
        return np.ones(len(expected))

    def regress(self, trial: Trial, X: np.ndarray, cause: int = 0, **options: Any) -> Normal:
        options.pop("late", None)
        weights = options.pop("weights", np.ones(len(X))) / self.LOGISTIC_SD**2
        return Normal(X, self.link(trial.measured), weights=weights, **options)

    def expect(self, fits: Sequence[Any], predictors: Any) -> np.ndarray:
        return self.centre + self.scale * fits[0].mean_from(predictors[0])

    def link(self, expected: np.ndarray) -> np.ndarray:
        return (expected - self.centre) / self.scale


class Survival(Outcome):
    """The risk of an event by the horizon. Later events play no part in any model."""

    kind, model, estimator = "time to an event", "Cox regression", "the Kaplan-Meier method"
    ratio = "hazard_ratio"
    horizon: float

    def __init__(self, horizon: float) -> None:
        self.horizon = horizon

    def regress(self, trial: Trial, X: np.ndarray, cause: int = 0, **options: Any) -> Cox:
        end = np.inf if options.pop("late", False) else self.horizon
        events = (trial.events, trial.competing)[cause] & (trial.times <= end)
        return Cox(X, trial.times, events, self.horizon, **options)

    def link(self, expected: np.ndarray) -> np.ndarray:
        return np.log(-np.log1p(-expected.clip(NEARLY, 1 - NEARLY)))

    def moments(self) -> np.ndarray:
        """The times at which `from_curves` needs another library's survival curves, a row each."""
        return np.array([self.horizon])

    def from_curves(self, survival: np.ndarray) -> np.ndarray:
        return 1 - survival[0]

    def outlooks(
        self, fits: Sequence[Cox], predictors: Any, times: np.ndarray
    ) -> Iterator[np.ndarray]:
        """The expected outcome of patients still event-free at each of `times`, latest first."""
        ratio = fits[0].ratio(predictors[0])
        for time in times[::-1]:
            yield -np.expm1((fits[0].baseline(time) - fits[0].baseline(self.horizon)) * ratio)


class Stepwise(Survival):
    """A survival outcome that depends on the whole curve, and so is worked out step by step."""

    linear = False

    def expect(self, fits: Sequence[Any], predictors: Any) -> np.ndarray:
        return next(self.outlooks(fits, predictors, np.array([-np.inf])))

    def outlooks(
        self, fits: Sequence[Cox], predictors: Any, times: np.ndarray
    ) -> Iterator[np.ndarray]:
        ratios = [fit.ratio(predictor) for fit, predictor in zip(fits, predictors, strict=True)]
        jumps = np.unique(np.concatenate([fit.event_times for fit in fits]))
        cuts = np.unique([*jumps[:: len(jumps) // STEPS + 1], *times, self.horizon])
        outlook = np.full(len(ratios[0]), self.at_horizon())
        for start, stop in zip(cuts[-2::-1], cuts[:0:-1], strict=True):
            outlook = self.step_back(outlook, fits, ratios, start, stop)
            yield from [outlook] * np.sum(times == start)

    def at_horizon(self) -> float:
        """The outcome of a patient who reaches the horizon event-free."""
        return 0.0

    @abstractmethod
    def step_back(
        self, outlook: np.ndarray, fits: Sequence[Cox], ratios: list, start: float, stop: float
    ) -> np.ndarray:
        """The outlook of those event-free at `start`, given that of those event-free at `stop`."""


class Competing(Stepwise):
    """Cumulative incidence, when another event can come first."""

    kind, model = "time to an event, with a competing risk", "cause-specific Cox regression"
    estimator, causes = "the Aalen-Johansen method", 2

    def step_back(
        self, outlook: np.ndarray, fits: Sequence[Cox], ratios: list, start: float, stop: float
    ) -> np.ndarray:
        _, (first, second) = _jumps(fits, start, stop)
        own, other = first.sum() * ratios[0], second.sum() * ratios[1]
        staying = np.exp(-own - other)
        # Within the step, the cause whose events came earlier takes a little from the other.
        lead = first @ (second.sum() / 2 - second.cumsum() + second / 2) * ratios[0] * ratios[1]
        share = own / np.maximum(own + other, 1e-300)
        return (1 - staying) * share + lead * np.sqrt(staying) + staying * outlook


class TimeGained(Stepwise):
    """Restricted mean event-free time."""

    kind, quantity, noun, sign = "event-free time", "rmst", "mean event-free time", -1

    def __init__(self, horizon: float, unit: str) -> None:
        self.horizon, self.limits = horizon, (0.0, horizon)
        self.unit = Unit(unit, unit, limit=horizon)

    def observed(self, trial: Trial) -> np.ndarray:
        return np.minimum(trial.times, self.horizon)

    def estimate(self, arm: Trial) -> tuple[float, float]:
        curve = event_free(arm)
        if not curve.reaches_horizon:
            return np.nan, np.nan
        mean, variance = curve.restricted_mean()
        return mean, variance or (self.horizon / (len(arm) + 2)) ** 2  # as if one had ended early

    def link(self, expected: np.ndarray) -> np.ndarray:
        return logit((1 - expected / self.horizon).clip(NEARLY, 1 - NEARLY))

    def moments(self) -> np.ndarray:
        return (np.arange(2 * STEPS) + 0.5) * self.horizon / (2 * STEPS)

    def from_curves(self, survival: np.ndarray) -> np.ndarray:
        return self.horizon * survival.mean(axis=0)

    def at_horizon(self) -> float:
        return self.horizon

    def step_back(
        self, outlook: np.ndarray, fits: Sequence[Cox], ratios: list, start: float, stop: float
    ) -> np.ndarray:
        moments, (hazards,) = _jumps(fits, start, stop)
        if not len(moments):
            return outlook
        leaving = -np.expm1(-hazards.sum() * ratios[0])
        # Those at higher risk have their event earlier within the step.
        middle = np.average(moments, weights=hazards)
        earlier = np.average((moments - middle) * (hazards.cumsum() - hazards / 2), weights=hazards)
        when = np.maximum(middle - earlier * ratios[0], moments[0])
        return leaving * when + (1 - leaving) * outlook


def _jumps(fits: Sequence[Cox], start: float, stop: float) -> tuple[np.ndarray, list[np.ndarray]]:
    """The times of the events after `start` and up to `stop`, and each baseline hazard at them."""
    times = []
    for fit in fits:
        first, last = np.searchsorted(fit.event_times, [start, stop], "right")
        times.append(fit.event_times[first:last])
    moments = np.unique(np.concatenate(times))
    return moments, [np.diff(fit.baseline(np.append(start, moments))) for fit in fits]
