"""A sheet's fine map, and the maps that its held-out scans are tried against."""

from dataclasses import dataclass

import numpy as np

from tensorloc import gan
from tensorloc.radiomap.folds import FOLDS
from tensorloc.radiomap.kriging import Kriging, first_estimate
from tensorloc.radiomap.layout import Plot
from tensorloc.radiomap.points import FloorPoints, to_dbm, to_power
from tensorloc.runtime.scans import NOT_HEARD, Scans
from tensorloc.survey.survey import Survey
from tensorloc.tensor.threads import one_thread

MISSES_FORGIVEN = 0.5
RAREST = 0.15


@dataclass(frozen=True, eq=False)
class GeneratedSheet:
    """`dbm` is cells x `aps`, and `without_fold[k]` the first estimate from all the folds but `k`.

    `before` and `after` are the held-out errors in dB around the share `kept` of the generator's
    correction. `scans` are fingerprints that it generated at `xy`.
    """

    plot: Plot
    aps: tuple[str, ...]
    dbm: np.ndarray
    without_fold: np.ndarray
    kept: float
    before: float
    after: float
    scans: Scans
    xy: np.ndarray


@one_thread()
def generate_sheet(
    plot: Plot, survey: Survey, fold: np.ndarray, refine: bool, seed: int, device: str | None
) -> GeneratedSheet:
    """Krige the part of a survey that `plot.rows` picked, and let TGAN refine the result."""
    scans, xy = survey.scans, survey.xy
    walkable, merge_within = plot.support > 0, plot.grid.cell / 2
    points = FloorPoints.of(scans, xy, merge_within)
    kriging = Kriging.fit(points)
    first = first_estimate(points, plot.grid, walkable, kriging)
    if refine:
        refined = gan.refine(points, first, kriging, seed, device)
    else:
        refined = gan.Refinement(first, 0.0, np.nan, np.nan, Scans.from_dicts([]), xy[:0])

    cells = plot.grid.centres()[walkable]
    without_fold = np.full((FOLDS, len(cells), len(points.aps)), NOT_HEARD, np.float16)
    column = {name: index for index, name in enumerate(points.aps)}
    for held_out, estimate in enumerate(without_fold):
        if (rest := fold != held_out).any():
            others = FloorPoints.of(scans.take(rest), xy[rest], merge_within)
            columns = [column[name] for name in others.aps]
            estimate[:, columns] = when_heard(kriging.predict(others, cells), kriging, others, cells)
    dbm = when_heard(refined.map.dbm[walkable], kriging, points, cells).astype(np.float16)
    return GeneratedSheet(
        plot,
        points.aps,
        dbm,
        without_fold,
        refined.kept,
        refined.before,
        refined.after,
        refined.scans,
        refined.xy,
    )


def when_heard(dbm: np.ndarray, kriging: Kriging, points: FloorPoints, xy: np.ndarray) -> np.ndarray:
    """Raise an estimate at `xy` towards the level of the readings that were not missed.

    Phones drop readings of strong APs too, and those say nothing of the signal. Only part of the way
    is gone, so that an AP that is seldom heard stays faint.
    """
    share_heard = kriging.interpolate(points, points.heard, xy).clip(RAREST, 1)
    return to_dbm(to_power(dbm) / share_heard**MISSES_FORGIVEN).clip(max=-1)
