"""The error to expect at a place, from the held-out survey points around it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial import KDTree

from tensorloc.evaluation.metrics import errors

if TYPE_CHECKING:
    from tensorloc.training import Training

NEIGHBOURS = 16
PRIOR_POINTS = 0.5
"""The site's mean error counts as this many points, so that one unlucky scan does not paint a room red."""


def mean_by_square(xy: np.ndarray, side: float, *more: np.ndarray) -> np.ndarray:
    """The mean x, y and `more` of the points in each occupied square, as a row a square."""
    square = np.unique(np.round((xy - xy.min(axis=0)) / side), axis=0, return_inverse=True)[1].ravel()
    sums = np.column_stack([np.bincount(square, column) for column in (*xy.T, *more)])
    return sums / np.bincount(square)[:, None]


@dataclass(frozen=True, eq=False)
class ExpectedError:
    """`spots[floor]` holds rows of x, y and the mean held-out error there. `usual` is the site's mean."""

    spots: dict[int, np.ndarray]
    usual: float

    @classmethod
    def of(cls, training: "Training") -> "ExpectedError":
        truth, cell = training.survey.take(training.held_out_rows), training.model.cell
        error = errors(training.held_out, truth)
        placed = ~np.isnan(error)
        spots = {}
        for floor in np.unique(truth.floor[placed]).tolist():
            rows = placed & (truth.floor == floor)
            spots[floor] = mean_by_square(truth.xy[rows], cell, error[rows])
        return cls(spots, max(float(error[placed].mean()), 0.01) if spots else cell)

    def at(self, floor: int, xy: np.ndarray) -> np.ndarray:
        """Metres. A Gaussian mean, as wide as the site's error or the gaps between held-out points."""
        spots = self.spots.get(floor)
        if spots is None:
            return np.full(len(xy), self.usual)
        distance, nearest = KDTree(spots[:, :2]).query(xy, range(1, min(NEIGHBOURS, len(spots)) + 1))
        width = np.maximum(self.usual, distance[:, :1])
        weight = np.exp(-0.5 * (distance / width) ** 2)
        total = (weight * spots[nearest, 2]).sum(axis=1) + PRIOR_POINTS * self.usual
        return total / (weight.sum(axis=1) + PRIOR_POINTS)
