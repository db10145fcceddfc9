"""One seed of the experiments on one map."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np
import torch

from tensorloc.paper.localizers import Cnn, nearest_neighbours, shipped
from tensorloc.paper.protocol import Fingerprints, Trial
from tensorloc.paper.scores import map_scores, realism_scores
from tensorloc.progress import Progress
from tensorloc.tensor.threads import one_thread
from tensorloc.training import Recipe
from tensorloc.upsampling.filling import upsample
from tensorloc.upsampling.holes import Holes
from tensorloc.upsampling.learned import Filler, Network
from tensorloc.upsampling.methods import Method

CHECKPOINTS = 10


@dataclass
class Results:
    """By method: scores, each test scan's error in metres, sizes in bytes, and held-out dB by step."""

    maps: dict[str, dict[str, float]] = field(default_factory=dict)
    realism: dict[str, dict[str, float]] = field(default_factory=dict)
    errors: dict[str, np.ndarray] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    curves: dict[str, list[tuple[int, float]]] = field(default_factory=dict)


class Experiments:
    def __init__(self, trial: Trial, seed: int, effort: float, device: torch.device) -> None:
        self.trial, self.seed, self.effort, self.device = trial, seed, effort, device
        self.holes, self.results = Holes(trial.shown, device), Results()
        self.measured = trial.fingerprints(trial.truth, trial.known)
        self.test = trial.fingerprints(trial.truth, trial.hidden)
        self.random = torch.Generator().manual_seed(seed)
        self.filled: dict[str, np.ndarray] = {}

    @one_thread()
    def run(self, name: str, progress: Progress, ablation: bool) -> Results:
        steps = [self._baselines, self._tgan, self._localizers]
        if ablation:
            steps += [self._generator_ablation, self._localizer_ablation]
        for done, step in enumerate(steps):
            progress(name, done, len(steps))
            step()
        progress(name, len(steps), len(steps))
        self.results.maps = {method: map_scores(self.trial, dbm) for method, dbm in self.filled.items()}
        return self.results

    def _baselines(self) -> None:
        self._fill("Trilinear", method="trilinear")
        self._fill("Kriging, the first estimate", method="kriging")
        self._fill("SRGAN", method="srgan")
        self._train("SCN", "scn")

    def _tgan(self) -> None:
        """Trains TGAN, and beside it the CNN, which is fed by the generator as it stands."""
        cnn = Cnn(self.measured, self.seed, self.effort, self.device)
        steps = cnn.train()

        def keep_pace(filler: Filler) -> None:
            cnn.lessons = self.measured + self._generated(filler)
            deque(islice(steps, cnn.steps // CHECKPOINTS), 0)

        self.tgan = self._train("TGAN", "tgan", keep_pace)
        deque(steps, 0)
        self._located("CNN, both, trained with the GAN", cnn.locate(self.test.dbm), cnn.bytes)

    def _localizers(self) -> None:
        for name, known, weighted in (
            ("k-NN", self.measured, False),
            ("Weighted k-NN", self.measured, True),
            ("Weighted k-NN, on TGAN's map", self._everywhere("TGAN"), True),
        ):
            xy = nearest_neighbours(known, self.test.dbm, weighted)
            self._located(name, xy, known.dbm.size + 4 * known.xy.size)
        self._cnn("CNN, measured", lambda: self.measured)
        for method in "SRGAN", "TGAN":
            self._cnn(f"CNN, on {method}'s map", partial(self._everywhere, method))
        self._cnn("CNN, both, trained after the GAN", lambda: self.measured + self._generated(self.tgan))
        self._shipped("tensorloc train", self.measured)

    def _generator_ablation(self) -> None:
        self._fill("Sparse coding", method="sparse")
        self._fill("Sparse coding, tubes along APs", method="sparse", tube_axis=2)
        self._train("LISTA-T", "lista-t")
        self.tscn = self._train("TSCN, without the discriminator", "tscn")

        first = self.filled["Kriging, the first estimate"][self.trial.hidden]
        smooth = self.filled["TSCN, without the discriminator"][self.trial.hidden]
        noise = np.random.default_rng(self.seed).normal(0, self.tscn.verdict().after, (2, *smooth.shape))
        for name, draws in {
            "Without the discriminator": [smooth, smooth],
            "Without it, plus Gaussian noise where heard": list(
                smooth + noise * (smooth > self.holes.floor + 1)
            ),
            "With the discriminator": [self.tgan.filled(1, self.random)[self.trial.hidden] for _ in range(2)],
        }.items():
            self.results.realism[name] = realism_scores(self.trial, first, draws)

    def _localizer_ablation(self) -> None:
        self._cnn("CNN, generated", lambda: self._generated(self.tgan))
        self._cnn("CNN, generated without the discriminator", lambda: self._generated(self.tscn, drawn=False))
        self._cnn(
            "CNN, both, without the discriminator",
            lambda: self.measured + self._generated(self.tscn, drawn=False),
        )
        self._shipped("tensorloc train, measured, without TGAN", self.measured, Recipe(refine=False))
        self._shipped("tensorloc train, generated", self.measured, Recipe(measured_lessons=0))
        self._shipped("tensorloc train, on TGAN's map", self._everywhere("TGAN"))

    def _fill(self, name: str, method: Method, tube_axis: int = 1) -> None:
        self.filled[name] = upsample(
            self.trial.shown,
            1,
            method,
            tube_axis=tube_axis,
            effort=self.effort,
            seed=self.seed,
            device=self.device,
        ).dbm

    def _train(self, name: str, network: Network, watch: Callable[[Filler], None] | None = None) -> Filler:
        """As `upsample` does, but stopping now and then to look."""
        filler = Filler(self.holes, network, self.seed, self.effort)
        curve = self.results.curves[name] = [(0, filler.held_out_error())]
        for done in filler.train():
            if done * CHECKPOINTS // filler.steps > (done - 1) * CHECKPOINTS // filler.steps:
                curve.append((done, filler.held_out_error()))
                if watch:
                    watch(filler)
        self.filled[name] = filler.filled(filler.verdict().kept)
        return filler

    def _generated(self, filler: Filler, drawn: bool = True) -> Fingerprints:
        """A fingerprint for each hidden cell, and as many for random known cells as there are of those."""
        holes = self.holes
        near = holes.lesson(
            torch.arange(len(holes.cells), device=self.device), len(holes.cells), self.random
        )[0]
        assert near.cell is not None
        levels = filler.generator.generate(near, 1, self.random if drawn else None)
        elsewhere = Fingerprints(holes.to_dbm(levels), self.trial.metres(near.cell.cpu().numpy()))
        return elsewhere + self.trial.fingerprints(
            filler.filled(1, self.random if drawn else None), self.trial.hidden
        )

    def _everywhere(self, method: str) -> Fingerprints:
        return self.trial.fingerprints(self.filled[method], self.trial.known | self.trial.hidden)

    def _cnn(self, name: str, lessons: Callable[[], Fingerprints]) -> None:
        cnn = Cnn(self.measured, self.seed, self.effort, self.device)
        steps = cnn.train()
        for _ in range(CHECKPOINTS):
            cnn.lessons = lessons()
            deque(islice(steps, -(-cnn.steps // CHECKPOINTS)), 0)
        self._located(name, cnn.locate(self.test.dbm), cnn.bytes)

    def _shipped(self, name: str, known: Fingerprints, recipe: Recipe = Recipe()) -> None:
        recipe = replace(recipe, steps=max(1, round(self.effort * recipe.steps)))
        self._located(name, *shipped(known, self.test.dbm, self.holes.floor, recipe, self.seed, self.device))

    def _located(self, name: str, xy: np.ndarray, size: int) -> None:
        self.results.errors[name] = np.linalg.norm(xy - self.test.xy, axis=1)
        self.results.sizes[name] = size
