from dataclasses import replace

import numpy as np
import pytest

from tensorloc.training import Recipe, train_with_evidence


@pytest.fixture(scope="session")
def quickly_trained():
    recipe = Recipe(refine=False, steps=1, measured_lessons=50)
    return lambda survey: train_with_evidence(survey, recipe=recipe).model


@pytest.fixture(scope="session")
def changed(building):
    """The building after its first AP was removed and its second and third moved to the far side."""
    xy, dbm = building.ap_xy.copy(), building.ap_dbm.copy()
    xy[1:3] = (xy[1:3] + np.array(building.size) / 2) % building.size
    dbm[0] = -300
    return replace(building, ap_xy=xy, ap_dbm=dbm)
