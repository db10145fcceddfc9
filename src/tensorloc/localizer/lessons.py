"""Scans at known places, reduced to what the localizer learns from."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tensorloc.runtime.atlas import SHORTLIST, Atlas
from tensorloc.runtime.model import Model
from tensorloc.runtime.network import MAP_HATS, SCAN_HATS
from tensorloc.survey.survey import Survey

IMPOSSIBLE = -1e4


class Lessons(NamedTuple):
    """For each scan and shortlisted cell: the network's inputs, and how far off the cell is.

    The table is linear in its knots, so counting the radios at each pair of knots once spares
    every training step the sum over radios.
    """

    pairs: Tensor
    log_prior: Tensor
    offset: Tensor  # from the true place, in cells
    wrong_floor: Tensor

    @classmethod
    def join(cls, parts: Iterable["Lessons"]) -> "Lessons":
        return cls(*(torch.cat(tensors) for tensors in zip(*parts, strict=True)))

    def take(self, rows: Tensor) -> "Lessons":
        return Lessons(*(tensor[rows] for tensor in self))


def lessons_from(model: Model, scans: Survey) -> Iterator[Lessons]:
    """Shortlist the scans on the model's map, which must not have been made from them."""
    totals = {}
    for rows, heard, region in Atlas(model.sheets, model.radios).chunks(model.hear(scans.scans)):
        if region not in totals:
            totals = {region: region.level_counts() @ MAP_HATS}
        cells, levels = region.shortlist(heard)
        count, radios, listed = levels.shape
        scan_hats = SCAN_HATS[heard.level][:, :, 1:].transpose(0, 2, 1)
        hearing = scan_hats @ MAP_HATS.take(levels, axis=0).reshape(count, radios, -1)
        hearing = hearing.reshape(count, -1, listed, MAP_HATS.shape[1])
        silent = (totals[region][cells] - hearing.sum(axis=1)).clip(0)
        silent[:, :, 0] = 0
        pairs = torch.from_numpy(np.concatenate([silent[:, None], hearing], axis=1)).half()
        offset = (region.xy.T[cells] + (region.origin - scans.xy[rows, None])) / model.cell
        lessons = Lessons(
            pairs.permute(0, 2, 1, 3).flatten(2),
            torch.from_numpy(region.log_prior[cells]),
            torch.from_numpy(offset).float(),
            torch.from_numpy(region.floor[cells] != scans.floor[rows, None]),
        )
        if listed < SHORTLIST:
            lessons = Lessons(*(tensor[:, torch.arange(SHORTLIST) % listed] for tensor in lessons))
            lessons.log_prior[:, listed:] = IMPOSSIBLE
        yield lessons
