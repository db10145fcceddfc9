"""`upsample`: a map with holes goes in, and comes back filled."""

from dataclasses import dataclass
from typing import get_args

import numpy as np
import torch

from tensorloc.gan.verdict import Verdict
from tensorloc.progress import Progress, silent
from tensorloc.runtime.errors import InputError
from tensorloc.tensor.arrays import Device, pick_device
from tensorloc.tensor.threads import one_thread
from tensorloc.upsampling.holes import Holes
from tensorloc.upsampling.learned import FEWEST_CELLS, Filler
from tensorloc.upsampling.linear import trilinear
from tensorloc.upsampling.maps import checked_map, sign_of
from tensorloc.upsampling.methods import Method
from tensorloc.upsampling.sparse import fill_sparsely
from tensorloc.upsampling.srgan import SrganFiller


@dataclass(frozen=True, eq=False)
class Upsampled:
    """The filled map, the method that filled it and, for TGAN and SCN, what held-out cells made of it."""

    dbm: np.ndarray
    method: Method
    verdict: Verdict | None = None


@one_thread()
def upsample(
    dbm: np.ndarray,
    factor: int = 1,
    method: Method = "tgan",
    *,
    tube_axis: int = 1,
    effort: float = 1.0,
    seed: int = 0,
    device: Device = None,
    progress: Progress = silent,
) -> Upsampled:
    """Fill the NaN of an `H x W x AP` map. Measured entries come back unchanged.

    With a `factor`, the result is that many times as high and wide, with the input at `[::factor, ::factor]`.
    `tube_axis` is for the method "sparse", and `effort` scales the training of a network.
    A map with too few cells to learn from is kriged.
    """
    if method not in get_args(Method):
        raise InputError(f"the method is {method!r}, but must be one of {', '.join(get_args(Method))}")
    if tube_axis not in (0, 1, 2):
        raise InputError(f"the tube axis is {tube_axis}, but must be 0, 1 or 2")
    if not 0 < effort < np.inf:
        raise InputError(f"the effort is {effort}, but must be above 0")
    device, dbm = pick_device(device), np.asarray(dbm)
    given = checked_map(dbm, factor)
    sign = sign_of(given)
    filled, verdict = _with_whole_cells(sign * given, device), None
    if np.isnan(filled).any() and method == "trilinear":
        filled = trilinear(filled)
    elif np.isnan(filled).any():
        holes = Holes(filled, device)
        if len(holes.cells) < FEWEST_CELLS or not (holes.levels > 0).any() or method == "kriging":
            method, filled = "kriging", holes.kriged()
        elif method == "sparse":
            filled = fill_sparsely(holes, tube_axis, seed)
        elif method == "srgan":
            srgan = SrganFiller(holes, seed, effort)
            for done in srgan.train():
                progress("Training", done, srgan.steps)
            filled = srgan.filled()
        else:
            filler = Filler(holes, "scn" if method == "scn" else "tgan", seed, effort)
            for done in filler.train():
                progress("Training", done, filler.steps)
            verdict = filler.verdict()
            filled = filler.filled(verdict.kept)
    result = (sign * filled).astype(np.float32 if dbm.dtype == np.float32 else np.float64)
    return Upsampled(result if dbm.ndim == 3 else result[:, :, 0], method, verdict)


def _with_whole_cells(dbm: np.ndarray, device: torch.device) -> np.ndarray:
    """Krige, one AP at a time, the entries that are missing from cells where other APs were measured."""
    missing = np.isnan(dbm) & ~np.isnan(dbm).all(axis=2, keepdims=True)
    variogram = None
    for ap in np.flatnonzero(missing.any(axis=(0, 1))):
        alone = Holes(dbm[:, :, ap, None], device, variogram)
        variogram = alone.variogram
        for cells in torch.as_tensor(np.argwhere(missing[:, :, ap]), device=device).split(4096):
            dbm[(*cells.cpu().numpy().T, ap)] = alone.to_dbm(alone.around(cells).first)[:, 0]
    return dbm
