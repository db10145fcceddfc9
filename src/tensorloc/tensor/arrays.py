"""The public edge: NumPy arrays or torch tensors come in, are checked, and go back as what they were."""

from typing import TypeVar

import numpy as np
import torch

from tensorloc.runtime.errors import InputError

Array = TypeVar("Array", np.ndarray, torch.Tensor)
Device = str | torch.device | None


def pick_device(device: Device = None) -> torch.device:
    """The device asked for; by default CUDA where there is one."""
    if device is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, number = str(device).partition(":")
    if kind not in ("cpu", "cuda") or not (number or "0").isdecimal():
        raise InputError(f"the device is {str(device)!r}, but must be cpu, cuda or cuda:N")
    if kind == "cuda" and int(number or 0) >= torch.cuda.device_count():
        raise InputError(
            f"there is no device {device}: PyTorch sees {torch.cuda.device_count()} CUDA devices"
        )
    return torch.device(device)


def device_for(array: Array, device: Device) -> torch.device:
    """Where to work on `array`. By default, a torch tensor is worked on where it is."""
    return array.device if device is None and isinstance(array, torch.Tensor) else pick_device(device)


def checked(**arrays: Array) -> list[torch.Tensor]:
    """The arrays as finite three-way tensors: float32 if all of them are, and otherwise float64."""
    tensors = [_checked(name, array) for name, array in arrays.items()]
    dtype = torch.float32 if all(tensor.dtype == torch.float32 for tensor in tensors) else torch.float64
    return [tensor.to(dtype) for tensor in tensors]


def _checked(name: str, array: Array) -> torch.Tensor:
    if isinstance(array, torch.Tensor):
        tensor = array
    else:
        values = np.asarray(array)
        if values.dtype.kind not in "biuf":
            raise InputError(f"{name} must hold real numbers, not {values.dtype}")
        dtype = np.float32 if values.dtype == np.float32 else np.float64
        tensor = torch.from_numpy(np.require(values, dtype, ["C", "W"]))
    if tensor.is_complex():
        raise InputError(f"{name} must hold real numbers, not {tensor.dtype}")
    if tensor.ndim != 3 or not tensor.numel():
        raise InputError(f"{name} must have three axes, none of them empty, but has shape {shape_of(tensor)}")
    # A finite sum clears every entry, at a fraction of the cost of looking at each.
    if not tensor.sum().isfinite() and not tensor.isfinite().all():
        where = tuple((~tensor.isfinite()).nonzero()[0].tolist())
        raise InputError(f"{name} must be finite, but holds {tensor[where].item()} at {where}")
    return tensor


def like(given: Array, result: torch.Tensor) -> Array:
    """`result` as the kind of array that the caller gave."""
    if isinstance(given, torch.Tensor):
        return result.to(given.device)
    return result.cpu().numpy()


def shape_of(array: Array) -> str:
    return " x ".join(map(str, array.shape)) or "()"
