"""The answer to a scan."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tensorloc.runtime.floors import FloorKey
from tensorloc.runtime.geo import GeoTransform

OK = "ok"
EMPTY = "unknown: nothing heard"
NO_KNOWN_AP = "unknown: no known AP"
ELSEWHERE = "unknown: not a surveyed place"
STATUSES = (OK, EMPTY, NO_KNOWN_AP, ELSEWHERE)


@dataclass(frozen=True)
class Fix:
    """A position in metres with its 90% error radius. Unless `status` is "ok", all else is None.

    A label that the survey did not have is None too, and so are the degrees unless it was in degrees.
    """

    status: str
    x: float | None = None
    y: float | None = None
    floor: str | None = None
    building: str | None = None
    radius: float | None = None
    latitude: float | None = None
    longitude: float | None = None

    @classmethod
    def at(cls, xy: np.ndarray, key: FloorKey, radius: float, geo: GeoTransform | None) -> "Fix":
        x, y = xy.tolist()
        degrees = geo.degrees(xy).tolist() if geo else ()
        return cls(OK, x, y, key.floor or None, key.building or None, float(radius), *degrees)


@dataclass(frozen=True, eq=False)
class Fixes:
    """Many fixes as arrays. `status` indexes `STATUSES` and `floor` indexes `floors`.

    A refused scan has NaN in `xy` and `radius`, and -1 in `floor`.
    """

    status: np.ndarray
    xy: np.ndarray
    floor: np.ndarray
    radius: np.ndarray
    floors: tuple[FloorKey, ...]
    geo: GeoTransform | None = None

    @classmethod
    def unanswered(cls, count: int, floors: tuple[FloorKey, ...], geo: GeoTransform | None = None) -> "Fixes":
        """Fixes to fill in, each saying at first that nothing was heard."""
        status, floor = np.full(count, STATUSES.index(EMPTY)), np.full(count, -1)
        return cls(status, np.full((count, 2), np.nan), floor, np.full(count, np.nan), floors, geo)

    def put(self, rows: np.ndarray, part: "Fixes") -> None:
        self.status[rows], self.xy[rows] = part.status, part.xy
        self.floor[rows], self.radius[rows] = part.floor, part.radius

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, row: int) -> Fix:
        if self.status[row]:
            return Fix(STATUSES[self.status[row]])
        return Fix.at(self.xy[row], self.floors[self.floor[row]], self.radius[row], self.geo)

    def __iter__(self) -> Iterator[Fix]:
        return (self[row] for row in range(len(self)))
