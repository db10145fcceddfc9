"""Scans at known places, located by the model and by weighted k-NN."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tensorloc.evaluation.baselines import weighted_knn
from tensorloc.evaluation.metrics import Accuracy, accuracy, errors, true_floors
from tensorloc.runtime.fix import Fixes
from tensorloc.survey.survey import Survey

if TYPE_CHECKING:
    from tensorloc.training import Training


@dataclass(frozen=True, eq=False)
class Trial:
    truth: Survey
    fixes: Fixes
    peer_fixes: Fixes

    @classmethod
    def held_out(cls, training: "Training") -> "Trial":
        """Weighted k-NN gets the same scans as the model, and is denied the same folds."""
        survey, rows = training.survey, training.held_out_rows
        peer = Fixes.unanswered(len(rows), survey.floors, survey.geo)
        for fold in np.unique(training.fold[rows]):
            at, rest = np.flatnonzero(training.fold[rows] == fold), training.fold != fold
            if rest.any():
                peer.put(at, weighted_knn(survey.take(rest), survey.scans.take(rows[at])))
        return cls(survey.take(rows), training.held_out, peer)

    @classmethod
    def on_test(cls, training: "Training", test: Survey) -> "Trial":
        return cls(test, training.model.locate_many(test.scans), weighted_knn(training.survey, test.scans))

    @cached_property
    def result(self) -> Accuracy:
        return accuracy(self.fixes, self.truth)

    @cached_property
    def peer_result(self) -> Accuracy:
        return accuracy(self.peer_fixes, self.truth)

    @cached_property
    def errors(self) -> np.ndarray:
        return errors(self.fixes, self.truth)

    @cached_property
    def true_floor(self) -> np.ndarray:
        """An index into the model's floors, negative for a floor that it lacks."""
        return true_floors(self.fixes, self.truth)

    def confusion(self) -> np.ndarray:
        """How many scans of each true floor (rows) were placed on each floor (columns)."""
        counts = np.zeros((len(self.fixes.floors),) * 2, int)
        known = (self.true_floor >= 0) & (self.fixes.floor >= 0)
        np.add.at(counts, (self.true_floor[known], self.fixes.floor[known]), 1)
        return counts


def folds_split_walks(training: "Training") -> bool:
    """Whether many scans came within seconds of one in another fold, which shares much of their noise."""
    time = training.survey.scans.time
    if time is None:
        return False
    return bool(np.mean((np.diff(training.fold) != 0) & (np.abs(np.diff(time)) < 10)) > 0.35)


def repeated_share(test: Survey, survey: Survey) -> float:
    """The share of test scans that are copies of survey scans, as when a survey is its own test."""
    seen = set(_contents(survey))
    return float(np.mean([scan in seen for scan in _contents(test)]))


def _contents(survey: Survey) -> Iterator[tuple]:
    """Each scan's place and sum of readings, which is enough to tell a copy."""
    total = np.bincount(survey.scans.row, survey.scans.dbm, len(survey))
    return map(tuple, np.column_stack([survey.xy, total]).round(2).tolist())
