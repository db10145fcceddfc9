"""Train the generator's starting weights on simulated buildings, and write them into the package.

python scripts/train_generator.py
"""

import argparse
from functools import partial

import numpy as np
import torch

from tensorloc.cli.progress import progress_bars
from tensorloc.gan import scattered
from tensorloc.gan.patches import Neighbourhoods
from tensorloc.gan.training import STARTING_WEIGHTS, Tgan, fit, learn_patch_dictionaries, seeded
from tensorloc.radiomap.kriging import Kriging
from tensorloc.radiomap.points import FloorPoints, to_dbm, to_power
from tensorloc.runtime.scans import NOT_HEARD
from tensorloc.survey.simulator import Phone, simulate_building

APS = 24
CPU = torch.device("cpu")
TARGETS = 160


def survey_places(building, spacing, rng):
    """A grid, a scatter or a few corridors, of at most 300 points."""
    kind = rng.choice(["grid", "scatter", "corridors"])
    if kind == "corridors":
        lines = []
        for axis in rng.integers(2, size=rng.integers(2, 7)):
            along = np.arange(0, building.size[axis], spacing)
            line = np.column_stack([along, np.full(len(along), rng.uniform(0, building.size[1 - axis]))])
            lines.append(line[:, ::-1] if axis else line)
        xy = np.vstack(lines)
    else:
        xy = building.grid_places(spacing)
        if kind == "scatter":
            xy = rng.uniform(0, building.size, xy.shape)
    return xy[np.linalg.norm(xy - xy[rng.integers(len(xy))], axis=1).argsort()[:300]]


def simulate_lessons(seed):
    """Two lessons at places near a survey's points: the mean of many scans, and one measurement."""
    rng = np.random.default_rng(seed)
    spacing = np.exp(rng.uniform(np.log(0.8), np.log(10)))
    size = tuple(rng.uniform([30, 15], [70, 40]) * max(1, spacing / 4))
    building = simulate_building(size, floors=2, aps_per_floor=APS // 2, seed=seed)
    phone = Phone(rng.uniform(1.5, 4.5), rng.uniform(0, 4), rng.uniform(-96, -82), 0.3 * rng.random() ** 2)
    repeats, gain_spread, misplacement = rng.choice([1, 1, 3, 8]), rng.uniform(0, 3), rng.uniform(0, 0.6)

    def measure(xy, scans):
        dbm = building.scan(xy.repeat(scans, 0), 0, phone, rng.integers(2**32)).dense(building.aps)
        return to_dbm(to_power(dbm).reshape(len(xy), scans, APS).mean(axis=1))

    xy = survey_places(building, spacing, rng)
    dbm = measure(xy + rng.normal(0, misplacement, xy.shape), repeats)
    dbm = np.where(dbm > NOT_HEARD, dbm + rng.normal(0, gain_spread, (len(xy), 1)), dbm).clip(NOT_HEARD)
    points = FloorPoints(building.aps, xy, dbm, np.full(len(xy), repeats), np.ones_like(dbm))
    places = xy[rng.integers(len(xy), size=TARGETS)] + rng.normal(0, 0.6 * spacing, (TARGETS, 2))
    near = scattered.around(points, places, Kriging.fit(points).predict(points, places), CPU)
    return [(near, scattered.to_levels(measure(places, scans), CPU)) for scans in (12, repeats)]


def joined(lessons):
    nears, truths = zip(*lessons, strict=True)
    starts = np.cumsum([0] + [len(near.levels) for near in nears[:-1]]).tolist()
    parts = [
        (n.levels, n.index + start, n.offset, n.present, n.first)
        for n, start in zip(nears, starts, strict=True)
    ]
    return Neighbourhoods(*map(torch.cat, zip(*parts, strict=True))), torch.cat(truths)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--buildings", type=int, default=600)
    parser.add_argument("--steps", type=int, default=8000)
    args = parser.parse_args()
    means, measurements = map(joined, zip(*map(simulate_lessons, range(args.buildings)), strict=True))
    with seeded(0) as random, progress_bars() as progress:
        tgan = Tgan(learn_patch_dictionaries(scattered.draw(means, 400, random), seed=0))
        # Means teach the correction much faster than single scans, which only the discriminator needs.
        stages = (
            ("Correction", tgan.generator, means, args.steps),
            ("Realism", tgan, measurements, args.steps // 4),
        )
        for stage, networks, lesson, steps in stages:
            lessons = partial(scattered.draw, lesson, 64)
            for done in fit(networks, lessons, scattered.power_misfit, steps, 5e-3, random):
                progress(stage, done, steps)
            tgan.generator.requires_grad_(False).straying.requires_grad_(True)
    weights = {name: tensor.half().numpy() for name, tensor in tgan.state_dict().items()}
    np.savez_compressed(STARTING_WEIGHTS, **weights)

    near, truth = joined([simulate_lessons(args.buildings + seed)[0] for seed in range(30)])
    before, after = (
        scattered.power_misfit(x, truth).mean() for x in (near.first, tgan.generator.generate(near))
    )
    print(f"On unseen buildings, the error is {(after / before).sqrt():.3f} of kriging's.")


if __name__ == "__main__":
    main()
