"""Checking where a command will write, before it does any long work."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path

from tensorloc.runtime.errors import InputError


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | os.PathLike[str]]) -> None:
    """Refuse a path that cannot be written, or that the command also reads or writes."""
    read, written = {Path(path).resolve() for path in inputs}, set()
    for output in filter(None, outputs):
        target = output.resolve()
        if not target.parent.is_dir():
            raise FileNotFoundError(errno.ENOENT, "No such folder", str(output.parent))
        if target.is_dir():
            raise InputError(f"{output}: this is a folder; name a file to write")
        if target in read:
            raise InputError(f"{output}: the output would overwrite this input")
        if target in written:
            raise InputError(f"{output}: two outputs cannot share one file")
        written.add(target)
