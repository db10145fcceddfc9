"""The demo's building, its coarse survey, its test scans and its floor plan."""

import io
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw

from tensorloc.survey.simulator import Building, Phone, simulate_building
from tensorloc.survey.survey import Survey

SIZE = (48.0, 36.0)
SPACING = 4.0
TEST_SCANS = 1000
PIXELS_PER_METRE, MARGIN = 24, 24


@dataclass(frozen=True, eq=False)
class Site:
    building: Building
    survey: Survey
    test: Survey

    @classmethod
    def simulate(cls, seed: int) -> "Site":
        """The test is taken between the survey's points, by a noisier phone that reads 3 dB low."""
        building = simulate_building(SIZE, floors=2, aps_per_floor=16, seed=seed)
        survey = building.survey_at(building.grid_places(SPACING), scans_each=3, seed=seed + 1)
        xy, floor = building.random_places(TEST_SCANS, seed + 2).round(2), np.arange(TEST_SCANS) % 2
        fainter = replace(building, ap_dbm=building.ap_dbm - 3)
        scans = fainter.scan(xy, floor, Phone(noise=3.5), seed + 3)
        return cls(building, survey, Survey.of(scans, xy, floor, building.floors))

    def plan(self) -> tuple[bytes, dict]:
        """A PNG of the walls, which the floors share, and its placement."""
        width, height = (round(side * PIXELS_PER_METRE) for side in SIZE)
        origin = np.array([MARGIN, MARGIN + height])
        picture = Image.new("L", (width + 2 * MARGIN, height + 2 * MARGIN), "white")
        pen = ImageDraw.Draw(picture)
        pen.rectangle((MARGIN, MARGIN, MARGIN + width, MARGIN + height), outline="black", width=6)
        for wall in self.building.walls * [PIXELS_PER_METRE, -PIXELS_PER_METRE] + origin:
            pen.line(wall.ravel().tolist(), "black", width=3)
        encoded = io.BytesIO()
        picture.save(encoded, "PNG")
        return encoded.getvalue(), {"metres_per_pixel": 1 / PIXELS_PER_METRE, "origin": origin.tolist()}
