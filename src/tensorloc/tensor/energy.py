"""How few components of the t-SVD, the matrix SVD and the CP decomposition hold a tensor's energy."""

from dataclasses import dataclass

import numpy as np

from tensorloc.runtime.errors import InputError
from tensorloc.tensor.arrays import checked
from tensorloc.tensor.svd import tube_norms

ENOUGH = 0.95
LARGEST_CP_RANK = 64


@dataclass(frozen=True, eq=False)
class EnergyCurve:
    """The largest `counts[i]` components hold `shares[i]` of the energy."""

    counts: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, energies: np.ndarray) -> "EnergyCurve":
        return cls(np.arange(len(energies)) + 1, np.sort(energies)[::-1].cumsum() / energies.sum())

    @property
    def needed(self) -> int | None:
        """The fewest components that hold 95%, or None if the curve stops short of that."""
        return next((int(count) for count in self.counts[self.shares >= ENOUGH]), None)


def energy_curves(tensor: np.ndarray, squared: bool = True, seed: int = 0) -> dict[str, EnergyCurve]:
    """A curve for each decomposition. The matrix is the tensor's frontal slices side by side.

    With `squared`, a count's share is that of `‖T‖²` which an approximation of that rank explains.
    Without, it is the share of the summed singular values; for CP, of the summed weights of 64
    rank-one terms, each fitted to what the earlier ones left.
    """
    t = checked(tensor=tensor)[0].double().numpy()
    if not t.any():
        raise InputError("the tensor is all zero, so it has no energy to share out")
    power = 1 + squared
    return {
        "t-SVD": EnergyCurve.of(tube_norms(t) ** power),
        "matrix SVD": EnergyCurve.of(np.linalg.svd(t.reshape(len(t), -1).T, compute_uv=False) ** power),
        "CP": _cp_curve(t, seed) if squared else EnergyCurve.of(_greedy_weights(t, seed)),
    }


def _cp_curve(tensor: np.ndarray, seed: int) -> EnergyCurve:
    """Each rank needs its own fit, so ranks double, and then close in on the one that holds 95%."""

    def share(rank: int) -> float:
        return 1 - float(np.sum((tensor - _cp(tensor, rank, seed)) ** 2) / np.sum(tensor**2))

    shares = {2**i: share(2**i) for i in range(LARGEST_CP_RANK.bit_length())}
    high = next((rank for rank in shares if shares[rank] >= ENOUGH), 0)
    low = high // 2
    while high - low > 1:
        middle = (low + high) // 2
        shares[middle] = share(middle)
        low, high = (low, middle) if shares[middle] >= ENOUGH else (middle, high)
    return EnergyCurve(np.array(sorted(shares)), np.array([shares[rank] for rank in sorted(shares)]))


def _greedy_weights(tensor: np.ndarray, seed: int) -> np.ndarray:
    """For a matrix these would be its singular values. Those of one joint fit would be arbitrary."""
    weights: list[float] = []
    rest = tensor.copy()
    while len(weights) < LARGEST_CP_RANK and np.linalg.norm(rest) > 1e-6 * np.linalg.norm(tensor):
        term = _cp(rest, 1, seed + len(weights))
        weights.append(float(np.linalg.norm(term)))
        rest -= term
    return np.array(weights)


def _cp(tensor: np.ndarray, rank: int, seed: int) -> np.ndarray:
    """A CP approximation. The ridge keeps ranks beyond the tensor's own solvable."""
    from tensorly.decomposition import parafac

    norm = np.linalg.norm(tensor)
    fit = parafac(tensor / norm, rank, n_iter_max=40, init="random", tol=1e-4, l2_reg=1e-9, random_state=seed)
    return fit.to_tensor() * norm
