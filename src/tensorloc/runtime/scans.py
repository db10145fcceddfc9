"""Scans, held sparsely: only what was heard is stored."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tensorloc.runtime.errors import InputError

NOT_HEARD = -105.0
"""The dBm that stands for "not heard" in dense arrays and maps."""

FAINTEST = -110.0
"""Readings lie strictly between this and 0 dBm. Other numbers are loggers' marks for "not heard"."""

_MAC = re.compile(r"([0-9a-f]{2})[:-]?" * 5 + r"([0-9a-f]{2})")


@lru_cache(1 << 14)
def canonical_ap(name: str) -> str:
    """The spelling that APs are matched by: lower case, and a MAC address with colons."""
    name = name.strip().lower()
    mac = _MAC.fullmatch(name)
    return ":".join(mac.groups()) if mac else name


def is_reading(dbm: np.ndarray) -> np.ndarray:
    return (dbm > FAINTEST) & (dbm < 0)


@dataclass(frozen=True, eq=False)
class Scans:
    """Scan `i` heard `aps[ap[j]]` at `dbm[j]` for `j` in `range(starts[i], starts[i + 1])`.

    `aps` holds distinct canonical names, and a scan holds an AP at most once.
    `time` is in seconds, NaN for a scan that has none.
    """

    aps: tuple[str, ...]
    starts: np.ndarray
    ap: np.ndarray
    dbm: np.ndarray
    time: np.ndarray | None = None

    @classmethod
    def from_dense(cls, aps: Sequence[str], dbm: np.ndarray, time: np.ndarray | None = None) -> "Scans":
        """From a scans x APs array, with NaN for not heard."""
        heard = is_reading(dbm)
        starts = np.concatenate([[0], heard.sum(axis=1).cumsum()])
        ap = heard.nonzero()[1].astype(np.int32)
        return cls(tuple(map(canonical_ap, aps)), starts, ap, dbm[heard].astype(np.float32), time)

    @classmethod
    def from_dicts(cls, scans: Iterable[Mapping[str, float | None]]) -> "Scans":
        """From one `{AP name: dBm}` a scan."""
        index: dict[str, int] = {}
        starts, ap, dbm = [0], [], []
        for scan in scans:
            for name, value in heard_in(scan).items():
                ap.append(index.setdefault(name, len(index)))
                dbm.append(value)
            starts.append(len(ap))
        return cls(tuple(index), np.array(starts), np.array(ap, np.int32), np.array(dbm, np.float32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, row: int) -> dict[str, float]:
        row = range(len(self))[row]
        span = slice(self.starts[row], self.starts[row + 1])
        return dict(zip([self.aps[ap] for ap in self.ap[span]], self.dbm[span].tolist(), strict=True))

    @property
    def row(self) -> np.ndarray:
        """The scan that each reading belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    def take(self, rows: np.ndarray) -> "Scans":
        """The scans picked by an index array or a mask."""
        first = self.starts[:-1][rows]
        counts = self.starts[1:][rows] - first
        starts = np.concatenate([[0], counts.cumsum()])
        readings = np.arange(starts[-1]) + np.repeat(first - starts[:-1], counts)
        time = None if self.time is None else self.time[rows]
        return Scans(self.aps, starts, self.ap[readings], self.dbm[readings], time)

    def keep_readings(self, keep: np.ndarray) -> "Scans":
        """The same scans with only the readings picked by a mask."""
        starts = np.concatenate([[0], keep.cumsum()])[self.starts]
        return Scans(self.aps, starts, self.ap[keep], self.dbm[keep], self.time)

    def dense(self, aps: Sequence[str] | None = None, fill: float = NOT_HEARD) -> np.ndarray:
        """A scans x APs array, its columns those of `aps`, matched by name."""
        aps = self.aps if aps is None else aps
        index = {name: column for column, name in enumerate(aps)}
        column = np.array([index.get(name, -1) for name in self.aps], dtype=int)[self.ap]
        wanted = column >= 0
        table = np.full((len(self), len(aps)), fill, np.float32)
        table[self.row[wanted], column[wanted]] = self.dbm[wanted]
        return table


def heard_in(scan: Mapping[str, float | None]) -> dict[str, float]:
    """A scan's real readings, by canonical name."""
    heard = {}
    for name, value in scan.items():
        try:
            dbm = 0.0 if value is None else float(value)
        except (TypeError, ValueError):
            raise InputError(f"the reading of {name!r} is {value!r}, not a number of dBm") from None
        if FAINTEST < dbm < 0:
            heard[canonical_ap(str(name))] = dbm
        elif 0 < dbm < 100:
            raise InputError(f"the reading of {name!r} is {value!r}, but dBm are negative")
    return heard
