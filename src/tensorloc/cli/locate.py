"""`tensorloc locate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tensorloc.cli.reading import with_reading_options
from tensorloc.runtime.errors import InputError
from tensorloc.survey.options import ReadingOptions


@with_reading_options
def locate(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model from `tensorloc train`.")],
    scans: Annotated[
        list[str],
        typer.Argument(metavar="SCANS...", help="Files or folders of scans, or - for standard input."),
    ],
    json: Annotated[bool, typer.Option("--json", help="Print a JSON array instead of CSV.")] = False,
    geojson: Annotated[
        bool, typer.Option("--geojson", help="Print GeoJSON; needs a survey in degrees.")
    ] = False,
    track: Annotated[bool, typer.Option("--track", help="Follow one phone over the scans' times.")] = False,
    *,
    reading: ReadingOptions,
) -> None:
    """Locate scans: one row a scan, in order, with x, y, floor, 90% error radius and status.

    Example: tensorloc locate office.tloc scans.csv > fixes.csv
    """
    from tensorloc.runtime.model import load
    from tensorloc.survey.fixes import fixes_csv, fixes_geojson, fixes_json
    from tensorloc.survey.reading import read_scans

    if json and geojson:
        raise InputError("choose one of --json and --geojson")
    loaded = load(model)
    if geojson and loaded.geo is None:
        raise InputError(
            f"{model}: GeoJSON needs latitude and longitude, and this model's survey was in metres"
        )
    heard = read_scans(scans, aps=loaded.aps, warn=lambda line: print(line, file=sys.stderr), **reading)
    if track and heard.time is None:
        raise InputError(f"{scans[0]}: --track needs a time column; name it with --column time=HEADER")
    fixes = loaded.track(heard) if track else loaded.locate_many(heard)
    write = fixes_geojson if geojson else fixes_json if json else fixes_csv
    sys.stdout.buffer.write(write(fixes).encode())
    sys.stdout.buffer.flush()
