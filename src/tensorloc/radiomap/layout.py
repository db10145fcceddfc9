"""How fine a site's map is, and which cells it has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from tensorloc.radiomap.folds import stretches
from tensorloc.radiomap.grid import Grid
from tensorloc.radiomap.points import FloorPoints, to_power
from tensorloc.runtime.scans import Scans
from tensorloc.runtime.sheet import FULL_SUPPORT
from tensorloc.survey.survey import Survey

CELL_PER_ERROR = 0.36
SMALLEST_CELL = 0.5
LARGEST_REACH = 15.0  # metres: further from every survey point, a map would be a guess
OVERHANG = 1.0  # metres that people commonly stand outside the outline of a survey
SHEET_CELLS = 144  # a side
SAME_POINT = 0.25  # metres


@dataclass(frozen=True, eq=False)
class Plot:
    """The ground of one sheet: its grid, the survey's support for each cell, and the scans nearby."""

    floor: int
    grid: Grid
    support: np.ndarray
    rows: np.ndarray


def lay_out(survey: Survey) -> list[Plot]:
    """Cells a fraction of the expected error wide, kept only near survey points."""
    order = np.argsort(survey.floor, kind="stable")
    floors = np.split(order, np.flatnonzero(np.diff(survey.floor[order])) + 1)
    stretch = stretches(survey)
    error = _rough_error([(survey.scans.take(rows), survey.xy[rows], stretch[rows]) for rows in floors])
    cell = round(max(SMALLEST_CELL, CELL_PER_ERROR * min(error, LARGEST_REACH)), 2)
    return [
        plot for rows in floors for plot in _plots(int(survey.floor[rows[0]]), rows, survey.xy[rows], cell)
    ]


def _rough_error(floors: Sequence[tuple[Scans, np.ndarray, np.ndarray]]) -> float:
    """The mean error of 3-NN at points left out, which is the scale that the map must resolve."""
    errors = []
    for scans, xy, stretch in floors:
        near = np.argsort(np.abs(xy - np.median(xy, axis=0)).max(axis=1), kind="stable")[:20_000]
        points = FloorPoints.of(scans.take(near), xy[near], SAME_POINT)
        if len(points) < 2:
            continue
        asked = np.arange(0, len(points), len(points) // 200 + 1)
        power = to_power(points.dbm).astype(float)
        energy = (power * power).sum(axis=1) + 1
        likeness = power[asked] @ power.T / (energy[asked, None] + energy)
        walked = stretch[KDTree(xy).query(points.xy)[1]]
        likeness[(walked[asked, None] == walked) & (walked >= 0)] = -1
        likeness[np.arange(len(asked)), asked] = -2
        nearest = np.argsort(-likeness, axis=1, kind="stable")[:, : min(3, len(points) - 1)]
        errors += np.linalg.norm(points.xy[nearest].mean(axis=1) - points.xy[asked], axis=1).tolist()
    # A few wild guesses say nothing about resolution.
    return float(np.minimum(errors, 5 * np.median(errors)).mean()) if errors else 0.0


def _plots(floor: int, rows: np.ndarray, xy: np.ndarray, cell: float) -> Iterator[Plot]:
    places = xy[np.unique(np.round((xy - xy.min(axis=0)) / SAME_POINT), axis=0, return_index=True)[1]]
    tree = KDTree(places)
    gaps = tree.query(places, [2, 3, 4])[0].clip(max=LARGEST_REACH).mean(axis=1)
    reach = max(float(np.percentile(gaps, 75)) if len(places) > 3 else 0, 1.1 * cell)

    whole = Grid.around(xy, cell, reach)
    shape = np.array(whole.shape)
    side = np.ceil(shape / np.ceil(shape / SHEET_CELLS)).astype(int)
    position = whole.position(xy)
    corners = np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]) * reach / cell
    reached = np.round(whole.position(places)[:, None] + corners).clip(0, shape - 1) // side
    for block in np.unique(reached.reshape(-1, 2), axis=0).astype(int):
        first, last = block * side, np.minimum((block + 1) * side, shape)
        x, y = whole.origin + first[::-1] * cell
        grid = Grid((float(x), float(y)), cell, (int(last[0] - first[0]), int(last[1] - first[1])))
        support = _support(tree, grid, reach)
        margin = 4 * reach / cell
        near = ((position > first - margin) & (position < last + margin)).all(axis=1)
        if support.any():
            yield Plot(floor, grid, support, rows[near])


def _support(places: KDTree, grid: Grid, reach: float) -> np.ndarray:
    """It saturates, so that a densely surveyed spot draws no more fixes than a well surveyed one."""
    distance = places.query(grid.centres(), 8, distance_upper_bound=2 * reach)[0]
    density = np.exp(-0.5 * (distance / (0.45 * reach)) ** 2).sum(axis=2)
    outside = _outside(places.data, grid)
    log_prior = np.log(1 - np.exp(-density) + 1e-9) - 0.5 * (outside / OVERHANG) ** 2
    support = np.round(FULL_SUPPORT + 3 * log_prior).clip(1, FULL_SUPPORT)
    on_map = (distance[..., 0] < reach) & (outside < max(3 * OVERHANG, grid.cell))
    return np.where(on_map, support, 0).astype(np.uint8)


def _outside(places: np.ndarray, grid: Grid) -> np.ndarray:
    """How far each cell lies outside the convex outline of the places, taken as a polygon of 16 sides."""
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    normals = np.array([np.cos(angles), np.sin(angles)])
    return (grid.centres() @ normals - (places @ normals).max(axis=0)).max(axis=2).clip(0)
