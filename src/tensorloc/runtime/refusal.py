"""Telling that a scan was not taken on the map.

A reading weighs the square of its level, so one at -70 dBm weighs 1,225 and one at -90 dBm 225.
The map explains a reading up to the level that it expects at the scan's likeliest cell.
"""

from typing import NamedTuple

import numpy as np

from tensorloc.runtime.scans import NOT_HEARD

SLACK = 350
"""What a faint scan may leave unexplained, as the map stores faint levels coarsely."""

ONE_FAINT_AP = 550
PLENTY = 6000


class Likeliest(NamedTuple):
    """The map's levels at each scan's likeliest cell: of the radios that it `heard`, and of `every` one."""

    heard: np.ndarray
    every: np.ndarray


def strangeness(scans: int, row: np.ndarray, radio: np.ndarray, dbm: np.ndarray) -> np.ndarray:
    """The weight of each scan's readings of APs that the model does not know."""
    return np.bincount(row, ((dbm - NOT_HEARD) * (radio < 0)) ** 2, scans)


def is_elsewhere(level: np.ndarray, likeliest: Likeliest, strangers: np.ndarray) -> np.ndarray:
    """Whether the map explains too little of each scan. Levels are scans x heard radios."""
    shared, cell = np.minimum(level, likeliest.heard), likeliest.every.astype(np.float32)
    explained, known = np.vecdot(shared, shared), np.vecdot(level, level)
    # Strangers raise the bar only so far: a good match on the known APs stands, whatever else is heard.
    share = np.minimum(0.4 * known, known / 10 + np.vecdot(cell, cell) / 5)
    good_match = np.minimum(share + ONE_FAINT_AP, PLENTY)
    return explained < np.minimum(known / 3 + 1.5 * strangers - SLACK, good_match)
