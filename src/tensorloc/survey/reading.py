"""Surveys and scans from files."""

import csv
import gzip
import io
import sys
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from tensorloc.runtime.floors import FloorKey
from tensorloc.runtime.geo import GeoTransform
from tensorloc.runtime.scans import Scans, canonical_ap
from tensorloc.survey.options import ReadingOptions
from tensorloc.survey.survey import Survey


def _table(source: Any) -> tuple[Scans, dict[str, Any]]:
    raw = sys.stdin.buffer.read() if str(source) == "-" else Path(source).read_bytes()
    header, *rows = csv.reader(
        io.StringIO((gzip.decompress(raw) if raw[:2] == b"\x1f\x8b" else raw).decode())
    )
    columns = dict(zip(map(canonical_ap, header), zip(*rows, strict=True), strict=True))
    aps = sorted(set(columns) - {"x", "y", "floor", "building", "time"})
    dbm = np.array([[float(cell or "nan") for cell in columns[ap]] for ap in aps]).T
    return Scans.from_dense(
        aps, dbm, np.array(columns["time"], float) if "time" in columns else None
    ), columns


def read_scans(source: Any, **options: Unpack[ReadingOptions]) -> Scans:
    return _table(source[0] if isinstance(source, list) else source)[0]


def read_survey(source: Any, *, geo: GeoTransform | None = None, **options: Unpack[ReadingOptions]) -> Survey:
    source = source[0] if isinstance(source, list) else source
    scans, columns = _table(source)
    blank = [""] * len(scans)
    keys = list(map(FloorKey, columns.get("building", blank), columns.get("floor", blank)))
    floors = tuple(sorted(set(keys)))
    xy = np.array([columns["x"], columns["y"]], float).T
    return Survey.of(scans, xy, np.array([floors.index(key) for key in keys]), floors, str(source))
