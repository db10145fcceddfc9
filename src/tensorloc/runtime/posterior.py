"""Where scans may have been taken, and the one place that sums that up."""

from dataclasses import dataclass

import numpy as np

MEDIAN_STEPS = 3
OTHER_FLOORS_WITHIN = 8  # cells


@dataclass(frozen=True, eq=False)
class Posterior:
    """Scan `i` was taken at `origin + xy[:, i, j]` on `floor[i, j]` with `probability[i, j]`."""

    origin: np.ndarray
    xy: np.ndarray
    floor: np.ndarray
    probability: np.ndarray
    cell: float

    def estimate(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The likeliest floor, the geometric median on it, and the expected distance from there.

        Cells on other floors have a say only from nearby: a scan that may be one floor up is still
        about the same place, whereas the next building is not.
        """
        floor, say = self.floor[:, 0], self.probability
        if (self.floor == floor[:, None]).all():
            centre, distance = self._mean(say)
        else:
            floor = self._likeliest_floor()
            on_floor = self.floor == floor[:, None]
            centre, distance = self._mean(say * on_floor)
            far = np.square(np.square(distance / (OTHER_FLOORS_WITHIN * self.cell)))
            say = say / (1 + far * ~on_floor)
        for _ in range(MEDIAN_STEPS):  # Weiszfeld's iteration
            centre, distance = self._mean(say / distance)
        return floor, centre.T + self.origin, np.vecdot(self.probability, distance)

    def _likeliest_floor(self) -> np.ndarray:
        scans, floors = len(self.floor), int(self.floor.max()) + 1
        votes = self.floor + np.arange(0, scans * floors, floors)[:, None]
        totals = np.bincount(votes.ravel(), self.probability.ravel(), scans * floors)
        return totals.reshape(scans, floors).argmax(axis=1)

    def _mean(self, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A weighted mean of the cells, and their distances from it, blunted by a cell's extent."""
        centre = np.vecdot(self.xy, weight) / np.add.reduce(weight, 1)
        offset = self.xy - centre[:, :, None]
        offset *= offset
        return centre, np.sqrt(offset[0] + offset[1] + self.cell**2 / 2)
