"""How floors are named."""

from typing import NamedTuple


class FloorKey(NamedTuple):
    """Labels as the survey wrote them. One that it did not have is empty."""

    building: str = ""
    floor: str = ""

    def __str__(self) -> str:
        parts = [f"{kind} {label}" for kind, label in self._asdict().items() if label]
        return ", ".join(parts) or "the floor"
