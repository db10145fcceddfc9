"""A folder in which the demo replaces its own files, and nobody else's."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from tensorloc.runtime.errors import InputError
from tensorloc.runtime.files import write_atomically

LEDGER = ".tensorloc-demo"
"""The checksum of each file that the demo has written here."""


class DemoFolder:
    def __init__(self, path: Path, names: Iterable[str]) -> None:
        self.path, self._ledger = path, path / LEDGER
        self._written = set(self._ledger.read_bytes().split()) if self._ledger.exists() else set()
        for file in (path / name for name in names):
            if file.exists() and _checksum(file.read_bytes()) not in self._written:
                raise InputError(
                    f"{file}: the demo did not write this, or it has been changed since; "
                    "move it, or name another folder with --output"
                )
        path.mkdir(parents=True, exist_ok=True)

    def write(self, name: str, content: bytes) -> Path:
        # The ledger goes first, so that an interrupted demo can be run again.
        self._written.add(_checksum(content))
        write_atomically(self._ledger, b"\n".join(sorted(self._written)))
        write_atomically(self.path / name, content)
        return self.path / name


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).hexdigest().encode()
