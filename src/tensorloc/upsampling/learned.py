"""Filling a map with a generator that is trained on the map's own measured cells."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from tensorloc.gan.generator import Lines, Scn
from tensorloc.gan.patches import UNIT
from tensorloc.gan.training import Tgan, fit, learn_patch_dictionaries, seeded
from tensorloc.gan.verdict import Verdict, judge
from tensorloc.upsampling.holes import Holes

Network = Literal["tgan", "tscn", "lista-t", "scn"]
"""TGAN; its generator without the discriminator; LISTA-T without the layers; and that with matrices."""

FEWEST_CELLS = 30
MOST_STEPS = 3000
_PASSES = 32
_READINGS_PER_STEP = 2000


def squared_error(level: Tensor, truth: Tensor) -> Tensor:
    return (level - truth).square()


def forgiving_error(level: Tensor, truth: Tensor) -> Tensor:
    """The squared error up to 15 dB, and linear beyond, so that one wild reading does not steer a step."""
    return 2 * torch.nn.functional.huber_loss(level, truth, reduction="none", delta=15 / UNIT)


class Filler:
    """A network and its training on one map. Held-out cells, which are never its targets, judge it."""

    def __init__(self, holes: Holes, network: Network = "tgan", seed: int = 0, effort: float = 1.0) -> None:
        self.holes, cells = holes, len(holes.cells)
        self.batch = int(np.clip(_READINGS_PER_STEP // holes.levels.shape[1], 8, 256))
        self.steps = max(1, round(effort * np.clip(_PASSES * cells / self.batch, 100, MOST_STEPS)))
        with seeded(seed) as self.random:
            order = torch.randperm(cells, generator=self.random).to(holes.device)
            held_out, self.taught = order.tensor_split([min(cells // 4, 600)])
            self.exam = holes.lesson(held_out, 4 * len(held_out), self.random)
            examples = holes.lesson(self.taught, 4 * self.batch, self.random)
            dictionaries = learn_patch_dictionaries(examples, seed, tubes=network != "scn")
            self.networks: Tgan | Scn
            if network in ("scn", "lista-t"):
                self.networks = self.generator = Scn(dictionaries, steps=3)
            else:
                tgan = Tgan(dictionaries)
                if holes.stride == 1:
                    tgan.generator.lines = Lines(*holes.known.shape)
                self.generator, self.networks = tgan.generator, tgan if network == "tgan" else tgan.generator
        self.networks.to(holes.device)

    def train(self) -> Iterator[int]:
        """Yields the steps done, of `steps`."""
        lessons = partial(self.holes.lesson, self.taught, self.batch)
        return fit(self.networks, lessons, forgiving_error, self.steps, 6e-3, self.random)

    def verdict(self) -> Verdict:
        cells = self.exam[0].cell
        assert cells is not None
        block = (cells // (2 * max(1, self.holes.stride))).cpu().numpy()
        group = np.ravel_multi_index(block.T, self.holes.known.shape)
        # Enlarged lessons can vouch only for their own scale, and only part of that carries over.
        return judge(
            self.generator, self.exam, squared_error, group, most=0.5 if self.holes.stride > 1 else 1
        )

    def held_out_error(self) -> float:
        """In dB over all entries, with the whole correction."""
        near, truth = self.exam
        return UNIT * float(squared_error(self.generator.generate(near), truth).mean().sqrt())

    def filled(self, kept: float, random: torch.Generator | None = None) -> np.ndarray:
        """The expected map; or, given `random`, one as a survey might measure it."""
        parts = [self.generator.generate(near, kept, random) for near in self.holes.neighbourhoods()]
        return self.holes.filled(torch.cat(parts))
