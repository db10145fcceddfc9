"""Where scans may have been taken, and the one place that sums that up."""

from dataclasses import dataclass

import numpy as np

MEDIAN_STEPS = 4


@dataclass(frozen=True, eq=False)
class Posterior:
    """Scan `i` was taken at `origin + xy[:, i, j]` on `floor[i, j]` with `probability[i, j]`."""

    origin: np.ndarray
    xy: np.ndarray
    floor: np.ndarray
    probability: np.ndarray
    cell: float

    def estimate(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The likeliest floor, the geometric median on it, and the expected distance from there."""
        scans, floors = len(self.floor), int(self.floor.max()) + 1
        votes = self.floor + floors * np.arange(scans)[:, None]
        floor = np.bincount(votes.ravel(), self.probability.ravel(), scans * floors)
        floor = floor.reshape(scans, floors).argmax(axis=1)
        on_floor = weight = self.probability * (self.floor == floor[:, None])
        for _ in range(MEDIAN_STEPS):  # Weiszfeld's steps from the mean, blunted by a cell's extent
            centre = np.vecdot(self.xy, weight) / weight.sum(axis=1)
            offset = self.xy - centre[:, :, None]
            offset *= offset
            distance = np.sqrt(offset[0] + offset[1] + self.cell**2 / 2)
            weight = on_floor / distance
        return floor, centre.T + self.origin, np.vecdot(self.probability, distance)
