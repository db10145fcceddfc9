"""Which APs are no longer heard as they were. `check` and re-surveys both judge by this."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tensorloc.runtime.scans import NOT_HEARD, Scans

# Levels, in dB above NOT_HEARD.
FAINT = 17.0  # below which phones differ in what they hear at all
CLEAR_MARGIN = 10.0

FEWEST_PLACES = 6
SELDOM = 0.15
CHANCE = 1e-5  # that an AP which is still there is missed so often
LEAST_MISFIT = 8.5  # dB
MISFIT_PER_USUAL = 2.0
LARGEST_ERROR = 20.0  # dB: so that a few wild readings convict no AP


@dataclass(frozen=True, eq=False)
class Changes:
    """For each AP: at how many places it was clearly `expected`, and `found` of those.

    `misfit` is its root mean square difference in dB at the `compared` places where it was heard.
    `offset` is how much louder the new scans are on the whole.
    """

    expected: np.ndarray
    found: np.ndarray
    compared: np.ndarray
    misfit: np.ndarray
    gone: np.ndarray
    moved: np.ndarray
    offset: float


def levels_by_place(scans: Scans, place: np.ndarray) -> sparse.csr_array:
    """The mean level of each AP's readings at each place, as places x APs."""
    keys, entry = np.unique(place[scans.row] << 32 | scans.ap, return_inverse=True)
    level = np.maximum(np.bincount(entry, scans.dbm) / np.bincount(entry) - NOT_HEARD, 1)
    return sparse.csr_array((level, (keys >> 32, keys & 0xFFFFFFFF)), (place.max() + 1, len(scans.aps)))


def find_changes(before: sparse.csr_array, after: sparse.csr_array) -> Changes:
    """Compare levels, as places x APs, allowing for another phone's gain and sensitivity."""
    pairs = (before + 1j * after).tocoo()
    (place, ap), old, new = pairs.coords, pairs.data.real, pairs.data.imag
    places, aps = pairs.shape
    heard = new > 0
    faint = max(FAINT, np.percentile(new[heard], 5)) if heard.any() else FAINT

    both = heard & (old > FAINT) & (old + new > 2 * faint + CLEAR_MARGIN)
    offset = float(np.median((new - old)[both])) if both.any() else 0.0
    rest = (new - old - offset).clip(-CLEAR_MARGIN, CLEAR_MARGIN) * both
    gain = offset + (np.bincount(place, rest, places) / (np.bincount(place, both, places) + 3))[place]
    faint = np.maximum(faint, FAINT + gain)
    old, new = np.maximum(np.where(old > 0, old + gain, 0), faint), np.maximum(new, faint)

    def count(where: np.ndarray) -> np.ndarray:
        return np.bincount(ap[where], minlength=aps)

    clear = old > faint + CLEAR_MARGIN
    expected, found = count(clear), count(clear & heard)
    judged = found >= FEWEST_PLACES / 2
    missed = 1 - found[judged].sum() / expected[judged].sum() if judged.any() else 0.0
    unlikely = (expected - 2 * found) * np.log(np.clip(missed, 0.2, 0.9)) < np.log(CHANCE)
    gone = (found <= SELDOM * expected) & unlikely

    telling = heard & (np.maximum(old, new) > faint + CLEAR_MARGIN)
    compared, error = count(telling), np.minimum(np.abs(new - old), LARGEST_ERROR)
    misfit = np.sqrt(np.bincount(ap, error**2 * telling, aps) / np.maximum(compared, 1))
    judged = compared >= FEWEST_PLACES
    usual = np.median(np.repeat(misfit, compared * judged)) if judged.any() else 0.0
    bar = max(LEAST_MISFIT, MISFIT_PER_USUAL * usual) * (1 + 3 / np.maximum(compared, 1))
    moved = judged & (misfit > bar)
    return Changes(expected, found, compared, misfit, gone & ~moved, moved, offset)
