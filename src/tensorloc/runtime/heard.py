"""Scans in a model's own terms: whole levels of its radios."""

from dataclasses import dataclass

import numpy as np

from tensorloc.runtime.pyramid import LEVELS
from tensorloc.runtime.scans import NOT_HEARD


@dataclass(frozen=True, eq=False)
class Heard:
    """Scan `i` heard `radio[i, j]` at `level[i, j]` for `j < count[i]`. The rest of its row is level 0."""

    radio: np.ndarray
    level: np.ndarray
    count: np.ndarray

    @classmethod
    def of(cls, scans: int, row: np.ndarray, radio: np.ndarray, dbm: np.ndarray) -> "Heard":
        """From single readings. Those of one radio's BSSIDs are averaged, and radio -1 is left out."""
        known = radio >= 0
        keys, reading = np.unique(row[known] << 32 | radio[known], return_inverse=True)
        mean = np.bincount(reading, dbm[known]) / np.bincount(reading)
        count = np.bincount(keys >> 32, minlength=scans)
        filled = np.arange(count.max(initial=1)) < count[:, None]
        radios, levels = np.zeros((2, *filled.shape), np.intp)
        radios[filled] = keys & 0xFFFFFFFF
        levels[filled] = to_level(mean)
        return cls(radios, levels, count)

    def take(self, rows: np.ndarray) -> "Heard":
        count = self.count[rows]
        width = count.max()
        return Heard(self.radio[rows, :width], self.level[rows, :width], count)


def to_level(dbm: np.ndarray) -> np.ndarray:
    """The level of a reading: rounded half up, and never 0, since it was heard."""
    return np.minimum(np.maximum(dbm + (0.5 - NOT_HEARD), 1), LEVELS - 1).astype(np.intp)
