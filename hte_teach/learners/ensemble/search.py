"""Score thousands of shapes as additions to a fitted model, without refitting it."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from hte_teach.learners.ensemble.shapes import CURVES, STEPS, Factor, Shape, evaluate, is_subgroup
from hte_teach.solvers.newton import Regression

# Before seeing the data: the chance of each kind of shape, shared among its members.
SHAPE_CHANCE = {"line": 0.5, "step": 0.17, "curve": 0.17, "pair": 0.16}
FINE, COARSE = np.arange(2, 39) / 40, np.array([0.15, 0.3, 0.5, 0.7, 0.85])  # where knots may lie
TIE_BREAK = 0.1  # of a patient, so that a centile never falls exactly between two cuts
STEP_SIZE, SMALLEST_SIZE = 0.5, 0.25  # the SD that a step counts as, and the least for any shape
PROMISING = -1.0  # log odds above which a shape is tried in part of the patients
MOST_PAIRED = 12
BLOCK = 4096  # patients scored at a time, so that the work stays in the processor's cache


class Lead(NamedTuple):
    """A shape that may be worth fitting, with the prior SD of its coefficient."""

    log_odds: float
    log_chance: float
    sd: float
    shape: Shape


class Search:
    """Shapes of the columns of Z, times `multiplier`. Only the first `bent` may leave the line."""

    def __init__(self, Z: np.ndarray, multiplier: np.ndarray, bent: int) -> None:
        self.Z, self.multiplier = Z, multiplier
        self.fine, self.coarse, self.middle = (
            [_cuts(column, centiles) for column in np.sort(Z[:, :bent], axis=0).T]
            for centiles in (FINE, COARSE, [0.5])
        )

    def leads(self, design: np.ndarray, sds: np.ndarray, fit: Regression, sd: float) -> list[Lead]:
        """Shapes to add to `fit`, whose terms have prior `sds`, with the best odds first."""
        root = np.sqrt(fit.information)
        fitted = np.column_stack([root, design * root[:, None]])
        inner = fitted.T @ fitted + np.diag(np.append(1e-9, sds**-2))
        basis = fitted @ np.linalg.inv(np.linalg.cholesky(inner)).T
        # A shape is scored from weighted sums of its values and of their squares.
        even, scaled = np.full(len(root), 1 / len(root)), self.multiplier * root
        self.for_sums = np.vstack([even, fit.residual * self.multiplier, basis.T * scaled])
        self.for_squares, self.sd = np.vstack([even, scaled**2]), sd
        self.found: dict[str, dict[Shape, tuple]] = {kind: {} for kind in SHAPE_CHANCE}

        promise = self._score("line", [(Factor(j),) for j in range(self.Z.shape[1])])
        for j in np.flatnonzero([len(cuts) > 1 for cuts in self.fine]).tolist():
            steps: list[Shape] = [(Factor(j, "above", cut),) for cut in self.fine[j]]
            curves: list[Shape] = [(Factor(j, *k),) for k in product(CURVES, self.coarse[j])]
            promise[j] = max(promise[j], *self._score("step", steps), *self._score("curve", curves))
        columns = [j for j, cuts in enumerate(self.middle) if cuts]
        paired = sorted(sorted(columns, key=lambda j: -promise[j])[:MOST_PAIRED])
        halves = [self._halves(j) for j in paired]
        self._score("pair", [pair for two in combinations(halves, 2) for pair in product(*two)])
        for kinds in (["line", "step", "curve"], ["pair"], ["pair"]):
            best = [lead for lead in self._ranked(kinds) if lead.shape[0].column in columns][:1]
            if best and best[0].log_odds > PROMISING:
                self._score("pair", list(self._variations(best[0].shape, paired)))
        return self._ranked(list(SHAPE_CHANCE))

    def _score(self, kind: str, shapes: list[Shape]) -> np.ndarray:
        """Each shape's score test, turned into a log Bayes factor by a normal prior."""
        shapes = [shape for shape in shapes if shape not in self.found[kind]]
        sums, squares = (np.zeros((len(w), len(shapes))) for w in (self.for_sums, self.for_squares))
        for start in range(0, len(self.Z), BLOCK):
            rows = slice(start, start + BLOCK)
            values = evaluate(shapes, self.Z[rows])
            sums += self.for_sums[:, rows] @ values
            squares += self.for_squares[:, rows] @ np.square(values, out=values)
        (mean, slope), explained, (mean_square, total) = sums[:2], sums[2:], squares
        size = np.sqrt(np.maximum(mean_square - mean**2, SMALLEST_SIZE**2))
        size = np.where([is_subgroup(shape) for shape in shapes], STEP_SIZE, size)
        sd = self.sd / (np.ones(len(shapes)) if kind == "line" else size)  # lines are standardised
        spread = 1 + sd**2 * np.maximum(total - (explained**2).sum(axis=0), 0)
        evidence = (slope**2 * sd**2 / spread - np.log(spread)) / 2
        self.found[kind].update(zip(shapes, zip(evidence, sd, strict=True), strict=True))
        return evidence

    def _ranked(self, kinds: list[str]) -> list[Lead]:
        leads = []
        for kind in kinds:
            shapes = self.found[kind]
            chance = np.log(SHAPE_CHANCE[kind] / max(len(shapes), 1))
            for shape, (odds, sd) in shapes.items():
                leads.append(Lead(odds + chance, chance, sd, shape))
        return sorted(leads, reverse=True)

    def _halves(self, j: int) -> list[Factor]:
        sides = [Factor(j, side, self.middle[j][0]) for side in STEPS]
        return [Factor(j), *sides] if len(self.fine[j]) > 1 else sides

    def _variations(self, shape: Shape, columns: list[int]) -> Iterator[Shape]:
        """A single shape on one side of a step in another column; or a pair with a step moved."""
        for kept in shape:
            sides = [kept._replace(form=side) for side in STEPS] if kept.form in STEPS else [kept]
            others = columns if len(shape) == 1 else [factor.column for factor in shape]
            for j in set(others) - {kept.column}:
                cuts = self.coarse[j] if len(shape) == 1 else self.fine[j]
                steps = [Factor(j, *step) for step in product(STEPS, cuts)]
                yield from (tuple(sorted(pair)) for pair in product(sides, steps))


def _cuts(ascending: np.ndarray, centiles: np.ndarray | list[float]) -> list[float]:
    """Points halfway between neighbouring values, as near to these centiles as ties allow."""
    below = np.flatnonzero(np.diff(ascending) > 1e-9) + 1  # how many lie below each possible cut
    if not len(below):
        return []
    wanted = np.array(centiles) * len(ascending) + TIE_BREAK
    nearest = np.unique(below[np.searchsorted((below[:-1] + below[1:]) / 2, wanted)])
    return ((ascending[nearest - 1] + ascending[nearest]) / 2).tolist()
