"""The Fourier transform along tubes, which turns a t-product into one matrix product a slice."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

LONGEST_SHORT_TUBE = 96
"""Up to this length, transforming by a matrix product is faster than by the FFT."""


def to_slices(tensor: Tensor) -> Tensor:
    """The `k // 2 + 1` Fourier slices of an `m x n x k` tensor, stacked. The rest are their conjugates."""
    return torch.fft.rfft(tensor).permute(2, 0, 1).contiguous()


def from_slices(slices: Tensor, k: int) -> Tensor:
    return torch.fft.irfft(slices.permute(1, 2, 0), k)


def multiplicity(k: int) -> Tensor:
    """How many of all `k` slices each one of `to_slices` stands for: 1 if it is real, and otherwise 2."""
    return torch.where(2 * torch.arange(k // 2 + 1) % k == 0, 1, 2)


@lru_cache(maxsize=32)
def real_transforms(k: int, dtype: torch.dtype, device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Matrices with which tubes `a` and `b` convolve circularly to `back @ ((left @ a) * (right @ b))`.

    They are the real Fourier transform with Gauss's trick folded in, so that a complex product
    costs three real ones and no pass over memory of its own.
    """
    left, right, back = [], [], []
    for frequency, count in enumerate(multiplicity(k).tolist()):
        angle = 2 * np.pi * frequency * np.arange(k) / k
        real, imaginary = np.cos(angle), -np.sin(angle)
        if count == 1:
            left += [real]
            right += [real]
            back += [real / k]
        else:
            left += [real + imaginary, real, imaginary]
            right += [real, imaginary - real, real + imaginary]
            back += [2 * (real + imaginary) / k, 2 * imaginary / k, -2 * real / k]
    with torch.inference_mode(False):  # Cached tensors must stay usable where gradients are taken.
        first, second, third = (
            torch.tensor(np.array(m), dtype=dtype, device=device) for m in (left, right, back)
        )
        return first, second, third.T.contiguous()


def multiplier(a: Tensor, n: int) -> Callable[[Tensor, Tensor], Tensor]:
    """The function `B, C -> A * B + C` for `n` columns, prepared once to be applied often.

    Its tensors are flat and have their tubes on the *first* axis: `k x rows * n`.
    """
    m, r, k = a.shape
    if k > LONGEST_SHORT_TUBE:
        spectrum = to_slices(a)

        def by_fft(b: Tensor, c: Tensor) -> Tensor:
            product = spectrum @ torch.fft.rfft(b, dim=0).contiguous().view(-1, r, n)
            return c + torch.fft.irfft(product.flatten(1), k, dim=0)

        return by_fft

    left, right, back = real_transforms(k, a.dtype, a.device)
    slices = (left @ a.reshape(-1, k).T).view(-1, m, r)
    factors, products = a.new_empty(len(left), r, n), a.new_empty(len(left), m, n)
    flat_factors, flat_products = factors.flatten(1), products.flatten(1)

    def by_matrices(b: Tensor, c: Tensor) -> Tensor:
        torch.mm(right, b, out=flat_factors)
        torch.bmm(slices, factors, out=products)
        return torch.addmm(c, back, flat_products)

    return by_matrices
