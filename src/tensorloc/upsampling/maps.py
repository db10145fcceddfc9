"""Gridded maps: `H x W x AP` arrays of dBm with NaN where nothing was surveyed, and their files."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy.io import loadmat, savemat, whosmat

from tensorloc.runtime.errors import InputError
from tensorloc.runtime.files import write_atomically
from tensorloc.runtime.scans import NOT_HEARD

SUFFIXES = (".npy", ".mat")
MOST_ENTRIES = 10**8


def checked_map(array: np.ndarray, factor: int = 1) -> np.ndarray:
    """A float64 `H x W x AP` copy, with its cells `factor` apart and NaN between them."""
    array = np.asarray(array)
    if array.dtype.kind not in "iuf":
        raise InputError(f"a map must hold real numbers, not {array.dtype}")
    if array.ndim not in (2, 3) or not array.size:
        raise InputError(f"a map must be rows x columns x APs, but this one has shape {array.shape}")
    if factor < 1:
        raise InputError(f"the factor is {factor}, but must be at least 1")
    if array.size * factor**2 > MOST_ENTRIES:
        raise InputError(
            f"the map would have {array.size * factor**2:,} entries; the limit is {MOST_ENTRIES:,}"
        )
    array = np.atleast_3d(array)
    if np.isinf(array).any():
        where = tuple(np.argwhere(np.isinf(array))[0].tolist())
        raise InputError(f"the map is infinite at {where}: write NaN for unsurveyed, and -99 for not heard")
    unsurveyed = np.isnan(array).all(axis=(0, 1))
    if unsurveyed.all():
        raise InputError("the map is all NaN: there is no measured cell to start from")
    if unsurveyed.any():
        raise InputError(f"AP {unsurveyed.argmax()} (from 0) is all NaN: write -99 where it was not heard")
    spread = np.full((len(array) * factor, array.shape[1] * factor, array.shape[2]), np.nan)
    spread[::factor, ::factor] = array
    return spread


def sign_of(readings: np.ndarray) -> int:
    """-1 for a map that is stored as magnitudes, with 44 for -44 dBm, and otherwise 1."""
    largest = readings.flat[np.nanargmax(np.abs(readings))]
    if abs(largest) > 1000:
        raise InputError(f"the map holds {largest:g}, which is no dBm: write NaN for unsurveyed")
    if np.nanmin(readings) > 0:
        return -1
    marks = readings[readings >= 0]
    if len(marks) and np.ptp(marks) == 0 and marks[0] in (0, 100) and np.nanmin(readings) < 0:
        raise InputError(f"the map holds {marks[0]:g}, which is no dBm: write -99 where an AP was not heard")
    return 1


def not_heard_level(dbm: np.ndarray) -> float:
    """The value that a map has for "not heard": its commonest, if that is also among its very lowest."""
    values, counts = np.unique(dbm[~np.isnan(dbm)], return_counts=True)
    commonest = counts.argmax()
    if counts[commonest] > 2 * counts[:commonest].sum() and counts[commonest] > 0.02 * counts.sum():
        return float(values[commonest])
    return min(NOT_HEARD, float(values[0]))


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a map's name must end in {' or '.join(SUFFIXES)}")


def holds_map(path: Path) -> bool:
    """Whether a file is meant as a map. A MATLAB file with a `database` is a survey."""
    if path.suffix.lower() == ".mat":
        with suppress(Exception):  # `read_map` says what is wrong with it.
            return "database" not in [name for name, _, _ in whosmat(path)]
    return path.suffix.lower() in SUFFIXES


def read_map(path: Path, key: str | None = None) -> tuple[str, np.ndarray]:
    """A file's array and its name. In a MATLAB file it is `key`, or else the only three-way array."""
    check_suffix(path)
    with path.open("rb") as file:
        try:
            if path.suffix.lower() == ".npy":
                # Mapped, so that a header's claim of a huge size costs nothing before it is checked.
                return "map", np.lib.format.open_memmap(path, "r")
            content = loadmat(file)
        except NotImplementedError:
            raise InputError(f"{path}: MATLAB's v7.3 format is not read: save it with -v7") from None
        except Exception as error:  # SciPy fails on a damaged file in a dozen ways.
            raise InputError(f"{path}: not a readable {path.suffix} file: {error}") from None
    arrays = {name: value for name, value in content.items() if isinstance(value, np.ndarray)}
    names = [name for name, value in arrays.items() if name == key or (not key and value.ndim == 3)]
    if len(names) != 1 and (key or len(arrays) != 1):
        raise InputError(f"{path}: name the map with --key; the file holds {', '.join(arrays) or 'no array'}")
    name = (names or list(arrays))[0]
    return name, arrays[name]


def write_map(path: Path, name: str, array: np.ndarray) -> None:
    check_suffix(path)
    content = io.BytesIO()
    if path.suffix.lower() == ".npy":
        np.save(content, array)
    else:
        savemat(content, {name: array})
    write_atomically(path, content.getvalue())
