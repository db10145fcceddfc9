"""The t-SVD: an SVD of each Fourier slice."""

import numpy as np
import torch
from torch import Tensor

from tensorloc.runtime.errors import InputError
from tensorloc.tensor.arrays import Array, Device, checked, device_for, like
from tensorloc.tensor.fourier import from_slices, multiplicity, to_slices


def t_svd(tensor: Array, rank: int | None = None, device: Device = None) -> tuple[Array, Array, Array]:
    """`U`, `S` and `V` with `T = U * S * Vᵀ`, of `m x r x k`, `r x r x k` and `n x r x k`.

    `r` is `min(m, n)`. A smaller `rank` gives the best approximation of that tubal rank.
    """
    if rank is not None and rank < 1:
        raise InputError(f"the rank is {rank}, but must be at least 1")
    t = checked(tensor=tensor)[0].to(device_for(tensor, device))
    m, n, k = t.shape
    slices, r = to_slices(t), min(m, n, rank or m)
    u, v = slices.new_empty(len(slices), m, r), slices.new_empty(len(slices), n, r)
    s = slices.new_empty(len(slices), 1, r)
    # Real slices need real factors: the inverse transform would drop the phase of complex ones.
    real = multiplicity(k) == 1
    for which, matrices in (real, slices[real].real), (~real, slices[~real]):
        left, values, right = (factor[..., :r].to(slices.dtype) for factor in _svd(matrices))
        u[which], s[which], v[which] = left, values[:, None], right
    diagonal = torch.diag_embed(from_slices(s, k)[0].T, dim1=0, dim2=1)
    return like(tensor, from_slices(u, k)), like(tensor, diagonal), like(tensor, from_slices(v, k))


def _svd(matrices: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """`U`, the singular values and `V`. LAPACK is much faster on tall matrices than on wide ones."""
    if matrices.shape[1] < matrices.shape[2]:
        return _svd(matrices.mH)[::-1]
    if matrices.is_cuda or matrices.requires_grad:
        u, s, vh = torch.linalg.svd(matrices, full_matrices=False)
    else:  # NumPy's LAPACK takes a quarter less time than PyTorch's.
        u, s, vh = map(torch.from_numpy, np.linalg.svd(matrices.numpy(force=True), full_matrices=False))
    return u, s, vh.mH


def tube_norms(tensor: Array, device: Device = None) -> Array:
    """The norms of the diagonal tubes of `S`, largest first. Their squares sum to `‖T‖²`."""
    t = checked(tensor=tensor)[0].to(device_for(tensor, device))
    k = t.shape[2]
    squares = torch.linalg.svdvals(to_slices(t)) ** 2
    return like(tensor, (multiplicity(k).to(squares) @ squares / k).sqrt())


def tubal_rank(tensor: Array, device: Device = None) -> int:
    """The number of tubes of `S` that rounding cannot explain."""
    norms = torch.as_tensor(tube_norms(tensor, device))
    return int((norms > norms[0] * max(tensor.shape) * torch.finfo(norms.dtype).eps).sum())
