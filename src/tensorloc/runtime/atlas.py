"""From all the cells of a site to the few hundred that a scan could plausibly come from."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from tensorloc.runtime.heard import Heard
from tensorloc.runtime.pyramid import LEVELS
from tensorloc.runtime.sheet import Sheet, peak_table

SHORTLIST = 192
CHUNK = 32
"""Scans that are scored together: enough to hide NumPy's overhead, few enough to stay in the cache."""

# Whole numbers, so that sums of their products are exact and every platform shortlists the same cells.
STRENGTH = np.floor(np.arange(LEVELS) * np.sqrt(np.arange(LEVELS)) / 4).astype(np.float32)


class Region:
    """Neighbouring sheets, decoded and side by side. The last row of `levels` is an unheard radio."""

    def __init__(self, sheets: Sequence[Sheet], radios: int) -> None:
        present = np.flatnonzero(np.bincount(np.concatenate([sheet.radios for sheet in sheets])))
        self.row_of_radio = np.full(radios, len(present))
        self.row_of_radio[present] = np.arange(len(present))
        places = [sheet.xy() for sheet in sheets]
        counts = [len(xy) for xy in places]
        self.origin = np.array(sheets[0].origin)
        self.xy = np.ascontiguousarray((np.concatenate(places) - self.origin).T, np.float32)
        self.floor = np.repeat([sheet.floor for sheet in sheets], counts)
        self.log_prior = np.concatenate([sheet.log_prior() for sheet in sheets])
        self.levels = np.zeros((len(present) + 1, sum(counts)), np.uint8)
        for sheet, block in zip(sheets, np.split(self.levels, np.cumsum(counts[:-1]), axis=1), strict=True):
            block[self.row_of_radio[sheet.radios]] = sheet.levels()
        self._strength = STRENGTH[self.levels]
        # The small ramp breaks ties between cells that hear the same.
        ramp = (np.arange(sum(counts)) * 389 % 1024 + 1024).astype(np.float32) / 8192
        self._norm = np.sqrt(np.einsum("rc,rc->c", self._strength, self._strength)) + ramp

    def level_counts(self) -> np.ndarray:
        """How many radios have each level, as cells x levels."""
        cells = len(self.floor)
        counts = np.bincount((self.levels + np.arange(cells) * LEVELS).ravel(), minlength=cells * LEVELS)
        return counts.reshape(cells, LEVELS).astype(np.float32)

    def shortlist(self, heard: Heard) -> tuple[np.ndarray, np.ndarray]:
        """The cells most like each scan, and the map's levels there as scans x heard radios x cells."""
        rows, strength = self.row_of_radio[heard.radio], STRENGTH[heard.level]
        scans, cells = len(rows), len(self._norm)
        if cells <= SHORTLIST:
            return np.tile(np.arange(cells), (scans, 1)), self.levels[rows]
        if scans == 1:
            likeness = strength @ self._strength.take(rows[0], axis=0)
        else:  # one product, over the radios that any of them heard
            dense = np.zeros((scans, len(self.levels)), np.float32)
            np.add.at(dense, (np.arange(scans)[:, None], rows), strength)
            used = dense.any(axis=0)
            likeness = dense[:, used] @ self._strength[used]
        scale = self._norm + np.sqrt(np.vecdot(strength, strength))[:, None]
        scale *= scale
        likeness /= scale
        best = likeness.argpartition(-SHORTLIST, axis=1)[:, -SHORTLIST:]
        # Of equally like cells the first are taken, as on every other platform.
        reach = likeness >= likeness[np.arange(scans), best[:, 0], None]
        if np.count_nonzero(reach) > best.size:
            tied = reach.sum(axis=1) > SHORTLIST
            best[tied] = np.argsort(-likeness[tied], kind="stable")[:, :SHORTLIST]
        return best, self.levels.take((rows * cells)[:, :, None] + best[:, None, :])


class Atlas:
    """A site's sheets. They are decoded when first needed, so one fix costs the same on any site."""

    def __init__(self, sheets: Sequence[Sheet], radios: int) -> None:
        self._peaks = np.ascontiguousarray(peak_table(sheets, radios).T, np.float32)
        groups = sorted({sheet.neighbours for sheet in sheets})
        self._groups = len(groups)
        self._group_of_sheet = np.array([groups.index(sheet.neighbours) for sheet in sheets])
        self._region = lru_cache(256)(lambda group: Region([sheets[i] for i in groups[group]], radios))

    def region_of(self, heard: Heard) -> Region:
        """The region of a single scan."""
        return self._region(int(self._group(heard)[0]) if self._groups > 1 else 0)

    def chunks(self, heard: Heard) -> Iterator[tuple[np.ndarray, Heard, Region]]:
        """Scans that share a region, a chunk at a time, with their rows. Empty scans are left out."""
        group = self._group(heard)
        order = np.lexsort((heard.count, group))
        order = order[heard.count[order] > 0]
        for shared in dict.fromkeys(group[order].tolist()):
            rows = order[group[order] == shared]
            for start in range(0, len(rows), CHUNK):
                chunk = rows[start : start + CHUNK]
                yield chunk, heard.take(chunk), self._region(shared)

    def _group(self, heard: Heard) -> np.ndarray:
        """The neighbours of the sheet whose peaks explain most of each scan."""
        explained = np.minimum(self._peaks[heard.radio], heard.level[:, :, None], dtype=np.float32)
        return self._group_of_sheet[(explained * explained).sum(axis=1).argmax(axis=1)]
