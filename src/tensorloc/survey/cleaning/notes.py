"""Saying what cleaning did."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from tensorloc.survey.survey import Survey

MOST_NAMED = 10


def noted(survey: Survey, note: str) -> Survey:
    return replace(survey, notes=(*survey.notes, note))


def listed(items: np.ndarray, name: Callable[[int], str], most: int = MOST_NAMED) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return "; ".join(map(name, items[:most].tolist())) + more
