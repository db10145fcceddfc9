"""Training many sites at once."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tensorloc.jobs import run_jobs
from tensorloc.runtime.errors import InputError
from tensorloc.survey.survey import Survey


@dataclass(frozen=True)
class Outcome:
    """A site's model file with training's notes, or why there is none."""

    site: str
    model: bytes | None = None
    notes: tuple[str, ...] = ()
    failure: str | None = None


def find_sites(folder: Path) -> dict[str, Path]:
    """Each file or folder directly inside is a site, named without its file endings."""
    sites: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.suffix == ".tloc":
            continue
        name = path.name if path.is_dir() else Path(path.name.removesuffix(".gz")).stem
        # Some file systems ignore letter case, and one model would overwrite the other.
        if twin := next(
            (other for known, other in sites.items() if known.casefold() == name.casefold()), None
        ):
            raise InputError(f"{twin} and {path} are both the site {name}; put a site's files in one folder")
        sites[name] = path
    if not sites:
        raise InputError(f"{folder}: there are no sites in this folder")
    return sites


def train_sites(
    sites: Mapping[str, Path],
    read: Callable[[Path], Survey],
    seed: int = 0,
    max_size: int | None = None,
    device: str | None = None,
) -> Iterator[Outcome]:
    """An outcome a site, in order. Files are read here, as a cluster's workers may not see them."""

    def job(site: str) -> Callable[[], Outcome]:
        try:
            return partial(_train, site, read(sites[site]), seed, max_size, device)
        except Exception as error:
            return partial(Outcome, site, failure=_reason(error))

    return run_jobs(map(job, sites), len(sites))


def _train(site: str, survey: Survey, seed: int, max_size: int | None, device: str | None) -> Outcome:
    from tensorloc.training import train_with_evidence

    try:
        training = train_with_evidence(survey, seed, max_size, device)
    except Exception as error:  # whatever one site runs into, the others go on
        return Outcome(site, failure=_reason(error))
    return Outcome(site, training.model.to_bytes(), training.survey.notes)


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, InputError | OSError) else repr(error)
