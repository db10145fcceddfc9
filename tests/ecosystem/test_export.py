import numpy as np
import pytest

import tensorloc
from tensorloc.cli.export import export
from tensorloc.evaluation.baselines import weighted_knn
from tensorloc.evaluation.metrics import accuracy


def test_both_exports_hold_the_models_map(model, model_path, later, tmp_path):
    export(model_path, tmp_path / "map.npz", tmp_path / "fine.csv")
    xy, aps, dbm = model.radio_map(1)
    with np.load(tmp_path / "map.npz", allow_pickle=False) as archive:
        assert archive["floor"].tolist() == ["0", "1"] and tuple(archive["aps_1"]) == aps
        assert archive["xy_1"] == pytest.approx(xy) and archive["dbm_1"] == pytest.approx(dbm, abs=0.5)

    fine = tensorloc.read_survey(tmp_path / "fine.csv")
    upstairs = fine.take(fine.floor == 1)
    assert upstairs.xy == pytest.approx(xy, abs=1e-3) and upstairs.scans.dense(aps) == pytest.approx(dbm)
    assert accuracy(weighted_knn(fine, later.scans), later).mean < 4


def test_it_needs_an_output_that_is_not_the_model(model_path):
    with pytest.raises(tensorloc.InputError, match="say what to export"):
        export(model_path)
    with pytest.raises(tensorloc.InputError, match="overwrite"):
        export(model_path, model_path)
