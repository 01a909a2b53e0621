"""The Trial: a table of patients, and what its columns mean."""

import re
from collections.abc import Hashable, Sequence
from copy import copy
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from hte_teach.data import audit, outcomes, roles
from hte_teach.data.assignment import propensity_scores
from hte_teach.data.columns import get_column, listed
from hte_teach.data.covariates import Encoder, distinct_columns
from hte_teach.data.errors import check_choice
from hte_teach.data.spelling import key
from hte_teach.solvers.linear import LeastSquares

MOST_PATIENTS = 5_000_000
FEWEST_EVENTS = 10
ARRAYS = ("X", "treated", "events", "competing", "times", "measured", "propensity", "rows")


class Trial:
    """Two arms, one outcome, and what was known of each patient at baseline.

    Parameters
    ----------
    frame : DataFrame
        A row for each patient. It is copied, never changed.
    treatment, event : column names
        Who was treated, and who had the unwanted event.
    time, horizon : column name and number, optional
        Follow-up time, and the time (in the same unit) by which risk is measured. Leave both out
        for a binary outcome.
    covariates : list of column names
        Baseline characteristics. Numbers stay numbers; text and categoricals are categories.
    treated, event_value : optional
        The values that mean "treated" and "had the event", unless they are 1 or True. The second
        may be a list. With `time`, every other value of `event` means censored.
    competing : optional
        The value, or list of values, in `event` for events that rule this one out, such as death
        from another cause. Risk is then cumulative incidence.
    scale : {"risk", "time"}
        With "time", benefit is the gain in mean event-free time up to the horizon.
    outcome, better : column name and {"higher", "lower"}
        In place of `event`: a continuous outcome, and which way is good.
    unit : str, optional
        The unit of `time` ("days", "weeks", "months" or "years"), unless the column's name says it;
        or that of a continuous outcome.
    propensity : optional
        Each patient's probability of treatment, as a column or a scikit-learn classifier; every
        estimate then adjusts for confounding. Without it (or with one number, the allocation
        probability) the trial is taken as randomised.
    censoring : {"covariates", "kaplan-meier"}
        What censoring may depend on in the weighted methods: the arm and the covariates, or the
        arm alone. See `completed_outcome`.

    Attributes
    ----------
    outcome : Outcome
        The kind of outcome, with the `unit` of benefit and the `limits` of what is possible.
    X : array
        The covariates as numbers, in the order of `data`. So are `treated`, `events`, `times` and
        `propensity`. Without `time`, it is as if everyone had been seen once, at time 1.

    Examples
    --------
    >>> frame = ht.load_table("gbsg")
    >>> ht.Trial(frame, treatment="hormon", event="status", time="rfstime", horizon=1826)
    Trial of 686 patients (246 treated, 440 control): 'status' by time 1826, 0 covariates
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        *,
        treatment: Hashable,
        event: Hashable | None = None,
        time: Hashable | None = None,
        horizon: float | None = None,
        covariates: Sequence[Hashable] = (),
        treated: Any = None,
        event_value: Any = None,
        competing: Any = None,
        scale: str = "risk",
        outcome: Hashable | None = None,
        better: str | None = None,
        unit: str | None = None,
        propensity: Any = None,
        censoring: str = "covariates",
    ) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise TypeError(f"Expected a DataFrame, not a {type(frame).__name__}. See read_trial.")
        if not 0 < len(frame) <= MOST_PATIENTS:
            raise ValueError(f"A trial has 1 to {MOST_PATIENTS:,} rows; this has {len(frame):,}.")
        _check_arguments(event, time, horizon, competing, scale, outcome, better)
        check_choice("censoring", censoring, ("covariates", "kaplan-meier"))
        self.treatment, self.event = treatment, event if outcome is None else outcome
        self.time, self.horizon, self.unit, self.censoring = time, horizon, unit, censoring
        if self.is_survival and not unit and (named := re.search("day|week|month|year", key(time))):
            self.unit = f"{named[0]}s"
        self.covariates = listed(covariates)
        self.source, self.rows_read = "trial", len(frame)  # for a report
        names = [treatment, self.event, *[time] * self.is_survival, *self.covariates]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(
                    f"Column {name!r} is named twice. List each covariate once, and keep the "
                    "treatment, the outcome and the follow-up time out of the covariates."
                )
        self._frame, self.rows = frame.copy(), np.arange(len(frame))  # places in the whole trial
        self._whole: Trial | None = None
        self.treated = roles.read_treatment(get_column(frame, treatment), treated)
        times = None if time is None else roles.read_times(get_column(frame, time))
        self.times = np.ones(len(frame)) if times is None else times
        self.events = self.competing = np.zeros(len(frame), dtype=bool)
        self.measured = np.zeros(len(frame))
        if outcome is None:
            column = get_column(frame, event)
            self.events, self.competing = roles.read_events(column, event_value, competing, times)
            audit.check_follow_up(self)
        else:
            self.measured = roles.read_measurement(get_column(frame, outcome))
        self.encoder = Encoder(frame, self.covariates)
        check_enough_events(self, slice(None), "the trial")
        self.X = self.encoder.transform(frame)
        self._distinct = distinct_columns(self.X)
        self.outcome = self._choose_outcome(scale, better)
        audit.check_independent_rows(self)
        audit.check_baseline(self)
        self.randomised = propensity is None or isinstance(propensity, float)
        self.propensity = propensity_scores(propensity, self)

    def _choose_outcome(self, scale: str, better: str | None) -> outcomes.Outcome:
        if better is not None:
            columns = np.column_stack([self.treated, self.X])
            left = self.measured - LeastSquares(columns, self.measured).predict(columns)
            noise = np.sqrt(left @ left / max(len(self) - len(self._distinct) - 2, 1))
            unit = self.unit or f"units of {self.event}"
            return outcomes.Continuous(unit, better, self.measured.mean(), noise)
        if self.horizon is None:
            return outcomes.Binary()
        if scale == "time":
            return outcomes.TimeGained(self.horizon, self.unit or "units of time")
        return (outcomes.Competing if self.competing.any() else outcomes.Survival)(self.horizon)

    @property
    def data(self) -> pd.DataFrame:
        """The patients, as given. After changing this table, make a new Trial."""
        return self._frame if self._whole is None else self._frame.iloc[self.rows]

    @property
    def index(self) -> pd.Index:
        """The patients' labels."""
        return self._frame.index if self._whole is None else self._frame.index[self.rows]

    @property
    def design(self) -> pd.DataFrame:
        """The covariates as the models see them: all numbers, with no gaps."""
        return pd.DataFrame(self.X, self.index, self.encoder.names)

    @property
    def whole(self) -> Trial:
        """The trial that this one was taken from, or itself."""
        return self if self._whole is None else self._whole

    @property
    def distinct(self) -> np.ndarray:
        """The columns of `X` that are neither constant nor another one in other units.

        Penalties and trees use these, so that listing a covariate twice does not favour it.
        """
        return self._distinct[np.ptp(self.X[:, self._distinct], axis=0) > 0]

    @property
    def is_survival(self) -> bool:
        """Whether patients were followed over time."""
        return self.time is not None

    @property
    def end(self) -> float:
        """The horizon, on the scale of `times`."""
        return 1.0 if self.horizon is None else self.horizon

    @property
    def event_by_horizon(self) -> np.ndarray:
        """Seen to have the event by the horizon. False does not mean event-free: see `known`."""
        return self.events & (self.times <= self.end)

    @property
    def known(self) -> np.ndarray:
        """False for those censored before the horizon, whose outcome nobody knows."""
        return self.events | self.competing | (self.times >= self.end)

    @property
    def weights(self) -> np.ndarray:
        """Stabilised inverse-probability-of-treatment weights; all 1 in a randomised trial."""
        if self.randomised:
            return np.ones(len(self))
        share = self.whole.treated.mean()
        return np.where(self.treated, share / self.propensity, (1 - share) / (1 - self.propensity))

    @property
    def order(self) -> np.ndarray:
        """The patients' positions, in an order that is the same however the table is sorted."""
        return np.argsort(self.whole._ranks[self.rows], kind="stable")

    @cached_property
    def _ranks(self) -> np.ndarray:
        # First by a scramble of the covariates' ranks, which no unit, label or order of columns
        # can change. Outcomes only break ties, and then the rest of the row does.
        ranks = 2 * rankdata(self.X[:, self._distinct], axis=0) - len(self) - 1
        ranks = np.where(np.ptp(ranks, axis=0) == len(self), np.abs(ranks), ranks)  # 0/1 or 1/0
        scramble = pd.util.hash_array(ranks.ravel()).reshape(ranks.shape).sum(axis=1)
        rest = pd.util.hash_pandas_object(self._frame, index=False, categorize=False)
        outcome = (self.competing, self.events, self.times, self.measured)
        return np.argsort(np.lexsort((rest, *self.X.T, *outcome, scramble)))

    def coded(self, covariate: Hashable) -> np.ndarray:
        """One covariate, with no gaps: its values, or each patient's place among its categories."""
        X = self.X[:, [source == covariate for source in self.encoder.sources]]
        categories = len(self.encoder.levels.get(covariate, ()))
        return X[:, 0] if categories in (0, 2) else X.argmax(axis=1)

    def take(self, rows: np.ndarray) -> Self:
        """Some of the patients (an arm, a fold, a resample), by position or by a boolean array.

        The part keeps the whole trial's coding and propensities, and is not checked again.
        """
        if isinstance(rows, pd.Series):
            raise TypeError("take() goes by position. Give it an array: see Series.to_numpy().")
        part = copy(self)
        part._whole = self.whole
        positions = np.arange(len(self))[rows]
        for name in ARRAYS:
            setattr(part, name, getattr(self, name).take(positions, axis=0))
        return part

    def other_cause(self) -> Self:
        """The same patients, with the competing event as the outcome and this one competing."""
        if not self.competing.any():
            raise ValueError("This trial has no competing event. Name its value in competing=.")
        swapped = copy(self)
        swapped._whole = None if self._whole is None else self._whole.other_cause()
        swapped.events, swapped.competing = self.competing, self.events
        return swapped

    @property
    def by_when(self) -> str:
        """Words to put after the event's name, as in "death by 36 months"."""
        if not self.is_survival:
            return ""
        return f" by {self.end:g} {self.unit}" if self.unit else f" by time {self.end:g}"

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        plain = isinstance(self.outcome, outcomes.Binary) or type(self.outcome) is outcomes.Survival
        return (
            f"{'Trial' if self.randomised else 'Observational study'} of {len(self)} patients "
            f"({self.treated.sum()} treated, {(~self.treated).sum()} control): {self.event!r}"
            f"{self.by_when}{'' if plain else f' ({self.outcome.kind})'}, {len(self.covariates)} covariates"
        )


def _check_arguments(
    event: Any, time: Any, horizon: Any, competing: Any, scale: str, outcome: Any, better: Any
) -> None:
    check_choice("scale", scale, ("risk", "time"))
    mistakes = {
        "Name one outcome: event= for an unwanted event, or outcome= for a measurement.": (
            (event is None) == (outcome is None)
        ),
        "A continuous outcome= needs better='higher' or better='lower', and an event needs none.": (
            better not in ((None,) if outcome is None else ("higher", "lower"))
        ),
        "A continuous outcome= is measured once. Leave time= and horizon= out.": (
            outcome is not None and time is not None
        ),
        "A survival outcome needs both time= (the follow-up column) and horizon= (the time by "
        "which risk is measured). Leave both out for a binary outcome.": (
            (time is None) != (horizon is None)
        ),
        f"horizon= must be a positive number; found {horizon!r}.": (
            horizon is not None and not (isinstance(horizon, Real) and float(horizon) > 0)
        ),
        "competing= and scale='time' need follow-up. Give time= and horizon=.": (
            time is None and (competing is not None or scale == "time")
        ),
        "Any event ends event-free time, so scale='time' takes no competing=. List every kind "
        "of event in event_value=.": competing is not None and scale == "time",
    }
    for message, made in mistakes.items():
        if made:
            raise ValueError(message)


def check_enough_events(trial: Trial, rows: Any, where: str, least: int = 0) -> None:
    """A regression cannot have more coefficients than there are events to learn them from."""
    columns = len(trial.encoder.names) - len(trial.encoder.reference_levels)
    counted = trial.event_by_horizon if trial.events.any() else trial.known
    events, what = counted[rows].sum(), "events" if trial.events.any() else "patients"
    if events < max(columns, least):
        problem = "more covariates than" if events < columns else f"fewer than {least}"
        later = f", or a later horizon (in the unit of {trial.time!r})" if trial.is_survival else ""
        raise ValueError(
            f"There are {problem} {what}: {columns} coefficients for the {events} {what} "
            f"({trial.event!r}) in {where}. Use fewer covariates or categories, more patients{later}."
        )


def check_trial(trial: Any, needs_covariates: bool = False) -> None:
    """Refuse a bare table where a Trial is needed, and a trial too thin to model."""
    if not isinstance(trial, Trial):
        raise TypeError(
            f"Expected a Trial, but found a {type(trial).__name__}. "
            "Make one with ht.Trial(frame, treatment=..., event=..., covariates=[...])."
        )
    if needs_covariates and not trial.covariates:
        raise ValueError("This trial has no covariates to predict from. List them in covariates=.")
    if needs_covariates:
        check_enough_events(trial.whole, slice(None), "the trial", FEWEST_EVENTS)
