"""Which scans are held out together: those so alike that one would give the other away."""

import numpy as np

from tensorloc.survey.survey import Survey

FOLDS = 5
STRETCH = 30.0  # seconds: about as long as a phone keeps a reading in its cache


def assign_folds(survey: Survey, cell: float, rng: np.random.Generator) -> np.ndarray:
    """A fold for each scan, shared by the scans in one cell or on one stretch of a walk."""
    square = np.round((survey.xy - survey.xy.min(axis=0)) / cell)
    stretch = stretches(survey)
    square[stretch >= 0] = 0
    blocks, block = np.unique(np.column_stack([survey.floor, stretch, square]), axis=0, return_inverse=True)
    # Dealt floor by floor, so that no fold takes all of a small one.
    turn = np.lexsort((rng.random(len(blocks)), blocks[:, 0])).argsort()
    return turn[block.ravel()] % FOLDS


def stretches(survey: Survey) -> np.ndarray:
    """For each scan of a file that was recorded on the move, its stretch of the walk; -1 for the rest."""
    stretch, time = np.full(len(survey), -1), survey.scans.time
    if time is None:
        return stretch
    order = np.lexsort((time, survey.file))
    seconds, metres = np.diff(time[order]), np.linalg.norm(np.diff(survey.xy[order], axis=0), axis=1)
    strides = np.append((seconds < STRETCH) & (metres > 0) & (metres < 3 * seconds), False)
    on_the_move = 2 * np.bincount(survey.file[order], strides) > np.bincount(survey.file)
    walked = on_the_move[survey.file] & np.isfinite(time)
    slots = np.column_stack([survey.file[walked], time[walked] // STRETCH])
    stretch[walked] = np.unique(slots, axis=0, return_inverse=True)[1].ravel()
    return stretch
