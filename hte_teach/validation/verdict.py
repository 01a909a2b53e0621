"""What a validation shows, in plain words and by rules that are fixed in advance."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.assignment import doubt_about_randomisation
from hte_teach.data.trial import Trial, check_trial
from hte_teach.effects import average_effect
from hte_teach.heterogeneity.omnibus import heterogeneity_test

SUPPORTED = "Individualising is supported: the rule beats both treating all and treating none."
REVERSED = "This learner's ranking is reversed: those whom it favours benefit least. Do not use it."
PREDICTED = "Benefit varies and this learner predicts it, but acting on it is not shown to pay."
VARIES = "Benefit varies, but this learner is not shown to predict it, nor acting on it to pay."
NO_EVIDENCE = "No evidence that benefit varies, which is not evidence that it does not."
RIVALS = {"gain_over_all": "treating all", "gain_over_none": "treating none"}
NEEDED = ["calibration_intercept", "calibration_slope", "autoc", "qini", *RIVALS]
LEVEL = 0.05


def verdict(table: pd.DataFrame, trial: Trial, *, threshold: float | None = None) -> str:
    """Answer three questions apart, with the numbers and the caveats.

    Does benefit vary? Yes if `heterogeneity_test` gives p < 0.05. Does this learner predict it? Yes
    if AUTOC's 95% interval lies above zero; below zero, its ranking is reversed. Does acting on it
    pay? Yes if the intervals of both gains lie above zero. This holds for one learner and one
    threshold, both chosen before seeing any result: the best of several verdicts is too kind.

    Parameters
    ----------
    table : DataFrame
        The result of `validate`, unrounded.
    trial, threshold
        The same as were given to `validate`; others are refused. The threshold may be left out.

    Returns
    -------
    str
        Plain text, a line for each point. The first line is the conclusion.

    Examples
    --------
    >>> trial = ht.simulate_trial(5000, "crossover")
    >>> ht.verdict(ht.validate(ht.TLearner(), trial, threshold=0.02), trial).splitlines()[0]
    'Individualising is supported: the rule beats both treating all and treating none.'
    """
    check_trial(trial)
    same_trial = getattr(table, "attrs", {}).get("trial") == repr(trial)
    if not same_trial or not set(NEEDED) <= set(table.index):
        raise ValueError("Expected the whole table that ht.validate returned for this same trial.")
    made_with = table.attrs["threshold"]
    if threshold is not None and not np.isclose(threshold, made_with):
        raise ValueError(
            f"This table was made with threshold={made_with:g}, and says nothing of a rule with "
            f"threshold={threshold:g}. Run ht.validate again with that threshold."
        )
    found = Findings(table, trial)
    lines = [found.conclusion(), f"Average: {found.average()}"]
    lines += [f"{question} {answer}" for question, answer in found.answers().items()]
    lines += [f"Caveat: {caveat}" for caveat in found.caveats()]
    return "\n".join([*lines, "Brackets hold 95% intervals."])


def in_words(limits: Any, factor: float = 1, unit: str = "") -> str:
    """An estimate and its limits, with enough decimals to show which side of zero each is on."""
    numbers = np.round(factor * np.array(limits, dtype=float), 9) + 0
    decimals = 1 if np.abs(numbers).max() >= 2 or factor == 100 else 2
    texts = [
        np.format_float_positional(x, 1, fractional=False)
        if 0 < abs(x) < 0.95 * 10**-decimals
        else f"{x:,.{decimals}f}"
        for x in numbers
    ]
    return f"{texts[0]}{f' {unit}' * bool(unit)} ({texts[1]} to {texts[2]})".replace("-", "−")


def p_in_words(p: float) -> str:
    if not 0.001 <= p <= 0.99:
        return "p < 0.001" if p < 0.001 else "p > 0.99"
    return f"p = {p:.{3 if p < 0.01 or 0.045 <= p < 0.055 else 2}f}"


class Findings:
    """The three answers, and the sentences that give them."""

    def __init__(self, table: pd.DataFrame, trial: Trial) -> None:
        self.table, self.trial, self.unit = table, trial, trial.outcome.unit
        self.threshold, self.effect = table.attrs["threshold"], average_effect(trial, adjusted=True)
        self.test = heterogeneity_test(trial) if len(trial.distinct) else None
        self.varies = self.test is not None and self.test["p_value"] < LEVEL
        self.predicts, self.reversed = table["lower"]["autoc"] > 0, table["upper"]["autoc"] < 0
        self.pays = (table["lower"][list(RIVALS)] > 0).all()

    def conclusion(self) -> str:
        if self.reversed:
            return REVERSED
        if self.pays:
            return SUPPORTED
        return PREDICTED if self.predicts else VARIES if self.varies else NO_EVIDENCE

    def _measure(self, name: str) -> str:
        return in_words(self.table.loc[name], factor=self.unit.factor, unit=self.unit.short)

    def average(self) -> str:
        choice = "the data do not settle whether treating all beats treating none"
        if self.effect["lower"] > self.threshold:
            choice = "treating all beats treating none"
        elif self.effect["upper"] < self.threshold:
            choice = "treating none beats treating all"
        limits = self.effect[["benefit", "lower", "upper"]]
        benefit = in_words(limits, self.unit.factor, self.unit.name)
        return (
            f"allowing for covariates and any dropout, benefit is {benefit}. At a threshold of "
            f"{self.unit.factor * self.threshold:g}, {choice}."
        )

    def answers(self) -> dict[str, str]:
        return {
            "Does benefit vary?": self._variation(),
            "Does this learner predict it?": self._ranking(),
            "Does acting on it pay?": self._rule(),
        }

    def _variation(self) -> str:
        if self.test is None:
            return "Not tested, as no covariate varies."
        overall, risk, covariates = self.test[["p_value", "p_risk", "p_covariates"]].map(p_in_words)
        answer = "Yes" if self.varies else "Not shown"
        if not self.varies and (self.predicts or self.reversed or self.pays):
            answer = "The predictions suggest so, though the general test does not show it"
        return (
            f"{answer}: {overall} for {self.test['scale']} (along baseline risk, {risk}; through "
            f"covariates, {covariates})."
        )

    def _ranking(self) -> str:
        answer = "Yes" if self.predicts else "Not shown"
        answer = "No, it ranks in reverse" if self.reversed else answer
        text = (
            f"{answer}: held-out patients whom it ranks high benefit {self._measure('autoc')} more "
            "than the average (the area under the targeting curve, AUTOC)."
        )
        if not self.predicts and (self.table["lower"][["qini", "calibration_slope"]] > 0).any():
            text += " The Qini coefficient or the calibration slope hints that it does."
        return text

    def _rule(self) -> str:
        gains = [f"{self._measure(name)} over {rival}" for name, rival in RIVALS.items()]
        text = (
            f"{'Yes' if self.pays else 'Not shown'}: treating when predicted benefit exceeds "
            f"{self.unit.factor * self.threshold:g} gains {' and '.join(gains)}, net of that threshold."
        )
        for name, rival in RIVALS.items():
            if (self.table.loc[name] == 0).all():
                text += f" In these patients it is the same as {rival}."
            elif self.table.loc[name, "upper"] < 0:
                text = f"{text.replace('Not shown', 'No')} It does worse than {rival}."
        return text

    def calibration(self) -> str:
        level, slope = self.table.loc["calibration_intercept"], self.table.loc["calibration_slope"]
        faults = []
        if level["lower"] > 0 or level["upper"] < 0:
            faults.append(f"Observed minus predicted is {self._measure('calibration_intercept')}.")
        if slope["lower"] > 1 or slope["upper"] < 1:
            faults.append(f"The slope is {in_words(slope)}, and should be 1.")
        if faults:
            return " ".join(["predictions are miscalibrated.", *faults])
        unknown = f"The slope, {in_words(slope)}, could be 0 or the ideal 1."
        return f"calibration is unknown. {unknown}" if slope["lower"] <= 0 else ""

    def caveats(self) -> Iterator[str]:
        trial = self.trial
        if not trial.randomised:
            yield (
                "the study is observational. Every result assumes no unmeasured confounding and "
                "adequate adjustment, and the intervals allow for neither going wrong."
            )
        elif doubt_about_randomisation(trial):
            yield (
                "the study was analysed as randomised, but its covariates predict treatment. "
                "Every result may be confounded."
            )
        if calibration := self.calibration():
            yield calibration
        if not trial.known.all():
            yield "dropout before the horizon is taken to be unrelated to anything unrecorded."
        if trial.data[trial.covariates].isna().any(axis=None):
            yield "gaps in covariates were filled with the median, or made a category of their own."
        yield "this is one study. Validate in the target population before any use."
