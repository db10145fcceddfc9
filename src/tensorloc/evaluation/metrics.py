"""How far fixes are from the truth."""

from dataclasses import dataclass

import numpy as np

from tensorloc.runtime.errors import InputError
from tensorloc.runtime.fix import Fixes
from tensorloc.survey.labels import floor_identity
from tensorloc.survey.survey import Survey


@dataclass(frozen=True)
class Accuracy:
    """Errors are 2-D metres over the scans that were placed, on the right floor or not.

    The shares are of all scans, so a refusal counts against them. A figure that cannot be had is NaN.
    """

    scans: int
    mean: float
    median: float
    p75: float
    p95: float
    right_floor: float
    within_radius: float
    refused: float


def errors(fixes: Fixes, truth: Survey) -> np.ndarray:
    """The distance of each fix from its scan's place, NaN where it was refused."""
    if truth.geo and not fixes.geo:
        raise InputError(f"{truth.files[0]}: its places are in degrees, and the model's survey was in metres")
    return np.linalg.norm(fixes.xy - truth.xy, axis=1)


def true_floors(fixes: Fixes, truth: Survey) -> np.ndarray:
    """Each scan's floor as an index into `fixes.floors`, or -2 if it is none of them.

    A label that either side lacks is not compared, provided that the other label settles it.
    """
    known = [floor_identity(key) for key in fixes.floors]
    index = []
    for key in map(floor_identity, truth.floors):
        matches = [
            at
            for at, other in enumerate(known)
            if all(a == b or not a or not b for a, b in zip(key, other, strict=True))
        ]
        index.append(known.index(key) if key in known else matches[0] if len(matches) == 1 else -2)
    return np.array(index)[truth.floor]


def accuracy(fixes: Fixes, truth: Survey) -> Accuracy:
    error = errors(fixes, truth)
    placed = error[~np.isnan(error)]
    mean, median, p75, p95 = (
        (placed.mean(), *np.percentile(placed, [50, 75, 95])) if len(placed) else [np.nan] * 4
    )
    unlabelled = len(fixes.floors) > 1 and not any(map(any, truth.floors))
    return Accuracy(
        len(error),
        float(mean),
        float(median),
        float(p75),
        float(p95),
        right_floor=np.nan if unlabelled else float(np.mean(fixes.floor == true_floors(fixes, truth))),
        within_radius=np.nan if np.isnan(fixes.radius).all() else float(np.mean(error <= fixes.radius)),
        refused=1 - len(placed) / len(error),
    )
