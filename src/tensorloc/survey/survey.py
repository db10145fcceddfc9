"""A survey: scans at known places."""

from dataclasses import dataclass, replace

import numpy as np

from tensorloc.runtime.floors import FloorKey
from tensorloc.runtime.geo import GeoTransform
from tensorloc.runtime.scans import Scans


@dataclass(frozen=True, eq=False)
class Survey:
    """Scan `i` was taken at `xy[i]` metres on `floors[floor[i]]`.

    It stands on `line[i]` of `files[file[i]]`. `geo` is set where the places were given in degrees.
    `notes` says, a sentence each, what was dropped and why.
    """

    scans: Scans
    xy: np.ndarray
    floor: np.ndarray
    floors: tuple[FloorKey, ...]
    file: np.ndarray
    line: np.ndarray
    files: tuple[str, ...]
    geo: GeoTransform | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        scans: Scans,
        xy: np.ndarray,
        floor: np.ndarray | None = None,
        floors: tuple[FloorKey, ...] = (FloorKey(),),
        name: str = "survey",
    ) -> "Survey":
        """A survey that was made in memory. Its rows are numbered from 1."""
        zeros = np.zeros(len(scans), int)
        floor = zeros if floor is None else floor
        return cls(scans, np.asarray(xy, float), floor, floors, zeros, np.arange(len(scans)) + 1, (name,))

    def __len__(self) -> int:
        return len(self.scans)

    def take(self, rows: np.ndarray) -> "Survey":
        """The scans picked by an index array or a mask. `floors` and the AP list stay as they are."""
        return replace(
            self,
            scans=self.scans.take(rows),
            xy=self.xy[rows],
            floor=self.floor[rows],
            file=self.file[rows],
            line=self.line[rows],
        )

    def used_floors_only(self) -> "Survey":
        used, floor = np.unique(self.floor, return_inverse=True)
        return replace(self, floor=floor, floors=tuple(self.floors[index] for index in used))

    def point(self) -> np.ndarray:
        """For each scan, a number from 0 that the scans at the same place share."""
        return np.unique(np.column_stack([self.floor, self.xy]), axis=0, return_inverse=True)[1].ravel()

    def where(self, row: int) -> str:
        """The file and row of a scan, for messages."""
        return f"{self.files[self.file[row]]}, row {self.line[row]}"
