"""BSSIDs that belong to one radio, and so are one piece of evidence."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tensorloc.runtime.scans import Scans

FEWEST_SHARED = 8
SHARE_HEARD_TOGETHER = 0.6
LARGEST_OFFSET = 2.0  # dB
LARGEST_SCATTER = 3.0  # dB
LARGEST_UNEXPLAINED = 0.15  # of the readings' variance


def find_radios(scans: Scans) -> np.ndarray:
    """A radio's number for each AP. APs share one if they are heard together, at the same level."""
    shape = (len(scans), len(scans.aps))
    heard, level, square = (
        sparse.csr_array(((scans.dbm + 200.0).astype(float) ** power, scans.ap, scans.starts), shape)
        for power in range(3)
    )
    together, times = (heard.T @ heard).tocoo(), heard.sum(axis=0)
    a, b = together.coords
    often = together.data >= np.maximum(FEWEST_SHARED, SHARE_HEARD_TOGETHER * np.maximum(times[a], times[b]))
    a, b, count = a[often], b[often], together.data[often]
    if not len(a):
        return np.arange(len(scans.aps))
    sums, squares, products = (
        (m.T @ n).tocsr() for m, n in ((level, heard), (square, heard), (level, level))
    )
    mean_a, mean_b = sums[a, b] / count, sums[b, a] / count
    variances = (squares[a, b] + squares[b, a]) / count - mean_a**2 - mean_b**2
    scatter = variances - 2 * (products[a, b] / count - mean_a * mean_b)
    same = (np.abs(mean_a - mean_b) < LARGEST_OFFSET) & (
        scatter < np.minimum(LARGEST_SCATTER**2, LARGEST_UNEXPLAINED * variances / 2)
    )
    links = sparse.coo_array((np.ones(same.sum()), (a[same], b[same])), together.shape)
    return connected_components(links, directed=False)[1].astype(np.intp)


def merge_radios(scans: Scans, radio_of_ap: np.ndarray) -> Scans:
    """The scans with one mean reading a radio, under the name of its first AP."""
    first = np.unique(radio_of_ap, return_index=True)[1]
    keys, reading = np.unique(scans.row * len(first) + radio_of_ap[scans.ap], return_inverse=True)
    row, radio = np.divmod(keys, len(first))
    return replace(
        scans,
        aps=tuple(scans.aps[ap] for ap in first),
        starts=np.searchsorted(row, np.arange(len(scans) + 1)),
        ap=radio.astype(np.int32),
        dbm=(np.bincount(reading, scans.dbm) / np.bincount(reading)).astype(np.float32),
    )
