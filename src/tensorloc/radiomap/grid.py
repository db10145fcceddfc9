"""The radio map: a tensor of dBm on a square grid."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Grid:
    """Cell `(row, column)` has its centre at `origin + cell * (column, row)`, in metres."""

    origin: tuple[float, float]
    cell: float
    shape: tuple[int, int]

    @classmethod
    def around(cls, xy: np.ndarray, cell: float, margin: float) -> "Grid":
        """The grid that covers points and a margin, with a cell centred on their lowest x and y."""
        origin = xy.min(axis=0) - np.ceil(margin / cell) * cell
        columns, rows = np.ceil((xy.max(axis=0) + margin - origin) / cell).astype(int) + 1
        return cls((float(origin[0]), float(origin[1])), cell, (int(rows), int(columns)))

    def centres(self) -> np.ndarray:
        """Every cell's x and y, as rows x columns x 2."""
        row, column = np.indices(self.shape)
        return np.stack([column, row], axis=-1) * self.cell + self.origin

    def position(self, xy: np.ndarray) -> np.ndarray:
        """The fractional row and column of points."""
        return ((xy - self.origin) / self.cell)[..., ::-1]

    def index(self, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The rows and columns of the cells nearest to points."""
        rows, columns = np.round(self.position(xy)).astype(int).clip(0, np.array(self.shape) - 1).T
        return rows, columns


@dataclass(frozen=True, eq=False)
class RadioMap:
    """One floor: `dbm` is rows x columns x APs, with NOT_HEARD where an AP does not reach.

    `measured` marks the cells that hold a survey point, and `walkable` those near enough to one
    for a person to stand there. Other cells carry no estimate.
    """

    grid: Grid
    aps: tuple[str, ...]
    dbm: np.ndarray
    measured: np.ndarray
    walkable: np.ndarray
