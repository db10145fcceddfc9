from dataclasses import replace

import numpy as np
import pytest

from tensorloc.radiomap import kriging
from tensorloc.radiomap.folds import assign_folds
from tensorloc.radiomap.kriging import Kriging
from tensorloc.radiomap.layout import lay_out
from tensorloc.radiomap.points import FloorPoints, to_power
from tensorloc.runtime.scans import Scans
from tensorloc.survey.survey import Survey


def points_in(building, spacing):
    xy = building.grid_places(spacing)
    return FloorPoints.of(building.scan(xy), xy)


def test_scans_at_one_place_are_averaged_as_power():
    points = FloorPoints.of(Scans.from_dicts([{"a": -65}, {"a": -75, "b": -65}]), np.zeros((2, 2)))
    np.testing.assert_allclose(to_power(points.dbm), [[(40**2 + 30**2) / 2, 40**2 / 2]], rtol=1e-5)
    np.testing.assert_allclose(points.heard, [[1, 0.5]])


def test_the_closed_form_is_leaving_each_point_out(building):
    points, setting = points_in(building, 6.0), Kriging(10.0, 0.1)
    power, rows = to_power(points.dbm), np.arange(len(points))
    left_out = [
        setting.interpolate(points.take(rows != row), power[rows != row], points.xy[[row]])[0] for row in rows
    ]
    assert setting._leave_one_out_error(points) == pytest.approx(np.mean((left_out - power) ** 2), rel=1e-3)


def test_tiles_give_the_exact_estimate(building, monkeypatch):
    points, xy = points_in(building, 1.5), building.random_places(500)
    exact = Kriging().predict(points, xy)
    monkeypatch.setattr(kriging, "EXACT_POINTS", 120)
    assert np.abs(Kriging().predict(points, xy) - exact)[exact > -90].mean() < 0.2


def test_the_fine_map_is_nearer_the_truth_than_a_scan(model, building):
    xy, aps, dbm = model.radio_map(0)
    inside = ((xy > 0) & (xy < building.size)).all(axis=1)
    truth = building.true_dbm(xy[inside])[:, [building.aps.index(ap) for ap in aps]]
    scan = building.scan(xy[inside]).dense(aps, fill=np.nan)
    audible = truth > -85
    assert np.abs(dbm[inside] - truth)[audible].mean() < np.nanmean(np.abs(scan - truth)[audible])


def test_cells_lie_only_near_survey_points_however_far_apart_those_are(survey):
    two_wings = replace(survey, xy=survey.xy + (survey.xy[:, :1] > 20) * [3000, 2000])
    plots = lay_out(two_wings)
    assert sum(plot.support.size for plot in plots) < 300_000
    cells = np.concatenate([plot.grid.centres()[plot.support > 0] for plot in plots])
    assert np.linalg.norm(cells[::5, None] - two_wings.xy[::3], axis=2).min(axis=1).max() < 8


def test_scans_at_one_point_are_held_out_together(survey):
    fold = assign_folds(survey, 1.0, np.random.default_rng(0))
    assert len(set(zip(survey.point(), fold, strict=True))) == survey.point().max() + 1
    assert np.ptp(np.bincount(fold)) <= 3


def test_a_walk_is_held_out_by_the_half_minute(building):
    time = np.arange(0.0, 300, 2)
    xy = np.column_stack([np.abs(time % 80 - 40), time / 15])
    walk = Survey.of(replace(building.scan(xy), time=time), xy)
    fold = assign_folds(walk, 1.0, np.random.default_rng(0)).reshape(10, 15)
    assert (fold == fold[:, :1]).all()
    assert set(fold[:, 0]) == set(range(5))
