"""Filling a map by the paper's Algorithms 1 and 2 alone, with no network."""

import numpy as np

from tensorloc.sparse.coupled import cut_patches, learn_coupled, patch_means, super_resolve
from tensorloc.upsampling.holes import Holes

SIZE = 5
ATOMS = {0: 12, 1: 12, 2: 40}
PENALTY = 2.7
"""In units of kriging's root-mean-square error, since what lies below that is mostly noise."""
_PATCHES = 12_000


def fill_sparsely(holes: Holes, tube_axis: int, seed: int) -> np.ndarray:
    """Learn how kriged patches differ from measured ones, and rebuild each kriged patch accordingly."""
    rng = np.random.default_rng(seed)
    shown, kriged, answer = holes.rehearsal(rng)
    size = min(SIZE, *answer.shape[:2])
    # The best examples are patches with many cells that were hidden and none that is unknown.
    worth = 1.0 * np.isnan(shown[:, :, :1]) - 3 * np.isnan(answer[:, :, :1])
    worth = cut_patches(worth, size, 2).sum(axis=0)[:, 0]
    good = np.flatnonzero(worth >= min(1, np.quantile(worth, 0.9)))
    corners = rng.permutation(good)[: max(50, _PATCHES // answer.shape[2])]
    row, column = np.divmod(corners, answer.shape[1] - size + 1)

    def examples(volume: np.ndarray) -> np.ndarray:
        windows = (volume[i : i + size, j : j + size] for i, j in zip(row, column, strict=True))
        return np.concatenate([cut_patches(w, size, tube_axis) for w in windows], axis=1, dtype=np.float32)

    coarse, fine = examples(kriged), examples(np.where(np.isnan(answer), kriged, answer))
    errors = (fine - coarse)[fine != coarse]
    penalty = PENALTY * float(np.linalg.norm(errors)) / max(1, len(errors)) ** 0.5
    means = patch_means(coarse, tube_axis)
    dictionaries = learn_coupled(
        coarse - means, fine - means, ATOMS[tube_axis], penalty, seed=seed, device=holes.device
    )
    first = holes.kriged().astype(np.float32)
    sharp = super_resolve(first, dictionaries, holes.dbm, tube_axis, device=holes.device)
    return sharp.clip(np.nanmin(holes.dbm))
