"""Locating the single scans of many clients together."""

import asyncio
from typing import Any

from tensorloc.runtime.fix import Fixes
from tensorloc.runtime.model import Model
from tensorloc.runtime.scans import Scans
from tensorloc.survey.fixes import _records as records

_FIELDS = dict.fromkeys(["status", "x", "y", "floor", "building", "radius", "latitude", "longitude"])


def answers(fixes: Fixes) -> list[dict[str, Any]]:
    """What `tensorloc locate --json` prints, but always with every field."""
    return [_FIELDS | record for record in records(fixes)]


class Locator:
    """A scan costs a fraction as much in a batch, so those that arrive in one turn of the loop make one.

    Nobody waits for a batch to fill: a lone scan is located at once.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._waiting: dict[asyncio.Future, dict[str, float]] = {}

    def locate(self, readings: dict[str, float]) -> asyncio.Future[dict[str, Any]]:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._answer_all)
        self._waiting[answer := loop.create_future()] = readings
        return answer

    def _answer_all(self) -> None:
        waiting, self._waiting = self._waiting, {}
        try:
            found = answers(self.model.locate_many(Scans.from_dicts(waiting.values())))
        except Exception as error:
            for answer in waiting:
                if not answer.cancelled():
                    answer.set_exception(error)
        else:
            for answer, fix in zip(waiting, found, strict=True):
                if not answer.cancelled():
                    answer.set_result(fix)
