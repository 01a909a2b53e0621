"""The causal forest: honest trees that split on differences in benefit."""

from collections.abc import Hashable, Sequence
from functools import partial
from math import ceil
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from hte_teach.data.columns import listed
from hte_teach.data.errors import check_choice, check_count
from hte_teach.data.trial import Trial
from hte_teach.learners.base import Learner, Patients
from hte_teach.learners.r import residuals
from hte_teach.models.scores import benefit_scores
from hte_teach.repeat import repeat
from hte_teach.solvers.linear import independent_columns, robust_fit
from hte_teach.solvers.wald import interval, p_value

BAG = 4  # trees that share half of the patients; the spread between bags gives the intervals
MOST_PER_TREE = 10_000
SPLITTING = 0.6  # the share of a tree's patients who choose its splits
# Bags also differ because their trees are rough. grf takes all of that out of the variance. We keep
# this share of it, since trees are roughest where the forest smooths benefit most.
ROUGHNESS_KEPT = 2 / 3


class HonestTree(NamedTuple):
    """Splits chosen on some patients, and in each leaf two means from other patients."""

    splits: Any
    means: np.ndarray  # of weight x benefit, and of weight; 0 in a leaf that nobody filled


class CausalForest(Learner):
    """Honest trees, grown on the R-learner's censoring-corrected residuals.

    Each tree draws half of the patients (10,000 at most). It chooses its splits on 60% of them, and
    estimates benefit in each leaf from the rest. Given no patients, the forest predicts the trial's
    own out of bag, as grf does: from the trees that did not draw them.

    Parameters
    ----------
    model, folds, random_state
        As in `RLearner`.
    trees : int
        Rounded up to a multiple of four. Use a few thousand for intervals that you will publish.
    min_leaf : int, optional
        The fewest patients in a leaf, of those who choose the splits. It grows with the trial.
    n_jobs : int
        Threads; -1 uses every core.

    Attributes
    ----------
    importance_ : Series
        Each covariate's share of the heterogeneity that the top splits found. It sums to 1 even
        when there is none, and favours covariates with many values.

    Examples
    --------
    >>> forest = ht.CausalForest().fit(ht.load_colon())
    >>> round(float(forest.predict_benefit().mean()), 1)  # out of bag
    0.1
    """

    def __init__(
        self,
        model: Any = None,
        *,
        trees: int = 400,
        min_leaf: int | None = None,
        folds: int = 5,
        n_jobs: int = -1,
        random_state: int = 0,
    ) -> None:
        self.model = model
        self.trees = trees
        self.min_leaf = min_leaf
        self.folds = folds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit(self, trial: Trial) -> None:
        check_count("trees", self.trees, 2 * BAG)
        self.trial_, self.drawn_ = trial, min(len(trial) // 2, MOST_PER_TREE)
        usual = round(3.5 * self.drawn_ ** (1 / 3))
        self.min_leaf_ = usual if self.min_leaf is None else self.min_leaf
        check_count("min_leaf", self.min_leaf_, 1)
        self.low_, self.spread_ = trial.X.min(axis=0), np.ptp(trial.X, axis=0)
        averted, treatment = residuals(trial, self.model, self.folds, self.random_state)
        benefit, weight = averted / treatment, treatment**2
        grow = partial(self._grow_bag, trial.order, self._scaled(trial.X), benefit, weight)
        threads = self.n_jobs if self.drawn_ > 500 else 1  # small trees are quicker grown in turn
        bags = range(ceil(self.trees / BAG))
        self.bags_ = list(repeat(grow, bags, "Forest", threads, prefer="threads"))
        gains = sum(_top_gains(tree.splits) for bag in self.bags_ for tree in bag) + 1e-300
        shares = pd.Series(gains / np.sum(gains), trial.encoder.sources, name="importance")
        self.importance_ = shares.groupby(level=0, sort=False).sum()

    def _draw(self, order: np.ndarray, bag: int) -> tuple[np.ndarray, np.random.Generator]:
        rng = np.random.default_rng([self.random_state, bag])
        return rng.choice(order, self.drawn_, replace=False), rng

    def _grow_bag(
        self, order: np.ndarray, X: np.ndarray, benefit: np.ndarray, weight: np.ndarray, bag: int
    ) -> list[HonestTree]:
        drawn, rng = self._draw(order, bag)
        trees = []
        for _ in range(BAG):
            choosing, filling = np.split(rng.permutation(drawn), [int(SPLITTING * len(drawn))])
            tree = DecisionTreeRegressor(min_samples_leaf=self.min_leaf_, random_state=bag)
            with config_context(skip_parameter_validation=True):
                tree.fit(X[choosing], benefit[choosing], weight[choosing], check_input=False)
            leaf, leaves = tree.tree_.apply(X[filling]), tree.tree_.node_count
            totals = [np.bincount(leaf, weight[filling] * x, leaves) for x in (benefit[filling], 1)]
            trees.append(HonestTree(tree.tree_, totals / np.bincount(leaf, None, leaves).clip(1)))
        return trees

    def _scaled(self, X: np.ndarray) -> np.ndarray:
        """Trees compare in single precision, which extreme units would defeat."""
        return np.ascontiguousarray((X - self.low_) / np.where(self.spread_, self.spread_, 1), "f4")

    def _votes(self, X: np.ndarray, out_of_bag: bool) -> Any:
        """For each bag: who may hear it, and their leaves' means, by tree."""
        scaled, order = self._scaled(X), self._own().order if out_of_bag else None

        def one_bag(number: int) -> tuple[np.ndarray, np.ndarray]:
            heard = np.ones(len(X))
            if order is not None:
                heard[self._draw(order, number)[0]] = 0
            means = [tree.means.take(tree.splits.apply(scaled), 1) for tree in self.bags_[number]]
            return heard, heard * np.array(means)

        threads = self.n_jobs if len(X) > 5000 else 1
        return repeat(one_bag, range(len(self.bags_)), "Predictions", threads, prefer="threads")

    def _benefit(self, X: np.ndarray, out_of_bag: bool = False) -> np.ndarray:
        totals: Any = sum(means.sum(axis=0) for _, means in self._votes(X, out_of_bag))
        weighted, weight = totals
        if not weight.all():
            raise ValueError("Some patients get no vote from any tree. Grow more, with trees=.")
        return weighted / weight

    def predict_benefit(self, patients: Patients | None = None) -> pd.Series:
        """Predicted benefit for `patients`; or, out of bag, for the trial's own."""
        if patients is None:
            return self.predict_interval()["benefit"]
        return super().predict_benefit(patients)

    def predict_interval(self, patients: Patients | None = None) -> pd.DataFrame:
        """`benefit`, with `lower` and `upper` 95% limits for the average of patients like each one.

        They allow for noise, and roughly for smoothing. They hold on average over patients, and less
        well where benefit is at its highest or lowest. Without `patients`, they are out of bag.
        """
        who = self._own() if patients is None else patients
        X = self.code(who)
        benefit = self._benefit(X, patients is None)
        bags, weight, between, within = np.zeros((4, len(X)))
        for heard, means in self._votes(X, patients is None):
            errors = means[:, 0] - benefit * means[:, 1]
            bags, weight = bags + heard, weight + means[:, 1].mean(axis=0)
            between += errors.mean(axis=0) ** 2
            within += errors.var(axis=0, ddof=1) / BAG
        variance = np.maximum(between - (1 - ROUGHNESS_KEPT) * within, between / 2)
        return self._with_interval(X, who, benefit, np.sqrt(variance * bags / weight**2))

    def best_linear_projection(self, covariates: Sequence[Hashable] | None = None) -> pd.DataFrame:
        """The straight line closest to true benefit, in these covariates (by default, all).

        It regresses the trial's `benefit_scores`, with robust (HC3) errors, so it holds even if the
        forest is wrong. Returns `estimate`, `lower`, `upper` and `p_value` for each term.
        """
        trial = self._own()
        names = trial.covariates if covariates is None else listed(covariates)
        for name in names:
            check_choice("covariates", name, trial.covariates)
        design = trial.design.loc[:, [name in names for name in trial.encoder.sources]]
        design = design.drop(columns=trial.encoder.reference_levels, errors="ignore")
        design = design.iloc[:, independent_columns(design.to_numpy())]
        scores = benefit_scores(trial, self.model, folds=self.folds, random_state=self.random_state)
        terms = np.column_stack([np.ones(len(trial)), design])
        coef, say, residual = robust_fit(terms, scores.to_numpy())
        se = np.linalg.norm(say.T * residual, axis=1)
        columns = {"estimate": coef} | interval(coef, se) | {"p_value": p_value(coef / se)}
        return pd.DataFrame(columns, ["intercept", *design])

    def _own(self) -> Trial:
        if not hasattr(self, "trial_"):
            raise ValueError(
                "This needs the trial's patients, which a saved forest forgets. Fit it."
            )
        return self.trial_

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "trial_"}


def _top_gains(splits: Any) -> np.ndarray:
    """How much each column's splits explain, those nearest to the root counting most."""
    inner = splits.children_left >= 0
    spread = splits.impurity * splits.weighted_n_node_samples
    gain = spread - spread[splits.children_left] - spread[splits.children_right]
    gain = gain / splits.compute_node_depths() ** 2
    return np.bincount(splits.feature[inner], gain[inner], splits.n_features)
