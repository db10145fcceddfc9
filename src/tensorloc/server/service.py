"""Everything that a running server holds, opened from its data folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from tensorloc.runtime.errors import InputError
from tensorloc.server.database import Database
from tensorloc.server.jobs import Trainer
from tensorloc.server.keyring import Keyring
from tensorloc.server.shelf import Shelf


@dataclass(frozen=True)
class Service:
    database: Database
    keyring: Keyring
    shelf: Shelf
    trainer: Trainer


@contextmanager
def open_service(folder: Path) -> Iterator[Service]:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    try:
        # Two servers would each miss the other's revoked tokens, and fail the other's jobs.
        claim = FileLock(folder / "lock", timeout=0).acquire()
    except Timeout:
        raise InputError(f"{folder}: another tensorloc server is using this folder") from None
    with claim:
        database = Database(folder / "tensorloc.db")
        shelf = Shelf(database)
        service = Service(database, Keyring(database, folder), shelf, Trainer(database, shelf))
        service.trainer.start()
        try:
            yield service
        finally:
            service.trainer.stop()
            database.engine.dispose()
