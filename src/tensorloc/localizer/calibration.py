"""The 90% error radius, fitted on held-out survey scans disturbed as later ones will be."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from tensorloc.localizer.disturbance import disturb
from tensorloc.localizer.rehearsal import Rehearsal
from tensorloc.runtime.model import Model

COVERAGE = 0.9
SCANS = 3000
RIDGE = 0.1
NOISE = 10.0  # dB
MARGIN = 1.13
"""For what no survey shows: its neighbouring points share errors that a later day does not repeat."""


def calibrate(model: Model, rehearsal: Rehearsal, rng: np.random.Generator) -> np.ndarray:
    """`Model.radius_weights`, by quantile regression of the log error."""
    inputs, errors = [], []
    for _, blind, scans in rehearsal.folds(model, rehearsal.draw(SCANS, rng)):
        for rows, posterior, features, _ in blind.posteriors(
            blind.hear(disturb(scans.scans, rng, NOISE, spared=0))
        ):
            _, xy, spread = posterior.estimate()
            inputs.append(np.column_stack([np.log(spread), features]))
            errors.append(np.linalg.norm(xy - scans.xy[rows], axis=1))
    x, log_error = np.concatenate(inputs).astype(float), np.log(np.concatenate(errors) + 0.01)
    centre = x.mean(axis=0)
    x -= centre
    # Drawn towards a radius in proportion to the spread, which is all that a small survey can support.
    expected = np.eye(x.shape[1])[0]

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        constant, weights = parameters[0], parameters[1:]
        excess, away = log_error - constant - x @ weights, weights - expected
        pinball = (COVERAGE - 1) * excess + np.logaddexp(0, 20 * excess) / 20
        slope = (1 - COVERAGE - expit(20 * excess)) / len(x)
        return pinball.mean() + RIDGE * away @ away / 2, np.append(slope.sum(), slope @ x + RIDGE * away)

    weights = minimize(objective, np.append(log_error.mean(), expected), jac=True).x[1:]
    constant = np.quantile(log_error - x @ weights, COVERAGE) - centre @ weights + np.log(MARGIN)
    return np.append(constant, weights).astype(np.float32)
