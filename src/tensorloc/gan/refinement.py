"""TGAN on one floor of a survey: from the first estimate to the generated map and fingerprints."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from scipy.spatial import KDTree

from tensorloc.gan import scattered
from tensorloc.gan.patches import FAINT, UNIT
from tensorloc.gan.training import Tgan, fit, seeded
from tensorloc.gan.verdict import FEWEST_GROUPS, Verdict, judge
from tensorloc.radiomap.grid import RadioMap
from tensorloc.radiomap.kriging import Kriging
from tensorloc.radiomap.points import FloorPoints
from tensorloc.runtime.scans import NOT_HEARD, Scans
from tensorloc.tensor.arrays import Device, pick_device

HELD_OUT = 0.4
MOST_LESSONS = 1000
STEPS = 150
RATE = 5e-4
FINGERPRINTS = 500
_READINGS_PER_STEP = 4000


@dataclass(frozen=True, eq=False)
class Refinement:
    """The map with the share `kept` of the generator's correction, and `scans` generated at `xy`.

    `before` and `after` are errors in dB at held-out points, over the APs heard or expected there.
    They are NaN for a floor with too few points to hold any out.
    """

    map: RadioMap
    kept: float
    before: float
    after: float
    scans: Scans
    xy: np.ndarray


def refine(
    points: FloorPoints, first: RadioMap, kriging: Kriging, seed: int = 0, device: Device = None
) -> Refinement:
    """Adapt the generator to a floor, and correct its first estimate as far as held-out points approve."""
    device, rng = pick_device(device), np.random.default_rng(seed)
    xy, dbm = first.grid.centres()[first.walkable], first.dbm[first.walkable]
    if not (len(xy) and points.aps):
        return Refinement(first, 0.0, np.nan, np.nan, Scans.from_dense(points.aps, dbm[:0]), xy[:0])
    with seeded(seed) as random:
        tgan, verdict = Tgan.pretrained().to(device), Verdict(0.0, np.nan, np.nan)
        count = min(int(HELD_OUT * len(points)), MOST_LESSONS)
        if count >= FEWEST_GROUPS:
            held_out, rest = np.split(rng.permutation(len(points)), [count])
            lesson = scattered.hide(
                points.take(rest), np.arange(min(len(rest), MOST_LESSONS)), kriging, device
            )
            batch = int(np.clip(_READINGS_PER_STEP // len(points.aps), 4, 48))
            # A few passes are enough: more would learn this survey's noise by heart.
            steps = min(STEPS, 30 * len(rest) // batch + 1)
            lessons = partial(scattered.draw, lesson, batch)
            for _ in fit(tgan, lessons, scattered.power_misfit, steps, RATE, random):
                pass
            exam = scattered.hide(points, held_out, kriging, device)
            verdict = judge(tgan.generator, exam, scattered.power_misfit, _groups(points.xy[held_out]))

        near = scattered.around(points, xy, dbm, device)
        cells = rng.permutation(len(xy))[:FINGERPRINTS]
        drawn = tgan.generator.generate(near[torch.as_tensor(cells)], verdict.kept, random).cpu().numpy()
        scans = Scans.from_dense(points.aps, np.where(drawn > FAINT, _to_dbm(drawn), np.nan))
        if verdict.kept:
            first = replace(first, dbm=first.dbm.copy())
            first.dbm[first.walkable] = _to_dbm(tgan.generator.generate(near, verdict.kept).cpu().numpy())
    return Refinement(first, verdict.kept, verdict.before, verdict.after, scans, xy[cells])


def _to_dbm(levels: np.ndarray) -> np.ndarray:
    return (levels * UNIT + NOT_HEARD).clip(NOT_HEARD, -1)


def _groups(xy: np.ndarray) -> np.ndarray:
    """Clusters of about three places, given in random order."""
    return KDTree(xy[: max(FEWEST_GROUPS, len(xy) // 3)]).query(xy)[1]
