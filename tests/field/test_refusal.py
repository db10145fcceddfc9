import numpy as np
import pytest

from tensorloc import Scans
from tensorloc.runtime.fix import ELSEWHERE, EMPTY, NO_KNOWN_AP, Fix

STRANGERS = {f"stranger {number}": -45.0 - 2 * number for number in range(20)}


def test_a_scan_with_nothing_known_is_unknown(model):
    assert model.locate({}) == Fix(EMPTY)
    assert model.locate(STRANGERS) == Fix(NO_KNOWN_AP)


@pytest.mark.parametrize("dbm", [-80, -88, -96])
@pytest.mark.parametrize("strangers", [STRANGERS, {"a": -78, "b": -84, "c": -88}])
def test_strangers_and_one_faint_known_ap_are_unknown(model, strangers, dbm):
    assert {model.locate(strangers | {ap: dbm}) for ap in model.aps} == {Fix(ELSEWHERE)}


def test_strangers_do_not_change_a_good_fix(model, later):
    crowded = Scans.from_dicts(later.scans[row] | STRANGERS | {"pocket": -20} for row in range(len(later)))
    fixes = model.locate_many(crowded)
    assert not fixes.status.any()
    np.testing.assert_array_equal(fixes.xy, model.locate_many(later.scans).xy)


def test_a_deaf_phone_is_still_answered(model, later):
    deaf = later.scans.dense(model.aps, np.nan) - 10
    assert not model.locate_many(Scans.from_dense(model.aps, np.where(deaf > -88, deaf, np.nan))).status.any()
