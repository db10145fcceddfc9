"""Telling that a scan was not taken on the map.

A reading weighs the square of its level, so one at -70 dBm weighs 1,225 and one at -90 dBm 225.
The map explains a reading up to the level that it expects at the scan's likeliest cell.
"""

import numpy as np

from tensorloc.runtime.scans import NOT_HEARD

SLACK = 180
"""What a faint scan may leave unexplained, as the map stores faint levels coarsely."""

ONE_FAINT_AP = 850
PLENTY = 3000


def strangeness(scans: int, row: np.ndarray, radio: np.ndarray, dbm: np.ndarray) -> np.ndarray:
    """The weight of each scan's readings of APs that the model does not know."""
    return np.bincount(row, ((dbm - NOT_HEARD) * (radio < 0)) ** 2, scans)


def is_elsewhere(level: np.ndarray, expected: np.ndarray, strangers: np.ndarray) -> np.ndarray:
    """Whether the map explains too little of each scan. Levels are scans x heard radios."""
    shared = np.minimum(level, expected)
    explained, known = np.vecdot(shared, shared), np.vecdot(level, level)
    # Strangers raise the bar only so far: a good match on the known APs stands, whatever else is heard.
    good_match = np.minimum(known / 5 + ONE_FAINT_AP, PLENTY)
    return explained < np.minimum(known / 4 + strangers - SLACK, good_match)
