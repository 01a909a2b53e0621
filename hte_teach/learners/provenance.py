"""Notice predictions that come from a fit to the same patients, so that validation can refuse them."""

from collections import deque

import numpy as np
import pandas as pd

SAMPLE = 200  # rows that are remembered, as checksums


class Seen:
    """Recognises rows of numbers that it was shown, among others that may be alike by chance."""

    def __init__(self, X: np.ndarray, index: pd.Index, sample: int = SAMPLE) -> None:
        rows, step = _checksums(X), len(X) // SAMPLE + 1
        distinct, counts = np.unique(rows, return_counts=True)
        self.size, self.total = len(X), rows.sum() if len(distinct) > 2 else None
        self.labelled = (rows[::step] + _labels(index[::step]))[:sample]
        self.unique = distinct[counts == 1][::step][:sample]
        # How many of those would one new patient match by chance? Good and Turing's estimate.
        twins = 2 * (np.sum(counts == 2) + 1) / (np.sum(counts == 1) + 1)
        self.chance = len(self.unique) * twins / len(X)

    def among(self, X: np.ndarray, index: pd.Index) -> np.ndarray:
        """True for the rows that it recognises, if there are more than chance explains."""
        return self.among_checksums(_checksums(X), _labels(index))

    def among_checksums(self, rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
        if rows.sum() == self.total:  # the same table, in any order
            return np.ones(len(rows), dtype=bool)
        found, *shifted = (
            np.isin(np.roll(rows, shift) + labels, self.labelled)
            for shift in (0, 1, len(rows) // 2)
        )
        if _beyond_chance(found.sum(), max(each.sum() for each in shifted)):
            return found
        found = np.isin(rows, self.unique)  # the rows may have been numbered again
        return found & _beyond_chance(len(np.unique(rows[found])), self.chance * len(rows))


def _beyond_chance(found: float, expected: float) -> bool:
    return bool(found > 1.5 * expected + 4 * np.sqrt(expected + 1))


def _checksums(X: np.ndarray) -> np.ndarray:
    columns = np.arange(1, 2 * X.shape[1], 2, dtype=np.uint64)
    return pd.util.hash_array(X.ravel()).reshape(X.shape) @ columns


def _labels(index: pd.Index) -> np.ndarray:
    return pd.util.hash_array(index.to_flat_index().to_numpy(), categorize=False)


# A mark in `attrs` survives rounding and arithmetic, but not a table's column or a file. So the
# latest marked values are remembered too, to the six decimals that `export_benefit` keeps.
_MARKED: deque[Seen] = deque(maxlen=100)
_TOTALS: set[np.uint64 | None] = set()  # of all that were ever marked, to know them when whole


def _values(benefit: pd.Series) -> np.ndarray:
    return benefit.to_numpy(dtype=float).round(6)[:, None]


def mark(table: pd.DataFrame, own: np.ndarray | None = None) -> pd.DataFrame:
    """A copy of the table, marked as in-sample: all of it, or its `own` rows.

    A `benefit` that is the same for everyone needs no mark.
    """
    benefit, marked = table["benefit"] if own is None else table["benefit"][own], table.copy()
    if np.ptp(benefit) > 0:
        marked.attrs["in_sample"] = own is None or tuple(_labels(benefit.index).tolist())
        coarse = benefit.nunique() < len(benefit) / 2  # others would too often agree by chance
        _MARKED.append(Seen(_values(benefit), benefit.index, sample=0 if coarse else SAMPLE))
        _TOTALS.add(_MARKED[-1].total)
    return marked


def is_marked(benefit: pd.Series) -> bool:
    marked, labels = benefit.attrs.get("in_sample", ()), _labels(benefit.index)
    if marked is True or np.isin(labels, np.array(marked, np.uint64)).any():
        return True
    rows = _checksums(_values(benefit))
    return rows.sum() in _TOTALS or any(
        seen.among_checksums(rows, labels).any() for seen in _MARKED
    )
