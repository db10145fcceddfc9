"""Cross-validation that keeps neighbouring scans together."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator, GroupKFold

from tensorloc.evaluation.targets import Targets
from tensorloc.runtime.errors import InputError

BLOCKS_PER_SPLIT = 8


class SpatialBlockKFold(BaseCrossValidator):
    """K-fold over squares of `block` metres, each of which runs through all the floors.

    Splitting by row tests on near copies of training scans. Places come from `y`, as `FingerprintLocator`
    takes it. Without `block`, the squares are the largest that give each split about eight.
    """

    def __init__(self, n_splits: int = 5, block: float | None = None, random_state: Any = 0) -> None:
        self.n_splits, self.block, self.random_state = n_splits, block, random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        xy = Targets.of(y).metres()
        if self.block is not None and not self.block > 0:
            raise InputError(f"a block must be more than 0 m wide, not {self.block}")
        square = _squares(xy, self.block or _default_block(xy, BLOCKS_PER_SPLIT * self.n_splits))
        if square.max() + 1 < self.n_splits:
            raise InputError(
                f"{self.n_splits} splits need as many blocks; the places fill {square.max() + 1}"
            )
        return GroupKFold(self.n_splits, shuffle=True, random_state=self.random_state).split(X, groups=square)


def _squares(xy: np.ndarray, side: float) -> np.ndarray:
    return np.unique((xy - xy.min(axis=0)) // side, axis=0, return_inverse=True)[1].ravel()


def _default_block(xy: np.ndarray, blocks: int) -> float:
    places = np.unique(xy, axis=0)
    side = max(float(np.ptp(places, axis=0).max()), 1.0)
    while side > 0.5 and _squares(places, side).max() + 1 < min(blocks, len(places)):
        side /= 1.2
    return side
