"""Are the arms alike? The part of exchangeability that data can show."""

from typing import Any

import numpy as np
import pandas as pd

from hte_teach.data.trial import Trial, check_trial
from hte_teach.effects import subgroups


def balance_table(trial: Trial, by: Any = None) -> pd.DataFrame:
    """Each covariate's mean in the `control` and `treated` arms, and `smd`, the standardised gap.

    With `propensity=`, `weighted_smd` is the gap that weighting leaves. Both divide by the same
    standard deviation, pooled over the unweighted arms. Beyond 0.1 is usually called imbalance,
    although chance alone gives about 2 / sqrt(patients).

    `by`, as in `subgroup_effects`, repeats the table within groups.

    Examples
    --------
    >>> ht.balance_table(ht.load_gbsg()).loc["meno", ["smd", "weighted_smd"]].round(1).abs().tolist()
    [0.6, 0.0]
    """
    check_trial(trial, needs_covariates=True)
    if by is None:
        return _balance(trial)
    codes, labels = subgroups(trial, by)
    tables = [_balance(trial.take(codes == k)) for k in range(len(labels))]
    return pd.concat(tables, keys=list(labels), names=[labels.name, "covariate"])


def _balance(trial: Trial) -> pd.DataFrame:
    control, treated = trial.take(~trial.treated), trial.take(trial.treated)
    table = pd.DataFrame({"control": control.design.mean(), "treated": treated.design.mean()})
    spread = np.sqrt((control.design.var() + treated.design.var()) / 2)
    spread = spread.mask(trial.design.max() == trial.design.min(), np.inf)  # a constant is balanced
    table["smd"] = (table["treated"] - table["control"]) / spread
    if not trial.randomised:
        means = [arm.weights @ arm.X / arm.weights.sum() for arm in (control, treated)]
        table["weighted_smd"] = (means[1] - means[0]) / spread
    return table.rename_axis("covariate") + 0  # a constant's gap is never -0.0
