"""The localizer's forward pass. `localizer/network.py` is its trainable twin."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from tensorloc.runtime.pyramid import LEVELS

SCAN_KNOTS = (7, 14, 20, 26, 33, 40, 48, 57, 70)
MAP_KNOTS = (0, 8, 15, 22, 29, 36, 44, 53, 62, 72)


def _hats(knots: tuple[int, ...]) -> np.ndarray:
    """Weights that interpolate linearly between knots, as levels x knots."""
    return np.column_stack([np.interp(np.arange(LEVELS), knots, hat) for hat in np.eye(len(knots))])


MAP_HATS = _hats(MAP_KNOTS).astype(np.float32)
# "Not heard" is a case of its own for a scan, and not the faintest of readings.
SCAN_HATS = np.column_stack([np.arange(LEVELS) == 0, _hats(SCAN_KNOTS)]).astype(np.float32)
SCAN_HATS[0, 1:] = 0


@dataclass(frozen=True, eq=False)
class Network:
    """Scores a scan against map cells, with the same weights for every radio and every cell.

    `log_table` gives a few channels for each pair of a scan's level and the map's. Their sums over the
    radios, as logarithms, feed three 1 x 1 convolutions, which also see the sums at the best-matching cells.
    """

    log_table: np.ndarray  # scan knots x map knots x channels
    direct: np.ndarray  # channels
    first: np.ndarray  # channels x width
    context: np.ndarray  # channels x width
    first_bias: np.ndarray
    second: np.ndarray  # width x narrower width
    second_bias: np.ndarray
    last: np.ndarray

    def weights(self) -> list[np.ndarray]:
        return [getattr(self, field.name) for field in fields(self)]

    @cached_property
    def _table(self) -> np.ndarray:
        knots = np.exp(self.log_table)
        knots[0, 0] = 0  # a radio that neither has counts for nothing
        return MAP_HATS @ np.tensordot(SCAN_HATS, knots, 1)

    @cached_property
    def _gain_from_hearing(self) -> np.ndarray:
        return (self._table - self._table[0]).reshape(LEVELS * LEVELS, -1)

    def silent_sums(self, level_counts: np.ndarray) -> np.ndarray:
        """The sums, as cells x channels, for a scan that hears nothing. Hearing a radio amends them."""
        return level_counts @ self._table[0]

    def score(
        self, scan_levels: np.ndarray, map_levels: np.ndarray, silent_sums: np.ndarray, log_prior: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's probability, as scans x cells, and the features of the best matches."""
        scans, radios, cells = map_levels.shape
        gains = self._gain_from_hearing.take((scan_levels * LEVELS)[:, :, None] + map_levels, axis=0)
        sums = (np.ones(radios, np.float32) @ gains.reshape(scans, radios, -1)).reshape(scans, cells, -1)
        sums += silent_sums
        features = np.log(np.maximum(sums, 0, out=sums) + np.float32(0.1)).transpose(0, 2, 1)

        logits = self.direct @ features + log_prior
        best = features @ _softmax(logits)[:, :, None]
        hidden = self.first.T @ features
        hidden += self.context.T @ best + self.first_bias[:, None]
        hidden = self.second.T @ np.maximum(hidden, 0, out=hidden)
        hidden += self.second_bias[:, None]
        logits += self.last @ np.maximum(hidden, 0, out=hidden)
        return _softmax(logits), best[:, :, 0]


def _softmax(logits: np.ndarray) -> np.ndarray:
    # The floor keeps clear of subnormal numbers, which are slow.
    odds = np.exp(np.maximum(logits - np.maximum.reduce(logits, 1, keepdims=True), -40))
    return odds / np.add.reduce(odds, 1, keepdims=True)
