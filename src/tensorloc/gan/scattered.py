"""Neighbourhoods and lessons from a survey's scattered points."""

from dataclasses import replace

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from tensorloc.gan.patches import UNIT, Neighbourhoods
from tensorloc.gan.training import Lesson
from tensorloc.radiomap.kriging import Kriging
from tensorloc.radiomap.points import FloorPoints
from tensorloc.runtime.scans import NOT_HEARD

NEIGHBOURS = 20
_FOLDS = 10


def to_levels(dbm: np.ndarray, device: torch.device) -> Tensor:
    return torch.as_tensor((dbm - NOT_HEARD) / UNIT, dtype=torch.float32, device=device)


def power_misfit(level: Tensor, truth: Tensor) -> Tensor:
    """Close to the squared error where that is small, but least for the mean of the *squared* levels.

    That is the mean that kriging takes, and it locates better, as missed readings drag it down less.
    This is the Poisson deviance of the squares; the offset and the last term keep it smooth around 0.
    """
    expected, measured = level.clamp(min=0).square() + 1, truth.square() + 1
    deviance = measured * (measured / expected).log() - measured + expected
    return deviance / 2 + level.clamp(max=0).square()


def around(points: FloorPoints, xy: np.ndarray, first: np.ndarray, device: torch.device) -> Neighbourhoods:
    """The neighbourhoods of places whose first estimates are `first` dBm.

    Pixels are as large as the survey is sparse there, so that a patch holds about a dozen points.
    """
    count = min(NEIGHBOURS, len(points))
    distance, index = KDTree(points.xy).query(xy, list(range(1, count + 1)))
    pixel = np.sqrt(np.mean(distance[:, :12] ** 2, axis=1)).clip(1e-3) / 2
    offset = (points.xy[index] - xy[:, None])[..., ::-1] / pixel[:, None, None]
    padding = ((0, 0), (0, NEIGHBOURS - count))
    return Neighbourhoods(
        to_levels(points.dbm, device),
        torch.as_tensor(np.pad(index, padding), device=device),
        torch.as_tensor(np.pad(offset, (*padding, (0, 0))), dtype=torch.float32, device=device),
        torch.as_tensor(np.pad(np.ones(index.shape, np.float32), padding), device=device),
        to_levels(first, device),
    )


def hide(points: FloorPoints, rows: np.ndarray, kriging: Kriging, device: torch.device) -> Lesson:
    """The lesson of predicting `rows` of a survey, in order, with a tenth of its points hidden at a time."""
    parts = []
    for hidden in np.array_split(rows, -(-len(rows) // max(1, len(points) // _FOLDS))):
        shown = np.setdiff1d(np.arange(len(points)), hidden)
        others, xy = points.take(shown), points.xy[hidden]
        near = around(others, xy, kriging.predict(others, xy), device)
        parts.append(
            (torch.as_tensor(shown, device=device)[near.index], near.offset, near.present, near.first)
        )
    levels = to_levels(points.dbm, device)
    index, offset, present, first = map(torch.cat, zip(*parts, strict=True))
    return Neighbourhoods(levels, index, offset, present, first), levels[rows]


def draw(lesson: Lesson, count: int, random: torch.Generator) -> Lesson:
    """Some of a lesson's places, each turned and mirrored at random: signal has no favourite direction."""
    near, truth = lesson
    rows = torch.randint(len(near), (count,), generator=random).to(truth.device)
    angle, side = torch.rand(2, count, generator=random).to(truth.device)
    cos, sin, mirror = (2 * torch.pi * angle).cos(), (2 * torch.pi * angle).sin(), (side - 0.5).sign()
    turn = torch.stack([cos, sin, -sin * mirror, cos * mirror], 1).view(-1, 2, 2)
    near = near[rows]
    return replace(near, offset=near.offset @ turn), truth[rows]
