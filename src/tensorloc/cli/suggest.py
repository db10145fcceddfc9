"""`tensorloc suggest`."""

import sys
from typing import Annotated

import typer

from tensorloc.cli.reading import with_reading_options
from tensorloc.cli.training import Device, MaxSize, Seed, Surveys, run_training
from tensorloc.survey.options import ReadingOptions


@with_reading_options
def suggest(
    surveys: Surveys,
    spots: Annotated[int, typer.Option("--spots", "-n", min=1, help="How many spots to list.")] = 10,
    seed: Seed = 0,
    max_size: MaxSize = None,
    device: Device = None,
    *,
    reading: ReadingOptions,
) -> None:
    """Print, as CSV, the spots where more survey would cut the error most, best first.

    Example: tensorloc suggest survey.csv -n 20 > next.csv
    """
    from tensorloc.evaluation.suggestions import spots_csv, suggest_spots
    from tensorloc.survey.reading import read_survey

    training = run_training(read_survey(surveys, **reading), seed, max_size, device)
    found = suggest_spots(training, spots)
    if len(found) < spots:
        print(f"The gaps between this survey's points hold only {len(found)} spots.", file=sys.stderr)
    sys.stdout.buffer.write(spots_csv(found, training.model.geo).encode())
    sys.stdout.buffer.flush()
