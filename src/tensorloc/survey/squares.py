"""Dividing a survey's ground into squares, to compare neighbouring scans in linear time."""

import numpy as np

from tensorloc.survey.survey import Survey


def squares_of(survey: Survey, side: float) -> np.ndarray:
    """For each scan, the number from 0 of its square. Close numbers are mostly close on the ground."""
    x, y = ((survey.xy - survey.xy.min(axis=0)) // side).astype(np.int64).T
    z_order = survey.floor.astype(np.int64) << 48
    for bit in range(24):
        z_order |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1
    return np.unique(z_order, return_inverse=True)[1]


def first_in(square: np.ndarray) -> np.ndarray:
    """A scan of each square."""
    return np.unique(square, return_index=True)[1]
