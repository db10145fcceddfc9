"""The first estimate between survey points: ordinary kriging, tuned by leave-one-out."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from tensorloc.radiomap.grid import Grid, RadioMap
from tensorloc.radiomap.points import FloorPoints, to_dbm, to_power
from tensorloc.runtime.scans import NOT_HEARD

LENGTHS = (5.0, 10.0, 20.0, 40.0)
NOISES = (0.01, 0.03, 0.1, 0.3, 1.0)
TUNING_POINTS = 400
EXACT_POINTS = 800
NEIGHBOURS = 24


@dataclass(frozen=True)
class Kriging:
    """Signal that decorrelates over `length` metres, under noise that is `noise` times its variance."""

    length: float = 20.0
    noise: float = 0.1

    @classmethod
    def fit(cls, points: FloorPoints) -> "Kriging":
        """The setting that predicts each point best from the others, in the middle of a large floor."""
        if len(points) < 8:
            return cls()
        from_middle = np.linalg.norm(points.xy - np.median(points.xy, axis=0), axis=1)
        sample = points.take(from_middle.argsort(kind="stable")[:TUNING_POINTS])
        settings = [cls(length, noise) for length, noise in product(LENGTHS, NOISES)]
        return min(settings, key=lambda setting: setting._leave_one_out_error(sample))

    def predict(self, points: FloorPoints, xy: np.ndarray) -> np.ndarray:
        """dBm at `xy`, as places x APs."""
        return to_dbm(self.interpolate(points, to_power(points.dbm), xy))

    def interpolate(self, points: FloorPoints, values: np.ndarray, xy: np.ndarray) -> np.ndarray:
        """From a row of values a point to one a place. A large floor is solved in tiles, in linear time."""
        estimate = np.empty((len(xy), values.shape[1]), np.float32)
        for targets, sources in _tiles(points.xy, xy):
            near = points.take(sources)
            weights = cho_solve(cho_factor(self._observed_covariance(near)), values[sources])
            estimate[targets] = self._covariance(xy[targets], near.xy) @ weights
        return estimate

    def _covariance(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        # The constant lets each AP find its own mean level.
        return np.exp(cdist(a, b) / -self.length) + 1.0

    def _observed_covariance(self, points: FloorPoints) -> np.ndarray:
        # Only half of the noise averages out: scans at one point share their fading, phone and hour.
        noise = self.noise * (0.5 + 0.5 / points.count)
        return self._covariance(points.xy, points.xy) + np.diag(noise)

    def _leave_one_out_error(self, points: FloorPoints) -> float:
        precision = np.linalg.inv(self._observed_covariance(points))
        residual = precision @ to_power(points.dbm) / precision.diagonal()[:, None]
        return float(np.mean(residual**2))


def _tiles(sources: np.ndarray, targets: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Groups of targets, each with the few hundred sources that matter to it."""
    pending = [np.arange(len(targets))]
    if len(sources) <= EXACT_POINTS:
        yield pending[0], np.arange(len(sources))
        return
    nearest = KDTree(sources).query(targets, NEIGHBOURS)[1]
    while pending:
        tile = pending.pop()
        near = np.unique(nearest[tile])
        if len(near) <= EXACT_POINTS:
            yield tile, near
        else:
            longer_side = np.ptp(targets[tile], axis=0).argmax()
            pending += np.array_split(tile[targets[tile, longer_side].argsort(kind="stable")], 2)


def first_estimate(points: FloorPoints, grid: Grid, walkable: np.ndarray, kriging: Kriging) -> RadioMap:
    dbm = np.full((*grid.shape, len(points.aps)), NOT_HEARD, np.float32)
    dbm[walkable] = kriging.predict(points, grid.centres()[walkable])
    measured = np.zeros(grid.shape, bool)
    measured[grid.index(points.xy)] = True
    return RadioMap(grid, points.aps, dbm, measured, walkable)
