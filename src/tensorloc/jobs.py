"""Independent jobs, on this machine's cores or on a Dask cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from joblib.parallel import get_active_backend

from tensorloc.runtime.errors import InputError

Result = TypeVar("Result")


def run_jobs(jobs: Iterable[Callable[[], Result]], workers: int) -> Iterator[Result]:
    """The jobs' results in order, from up to `workers` processes unless `joblib.parallel_config` says more.

    A job carries its own data. As arguments, joblib would scatter them to Dask workers, and they would be
    lost with a worker.
    """
    backend, configured = get_active_backend()
    workers = 1 if backend.nesting_level else configured or max(1, min(workers, cpu_count()))
    return Parallel(workers, return_as="generator", batch_size=1)(delayed(job)() for job in jobs)


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[None]:
    """Send the jobs started inside to the Dask scheduler at this address, if one is given."""
    if scheduler is None:
        yield
        return
    from distributed import Client

    try:
        client = Client(scheduler, timeout=10, set_as_default=True)
    except (OSError, ValueError) as error:
        raise InputError(f"{scheduler}: no Dask scheduler answers there ({error})") from None
    with client, parallel_config("dask", n_jobs=-1):
        yield
