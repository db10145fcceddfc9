"""The t-product and its companions. Each takes NumPy arrays or torch tensors, and returns the same kind."""

import numpy as np
import torch
from torch import Tensor

from tensorloc.runtime.errors import InputError
from tensorloc.tensor.arrays import Array, Device, checked, device_for, like, shape_of
from tensorloc.tensor.fourier import LONGEST_SHORT_TUBE, from_slices, real_transforms, to_slices

_CHUNK = 2**16


def t_product(a: Array, b: Array, device: Device = None) -> Array:
    """`A * B`, of `m x r x k` and `r x n x k`: a matrix product of tubes, convolved circularly."""
    left, right = (tensor.to(device_for(a, device)) for tensor in checked(a=a, b=b))
    if left.shape[1:] != right.shape[::2]:
        raise InputError(
            f"cannot multiply {shape_of(left)} by {shape_of(right)}: they must be m x r x k and r x n x k"
        )
    return like(a, multiply(left, right))


def multiply(a: Tensor, b: Tensor) -> Tensor:
    """The t-product, unchecked."""
    (m, r, k), n = a.shape, b.shape[1]
    if k <= LONGEST_SHORT_TUBE:
        left, right, back = real_transforms(k, a.dtype, a.device)
        slices = (left @ a.reshape(-1, k).T).view(-1, m, r)

        def times(part: Tensor) -> Tensor:
            products = slices @ (right @ part.reshape(-1, k).T).view(len(right), r, -1)
            return (back @ products.flatten(1)).view(k, m, -1).permute(1, 2, 0)
    else:
        slices = to_slices(a)

        def times(part: Tensor) -> Tensor:
            return from_slices(slices @ to_slices(part), k)

    # Narrow chunks stay in the cache, but must be wide enough to repay reading all of `a` for each.
    width = n if a.is_cuda else max(32, min(m, r) // 2, _CHUNK // (max(m, r) * k))
    product = a.new_empty(m, n, k)
    for start in range(0, n, width):
        product[:, start : start + width] = times(b[:, start : start + width])
    return product


def t_transpose(a: Array) -> Array:
    """`Aᵀ`: each frontal slice transposed, and all but the first in reverse order."""
    return like(a, transpose(*checked(a=a)))


def transpose(a: Tensor) -> Tensor:
    """The transpose, unchecked."""
    return a.transpose(0, 1).flip(2).roll(1, 2)


def t_identity(n: int, k: int) -> np.ndarray:
    """The `n x n x k` tensor that a t-product leaves others unchanged by."""
    return np.eye(n)[:, :, None] * (np.arange(k) == 0)


def block_circulant(a: Array) -> Array:
    """The `mk x nk` matrix that does to stacked frontal slices what `A *` does to a tensor."""
    return like(a, circulant(*checked(a=a)))


def circulant(a: Tensor) -> Tensor:
    """The block-circulant matrix, unchecked."""
    m, n, k = a.shape
    steps = torch.arange(k, device=a.device)
    return a[:, :, (steps[:, None] - steps) % k].permute(2, 0, 3, 1).reshape(k * m, k * n)
