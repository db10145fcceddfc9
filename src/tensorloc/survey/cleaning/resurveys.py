"""Telling a site's older surveys from its newer ones."""

import numpy as np

from tensorloc.survey.survey import Survey

BREAK = 12 * 3600.0  # seconds without a scan that end a visit
MOST_ERAS = 6


def supersede(survey: Survey) -> Survey:
    """The survey with old readings brought up to date, where a newer visit finds an AP changed."""
    era = eras(survey)
    if era.any():
        from tensorloc.survey.cleaning.updating import update  # loads SciPy, which most files do not need

        for newer in range(1, era.max() + 1):
            survey = update(survey, era < newer, era == newer)
    return survey


def eras(survey: Survey) -> np.ndarray:
    """A number from 0 for each scan, higher for later visits: by time if all have one, else by file."""
    time = survey.scans.time
    file = np.unique(survey.file, return_inverse=True)[1]
    if time is not None and np.isfinite(time).all():
        order = np.argsort(time, kind="stable")
        gap = np.diff(time[order])
        # Between files a short pause will do, provided that no file spans it.
        last = np.zeros(file.max() + 1, int)
        np.maximum.at(last, file[order], np.arange(len(order)))
        between_files = np.maximum.accumulate(last[file[order]])[:-1] == np.arange(len(gap))
        breaks = np.flatnonzero((gap > BREAK) | (between_files & (gap > 0)))
        if len(breaks):
            breaks = breaks[np.argsort(-gap[breaks], kind="stable")[: MOST_ERAS - 1]]
            breaks = breaks[gap[breaks] >= min(gap[breaks[0]] / 2, BREAK)]
            return np.searchsorted(np.sort(time[order][breaks]), time)
    return file * min(MOST_ERAS, file.max() + 1) // (file.max() + 1)
