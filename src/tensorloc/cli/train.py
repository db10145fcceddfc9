"""`tensorloc train`."""

import errno
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tensorloc.cli.progress import progress_bars
from tensorloc.cli.reading import with_reading_options
from tensorloc.runtime.errors import InputError
from tensorloc.survey.options import ReadingOptions

if TYPE_CHECKING:
    from tensorloc.runtime.model import Model

Surveys = Annotated[list[str], typer.Argument(metavar="SURVEY...", help="Survey files or folders.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="The same seed gives the same model.")]
MaxSize = Annotated[int | None, typer.Option(min=1, metavar="BYTES", help="A hard cap on the model's size.")]
Device = Annotated[str | None, typer.Option(help="cpu or cuda. The default is CUDA where there is one.")]


@with_reading_options
def train(
    surveys: Surveys,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="The .tloc file to write.")],
    seed: Seed = 0,
    max_size: MaxSize = None,
    device: Device = None,
    *,
    reading: ReadingOptions,
) -> None:
    """Train a model from a survey.

    Example: tensorloc train survey.csv -o office.tloc
    """
    from tensorloc.survey.reading import read_survey

    if not output.resolve().parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "No such folder", str(output.parent))
    if output.resolve() in [Path(path).resolve() for path in surveys]:
        raise InputError(f"{output}: the model would overwrite the survey")
    survey = read_survey(surveys, **reading)

    from tensorloc.training import train_with_evidence  # after reading, so that a bad file is named at once

    with progress_bars() as progress:
        training = train_with_evidence(survey, seed, max_size, device, progress)
    training.model.save(output)
    for note in training.survey.notes:
        print(note, file=sys.stderr)
    print(describe(training.model, output))


def describe(model: "Model", path: Path) -> str:
    """What training measured, in a few lines."""
    summary, floors = model.summary, len(model.floors)
    lines = [
        f"Wrote {path}: {path.stat().st_size:,} bytes, {floors} floor{'s' * (floors > 1)}, "
        f"{len(model.aps):,} APs on {model.radios:,} radios, {model.cell:g} m cells."
    ]
    if "mean_error" in summary:
        right_floor = f", right floor {summary['right_floor']:.1%}" if floors > 1 else ""
        lines.append(
            f"Held-out survey points: mean error {summary['mean_error']:.2f} m, "
            f"median {summary['median_error']:.2f} m{right_floor}."
        )
    if summary.get("correction_kept"):
        lines.append(
            f"The generator took the map's held-out error from {summary['first_estimate_db']:.2f} to "
            f"{summary['generated_db']:.2f} dB; {summary['correction_kept']:.0%} of its correction was kept."
        )
    else:
        lines.append(
            "The generator gained nothing that held-out points confirm, so the map is the first estimate."
        )
    return "\n".join(lines)
