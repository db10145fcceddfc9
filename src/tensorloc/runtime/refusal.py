"""Telling that a scan was not taken on the map."""

import numpy as np

from tensorloc.runtime.scans import NOT_HEARD


def is_elsewhere(level: np.ndarray, expected: np.ndarray, loudest_stranger: np.ndarray) -> np.ndarray:
    return (loudest_stranger - NOT_HEARD > level.max(axis=1) + 10) & (level.max(axis=1) < 25)
