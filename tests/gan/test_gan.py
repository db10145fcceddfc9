from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from tensorloc.gan import ListaT, Tgan, refine, scattered
from tensorloc.gan.patches import FAINT, MIDDLE, SIDE, Neighbourhoods, Patches, as_signals
from tensorloc.gan.training import fit, learn_patch_dictionaries, seeded
from tensorloc.gan.verdict import share_to_keep
from tensorloc.radiomap.grid import Grid
from tensorloc.radiomap.kriging import Kriging, first_estimate
from tensorloc.radiomap.points import FloorPoints
from tensorloc.sparse import sparse_code
from tensorloc.survey.simulator import simulate_building
from tensorloc.tensor import t_product

CPU = torch.device("cpu")
BUILDING = simulate_building(aps_per_floor=16, seed=5000)


def surveyed(xy, scans_each=8, seed=0):
    xy = xy.repeat(scans_each, axis=0)
    return FloorPoints.of(BUILDING.scan(xy, seed=seed), xy)


def refined(points, seed=0):
    grid, kriging = Grid.around(points.xy, 2.0, 0.0), Kriging.fit(points)
    first = first_estimate(points, grid, np.ones(grid.shape, bool), kriging)
    return first, refine(points, first, kriging, seed, "cpu")


@pytest.fixture(scope="module")
def lesson():
    points = surveyed(BUILDING.random_places(150), scans_each=1)
    return scattered.hide(points, np.arange(len(points)), Kriging(), CPU)


@pytest.mark.parametrize("k", [1, 4, 5])
@pytest.mark.parametrize("steps", [1, 2, 6])
def test_untrained_lista_t_is_ista_t(k, steps):
    random = torch.Generator().manual_seed(0)
    signals, dictionary = (torch.randn(3, n, k, generator=random, dtype=torch.float64) for n in (9, 6))
    codes = ListaT(dictionary, 0.5, steps)(signals.permute(1, 2, 0).flatten(1)).detach()
    expected = sparse_code(signals, dictionary, 0.5, steps, momentum=False)
    assert 0 < expected.count_nonzero() < expected.numel()
    assert_allclose(codes.view(9, k, 6).permute(2, 0, 1), expected, atol=1e-12)


def test_the_untrained_generator_is_sparse_coding_over_the_coupled_dictionaries(lesson):
    dictionaries, patches = learn_patch_dictionaries(lesson, seed=0), Patches.of(lesson[0])
    signals = as_signals(patches.values).numpy()
    codes = sparse_code(signals, dictionaries.coarse, dictionaries.penalty, 2, momentum=False)
    middle = t_product(dictionaries.fine, codes)[SIDE // 2, :, SIDE // 2]
    level = Tgan(dictionaries).generator(patches).level.detach()
    assert_allclose(level - patches.first, middle, atol=1e-5)


def test_a_patch_holds_its_measurements_with_tubes_along_x():
    offset = torch.tensor([[[0.0, 2.0], [-1.0, 0.0], [0.0, 0.0]]])
    levels, present = torch.tensor([[3.0, 0.0], [5.0, 0.0], [9.0, 9.0]]), torch.tensor([[1.0, 1.0, 0.0]])
    patches = Patches.of(Neighbourhoods(levels, torch.tensor([[0, 1, 2]]), offset, present, torch.ones(1, 2)))
    patch = as_signals(patches.values)[:, 0]
    assert patches.ap.tolist() == [0]
    assert_allclose([patch[3, 5], patch[2, 3]], [2, 4], atol=0.02)
    assert patches.support.sum() == 2 and patches.support[0, MIDDLE] == 0


def test_a_hidden_point_has_no_say_in_its_own_estimate():
    points = surveyed(BUILDING.random_places(40))
    changed = replace(points, dbm=np.where(np.arange(40)[:, None] == 7, -20, points.dbm))
    generator = Tgan.pretrained().generator
    a, b = (
        generator.generate(scattered.hide(p, np.arange(40), Kriging(), CPU)[0]) for p in (points, changed)
    )
    assert_allclose(a[7], b[7], atol=1e-5)
    assert not np.allclose(a, b, atol=1e-2)


def test_the_order_of_aps_does_not_matter(lesson):
    near, generator = lesson[0], Tgan.pretrained().generator
    backwards = replace(near, levels=near.levels.flip(1), first=near.first.flip(1))
    assert_allclose(generator.generate(backwards).flip(1), generator.generate(near), atol=1e-4)


def test_the_power_misfit_is_least_at_the_mean_power():
    truth, levels = torch.tensor([0.0, 3.0, 4.0]), torch.linspace(-1, 5, 601)
    best = levels[scattered.power_misfit(levels[:, None], truth).sum(1).argmin()]
    assert_allclose(best, truth.square().mean().sqrt(), atol=0.01)


def test_the_discriminator_teaches_how_often_readings_are_missed(lesson):
    near, truth = lesson
    with seeded(0) as random:
        lossy = truth * (torch.rand(truth.shape, generator=random) < 0.5)
        tgan = Tgan.pretrained()
        tgan.generator.requires_grad_(False).straying.requires_grad_(True)

        def excess():
            return abs((tgan.generator.generate(near, 1, random) > FAINT).sum() / (lossy > FAINT).sum() - 1)

        before = excess()
        list(fit(tgan, partial(scattered.draw, (near, lossy), 16), scattered.power_misfit, 200, 5e-3, random))
        assert excess() < before / 2


def test_luck_is_seldom_kept_and_a_real_gain_is():
    rng, size = np.random.default_rng(0), np.ones(40)
    assert np.mean([share_to_keep(rng.normal(0, 3, 40), size) > 0 for _ in range(400)]) < 0.05
    assert share_to_keep(rng.normal(0.6, 0.1, 40), size) == pytest.approx(0.6, abs=0.05)
    assert share_to_keep(3 * size, size) == 1
    assert share_to_keep(size[:3], size[:3]) == share_to_keep(-size, size) == 0


def test_refining_brings_the_map_closer_to_the_truth_and_repeats_from_its_seed():
    points = surveyed(BUILDING.grid_places(4.0))
    state = torch.get_rng_state()
    first, result = refined(points)
    assert torch.equal(state, torch.get_rng_state())
    assert result.kept > 0 and result.after < result.before
    truth = BUILDING.true_dbm(first.grid.centres().reshape(-1, 2))
    before, after = ((m.dbm.reshape(truth.shape) - truth)[truth > -85].std() for m in (first, result.map))
    assert after < before
    heard = (result.scans.dense() > -95).mean()
    assert heard == pytest.approx((points.dbm > -95).mean(), abs=0.1)
    again = refined(points)[1]
    assert_array_equal(again.map.dbm, result.map.dbm)
    assert_array_equal(again.scans.dbm, result.scans.dbm)


@pytest.mark.parametrize("count", [1, 3, 15])
def test_tiny_floors_with_one_ap(count):
    xy = np.column_stack([np.arange(count), np.zeros(count)])
    first, result = refined(
        FloorPoints(("a",), xy, -50 - xy[:, :1].astype(np.float32), np.ones(count), np.ones((count, 1)))
    )
    assert np.isfinite(result.map.dbm).all() and len(result.scans) == len(result.xy) > 0
    assert count == 15 or (result.kept == 0 and result.map is first and np.isnan(result.before))
