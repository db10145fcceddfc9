"""How a site's APs have changed since its model was trained."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from tensorloc.evaluation.metrics import errors, true_floors
from tensorloc.runtime.errors import InputError
from tensorloc.runtime.model import Model
from tensorloc.runtime.scans import NOT_HEARD, Scans
from tensorloc.survey.changes import CLEAR_MARGIN, FAINT, FEWEST_PLACES, find_changes, levels_by_place
from tensorloc.survey.survey import Survey

REACH = 3.0  # metres, or a cell: a place further from the map is not compared with it


@dataclass(frozen=True)
class Finding:
    """An AP that is "gone", or has "moved": it is heard, but `misfit` dB from the map on average."""

    ap: str
    verdict: str
    places: int
    heard_at: int
    misfit: float | None


@dataclass(frozen=True)
class Checkup:
    """`scans` at `places` were compared with the map, enough to judge `judged` of the model's `aps`.

    `unknown` are APs that the model lacks, though they are clearly heard in many of the scans.
    """

    scans: int
    places: int
    aps: int
    judged: int
    findings: tuple[Finding, ...]
    unknown: tuple[str, ...]


def check(model: Model, recent: Survey | Scans) -> Checkup:
    """Compare recent scans with the map: at their places if they have them, or else at their fixes."""
    scans = recent.scans if isinstance(recent, Survey) else recent
    radio = model.radios_of(scans)[scans.ap]
    fixes = model.locate_many(scans)
    xy, floor = fixes.xy, fixes.floor
    if isinstance(recent, Survey):
        errors(fixes, recent)  # refuses degrees for a model in metres
        labelled = len(model.floors) > 1 and any(map(any, recent.floors))
        xy = recent.xy
        floor = true_floors(fixes, recent) if labelled else floor * (len(model.floors) > 1)

    rows, place, expected = _map_at(model, xy, floor)
    if not len(rows):
        raise InputError("none of the scans is from a place on the model's map")
    by_radio = replace(scans, ap=radio, aps=("",) * model.radios).keep_readings(radio >= 0)
    changes = find_changes(expected, levels_by_place(by_radio.take(rows), place))

    findings = []
    for ap, at in zip(model.aps, model.radio_of_ap.tolist(), strict=True):
        if changes.gone[at]:
            findings.append(Finding(ap, "gone", int(changes.expected[at]), int(changes.found[at]), None))
        elif changes.moved[at]:
            places = int(changes.compared[at])
            findings.append(Finding(ap, "moved", places, places, round(float(changes.misfit[at]), 1)))
    judged = np.maximum(changes.expected, changes.compared) >= FEWEST_PLACES
    clear = np.bincount(scans.ap[(radio < 0) & (scans.dbm > NOT_HEARD + FAINT + CLEAR_MARGIN)])
    return Checkup(
        scans=len(rows),
        places=expected.shape[0],
        aps=len(model.aps),
        judged=int(judged[model.radio_of_ap].sum()),
        findings=tuple(sorted(findings, key=lambda finding: (finding.verdict, -finding.places))),
        unknown=tuple(scans.aps[ap] for ap in np.flatnonzero(clear >= FEWEST_PLACES)),
    )


def _map_at(
    model: Model, xy: np.ndarray, floor: np.ndarray
) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
    """The rows that lie on the map, a number for each one's cell, and those cells' levels of every radio."""
    place, blocks, places = np.full(len(xy), -1), [sparse.csr_array((0, model.radios))], 0
    nearest = np.full(len(xy), max(REACH, model.cell))
    cell_of, sheet_of = np.zeros(len(xy), int), np.full(len(xy), -1)
    for number, sheet in enumerate(model.sheets):
        rows = np.flatnonzero(floor == sheet.floor)
        distance, cell = KDTree(sheet.xy()).query(xy[rows], distance_upper_bound=max(REACH, model.cell))
        closer = distance < nearest[rows]
        rows = rows[closer]
        nearest[rows], cell_of[rows], sheet_of[rows] = distance[closer], cell[closer], number
    for number in np.unique(sheet_of[sheet_of >= 0]):
        sheet, rows = model.sheets[number], sheet_of == number
        cells, index = np.unique(cell_of[rows], return_inverse=True)
        levels = sparse.coo_array(sheet.levels()[:, cells].T.astype(float))
        entries = levels.data, (levels.row, sheet.radios[levels.col])
        blocks.append(sparse.csr_array(entries, (len(cells), model.radios)))
        place[rows] = places + index
        places += len(cells)
    return np.flatnonzero(place >= 0), place[place >= 0], sparse.vstack(blocks, "csr")
