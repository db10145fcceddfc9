"""A floor's scans, averaged at each surveyed place."""

from dataclasses import dataclass

import numpy as np

from tensorloc.runtime.scans import NOT_HEARD, Scans


def to_power(dbm: np.ndarray) -> np.ndarray:
    """The scale on which readings are averaged: squared, so that a missed one drags a mean down less."""
    return np.maximum(dbm - NOT_HEARD, 0) ** 2


def to_dbm(power: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(power, 0)) + NOT_HEARD


@dataclass(frozen=True, eq=False)
class FloorPoints:
    """`dbm[i, a]` is the mean reading of `aps[a]` over the `count[i]` scans at `xy[i]`, or NOT_HEARD.

    `heard[i, a]` is the share of those scans that heard it.
    """

    aps: tuple[str, ...]
    xy: np.ndarray
    dbm: np.ndarray
    count: np.ndarray
    heard: np.ndarray

    @classmethod
    def of(cls, scans: Scans, xy: np.ndarray, merge_within: float = 0.01) -> "FloorPoints":
        """Average the scans that share a square of side `merge_within` metres, over the APs heard."""
        squares = np.round((xy - xy.min(axis=0)) / merge_within)
        point = np.unique(squares, axis=0, return_inverse=True)[1].ravel()
        count = np.bincount(point)
        aps, column = np.unique(scans.ap, return_inverse=True)
        power, heard = np.zeros((2, len(count), len(aps)), np.float32)
        at = point[scans.row], column
        share = (1 / count[at[0]]).astype(np.float32)
        np.add.at(power, at, share * to_power(scans.dbm))
        np.add.at(heard, at, share)
        centres = np.column_stack([np.bincount(point, axis) for axis in xy.T]) / count[:, None]
        return cls(tuple(scans.aps[ap] for ap in aps), centres, to_dbm(power), count, heard)

    def __len__(self) -> int:
        return len(self.xy)

    def take(self, rows: np.ndarray) -> "FloorPoints":
        return FloorPoints(self.aps, self.xy[rows], self.dbm[rows], self.count[rows], self.heard[rows])
