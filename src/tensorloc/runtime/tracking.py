"""Following one phone: a Gaussian-sum filter whose measurement is each scan's posterior over the map.

It keeps three beliefs: the phone stands still, it walks, or it has just turned up where the last scan put it.
Each is carried forward both standing and walking, the six forecasts are weighed against every shortlisted
cell, and the results are merged into three again.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

import numpy as np

from tensorloc.runtime.errors import InputError
from tensorloc.runtime.fix import Fix, Fixes
from tensorloc.runtime.posterior import Posterior
from tensorloc.runtime.scans import Scans

if TYPE_CHECKING:
    from tensorloc.runtime.model import Model

# Seconds.
LONGEST_GAP = 90.0  # after which the track starts afresh
SHORTEST_GAP = 0.001
UNKNOWN_GAP = 5.0  # assumed where a time is missing, or equals the last
KEEPS_STANDING = 25.0
KEEPS_WALKING = 150.0
KEEPS_HEADING = 15.0
BETWEEN_JUMPS = 300.0  # to another floor, or further than anyone walks

SPEED_VARIANCE = 0.75  # (m/s)² along each axis
DRIFT = 0.05  # m² a second, of someone who stands
SHARPNESS = 1.5  # a power on the scan's posterior, whose tails the filter has its own terms for
BLUR = 0.15  # of the scan's radius: how far a cell's evidence reaches
WILD = 0.04  # share of scans that say nothing of the place
WILD_REACH = 8.0  # of the scan's radius: how far those land, and jumps too
WILD_FLOOR = 0.1
FIRST_ROUGHNESS, ROUGHNESS_RATE, LEAST_NOISE = 0.7, 0.2, 0.1
RADIUS_POWER = 0.15  # well under 1, since successive scans share most of their error

SLAB = 1024


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Weighted Gaussians. `mean[i]` is (position, velocity) x (x, y); both axes share `covariance[i]`."""

    weight: np.ndarray
    mean: np.ndarray
    covariance: np.ndarray

    @classmethod
    def at(cls, xy: np.ndarray, probability: np.ndarray, blur: float, weight: float) -> "Beliefs":
        """One belief, from one scan alone."""
        centre = xy @ probability
        variance = ((xy - centre[:, None]) ** 2).sum(axis=0) @ probability / 2 + blur
        covariance = [[variance, 0], [0, SPEED_VARIANCE]]
        return cls(np.array([weight]), np.array([[centre, (0, 0)]]), np.array([covariance]))

    def __add__(self, other: "Beliefs") -> "Beliefs":
        return Beliefs(*map(np.concatenate, zip(vars(self).values(), vars(other).values(), strict=True)))

    def forecast(self, gap: float) -> "Beliefs":
        """The three beliefs as if the phone now stood, then the three as if it walked."""
        changed = 1 - math.exp(-gap / KEEPS_STANDING - gap / KEEPS_WALKING)
        starts = changed * KEEPS_WALKING / (KEEPS_STANDING + KEEPS_WALKING)
        stops = changed - starts
        chance = np.array([[1 - starts, stops, stops], [starts, 1 - stops, 1 - stops]])

        # A walker's velocity is an Ornstein-Uhlenbeck process. One who stands may set off in any direction.
        kept = math.exp(-gap / KEEPS_HEADING)
        reach = KEEPS_HEADING * (1 - kept)
        wander = 2 * KEEPS_HEADING * (gap - reach) - reach * reach
        motion = np.array([[[[1, 0], [0, 0]]], [[[1, reach], [0, kept]]]])
        noise = SPEED_VARIANCE * np.array(
            [
                [[[DRIFT * gap / SPEED_VARIANCE, 0], [0, 1]]],
                [[[wander, reach * (1 - kept)], [reach * (1 - kept), 1 - kept * kept]]],
            ]
        )
        mean, covariance = motion @ self.mean, motion @ self.covariance @ motion.mT + noise
        return Beliefs((chance * self.weight).ravel(), mean.reshape(6, 2, 2), covariance.reshape(6, 2, 2))

    def merged(self) -> "Beliefs":
        """Each three of six beliefs as one, with the same mean and covariance."""
        weight = self.weight.reshape(2, 3).sum(axis=1)
        share = self.weight.reshape(2, 3, 1, 1) / weight[:, None, None, None]
        means = self.mean.reshape(2, 3, 2, 2)
        mean = (share * means).sum(axis=1)
        apart = means - mean[:, None]
        covariance = (share * (self.covariance.reshape(2, 3, 2, 2) + apart @ apart.mT / 2)).sum(axis=1)
        return Beliefs(weight, mean, covariance)


class Roughness:
    """How much of a scan's spread is noise that changes from scan to scan.

    Filtering removes only that part. Where single fixes already form a smooth line, their error is the
    map's, and smoothing them further would only add lag.
    """

    def __init__(self, xy: np.ndarray) -> None:
        self._before, self._last = xy, xy
        self._gap = self._spread = 0.0
        self._mean = FIRST_ROUGHNESS

    def share(self, xy: np.ndarray, spread: float, gap: float) -> float:
        """From how far each fix lies off the line between its neighbours, given the next one."""
        if self._gap:
            between = (self._before * gap + xy * self._gap) / (gap + self._gap)
            off_line = min(math.dist(between, self._last) / self._spread, 2)
            self._mean += ROUGHNESS_RATE * (off_line - self._mean)
        self._before, self._last, self._gap, self._spread = self._last, xy, gap, spread
        return min(LEAST_NOISE + self._mean, 1)


class Tracker:
    """Filters one phone's scans. Make one with `Model.tracker` for each phone."""

    _beliefs: Beliefs
    _floors: np.ndarray
    _roughness: Roughness
    _answer: tuple[int, np.ndarray, float]

    def __init__(self, model: "Model") -> None:
        self._model = model
        self._time = math.nan
        self._scan: dict[str, float] | None = None

    def update(self, scan: Mapping[str, float | None], time: float | str | datetime | None = None) -> Fix:
        """The fix after one more scan, taken at `time`: seconds, ISO 8601 text or a datetime.

        A refused scan is answered as `locate` answers it, and a repeat of the last one gets the last fix.
        Neither changes the track. It starts afresh after a long gap, or when time goes back.
        """
        return self._follow(Scans.from_dicts([scan]), [_seconds(time)])[0]

    def _follow(self, scans: Scans, times: list[float]) -> Fixes:
        fixes, chunks = self._model.locate_with_posteriors(scans)
        posteriors = dict(_one_by_one(chunks))
        for row in np.flatnonzero(fixes.status == 0).tolist():
            if (scan := scans[row]) != self._scan:
                gap = times[row] - self._time
                gap = gap if abs(gap) >= SHORTEST_GAP else UNKNOWN_GAP  # NaN fails the test too
                if self._scan is not None and 0 < gap < LONGEST_GAP:
                    self._step(posteriors[row], float(fixes.radius[row]), gap)
                else:
                    self._start(posteriors[row], float(fixes.radius[row]))
                    self._answer = int(fixes.floor[row]), fixes.xy[row].copy(), float(fixes.radius[row])
                self._scan = scan
                self._time = self._time if math.isnan(times[row]) else times[row]
            fixes.floor[row], fixes.xy[row], fixes.radius[row] = self._answer
        return fixes

    def _start(self, scan: Posterior, radius: float) -> None:
        xy, probability, self._floors = self._evidence(scan, np.ones(len(self._model.floors)))
        third = Beliefs.at(xy, probability, (BLUR * radius) ** 2, 1 / 3)
        self._beliefs = third + third + third
        self._roughness = Roughness(scan.estimate()[1][0])

    def _step(self, scan: Posterior, radius: float, gap: float) -> None:
        _, fix, spread = scan.estimate()
        noise = self._roughness.share(fix[0], float(spread[0]), gap)
        # The posterior, drawn in towards its fix until it is as wide as the noise.
        scan = replace(scan, origin=fix[0], xy=noise * (scan.xy + (scan.origin - fix[0])[:, None, None]))

        jump, blur = 1 - math.exp(-gap / BETWEEN_JUMPS), (BLUR * noise * radius) ** 2
        floors = self._floors + jump
        xy, probability, votes = self._evidence(scan, floors)
        ahead = self._beliefs.forecast(gap)

        # The chances that a forecast meets a cell, that the scan is wild, and that the phone has jumped.
        position, variance = ahead.mean[:, 0, :, None], ahead.covariance[:, 0, 0] + blur
        offset = xy - position
        squared = (offset * offset).sum(axis=1)
        near = np.exp(np.maximum(squared / (-2 * variance[:, None]), -40))
        meets = near * probability * (ahead.weight / variance)[:, None]
        anywhere = (WILD_REACH * radius) ** -2
        wild, jumped = ahead.weight * (WILD * anywhere), jump / (1 - jump) * anywhere
        met = meets.sum(axis=1)
        weight = met + wild
        total = weight.sum() + jumped

        # Kalman's update of each forecast, averaged over the cells that it may have met.
        gain = ahead.covariance[:, :, :1] / variance[:, None, None]
        shift = np.vecdot(offset, meets[:, None]) / weight[:, None]
        scatter = (np.vecdot(squared, meets) / 2 - met * variance) / weight - np.vecdot(shift, shift) / 2
        mean = ahead.mean + gain * shift[:, None]
        covariance = ahead.covariance + gain * gain.mT * scatter[:, None, None]
        jumped /= total
        self._beliefs = Beliefs(weight / total, mean, covariance).merged()
        self._beliefs += Beliefs.at(xy, probability, blur, jumped)

        floors *= votes + WILD_FLOOR
        self._floors = (1 - jumped) * floors / floors.sum() + jumped * votes

        # The median of every outcome, unlike their mean, stays put while a wild scan is in the minority.
        places = np.concatenate([*(position + gain[:, :1] * offset), position[:, :, 0].T, xy], axis=1)
        chances = np.concatenate([meets.ravel() / total, wild / total, jumped * probability])[None]
        outcomes = Posterior(np.zeros(2), places[:, None], np.zeros(chances.shape, int), chances, scan.cell)
        _, centre, spread = outcomes.estimate()
        narrowing = float(spread[0] / scan.estimate()[2][0])
        self._answer = int(self._floors.argmax()), centre[0], radius * narrowing**RADIUS_POWER

    @staticmethod
    def _evidence(scan: Posterior, floors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A scan's cells, their probabilities given the odds of `floors`, and its own vote on the floor."""
        probability = scan.probability[0].astype(float) ** SHARPNESS
        votes = np.bincount(scan.floor[0], probability, len(floors))
        probability *= floors[scan.floor[0]]
        return scan.xy[:, 0] + scan.origin[:, None], probability / probability.sum(), votes / votes.sum()


def track(model: "Model", scans: Scans) -> Fixes:
    """What a new tracker answers to each of the scans, in their order."""
    tracker, fixes = Tracker(model), Fixes.unanswered(len(scans), model.floors, model.geo)
    times = np.full(len(scans), np.nan) if scans.time is None else scans.time
    for start in range(0, len(scans), SLAB):
        rows = np.arange(start, min(start + SLAB, len(scans)))
        fixes.put(rows, tracker._follow(scans.take(rows), times[rows].tolist()))
    return fixes


def _one_by_one(chunks: list[tuple[np.ndarray, Posterior]]) -> Iterator[tuple[int, Posterior]]:
    for rows, chunk in chunks:
        for at, row in enumerate(rows.tolist()):
            one = slice(at, at + 1)
            xy, floor, probability = chunk.xy[:, one], chunk.floor[one], chunk.probability[one]
            yield row, Posterior(chunk.origin, xy, floor, probability, chunk.cell)


def _seconds(time: float | str | datetime | None) -> float:
    if isinstance(time, datetime):
        return time.timestamp()
    try:
        return math.nan if time is None else float(time)
    except (TypeError, ValueError):
        try:
            return datetime.fromisoformat(str(time)).timestamp()
        except ValueError:
            raise InputError(f"the time {time!r} is neither seconds nor ISO 8601") from None
