"""Choosing how hard to compress a site's map."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tensorloc.localizer.compression import SheetEncoder, link
from tensorloc.radiomap.folds import FOLDS
from tensorloc.radiomap.generation import GeneratedSheet
from tensorloc.runtime.errors import InputError
from tensorloc.runtime.model import Model
from tensorloc.runtime.sheet import Sheet

FINEST_STEP, COARSEST_STEP = 2.0, 128.0  # dB
SAFE_STEP = 12.0
"""Up to this step, compression is taken on trust. Past it, held-out points must agree."""

TOLERATED_LOSS = 1.1


def default_size(floors: int) -> int:
    return max(26_000, 10_000 * floors)


class SiteEncoder:
    """The sheets of a site, at any step."""

    def __init__(self, generated: Sequence[GeneratedSheet], radio_names: Sequence[str]) -> None:
        number = {name: radio for radio, name in enumerate(radio_names)}
        self._generated, self._count = generated, len(radio_names)
        self._radios = [np.array([number[name] for name in sheet.aps]) for sheet in generated]
        self._encoders = [
            SheetEncoder(sheet.plot, radios, sheet.dbm)
            for sheet, radios in zip(generated, self._radios, strict=True)
        ]

    def sheets(self, step: float) -> tuple[Sheet, ...]:
        return link([encoder.encode(step) for encoder in self._encoders], self._count)

    def fold_sheets(self, step: float) -> list[tuple[Sheet, ...]]:
        sheets = list(zip(self._generated, self._radios, strict=True))
        return [
            link(
                [SheetEncoder(s.plot, radios, s.without_fold[fold]).encode(step) for s, radios in sheets],
                self._count,
            )
            for fold in range(FOLDS)
        ]

    def finest_step_within(self, model: Model, size: int) -> float | None:
        """The finest step at which the model's file has at most `size` bytes, if there is one."""

        def fits(step: float) -> bool:
            return len(replace(model, sheets=self.sheets(step)).to_bytes()) <= size

        if not fits(COARSEST_STEP):
            return None
        return FINEST_STEP if fits(FINEST_STEP) else _boundary(fits, COARSEST_STEP, FINEST_STEP, 7)


def choose_step(
    encoder: SiteEncoder, model: Model, max_size: int | None, error_at: Callable[[float], float]
) -> float:
    """The step for the default size, unless held-out points show that it costs too much accuracy.

    `max_size` is kept whatever it costs.
    """
    # Room for the summary, and for weights that deflate a little worse once trained.
    slack = 450
    size = default_size(len(model.floors)) if max_size is None else max_size
    step = encoder.finest_step_within(model, size - slack)
    if max_size is not None:
        if step is None:
            least = len(replace(model, sheets=encoder.sheets(COARSEST_STEP)).to_bytes()) + slack
            raise InputError(f"this site needs at least {least} bytes, more than the {max_size} allowed")
        return step
    step = step or COARSEST_STEP
    if step <= SAFE_STEP:
        return step
    limit = TOLERATED_LOSS * error_at(SAFE_STEP / 2)
    if error_at(step) <= limit:
        return step
    return _boundary(lambda step: error_at(step) <= limit, SAFE_STEP / 2, step, 3)


def _boundary(passes: Callable[[float], bool], good: float, bad: float, halvings: int) -> float:
    for _ in range(halvings):
        middle = float(np.sqrt(good * bad))
        good, bad = (middle, bad) if passes(middle) else (good, middle)
    return good
