"""A list of places with no readings, such as desks, a planned grid, or the output of `locate`."""

import csv
from dataclasses import replace
from pathlib import Path

import pandas as pd

from tensorloc.runtime.errors import InputError
from tensorloc.survey.options import ReadingOptions
from tensorloc.survey.reading import read_survey
from tensorloc.survey.survey import Survey


def read_places(path: Path, survey: Survey, options: ReadingOptions) -> Survey:
    """A CSV's places in the frame of `survey`. Its columns are understood as a survey's are."""
    try:
        table = pd.read_csv(
            path, sep=None, engine="python", dtype=str, encoding=options.get("encoding", "utf-8-sig")
        )
        # With a reading in each row, the table is a survey.
        table = table.dropna(how="all").assign(**{"02:00:00:00:00:00": "-50"})
        places = read_survey(table, geo=survey.geo)
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}: not a CSV of places with its header on the first line: {error}") from None
    if places.geo and not survey.geo:
        raise InputError(f"{path}: its places are in degrees, and the survey's are in metres")
    return replace(places, files=(str(path),))
