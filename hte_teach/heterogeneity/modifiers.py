"""Who benefits? Benefit along each covariate, and which of them changes it most surely."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy.stats import chi2

from hte_teach.data.errors import check_choice
from hte_teach.data.trial import Trial, check_trial
from hte_teach.data.units import in_unit
from hte_teach.heterogeneity.chance import Scores, null_draws, share_as_large
from hte_teach.solvers.linear import robust_fit
from hte_teach.solvers.splines import restricted_spline
from hte_teach.solvers.wald import interval, with_limits

LOW, HIGH = 0.1, 0.9  # the centiles at which a measurement is compared
EDGE = 0.025  # values beyond this centile, at either end, count as at it


class Profile:
    """The scores' mean in each category of one covariate, or along a spline of a measurement.

    `values` are the categories, or a low and a high value; `at` gives their rows of the design.
    """

    def __init__(self, trial: Trial, scores: Scores, name: Hashable) -> None:
        self.limit = trial.outcome.unit.limit
        self.levels = trial.encoder.levels.get(name)
        x = trial.coded(name)
        self.values = np.unique(x)
        low, *knots, high = np.quantile(x, [EDGE, LOW, 0.5, HIGH, 1 - EDGE], method="nearest")
        self.smooth = not self.levels and len(self.values) > 2
        if self.smooth:
            usual = x[x != low] if low == high else x  # nearly everyone may have the same value
            self.range = min(low, np.median(usual)), max(high, np.median(usual))
            self.knots = np.array(knots)
            self.values = self.knots[[0, 2]] if knots[0] < knots[2] else np.array(self.range)
        design = self.at(x)
        self.coef, say, residual = robust_fit(design, scores.benefit)
        # A group with few events has small residuals by luck, so half of each variance is the model's.
        variance = (np.minimum(residual**2, np.ptp(scores.benefit) ** 2) + scores.variance) / 2
        self.influence = say * np.sqrt(variance * scores.optimism)[:, None]

    def at(self, x: np.ndarray) -> np.ndarray:
        if not self.smooth:
            return 1.0 * (x[:, None] == self.values)
        terms = restricted_spline(x.clip(*self.range), self.knots) - self.knots[1]
        return np.column_stack([np.ones(len(x)), terms])

    def table(self, values: np.ndarray) -> pd.DataFrame:
        rows = self.at(values)
        benefit = (rows @ self.coef).clip(-self.limit, self.limit)
        se = np.sqrt(np.diag(rows @ (self.influence.T @ self.influence) @ rows.T))
        labels = [self.levels[int(k)] for k in values] if self.levels else values
        columns = {"benefit": benefit} | interval(benefit, se, -self.limit, self.limit) | {"se": se}
        return pd.DataFrame(columns, pd.Index(labels, name="value"))

    def differences(self) -> tuple[np.ndarray, np.ndarray]:
        """Independent z-values for the differences between `values`, and each patient's part in them."""
        contrasts = np.diff(self.at(self.values), axis=0).T
        parts, triangle = np.linalg.qr(self.influence @ contrasts)
        signs = np.sign(np.diag(triangle))
        return signs * np.linalg.solve(triangle.T, self.coef @ contrasts), signs * parts


def effect_modifiers(trial: Trial, by_value: bool = False) -> pd.DataFrame:
    """Rank the covariates by how surely absolute benefit differs along each, the surest first.

    Each is taken by itself, as in `benefit_along`. So a covariate may rank high because it goes
    with another, or because it raises risk: it marks who benefits, and need not be the reason. A
    measurement is compared at its 10th and 90th centiles, which cannot show a rise and fall.

    Parameters
    ----------
    trial : Trial
    by_value : bool
        Return instead the benefit at each of those values, and in every category, in the same order.

    Returns
    -------
    DataFrame
        The `direction` in words; a `low` and a `high` value (of three or more categories, those
        with the least and the most benefit); `benefit_low` and `benefit_high`, each with a `_lower`
        and an `_upper`; their `difference`, with `lower` and `upper`; `p_value`, for a covariate
        named in advance; and `p_adjusted`, which allows for having looked at them all.

    Examples
    --------
    >>> ht.effect_modifiers(ht.simulate_trial(3000, "crossover"))["direction"].head(1).to_dict()
    {'biomarker': 'rises'}
    """
    check_trial(trial, needs_covariates=True)
    scores, names = Scores(trial), [k for k in trial.covariates if np.ptp(trial.coded(k)) > 0]
    if not names:
        raise ValueError("No covariate varies between patients, so benefit cannot. List others.")
    profiles = {name: Profile(trial, scores, name) for name in names}
    z, parts = zip(*(profile.differences() for profile in profiles.values()), strict=True)
    sizes = np.array([len(values) for values in z])

    def p_values(draws: np.ndarray) -> np.ndarray:
        return chi2.sf(np.add.reduceat(draws**2, sizes.cumsum() - sizes, axis=-1), sizes)

    observed, stacked = p_values(np.concatenate(z)), np.hstack(parts)
    smallest = p_values(null_draws(stacked.T @ stacked)).min(axis=1)
    table = pd.DataFrame([_compare(profile) for profile in profiles.values()], list(profiles))
    table["p_value"] = observed
    adjusted = [share_as_large(-smallest, -p) for p in observed]
    table["p_adjusted"] = np.clip(adjusted, observed, len(observed) * observed)
    table = table.sort_values("p_value", kind="stable").rename_axis("covariate")
    if by_value:
        each = {name: profiles[name].table(profiles[name].values) for name in table.index}
        table = pd.concat(each, names=["covariate"]).drop(columns="se")
    return in_unit(table, trial.outcome.unit)


def _compare(profile: Profile) -> dict:
    each = profile.table(profile.values)
    ends = [0, 1] if len(each) == 2 else [each["benefit"].argmin(), each["benefit"].argmax()]
    low, high = each.index[ends]
    contrast = np.diff(profile.at(profile.values[ends]), axis=0)[0]
    difference, limit = np.diff(each["benefit"].iloc[ends])[0], profile.limit
    direction = "rises" if difference > 0 else "falls"
    if profile.levels:
        direction = f"most in {high if difference > 0 else low}"
    row = {"direction": direction, "low": low, "high": high}
    for name, end in zip(("benefit_low", "benefit_high"), ends, strict=True):
        row |= with_limits(name, *each[["benefit", "se"]].iloc[end], -limit, limit)
    se = np.linalg.norm(profile.influence @ contrast)
    return row | {"difference": difference} | interval(difference, se, -2 * limit, 2 * limit)


def benefit_along(trial: Trial, covariate: Hashable) -> pd.DataFrame:
    """Average `benefit`, with `lower` and `upper` 95% limits, at each value of one covariate.

    It is the mean doubly robust score in each category, or a restricted cubic spline of the scores
    with knots at the 10th, 50th and 90th centiles, over the middle 95% of the patients.

    Examples
    --------
    >>> ht.benefit_along(ht.load_colon(), "female")["benefit"].round(2).tolist()
    [0.17, 0.03]
    """
    check_trial(trial, needs_covariates=True)
    check_choice("covariate", covariate, trial.covariates)
    profile = Profile(trial, Scores(trial), covariate)
    values = np.linspace(*profile.range, 50) if profile.smooth else profile.values
    table = profile.table(values).drop(columns="se").rename_axis([covariate])
    return in_unit(table, trial.outcome.unit)
