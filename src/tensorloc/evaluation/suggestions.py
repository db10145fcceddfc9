"""Where to survey next.

A map's error at a place grows with the distance to the nearest survey point. The spots are chosen one by
one, each to cut the most from that distance summed over the site, weighted by the error expected there.
"""

import csv
import heapq
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial import Delaunay, KDTree

from tensorloc.evaluation.expected import ExpectedError, mean_by_square
from tensorloc.runtime.floors import FloorKey
from tensorloc.runtime.geo import GeoTransform
from tensorloc.survey.cells import as_cell

if TYPE_CHECKING:
    from tensorloc.training import Training

LONGEST_GAP = 3.0
"""In point spacings. A wider gap between survey points is more likely a wall or a courtyard than a miss."""


@dataclass(frozen=True)
class Spot:
    """A place to survey, `gap` metres from the nearest survey point. `gain` is 1 for the best spot."""

    floor: FloorKey
    x: float
    y: float
    gap: float
    expected_error: float
    gain: float


def suggest_spots(training: "Training", count: int = 10) -> list[Spot]:
    """Up to `count` spots, best first. Each is chosen as if those before it had been surveyed."""
    survey, expected = training.survey, ExpectedError.of(training)
    floors = (
        _spots_on(key, floor, survey.xy[survey.floor == floor], training.model.cell, expected)
        for floor, key in enumerate(survey.floors)
    )
    spots = list(islice(heapq.merge(*floors, key=lambda spot: -spot.gain), count))
    return [replace(spot, gain=spot.gain / spots[0].gain) for spot in spots]


def _spots_on(
    key: FloorKey, floor: int, surveyed: np.ndarray, cell: float, expected: ExpectedError
) -> Iterator[Spot]:
    places, area = _places_between(mean_by_square(surveyed, cell / 2), cell)
    if not len(places):
        return
    gaps, error = KDTree(surveyed).query(places)[0], expected.at(floor, places)
    tree, weight, distance = KDTree(places), area * error, gaps.copy()
    # A place can only gain from a spot that is nearer to it than its nearest survey point.
    pairs = tree.sparse_distance_matrix(tree, gaps.max(), output_type="ndarray")
    pairs = np.sort(pairs[pairs["v"] < gaps[pairs["j"]]], order=["i", "j"])
    starts = np.searchsorted(pairs["i"], np.arange(len(places) + 1))
    gains = np.bincount(pairs["i"], weight[pairs["j"]] * (gaps[pairs["j"]] - pairs["v"]), len(places))

    # Gains only ever fall, so a spot whose fresh gain still tops the queue is the best.
    queue = sorted(zip((-gains).tolist(), range(len(places)), strict=True))
    while queue:
        spot = heapq.heappop(queue)[1]
        near = pairs[starts[spot] : starts[spot + 1]]
        closer = np.maximum(distance[near["j"]] - near["v"], 0)
        gain = float(weight[near["j"]] @ closer)
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, spot))
        elif gain > 0:
            distance[near["j"]] -= closer
            x, y = places[spot].tolist()
            yield Spot(key, x, y, float(gaps[spot]), float(error[spot]), gain)


def _places_between(points: np.ndarray, cell: float) -> tuple[np.ndarray, float]:
    """Places on the lines between neighbouring points, where one can probably stand, and the area of each."""
    if len(points) < 2:
        return points[:0], 0.0
    neighbours = KDTree(points).query(points, range(2, min(4, len(points)) + 1))[0]
    spacing = max(float(np.percentile(neighbours.mean(axis=1), 75)), cell)
    if len(points) < 4:
        edges = np.argwhere(np.tri(len(points), k=-1))
    else:
        # QJ lets the points of a single corridor lie on one line.
        triangles = Delaunay(points - points.mean(axis=0), qhull_options="QJ").simplices
        edges = np.unique(np.sort(triangles[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2)), axis=0)
    start, along = points[edges[:, 0]], points[edges[:, 1]] - points[edges[:, 0]]
    short = np.linalg.norm(along, axis=1) <= LONGEST_GAP * spacing
    places = start[short] + np.array([0.5, 0.25, 0.75])[:, None, None] * along[short]
    places, side = places.reshape(-1, 2), spacing / 3
    first = np.unique(np.round((places - points.min(axis=0)) / side), axis=0, return_index=True)[1]
    return places[first], side**2


def spots_csv(spots: list[Spot], geo: GeoTransform | None = None) -> str:
    """A row a spot, with degrees too if the site has them."""
    labels = ["floor", "building"] if any(spot.floor.building for spot in spots) else ["floor"]
    degrees = ["latitude", "longitude"] if geo else []
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    table.writerow(["rank", "x", "y", *labels, *degrees, "gap", "expected_error", "gain"])
    for rank, spot in enumerate(spots, 1):
        place = [round(spot.x, 2), round(spot.y, 2), *(as_cell(getattr(spot.floor, kind)) for kind in labels)]
        if geo:
            place += geo.degrees(np.array([spot.x, spot.y])).round(7).tolist()
        table.writerow(
            [rank, *place, *(round(each, 2) for each in (spot.gap, spot.expected_error, spot.gain))]
        )
    return text.getvalue()
