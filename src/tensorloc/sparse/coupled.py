"""Algorithm 1: super-resolution over a coarse and a fine dictionary that share their codes."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view

from tensorloc.runtime.errors import InputError
from tensorloc.sparse.coding import sparse_code
from tensorloc.sparse.dictionary import learn_dictionary
from tensorloc.tensor.algebra import t_product
from tensorloc.tensor.arrays import Device, checked, shape_of

_PATCHES_AT_ONCE = 2**15


@dataclass(frozen=True, eq=False)
class CoupledDictionaries:
    """A coarse signal that is `coarse * A` stands for the fine signal `fine * A`."""

    coarse: np.ndarray
    fine: np.ndarray
    penalty: float

    def translate(self, signals: np.ndarray, iterations: int = 50, device: Device = None) -> np.ndarray:
        """The fine signals that coarse ones stand for."""
        codes = sparse_code(signals, self.coarse, self.penalty, iterations, device=device)
        return t_product(self.fine, codes, device)


def learn_coupled(
    coarse: np.ndarray,
    fine: np.ndarray,
    atoms: int,
    penalty: float,
    rounds: int = 20,
    *,
    seed: int = 0,
    device: Device = None,
) -> CoupledDictionaries:
    """Dictionaries for pairs of signals, `m x n x k` and `m' x n x k`.

    Dictionaries learned apart would not share codes, so one is learned on the stacked pairs and then split.
    """
    pairs = checked(coarse=coarse, fine=fine)
    if pairs[0].shape[1:] != pairs[1].shape[1:]:
        raise InputError(
            f"coarse signals of {shape_of(coarse)} do not pair with fine ones of {shape_of(fine)}"
        )
    stacked = torch.cat(pairs).numpy()
    both = learn_dictionary(stacked, atoms, penalty, rounds, seed=seed, device=device).dictionary
    # Coding sees only the coarse rows, so the penalty shrinks with their share of the atoms.
    share = float(np.square(both[: len(coarse)]).sum() / np.square(both).sum())
    return CoupledDictionaries(both[: len(coarse)], both[len(coarse) :], penalty * share)


def cut_patches(volume: np.ndarray, size: int, tube_axis: int = 1) -> np.ndarray:
    """Every `size x size` patch of an `H x W x C` volume, as signals, in the order of their corners.

    With tubes along axis 0 or 1, each channel of a patch is a signal of `size x size`. With tubes along
    axis 2, which is the paper's form, a whole patch is one signal of `size² x C`.
    """
    if tube_axis not in (0, 1, 2):
        raise InputError(f"the tube axis is {tube_axis}, but must be 0, 1 or 2")
    if volume.ndim != 3 or not 1 <= size <= min(volume.shape[:2]):
        raise InputError(f"patches of {size} x {size} do not fit a volume of {shape_of(volume)}")
    windows = sliding_window_view(volume, (size, size), (0, 1)).transpose(_ORDER[tube_axis])
    return windows.reshape((size * size, -1, volume.shape[2]) if tube_axis == 2 else (size, -1, size))


_ORDER = {0: (4, 0, 1, 2, 3), 1: (3, 0, 1, 2, 4), 2: (3, 4, 0, 1, 2)}
"""From a window view's axes (corner row, corner column, channel, row, column) to those of signals."""


def patch_means(signals: np.ndarray, tube_axis: int) -> np.ndarray:
    """Each channel's mean over its patch. Dictionaries describe what is left without it."""
    return signals.mean(axis=0 if tube_axis == 2 else (0, 2), keepdims=True)


def super_resolve(
    estimate: np.ndarray,
    dictionaries: CoupledDictionaries,
    measured: np.ndarray | None = None,
    tube_axis: int = 1,
    iterations: int = 50,
    device: Device = None,
) -> np.ndarray:
    """Sharpen `estimate`, a coarse `H x W x C` volume that has been interpolated onto the fine grid.

    Each patch is coded over the coarse dictionary and rebuilt over the fine one, and overlaps are averaged.
    Entries of `measured` that are not NaN are then put back.
    """
    checked(estimate=estimate)
    if measured is not None and measured.shape != estimate.shape:
        raise InputError(
            f"measurements of {shape_of(measured)} do not fit an estimate of {shape_of(estimate)}"
        )
    height, width, channels = estimate.shape
    size = round(len(dictionaries.coarse) ** (0.5 if tube_axis == 2 else 1))
    total, count = np.zeros(estimate.shape), np.zeros((height, width, 1))
    band = max(1, _PATCHES_AT_ONCE // (width * channels))
    for top in range(0, max(1, height - size + 1), band):
        part = estimate[top : top + band + size - 1]
        signals = cut_patches(part, size, tube_axis)
        means = patch_means(signals, tube_axis)
        rebuilt = dictionaries.translate(signals - means, iterations, device) + means
        rows, columns = len(part) - size + 1, width - size + 1
        shape, order = np.array([rows, columns, channels, size, size]), list(_ORDER[tube_axis])
        windows = rebuilt.reshape(shape[order]).transpose(np.argsort(order))
        for i, j in np.ndindex(size, size):
            covered = np.s_[top + i : top + i + rows, j : j + columns]
            total[covered] += windows[..., i, j]
            count[covered] += 1
    return total / count if measured is None else np.where(np.isnan(measured), total / count, measured)
