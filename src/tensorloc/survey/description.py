"""What a survey, a file of scans or a model holds: as plain values for JSON, and those as text."""

import textwrap
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from tensorloc.runtime.geo import GeoTransform
from tensorloc.runtime.scans import Scans
from tensorloc.survey.survey import Survey

if TYPE_CHECKING:
    from tensorloc.runtime.model import Model

Facts = dict[str, Any]
_LABELS = {
    "aps": "APs",
    "aps_a_scan": "APs a scan",
    "dbm": "dBm",
    "x": "x (m)",
    "y": "y (m)",
    "time": "time (s)",
}


def describe_scans(scans: Scans) -> Facts:
    heard = np.diff(scans.starts)
    facts: Facts = {"kind": "scans", "scans": len(scans), "heard_nothing": int((heard == 0).sum())}
    facts |= {"aps": list(scans.aps), "readings": len(scans.dbm)}
    if len(scans.dbm):
        facts |= {"aps_a_scan": _span(heard), "dbm": _span(scans.dbm)}
    if scans.time is not None and not np.isnan(scans.time).all():
        first, last = facts["time"] = _span(scans.time[~np.isnan(scans.time)])
        if first > 1e8 and last < 1e10:
            del facts["time"]
            facts["taken"] = [f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%SZ}" for at in (first, last)]
    return facts


def describe_survey(survey: Survey) -> Facts:
    point = survey.point()
    floors = []
    for index, key in enumerate(survey.floors):
        here = survey.floor == index
        counts = {"scans": int(here.sum()), "points": len(np.unique(point[here]))}
        extent = {"x": _span(survey.xy[here, 0]), "y": _span(survey.xy[here, 1])}
        floors.append(key._asdict() | counts | {"aps": len(np.unique(survey.scans.take(here).ap))} | extent)
    facts = {"kind": "survey", "files": list(survey.files), "points": int(point.max()) + 1}
    facts = facts | describe_scans(survey.scans) | facts
    return facts | _origin(survey.geo) | {"floors": floors, "notes": list(survey.notes)}


def describe_model(model: "Model", size: int) -> Facts:
    facts = {"kind": "model", "bytes": size, "aps": list(model.aps)}
    return facts | _origin(model.geo) | {"floors": [key._asdict() for key in model.floors]}


def _span(values: np.ndarray) -> list[float]:
    return [round(value.item(), 2) for value in (values.min(), values.max())]


def _origin(geo: GeoTransform | None) -> Facts:
    if geo is None:
        return {}
    latitude, longitude = geo.degrees(np.zeros(2)).round(7).tolist()
    return {"origin": {"latitude": latitude, "longitude": longitude}}


def as_text(facts: Facts) -> str:
    listed = {name: value for name, value in facts.items() if name != "notes"}
    parts = [_table([[_label(name), _spelt(name, value)] for name, value in listed.items()])]
    if floors := facts.get("floors"):
        names = [name for name in floors[0] if any(floor[name] != "" for floor in floors)]
        rows = [[_spelt(name, floor[name]) for name in names] for floor in floors]
        parts.append(_table([list(map(_label, names)), *rows]))
    parts.append(
        "\n".join(
            textwrap.fill(
                f"- {note}", 100, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
            )
            for note in facts.get("notes", ())
        )
    )
    text = "\n\n".join(filter(str.strip, parts))
    # Labels are users' text, and must not steer a terminal.
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)


def _label(name: str) -> str:
    return _LABELS.get(name, name.replace("_", " "))


def _spelt(name: str, value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{_label(key)} {_spelt(key, item)}" for key, item in value.items())
    if not isinstance(value, list):
        return "none" if value is None else value if isinstance(value, str) else f"{value:,.10g}"
    if name == "floors":
        return f"{len(value):,}"
    if name in ("files", "aps"):
        return f"{len(value):,}: {', '.join(value[:3])}{', ...' * (len(value) > 3)}".removesuffix(": ")
    return " to ".join(_spelt(name, end) for end in value)


def _table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
