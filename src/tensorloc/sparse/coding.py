"""ISTA-T: iterative shrinkage and thresholding under the t-product."""

import math

import torch
from torch import Tensor
from torch.nn.functional import softshrink

from tensorloc.runtime.errors import InputError
from tensorloc.tensor.algebra import multiply, transpose
from tensorloc.tensor.arrays import Array, Device, checked, device_for, like, shape_of
from tensorloc.tensor.fourier import multiplier, to_slices

_ENTRIES_PER_THREAD = 2**15
_GPU_THREADS = 512


def sparse_code(
    signals: Array,
    dictionary: Array,
    penalty: float,
    iterations: int = 50,
    *,
    momentum: bool = True,
    device: Device = None,
) -> Array:
    """The `r x n x k` codes `A` that minimise `½‖T - D * A‖² + penalty ‖A‖₁`.

    The signals `T` are `m x n x k` and the dictionary `D` is `m x r x k`. With `momentum` this is FISTA;
    without, it is plain ISTA-T, which is slower but never raises the objective.
    """
    t, d = checked(signals=signals, dictionary=dictionary)
    if t.shape[::2] != d.shape[::2]:
        raise InputError(
            f"signals of {shape_of(t)} do not fit a dictionary of {shape_of(d)}: "
            "they must be m x n x k and m x r x k"
        )
    check_settings(penalty, iterations=iterations)
    return like(signals, ista(t, d.to(device_for(signals, device)), penalty, iterations, momentum))


def check_settings(penalty: float, **counts: int) -> None:
    if not 0 <= penalty < math.inf:
        raise InputError(f"the penalty is {penalty}, but must be finite and not negative")
    for name, count in counts.items():
        if count < 1:
            raise InputError(f"{name} is {count}, but must be at least 1")


def objective(signals: Array, dictionary: Array, codes: Array, penalty: float) -> float:
    """`½‖T - D * A‖² + penalty ‖A‖₁`."""
    t, d = checked(signals=signals, dictionary=dictionary)
    a: Tensor = checked(codes=codes)[0].to(t)
    if t.shape != (len(d), *a.shape[1:]) or d.shape[1:] != a.shape[::2]:
        raise InputError(f"{shape_of(d)} times {shape_of(a)} does not give signals of {shape_of(t)}")
    misfit = (t - multiply(d, a)).square().sum(dtype=torch.float64)
    return float(misfit / 2 + penalty * a.abs().sum(dtype=torch.float64))


def lipschitz(dictionary: Tensor) -> float:
    """`maxᵢ ‖D̂ᵢ‖₂²`, whose inverse is the step; 1 for an all-zero dictionary, where any step will do."""
    slices = to_slices(dictionary)
    gram = slices @ slices.mH if slices.shape[1] < slices.shape[2] else slices.mH @ slices
    return float(torch.linalg.eigvalsh(gram).max()) or 1.0


def step_tensors(dictionary: Tensor) -> tuple[Tensor, Tensor, float]:
    """`W`, `S` and the step `1/L`, with which an ISTA-T step is `A <- soft(S * A + W * T, penalty / L)`."""
    step = 1 / lipschitz(dictionary)
    encoder = transpose(dictionary) * step
    recurrent = -multiply(encoder, dictionary)
    recurrent[:, :, 0].diagonal().add_(1)
    return encoder, recurrent, step


def ista(
    signals: Tensor,
    dictionary: Tensor,
    penalty: float,
    iterations: int,
    momentum: bool = True,
    start: Tensor | None = None,
) -> Tensor:
    """`sparse_code`, unchecked and from any `start`. Signals go to the device a chunk at a time."""
    (m, n, k), r, device = signals.shape, dictionary.shape[1], dictionary.device
    codes = signals.new_empty(r, n, k)
    # All iterations run on one chunk before the next is read, so the work stays in the cache.
    threads = _GPU_THREADS if dictionary.is_cuda else torch.get_num_threads()
    width = min(n, threads * max(48, _ENTRIES_PER_THREAD // (r * k) // 16 * 16))
    width = min(n, 8 * math.ceil(n / round(n / width) / 8))
    pushes = _momenta(iterations) if momentum else [0.0] * iterations
    with torch.inference_mode():
        encoder, recurrent, step = step_tensors(dictionary)
        encode = multiplier(encoder, width)
        # With many more atoms than rows, going through the residual is cheaper than one r x r product.
        through_residual = r > 3 * m
        apply = multiplier(-dictionary if through_residual else recurrent, width)
        for first in range(0, n, width):
            chunk = slice(min(first, n - width), first + width)
            target = _tubes_first(signals[:, chunk], device)
            drive = encode(target, target.new_zeros(k, r * width))
            code = ahead = torch.zeros_like(drive) if start is None else _tubes_first(start[:, chunk], device)
            for push in pushes:
                moved = encode(apply(ahead, target), ahead) if through_residual else apply(ahead, drive)
                previous, code = code, softshrink(moved, penalty * step)
                ahead = previous.lerp_(code, 1 + push)
            codes[:, chunk] = code.view(k, r, width).permute(1, 2, 0)
    return codes


def _tubes_first(tensor: Tensor, device: torch.device) -> Tensor:
    return tensor.permute(2, 0, 1).to(device, copy=True, memory_format=torch.contiguous_format).flatten(1)


def _momenta(iterations: int) -> list[float]:
    """Beck and Teboulle's weights."""
    t, pushes = 1.0, []
    for _ in range(iterations):
        previous, t = t, (1 + math.sqrt(1 + 4 * t * t)) / 2
        pushes.append((previous - 1) / t)
    return pushes
