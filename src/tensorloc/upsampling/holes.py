"""A map's holes as the generator sees them, and lessons that put such holes where the answer is known."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from tensorloc.gan.patches import UNIT, Neighbourhoods
from tensorloc.gan.training import Lesson
from tensorloc.upsampling.maps import not_heard_level
from tensorloc.upsampling.streaks import Streaks

NEIGHBOURS = 28
_PATTERNS = 20_000
_ENTRIES_AT_ONCE = 2**18


@dataclass(frozen=True)
class Variogram:
    """Signal that decorrelates over `length` cells down and `stretch` times as many across, under `noise`."""

    length: float = 8.0
    stretch: float = 1.0
    noise: float = 0.3

    def weights(self, offset: Tensor) -> Tensor:
        """Ordinary kriging's weights, for places x neighbours x (rows, columns) from the place."""
        scaled = offset / (self.length * torch.tensor([1, self.stretch], device=offset.device))
        y, x = scaled.unbind(2)
        covariance = (-torch.hypot(y[:, None] - y[..., None], x[:, None] - x[..., None])).exp()
        covariance.diagonal(dim1=1, dim2=2).add_(self.noise)
        sides = torch.stack([(-torch.hypot(y, x)).exp(), torch.ones_like(y)], 2)
        simple, mean = torch.linalg.solve(covariance, sides).unbind(2)
        return simple + mean * ((1 - simple.sum(1)) / mean.sum(1))[:, None]


class Holes:
    """A map whose cells are each measured for all APs or for none, with kriging tuned to it.

    Lessons copy the pattern of measured cells around a hole onto a measured cell. `stride` is 1 where the map
    has fine parts to copy it onto, and larger where the pattern must be enlarged to fit a coarse lattice.
    It is 0 where the cells are too scattered for either, and each is simply left out from among the others.
    """

    def __init__(self, dbm: np.ndarray, device: torch.device, variogram: Variogram | None = None) -> None:
        self.dbm, self.device, self.floor = dbm, device, not_heard_level(dbm)
        self.known = ~np.isnan(dbm[:, :, 0])
        self.tree = KDTree(np.argwhere(self.known))
        self.cells = torch.as_tensor(np.argwhere(self.known), device=device)
        self.holes = torch.as_tensor(np.argwhere(~self.known), device=device)
        self.levels = self.to_levels(dbm[self.known])
        # The border answers for all that lies outside the map.
        self._row_of = torch.full((len(dbm) + 2, dbm.shape[1] + 2), -1, device=device)
        self._row_of[tuple(self.cells.T + 1)] = torch.arange(len(self.cells), device=device)
        self._last = torch.tensor(self._row_of.shape, device=device) - 1
        self.variogram, self.stride = variogram or Variogram(), 0
        if variogram is None and len(self.cells) >= 8:
            self._tune()

    def to_levels(self, dbm: np.ndarray) -> Tensor:
        return torch.as_tensor((dbm - self.floor) / UNIT, dtype=torch.float32, device=self.device)

    def to_dbm(self, levels: Tensor) -> np.ndarray:
        """Never below the faintest measured value."""
        return levels.clamp(min=self.levels.min()).cpu().numpy().astype(float) * UNIT + self.floor

    def filled(self, levels: Tensor) -> np.ndarray:
        """The map with these levels in its holes."""
        dbm = self.dbm.copy()
        dbm[~self.known] = self.to_dbm(levels)
        return dbm

    def neighbourhoods(self) -> Iterator[Neighbourhoods]:
        """Of all the holes, a part at a time."""
        for holes in self.holes.split(max(16, min(4096, _ENTRIES_AT_ONCE // self.levels.shape[1]))):
            yield self.around(holes)

    def kriged(self) -> np.ndarray:
        return self.filled(torch.cat([near.first for near in self.neighbourhoods()]))

    def around(self, cells: Tensor) -> Neighbourhoods:
        index, offset = self._nearest(cells)
        return self._described(cells, index, offset, self.variogram.weights(offset.float()), like=cells)

    def lesson(self, rows: Tensor, count: int, random: torch.Generator) -> Lesson:
        """Up to `count` of the measured cells `rows`, at random, each hidden as a hole is."""
        rows, pattern, index = self._hide(rows, count, random)
        near = self._described(
            self.cells[rows], index, self._offset[pattern], self._weights[pattern], self._models[pattern]
        )
        return near, self.levels[rows]

    def _nearest(self, cells: Tensor, skip: int = 0) -> tuple[Tensor, Tensor]:
        ranks = list(range(1 + skip, min(NEIGHBOURS + skip, len(self.cells)) + 1))
        index = torch.as_tensor(self.tree.query(cells.cpu().numpy(), ranks)[1], device=self.device)
        return index, self.cells[index] - cells[:, None]

    def _described(
        self, cells: Tensor, index: Tensor, offset: Tensor, weights: Tensor, like: Tensor
    ) -> Neighbourhoods:
        """`cells` see only as much of their rows and columns as the holes `like` do."""
        present, index = (index >= 0).float(), index.clamp(min=0)
        # Pixels are cells, unless measurements are so sparse that a patch would hold hardly any.
        pixel = (offset[:, :12].square().sum(2).float().mean(1).sqrt() / 3).clamp(min=1)
        first = self._estimate(index, weights * present)
        near = Neighbourhoods(self.levels, index, offset / pixel[:, None, None], present, first, cells)
        if self.stride != 1:
            return near
        own, seen = (self._rows_at(at[:, None] + self._streaks.offset) for at in (cells, like))
        return replace(near, streaks=self._streaks.along(torch.where(seen >= 0, own, -1)))

    @cached_property
    def _streaks(self) -> Streaks:
        return Streaks(self.levels, self.known)

    def _rows_at(self, cells: Tensor) -> Tensor:
        return self._row_of[(cells + 1).clamp(min=0).minimum(self._last).unbind(-1)]

    def _estimate(self, index: Tensor, weights: Tensor) -> Tensor:
        shares = weights / weights.sum(1, keepdim=True)
        return torch.nn.functional.embedding_bag(index, self.levels, mode="sum", per_sample_weights=shares)

    def _hide(
        self, rows: Tensor, count: int, random: torch.Generator, enough: float = 0.6
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Cells, their patterns, and the rows of their neighbours, with -1 for those not measured."""
        rows = rows[torch.randint(len(rows), (3 * count,), generator=random)]
        if self.stride:
            pattern = torch.randint(len(self._offset), rows.shape, generator=random).to(self.device)
        else:
            pattern = rows
        index = self._rows_at(self.cells[rows, None] + max(1, self.stride) * self._offset[pattern])
        present = (self._weights[pattern].abs() * (index >= 0)).sum(1) / self._weights[pattern].abs().sum(1)
        usable = (present > enough).nonzero()[:count, 0]
        return rows[usable], pattern[usable], index[usable]

    def _tune(self) -> None:
        """Find how lessons can be made, and then the variogram that does best in them."""
        random, everywhere = (
            torch.Generator().manual_seed(0),
            torch.arange(len(self.cells), device=self.device),
        )
        self._models = self.holes[torch.randperm(len(self.holes), generator=random)[:_PATTERNS]]
        self._offset = self._nearest(self._models)[1]
        self._weights = self._all_weights()
        for stride in range(1, 9):
            self.stride = stride
            if len(self._hide(everywhere, 300, random, enough=0.9)[0]) >= 90:
                break
        else:
            self.stride, self._models, self._offset = 0, self.cells, self._nearest(self.cells, skip=1)[1]
            self._weights = self._all_weights()

        rows, pattern, index = self._hide(everywhere, min(2000, len(everywhere)), random, enough=0.9)
        offset = self._offset[pattern].float() * max(1, self.stride)

        def error(variogram: Variogram) -> float:
            estimate = self._estimate(index.clamp(min=0), variogram.weights(offset) * (index >= 0))
            return float((estimate - self.levels[rows]).square().mean().nan_to_num(torch.inf))

        spacing = float(offset[:, 0].norm(dim=1).mean())
        settings = product((2 * spacing, 6 * spacing, 24 * spacing), (0.003, 0.03, 0.1, 0.3, 1.0))
        best = min((Variogram(length, 1.0, noise) for length, noise in settings), key=error)
        stretched = (Variogram(best.length / s**0.5, s, best.noise) for s in (1.0, 0.4, 0.65, 1.5, 2.5))
        self.variogram = min(stretched, key=error)
        self._weights = self._all_weights()

    def _all_weights(self) -> Tensor:
        parts = (self._offset * max(1, self.stride)).float().split(4096)
        return torch.cat([self.variogram.weights(offset) for offset in parts])

    def rehearsal(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Whole-map lessons: the map with more holes like its own, those holes kriged, and the answer.

        A coarse lattice is first closed up, so that it plays the fine map.
        """
        step = max(1, self.stride)
        row, column = (self.cells[rng.integers(len(self.cells))] % step).tolist()
        answer = self.dbm[row::step, column::step]
        hidden = np.roll(~self.known, rng.integers(self.known.shape), (0, 1))[
            : len(answer), : answer.shape[1]
        ]
        if not self.stride:
            hidden = rng.random(hidden.shape) < 0.25
        hidden[tuple(np.argwhere(~np.isnan(answer[:, :, 0]))[0])] = False
        shown = np.where(hidden[:, :, None], np.nan, answer)
        variogram = Variogram(self.variogram.length / step, self.variogram.stretch, self.variogram.noise)
        return shown, Holes(shown, self.device, variogram).kriged(), answer
