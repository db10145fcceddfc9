"""The peer that every fingerprinting method is compared with."""

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.neighbors import NearestNeighbors

from tensorloc.runtime.fix import Fixes
from tensorloc.runtime.scans import NOT_HEARD, Scans
from tensorloc.survey.survey import Survey


def weighted_knn(survey: Survey, scans: Scans, k: int = 5) -> Fixes:
    """The mean place of the `k` nearest survey scans in dBm, by inverse distance. It gives no radius."""
    known, asked = _above_not_heard(survey.scans, survey.scans.aps), _above_not_heard(scans, survey.scans.aps)
    with config_context(working_memory=64):  # megabytes; the default takes gigabytes on a large survey
        distance, nearest = NearestNeighbors(n_neighbors=min(k, len(survey))).fit(known).kneighbors(asked)
    weight = 1 / np.maximum(distance, 1e-9)
    xy = np.einsum("sk,skd->sd", weight, survey.xy[nearest]) / weight.sum(axis=1, keepdims=True)
    floors = survey.floor[nearest]
    votes = np.einsum("sjk,sk->sj", floors[:, :, None] == floors[:, None], weight)
    floor = floors[np.arange(len(floors)), votes.argmax(axis=1)]
    return Fixes(np.zeros(len(xy), int), xy, floor, np.full(len(xy), np.nan), survey.floors, survey.geo)


def _above_not_heard(scans: Scans, aps: tuple[str, ...]) -> sparse.csr_array:
    index = {name: column for column, name in enumerate(aps)}
    column = np.array([index.get(name, -1) for name in scans.aps], np.int32)[scans.ap]
    known = column >= 0
    places = (scans.row[known].astype(np.int32), column[known])
    return sparse.csr_array((scans.dbm[known].astype(float) - NOT_HEARD, places), (len(scans), len(aps)))
