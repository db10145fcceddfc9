"""Time and peak memory on a simulated campus and a simulated hall, each at a tenth of its size and whole.

    python benchmarks/scale.py [campus] [hall]

Each stage is a command in a process of its own, on one core, so that its peak memory is all of it.
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from side_by_side import race

import tensorloc
from tensorloc.runtime.floors import FloorKey
from tensorloc.survey.simulator import simulate_building

PROGRAM = Path(sys.executable).with_name("tensorloc")


def campus(tenths):
    """Buildings of 13 floors, 500 APs and 20,000 scans."""
    for number in range(tenths):
        building = simulate_building((70.0, 40.0), floors=13, aps_per_floor=39, seed=number)
        building = replace(building, floor_loss=16.0, ap_dbm=building.ap_dbm - 8)
        places = building.random_places(77, number)
        for part, xy, repeats in (("survey", places, 20), ("test", building.random_places(8, 99), 1)):
            scans = building.survey_at(xy, repeats, seed=number)
            floors = tuple(FloorKey(str(number), key.floor) for key in scans.floors)
            yield part, replace(scans, xy=scans.xy + np.array([200 * number, 0]), floors=floors)


def hall(tenths):
    """9,000 square metres, 5,000 points and 25 APs to a tenth."""
    side = 300 * np.sqrt(tenths / 10)
    building = simulate_building((side, side), aps_per_floor=25 * tenths, seed=0)
    building = replace(building, exponent=3.0, wall_loss=building.wall_loss / 2)
    for seed in range(tenths):
        yield "survey", building.survey_at(building.random_places(5000, seed), seed=seed)
    yield "test", building.survey_at(building.random_places(100 * tenths, 99), seed=99)


def write(site, tenths, folder):
    """As long tables, a row a reading."""
    with (folder / "survey.csv").open("w") as survey, (folder / "test.csv").open("w") as test:
        for file in (survey, test):
            file.write("scan,x,y,building,floor,bssid,rss\n")
        for number, (part, scans) in enumerate(site(tenths)):
            for row, ((x, y), floor) in enumerate(zip(scans.xy, scans.floor, strict=True)):
                key = scans.floors[floor]
                place = f"{number}-{row},{x:.2f},{y:.2f},{key.building or 'A'},{key.floor}"
                lines = (f"{place},{ap},{dbm:.0f}\n" for ap, dbm in scans.scans[row].items())
                (survey if part == "survey" else test).writelines(lines)


def cost(*command):
    start, one_core = time.perf_counter(), os.environ | {"LOKY_MAX_CPU_COUNT": "1", "OMP_NUM_THREADS": "1"}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=one_core)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1000:.0f} MB"


def measure(site, tenths, folder):
    apart(write, site, tenths, folder)
    survey, test, path = folder / "survey.csv", folder / "test.csv", folder / "model.tloc"
    read = cost(sys.executable, "-c", "import sys, tensorloc; tensorloc.read_survey(sys.argv[1])", survey)
    train, locate = cost(PROGRAM, "train", survey, "-o", path), cost(PROGRAM, "locate", path, test)
    size, *figures = apart(try_model, path, test)
    return " | ".join([size, read, train, locate, *figures])


def apart(function, *arguments):
    """In another process, since a command's peak memory counts that of the process that started it."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def try_model(path, test):
    model, truth = tensorloc.load(path), tensorloc.read_survey(test)
    scans = [truth.scans[row * len(truth) // 100] for row in range(100)]
    error = np.nanmean(np.linalg.norm(model.locate_many(truth.scans).xy - truth.xy, axis=1))
    ((seconds, _),) = race(lambda: [model.locate(scan) for scan in scans])
    size = f"{model.summary['scans']:,} scans, {len(model.aps):,} APs, {len(model.floors)} floors"
    fix, kilobytes = f"{seconds * 1e4:.0f} µs", f"{path.stat().st_size / 1000:.0f} KB"
    return size, fix, kilobytes, f"{error:.2f} m"


if __name__ == "__main__":
    print(
        "| site | size | read | train | locate its test scans | one fix | model | error |\n"
        + "|---" * 8
        + "|"
    )
    for name in sys.argv[1:] or ["campus", "hall"]:
        for tenths in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                print(
                    f"| {name} | {measure({'campus': campus, 'hall': hall}[name], tenths, Path(folder))} |",
                    flush=True,
                )
