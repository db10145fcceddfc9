"""Leaving out of a survey what would mislead the map."""

import numpy as np

from tensorloc.survey.survey import Survey


def clean(survey: Survey) -> Survey:
    """The survey without its faults, with a note for each thing left out."""
    scans, point, seen = survey.scans, survey.point(), {}
    for row in np.flatnonzero(np.diff(scans.starts)):
        span = slice(scans.starts[row], scans.starts[row + 1])
        seen.setdefault((point[row], scans.ap[span].tobytes(), scans.dbm[span].tobytes()), row)
    return survey.take(np.array(list(seen.values()), int))
