"""A trained model, and locating scans with it."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorloc.runtime.atlas import Atlas, Region
from tensorloc.runtime.files import write_atomically
from tensorloc.runtime.fix import ELSEWHERE, EMPTY, NO_KNOWN_AP, STATUSES, Fix, Fixes
from tensorloc.runtime.floors import FloorKey
from tensorloc.runtime.geo import GeoTransform
from tensorloc.runtime.heard import Heard
from tensorloc.runtime.network import Network
from tensorloc.runtime.posterior import Posterior
from tensorloc.runtime.refusal import Likeliest, is_elsewhere, strangeness
from tensorloc.runtime.scans import NOT_HEARD, Scans, heard_in
from tensorloc.runtime.sheet import Sheet

if TYPE_CHECKING:
    from tensorloc.runtime.tracking import Tracker

SLAB = 2048
"""Scans that are sorted into regions together, which bounds memory."""


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A site's radio map and localizer. It is safe to share between threads.

    `radio_of_ap` gives each of `aps` its radio, which several BSSIDs may share. `radius_weights` turn
    a posterior into a 90% radius. `summary` is what training measured.
    """

    aps: tuple[str, ...]
    radio_of_ap: np.ndarray
    floors: tuple[FloorKey, ...]
    sheets: tuple[Sheet, ...]
    network: Network
    radius_weights: np.ndarray
    geo: GeoTransform | None = None
    summary: dict[str, Any] = field(default_factory=dict)

    def locate(self, scan: Mapping[str, float | None]) -> Fix:
        """Locate one scan, given as `{AP name: dBm}`."""
        readings = heard_in(scan)
        radio = np.array(list(map(self._radio_named.get, readings, repeat(-1))), np.intp)
        dbm = np.array(list(readings.values()), np.float32)
        heard = Heard.of_one(radio, dbm)
        if not heard.radio.size:
            return Fix(NO_KNOWN_AP if readings else EMPTY)
        posterior, features, expected = self._posterior(heard, self._atlas.region_of(heard))
        if is_elsewhere(heard.level, expected, strangeness(1, np.zeros(len(dbm), np.intp), radio, dbm))[0]:
            return Fix(ELSEWHERE)
        floor, xy, spread = posterior.estimate()
        return Fix.at(xy[0], self.floors[floor[0]], self.radius(spread, features)[0], self.geo)

    def locate_many(self, scans: Scans) -> Fixes:
        """Locate a batch, from `tensorloc.read_scans` or `Scans.from_dicts`."""
        fixes, radio_of = Fixes.unanswered(len(scans), self.floors, self.geo), self.radios_of(scans)
        for start in range(0, len(scans), SLAB):
            rows = np.arange(start, min(start + SLAB, len(scans)))
            slab = scans.take(rows)
            self._answer(fixes, rows, slab.row, radio_of[slab.ap], slab.dbm)
        return fixes

    def locate_with_posteriors(self, scans: Scans) -> tuple[Fixes, list[tuple[np.ndarray, Posterior]]]:
        """A small batch's fixes, and the posteriors behind them with their rows."""
        fixes, radio = Fixes.unanswered(len(scans), self.floors, self.geo), self.radios_of(scans)[scans.ap]
        return fixes, self._answer(fixes, np.arange(len(scans)), scans.row, radio, scans.dbm)

    def tracker(self) -> "Tracker":
        """A filter for one phone's scans as they come."""
        from tensorloc.runtime.tracking import Tracker

        return Tracker(self)

    def track(self, scans: Scans) -> Fixes:
        """Locate one phone's scans, filtered over `scans.time`."""
        from tensorloc.runtime.tracking import track

        return track(self, scans)

    def radio_map(self, floor: int = 0) -> tuple[np.ndarray, tuple[str, ...], np.ndarray]:
        """The fine map of `floors[floor]`: cell centres, the APs heard there, and dBm as cells x APs."""
        sheets = [sheet for sheet in self.sheets if sheet.floor == floor]
        aps = np.flatnonzero(np.isin(self.radio_of_ap, np.concatenate([sheet.radios for sheet in sheets])))
        blocks = []
        for sheet in sheets:
            levels = np.zeros((self.radios, np.count_nonzero(sheet.support)), np.uint8)
            levels[sheet.radios] = sheet.levels()
            blocks.append(levels[self.radio_of_ap[aps]].T + np.float32(NOT_HEARD))
        xy = np.concatenate([sheet.xy() for sheet in sheets])
        return xy, tuple(self.aps[ap] for ap in aps), np.concatenate(blocks)

    def to_bytes(self) -> bytes:
        from tensorloc.runtime.modelfile import pack

        return pack(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.to_bytes())

    @cached_property
    def radios(self) -> int:
        return int(self.radio_of_ap.max()) + 1

    @property
    def cell(self) -> float:
        return self.sheets[0].cell

    def radios_of(self, scans: Scans) -> np.ndarray:
        """The radio of each of `scans.aps`, or -1 for a stranger."""
        return np.array([self._radio_named.get(name, -1) for name in scans.aps], np.intp)

    def hear(self, scans: Scans) -> Heard:
        return Heard.of(len(scans), scans.row, self.radios_of(scans)[scans.ap], scans.dbm)

    def posteriors(self, heard: Heard) -> Iterator[tuple[np.ndarray, Posterior, np.ndarray, Likeliest]]:
        """Chunks of rows, each with what `_posterior` gives for them."""
        for rows, chunk, region in self._atlas.chunks(heard):
            yield rows, *self._posterior(chunk, region)

    def radius(self, spread: np.ndarray, features: np.ndarray) -> np.ndarray:
        """The 90% error radius, from a posterior's expected distance and the network's features."""
        weights = self.radius_weights
        return np.exp(weights[0] + features @ weights[2:]) * spread ** weights[1]

    def __reduce__(self) -> tuple[Any, ...]:
        """Between processes a model travels as its file, without its caches."""
        from tensorloc.runtime.modelfile import unpack

        return unpack, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<Model of {len(self.floors)} floors and {len(self.aps)} APs>"

    def _posterior(self, heard: Heard, region: Region) -> tuple[Posterior, np.ndarray, Likeliest]:
        """With the network's features, and the map's levels at the likeliest cell."""
        cells, levels = region.shortlist(heard)
        silent_sums = self._silent_sums(region).take(cells, axis=0)
        probability, features = self.network.score(heard.level, levels, silent_sums, region.log_prior[cells])
        xy = region.xy.take(cells, axis=1)
        scan, best = np.arange(len(cells)), probability.argmax(axis=1)
        expected = Likeliest(levels[scan, :, best], region.levels.take(cells[scan, best], axis=1).T)
        return Posterior(region.origin, xy, region.floor[cells], probability, self.cell), features, expected

    def _answer(
        self, fixes: Fixes, rows: np.ndarray, row: np.ndarray, radio: np.ndarray, dbm: np.ndarray
    ) -> list[tuple[np.ndarray, Posterior]]:
        """Fill `rows` of `fixes` from single readings, of which `row` counts from 0."""
        fixes.status[rows[row]] = STATUSES.index(NO_KNOWN_AP)
        heard = Heard.of(len(rows), row, radio, dbm)
        strangers = strangeness(len(rows), row, radio, dbm)
        posteriors = []
        for chunk, posterior, features, expected in self.posteriors(heard):
            posteriors.append((chunk, posterior))
            floor, xy, spread = posterior.estimate()
            level = heard.level[chunk, : expected.heard.shape[1]]
            elsewhere = is_elsewhere(level, expected, strangers[chunk])
            at = rows[chunk]
            fixes.status[at], fixes.floor[at], fixes.xy[at] = 0, floor, xy
            fixes.radius[at] = self.radius(spread, features)
            if elsewhere.any():
                at = at[elsewhere]
                fixes.status[at], fixes.floor[at] = STATUSES.index(ELSEWHERE), -1
                fixes.xy[at] = fixes.radius[at] = np.nan
        return posteriors

    @cached_property
    def _radio_named(self) -> dict[str, int]:
        return dict(zip(self.aps, self.radio_of_ap.tolist(), strict=True))

    @cached_property
    def _atlas(self) -> Atlas:
        return Atlas(self.sheets, self.radios)

    @cached_property
    def _silent_sums(self) -> Any:
        network = self.network
        return lru_cache(256)(lambda region: network.silent_sums(region.level_counts()))


def load(path: str | os.PathLike[str]) -> Model:
    """Open a `.tloc` file."""
    from tensorloc.runtime.modelfile import read

    return read(path)
