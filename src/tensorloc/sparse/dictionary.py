"""Algorithm 2: dictionary learning, whose dictionary step is solved in the Lagrange dual."""

from dataclasses import dataclass
from typing import Generic

import torch
from torch import Tensor

from tensorloc.sparse.coding import check_settings, ista, objective
from tensorloc.tensor.arrays import Array, Device, checked, device_for, like
from tensorloc.tensor.fourier import from_slices, multiplicity, to_slices

_NEWTON_STEPS = 60
_TOLERANCE = 1e-8
_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class LearnedDictionary(Generic[Array]):
    """An `m x r x k` dictionary, the signals' codes over it, and the objective after each round."""

    dictionary: Array
    codes: Array
    objectives: list[float]


def learn_dictionary(
    signals: Array,
    atoms: int,
    penalty: float,
    rounds: int = 20,
    iterations: int = 20,
    *,
    seed: int = 0,
    device: Device = None,
) -> LearnedDictionary[Array]:
    """Minimise `½‖T - D * A‖² + penalty ‖A‖₁` over `D` and `A`, with `‖D(:, j, :)‖ ≤ 1` for each atom.

    Each round takes `iterations` of ISTA-T from the last codes, and then the best dictionary for those codes.
    """
    check_settings(penalty, atoms=atoms, rounds=rounds, iterations=iterations)
    t = checked(signals=signals)[0].to(device_for(signals, device))
    random = torch.Generator().manual_seed(seed)
    dictionary = t.new_empty(len(t), atoms, t.shape[2])
    unused = torch.ones(atoms, dtype=torch.bool, device=t.device)
    codes = multipliers = None
    objectives = []
    for _ in range(rounds):
        dictionary[:, unused] = _fresh_atoms(t, int(unused.sum()), random)
        codes = ista(t, dictionary, penalty, iterations, start=codes)
        best, multipliers = best_dictionary(t, codes, multipliers)
        unused = ~codes.any(2).any(1)
        dictionary = torch.where(unused[:, None], dictionary, best)
        objectives.append(objective(t, dictionary, codes, penalty))
    assert codes is not None
    return LearnedDictionary(like(signals, dictionary), like(signals, codes), objectives)


def _fresh_atoms(signals: Tensor, count: int, random: torch.Generator) -> Tensor:
    """Signals picked at random, with a little noise so that equal or empty ones still make distinct atoms."""
    m, n, k = signals.shape
    picked = signals[:, torch.randint(n, (count,), generator=random)]
    noise = torch.randn(m, count, k, generator=random).to(signals)
    return _unit(_unit(picked) + 0.1 * _unit(noise))


def _unit(atoms: Tensor) -> Tensor:
    return atoms / torch.linalg.vector_norm(atoms, dim=(0, 2), keepdim=True).clamp(min=1e-12)


def best_dictionary(signals: Tensor, codes: Tensor, start: Tensor | None = None) -> tuple[Tensor, Tensor]:
    """The `D` that minimises `‖T - D * A‖²` with atoms of norm at most 1, and its multipliers `μ ≥ 0`.

    With `Mᵢ = Âᵢ Âᵢᴴ + diag(μ)`, it is `D̂ᵢ = T̂ᵢ Âᵢᴴ Mᵢ⁻¹` for the `μ` that maximise the dual
    `g(μ) = -Σᵢ tr(D̂ᵢ Âᵢ T̂ᵢᴴ) - k Σⱼ μⱼ`. They are found by Newton's method, projected and damped.
    """
    k = signals.shape[2]
    dual = _Dual(signals, codes)
    mu = dual.scale * torch.ones_like(dual.gram[0, 0].real) / 10 if start is None else start
    value, slices, inverse = dual.at(mu)
    for _ in range(_NEWTON_STEPS):
        overlap = slices.mH @ slices
        gradient = dual.weight @ overlap.diagonal(dim1=1, dim2=2).real - 1
        free = (mu > 0) | (gradient > 0)
        if (gradient * free).abs().max() < _TOLERANCE:
            break
        curvature = 2 * torch.tensordot(dual.weight, (overlap * inverse.conj()).real, 1)
        curvature = curvature * free * free[:, None]
        # An unused atom has no curvature; the damping sends its multiplier straight to the bound.
        curvature.diagonal().add_(1e-9 / dual.scale)
        direction = torch.linalg.solve(curvature, gradient * free)
        for halvings in range(50):
            trial = (mu + direction / 2**halvings).clamp(min=0)
            reached = dual.at(trial)
            if reached[0] >= value - 1e-13 * abs(value):
                break
        else:
            break
        mu, (value, slices, inverse) = trial, reached
    dictionary = from_slices(slices, k)
    norms = torch.linalg.vector_norm(dictionary, dim=(0, 2), keepdim=True)
    return (dictionary / norms.clamp(min=1)).to(signals.dtype), mu


class _Dual:
    """`g(μ) / k`, from sums over the signals that are taken once."""

    def __init__(self, signals: Tensor, codes: Tensor) -> None:
        r, _, k = codes.shape
        sums = torch.zeros(k // 2 + 1, r + len(signals), r, dtype=torch.complex128, device=codes.device)
        for a, t in zip(codes.split(_CHUNK, 1), signals.split(_CHUNK, 1), strict=True):
            # Double precision, or rounding could make a singular Gram matrix indefinite.
            slices = to_slices(torch.cat([a, t]).double())
            sums += slices @ slices[:, :r].mH
        self.gram, self.cross = sums[:, :r], sums[:, r:]
        self.weight = multiplicity(k).to(self.gram.real) / k
        self.scale = float(self.gram.abs().max()) or 1.0

    def at(self, mu: Tensor) -> tuple[float, Tensor, Tensor]:
        """The dual's value, the slices `D̂ᵢ` and the inverses `Mᵢ⁻¹`."""
        inverse = torch.linalg.inv(self.gram + torch.diag(mu + 1e-11 * self.scale))
        slices = self.cross @ inverse
        explained = (slices * self.cross.conj()).real.sum((1, 2))
        return float(-self.weight @ explained - mu.sum()), slices, inverse
