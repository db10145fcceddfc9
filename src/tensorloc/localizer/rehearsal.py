"""Survey scans tried against maps that were made without them, as later scans will be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tensorloc.localizer.disturbance import disturb
from tensorloc.localizer.lessons import Lessons, lessons_from
from tensorloc.radiomap.folds import FOLDS
from tensorloc.radiomap.generation import GeneratedSheet
from tensorloc.runtime.fix import Fixes
from tensorloc.runtime.model import Model
from tensorloc.runtime.sheet import Sheet
from tensorloc.survey.survey import Survey


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """`sheets[k]` is the map without the scans of `survey` whose `fold` is `k`."""

    survey: Survey
    fold: np.ndarray
    cell: float
    sheets: Sequence[tuple[Sheet, ...]]

    def draw(self, count: int, rng: np.random.Generator, repeats: bool = True) -> np.ndarray:
        """Rows in which each cell of ground has the same say, however many scans were taken there."""
        squares = np.column_stack([self.survey.floor, np.round(self.survey.xy / self.cell)])
        square = np.unique(squares, axis=0, return_inverse=True)[1].ravel()
        chance = 1 / np.bincount(square)[square]
        if not repeats:  # no more than the usual squares can give, or crowded ones would make up the rest
            count = min(count, int(np.minimum(np.bincount(square), np.median(np.bincount(square))).sum()))
        return np.sort(rng.choice(len(chance), count, repeats, chance / chance.sum()))

    def folds(self, model: Model, rows: np.ndarray) -> Iterator[tuple[np.ndarray, Model, Survey]]:
        """For each fold: which of `rows` it holds, the model that never saw them, and those scans."""
        for fold, sheets in enumerate(self.sheets):
            at = np.flatnonzero(self.fold[rows] == fold)
            yield at, replace(model, sheets=sheets), self.survey.take(rows[at])

    def measured_lessons(self, model: Model, count: int, rng: np.random.Generator) -> Iterator[Lessons]:
        for _, blind, scans in self.folds(model, self.draw(count, rng)):
            yield from lessons_from(blind, disturbed(scans, rng))

    def generated_lessons(
        self, model: Model, generated: Sequence[GeneratedSheet], count: int, rng: np.random.Generator
    ) -> Iterator[Lessons]:
        """The generator's fingerprints teach what scans look like between the survey's points."""
        share = min(1.0, count / max(1, sum(len(sheet.xy) for sheet in generated)))
        models = [replace(model, sheets=sheets) for sheets in self.sheets]
        for index, sheet in enumerate(generated):
            scans = Survey.of(sheet.scans, sheet.xy, np.full(len(sheet.xy), sheet.plot.floor), model.floors)
            scans = scans.take(np.arange(round(share * len(scans))))
            yield from lessons_from(models[index % FOLDS], disturbed(scans, rng))

    def locate(self, model: Model, rows: np.ndarray) -> Fixes:
        fixes = Fixes.unanswered(len(rows), model.floors, model.geo)
        for at, blind, scans in self.folds(model, rows):
            fixes.put(at, blind.locate_many(scans.scans))
        return fixes


def disturbed(survey: Survey, rng: np.random.Generator) -> Survey:
    return replace(survey, scans=disturb(survey.scans, rng))
