"""Describe the patients so that nobody can be picked out: no extremes, and no tiny cells."""

import re
from copy import copy

import numpy as np
import pandas as pd

from hte_teach.data.covariates import Encoder, distinct_columns
from hte_teach.data.trial import Trial

FEWEST = 5  # patients that a count may show
POOLED = "other categories"


def count(number: int) -> str:
    return f"fewer than {FEWEST}" if 0 < number < FEWEST else f"{number:,}"


def without_rare_categories(trial: Trial) -> Trial:
    """The trial with each covariate's smallest categories pooled; without it, if one is left."""
    columns = {}
    for name in trial.covariates:
        column = pd.Series(trial.coded(name))
        if name in trial.encoder.levels or column.nunique() <= 2:
            sizes = pd.crosstab(column, trial.treated).min(axis=1).sort_values(kind="stable")
            rare = sizes.index[(sizes < FEWEST) | (sizes.cumsum().shift() < FEWEST)]
            if len(rare) == len(sizes):
                continue
            if levels := trial.encoder.levels.get(name):
                names = [POOLED if k in rare else level for k, level in enumerate(levels)]
                order = sorted(dict.fromkeys(names), key=POOLED.__eq__)
                column = pd.Categorical(np.array(names)[column.astype(int)], order)
        elif (column != column.mode()[0]).sum() < 2 * FEWEST:
            continue
        columns[name] = column
    shown, frame = copy(trial), pd.DataFrame(columns)
    shown.covariates, shown.encoder = list(columns), Encoder(frame, list(columns))
    shown.X = shown.encoder.transform(frame)
    shown._distinct = distinct_columns(shown.X)
    return shown


def baseline_table(shown: Trial) -> pd.DataFrame:
    """For each arm: n (%) in each category, or the median and quartiles of the recorded values."""
    rows, arms = {}, {"control": ~shown.treated, "treated": shown.treated}
    for name in shown.covariates:
        x, levels = shown.coded(name), dict(enumerate(shown.encoder.levels.get(name, [])))
        levels = {1: "yes"} if name in shown.encoder.flags else levels
        for code, level in levels.items():
            inside = [x[arm] == code for arm in arms.values()]
            rows[name, level] = [f"{each.sum():,} ({each.mean():.0%})" for each in inside]
        if not levels:
            recorded = shown.data[name].notna().to_numpy()
            quartiles = [np.quantile(x[a & recorded], [0.5, 0.25, 0.75]) for a in arms.values()]
            rows[name, ""] = ["{} ({} to {})".format(*map(number, q)) for q in quartiles]
    return pd.DataFrame(rows, list(arms)).T.rename_axis(["covariate", "category"])


def number(value: float) -> str:
    """Three figures, and never an exponent."""
    small = np.format_float_positional(value, 3, fractional=False, trim="-")
    text = f"{value:,.0f}" if abs(value) >= 100 else small
    return text.replace("-", "−")


def without_rare_terms(model: pd.DataFrame, trial: Trial, shown: Trial) -> pd.DataFrame:
    """The rows of a fitted model that name no category which `shown` hides."""
    hidden = set(trial.encoder.names) - set(shown.encoder.names)
    common = {f"{name}={k}" for name, levels in shown.encoder.levels.items() for k in levels}
    pattern = "|".join(rf"(?<!\w){re.escape(name)}(?!\w)" for name in hidden - common)
    return model[~model.index.str.contains(pattern)] if pattern else model
