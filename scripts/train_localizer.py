"""Train the localizer's starting weights in simulated buildings. It takes a few minutes.

.venv/bin/python scripts/train_localizer.py
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from tensorloc import localizer as package
from tensorloc.localizer.compression import SheetEncoder, link
from tensorloc.localizer.learning import learn
from tensorloc.localizer.lessons import Lessons, lessons_from
from tensorloc.localizer.network import Localizer
from tensorloc.localizer.rehearsal import disturbed
from tensorloc.radiomap.generation import when_heard
from tensorloc.radiomap.kriging import Kriging
from tensorloc.radiomap.layout import lay_out
from tensorloc.radiomap.points import FloorPoints
from tensorloc.runtime.model import Model
from tensorloc.survey.simulator import Phone, simulate_building
from tensorloc.survey.survey import Survey
from tensorloc.tensor.threads import one_thread

BUILDINGS = 300
SCANS_EACH = 100
STEPS = 12000


def lessons_in_building(seed: int) -> Iterator[Lessons]:
    rng = np.random.default_rng(seed)

    def between(low: float, high: float) -> float:
        return float(np.exp(rng.uniform(np.log(low), np.log(high))))

    def any_phone() -> Phone:
        return Phone(rng.uniform(1.5, 5), rng.uniform(0, 5), rng.uniform(-97, -85), between(0.02, 0.35))

    length, floors = between(12, 130), int(rng.choice([1, 1, 2, 3, 4]))
    size = (length, length * rng.uniform(0.25, 0.7))
    building = simulate_building(size, floors, int(between(12, 160) / floors**0.5), seed)
    # Real sites also hear many faint APs from next door.
    faint = (rng.random(len(building.aps)) < rng.uniform(0, 0.8)) * rng.uniform(5, 25, len(building.aps))
    building = replace(building, ap_dbm=building.ap_dbm - faint)
    phone = any_phone()
    spacing = min(max(length / 25, between(1, 5)), size[1] / 2)
    places = building.grid_places(spacing)
    if rng.random() < 0.5:
        places = building.random_places(len(places), seed)
    survey = building.survey_at(places, int(rng.choice([1, 1, 2, 5])), phone, seed)

    number, sheets = {name: radio for radio, name in enumerate(building.aps)}, []
    for plot in lay_out(survey):
        points = FloorPoints.of(survey.scans.take(plot.rows), survey.xy[plot.rows])
        kriging, cells = Kriging.fit(points), plot.grid.centres()[plot.support > 0]
        dbm = when_heard(kriging.predict(points, cells), kriging, points, cells)
        radios = np.array([number[name] for name in points.aps])
        sheets.append(SheetEncoder(plot, radios, dbm).encode(between(2, 8)))
    radio_of_ap = np.arange(len(number))
    model = Model(
        building.aps,
        radio_of_ap,
        building.floors,
        link(sheets, len(number)),
        Localizer().frozen(),
        np.zeros(0),
    )

    xy, floor = building.random_places(SCANS_EACH, seed + 1), rng.integers(floors, size=SCANS_EACH)
    if rng.random() < 0.7:  # another phone, on a day when each AP is a little louder or fainter
        drift = rng.laplace(0, rng.uniform(0.3, 2), len(building.aps))
        building, phone = replace(building, ap_dbm=building.ap_dbm + drift), any_phone()
    later = Survey.of(building.scan(xy, floor, phone, seed + 1), xy, floor, building.floors)
    return lessons_from(model, disturbed(later, rng))


def main() -> None:
    torch.manual_seed(0)
    localizer = Localizer()
    with one_thread():
        lessons = Lessons.join(part for seed in range(BUILDINGS) for part in lessons_in_building(2 * seed))
        learn(localizer, lessons, STEPS, 6e-3, seed=0)
    weights = {name: tensor.numpy() for name, tensor in localizer.state_dict().items()}
    np.savez_compressed(Path(package.__file__).with_name("starting_weights.npz"), **weights)


if __name__ == "__main__":
    main()
