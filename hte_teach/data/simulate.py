"""Simulated trials, in which both of every patient's outcomes are known."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from hte_teach.data.errors import check_choice, check_count
from hte_teach.data.trial import Trial

HORIZON = 5.0
COVARIATES = ["age", "female", "severity", "diabetes", "biomarker", "noise"]


def _prognosis(p: pd.DataFrame) -> pd.Series:
    return 0.03 * (p["age"] - 60) + 0.6 * p["severity"] + 0.4 * (p["diabetes"] - 0.25)


EFFECTS: dict[str, Callable[[pd.DataFrame], Any]] = {  # each patient's log hazard or odds ratio
    "null": lambda p: 0.0,
    "constant": lambda p: -0.4,
    "risk_linked": lambda p: -0.3 - 0.4 * _prognosis(p),
    "crossover": lambda p: -0.1 - 0.5 * p["biomarker"],
    "nonlinear": lambda p: np.where((p["biomarker"] > 0) & (p["age"] < 65), -1.0, 0.0),
}


def simulate_trial(
    n: int = 1000,
    effect: str | Callable[[pd.DataFrame], Any] = "constant",
    *,
    outcome: str = "survival",
    dropout: str = "random",
    confounding: float = 0.0,
    shared_luck: float = 0.5,
    harm: float = 0.0,
    random_state: int | Sequence[int] = 0,
) -> Trial:
    """A trial whose true benefit is known, with a five-year risk of about 40% under control.

    Risk rises with `age`, `severity` and `diabetes`; `female`, `biomarker` and `noise` leave it
    alone. Beside `trt`, `time` (years) and `event`, the data hold what no real trial shows:
    `true_risk_control`, `true_risk_treated`, `true_benefit`, `true_propensity`, and the potential
    outcomes by the horizon, `event_if_control` and `event_if_treated`.

    Parameters
    ----------
    n : int
        The number of patients.
    effect : str or function
        The log hazard ratio (log odds ratio for a binary outcome): "null"; "constant" (-0.4);
        "risk_linked" (stronger at higher risk); "crossover" (benefit at high `biomarker`, harm at
        low); "nonlinear" (benefit only with a positive `biomarker` and `age` under 65); or a
        function from the table of covariates to each patient's value.
    outcome : {"survival", "binary", "competing", "time", "continuous"}
        "competing" adds death from other causes (`event` 2), which rises with age. "time" has the
        survival trial's data, with benefit as event-free years gained. "continuous" is a `score`
        near 50, where higher is better and an effect of -0.1 adds a point. The last two have
        `true_rmst_` and `true_mean_` columns in place of risks, and no potential outcomes.
    dropout : {"random", "covariate", "none"}
        "random" censors about 15% before the horizon. "covariate" censors about 40%, above all
        the severely ill and the treated. Follow-up always stops at eight years.
    confounding : float
        The log odds ratio of being treated for each unit of `severity`. Unless it is 0, the study
        is observational and carries its true propensity.
    shared_luck : float
        The correlation of a patient's luck under the two treatments, from -1 to 1. It changes who
        is saved or harmed, and neither the risks nor anything that a trial can observe.
    harm : float
        The log hazard ratio of treatment for the competing event.
    random_state : int

    Examples
    --------
    >>> trial = ht.simulate_trial(500, "null")
    >>> float(trial.data["true_benefit"].abs().max())
    0.0
    """
    check_count("n", n, 20)
    check_choice("outcome", outcome, ("survival", "binary", "competing", "time", "continuous"))
    check_choice("dropout", dropout, ("random", "covariate", "none"))
    if not -1 <= shared_luck <= 1:
        raise ValueError(f"shared_luck={shared_luck} must be a correlation, from -1 to 1.")
    if not callable(effect):
        check_choice("effect", effect, EFFECTS)
        effect = EFFECTS[effect]
    rng = np.random.default_rng(random_state)
    frame = pd.DataFrame(
        {
            "age": rng.normal(60, 10, n).round(),
            "female": rng.binomial(1, 0.5, n),
            "severity": rng.normal(size=n),
            "diabetes": rng.binomial(1, 0.25, n),
            "biomarker": rng.normal(size=n),
            "noise": rng.normal(size=n),
        }
    )
    propensity = expit(confounding * frame["severity"].to_numpy()).clip(0.02, 0.98)
    treated = rng.random(n) < propensity
    prognosis = _prognosis(frame).to_numpy()
    predictor = np.array([prognosis, prognosis + np.asarray(effect(frame))])  # a row for each arm
    seen, other = rng.normal(size=(2, n))
    unseen = shared_luck * seen + np.sqrt(1 - shared_luck**2) * other
    luck = ndtr(np.where(treated, [unseen, seen], [seen, unseen]))

    frame["trt"] = treated.astype(int)
    roles: dict[str, Any] = {"event": "event"}
    quantity, sign, happens = "risk", 1, None
    if outcome == "binary":
        truth = expit(predictor - 0.45)
        happens = luck < truth
        frame["event"] = np.choose(treated, happens).astype(int)
    elif outcome == "continuous":
        quantity, sign, truth = "mean", -1, 50 - 10 * predictor
        frame["score"] = np.choose(treated, truth) + 15 * seen
        roles = {"outcome": "score", "better": "higher", "unit": "score points"}
    else:
        leaving = {
            "none": 1e-12,
            "random": 0.04,
            "covariate": 0.11 * np.exp(0.7 * frame["severity"].to_numpy() + 0.5 * treated),
        }[dropout]
        last_contact = np.minimum(rng.exponential(size=n) / leaving, 8.0)
        hazard = 0.09 * np.exp(predictor)
        ageing = 0.05 * (frame["age"].to_numpy() - 60) + np.array([[0], [harm]])
        total = hazard + 0.05 * np.exp(ageing) * (outcome == "competing")
        first_event, own_cause = -np.log1p(-luck) / total, rng.random(n) < hazard / total
        truth = -np.expm1(-total * HORIZON) * hazard / total
        happens = own_cause & (first_event <= HORIZON)
        frame["time"] = np.minimum(np.choose(treated, first_event), last_contact)
        frame["event"] = (frame["time"] < last_contact) * (2 - np.choose(treated, own_cause))
        roles |= {"time": "time", "horizon": HORIZON, "unit": "years"}
        roles |= {"event_value": 1, "competing": 2} if outcome == "competing" else {}
        if outcome == "time":
            quantity, sign, truth, happens = "rmst", -1, truth / hazard, None
            roles["scale"] = "time"
    frame[f"true_{quantity}_control"], frame[f"true_{quantity}_treated"] = truth
    frame["true_benefit"] = sign * (truth[0] - truth[1]) + 0
    frame["true_propensity"] = propensity
    if happens is not None:
        frame["event_if_control"], frame["event_if_treated"] = happens.astype(int)
    roles["propensity"] = "true_propensity" if confounding else None
    return Trial(frame, treatment="trt", covariates=COVARIATES, **roles)
