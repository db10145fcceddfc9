"""How close a filled map is to the true one, and how much generated fingerprints resemble measured ones."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from tensorloc.paper.protocol import Trial
from tensorloc.upsampling.maps import not_heard_level


def map_scores(trial: Trial, filled: np.ndarray) -> dict[str, float]:
    """Over the hidden cells. The peak of the PSNR is the true map's range."""
    truth = trial.truth[trial.hidden]
    squares = (filled[trial.hidden] - truth) ** 2
    rmse, heard = np.sqrt(squares.mean()), truth > not_heard_level(trial.truth)
    peak = np.nanmax(trial.truth) - np.nanmin(trial.truth)
    return {
        "RMSE, dB": rmse,
        "RMSE where heard, dB": np.sqrt(squares[heard].mean()),
        "PSNR, dB": 20 * np.log10(peak / rmse),
    }


def realism_scores(trial: Trial, first: np.ndarray, draws: list[np.ndarray]) -> dict[str, float]:
    """Of two draws of the hidden cells' fingerprints, whose first estimates are `first`.

    The energy score is least for draws from the true distribution. The classifier is a stranger to the
    discriminator, and is right 50% of the time if it cannot tell the generated from the measured.
    """
    floor = not_heard_level(trial.truth)
    # Whole dBm, so that decimals give nothing away.
    truth, one, other = (dbm.round().clip(floor) for dbm in (trial.truth[trial.hidden], *draws))
    off, apart = (np.linalg.norm(one - dbm, axis=1).mean() for dbm in (truth, other))
    features = np.stack([np.hstack([dbm, dbm - first]) for dbm in (truth, one)], axis=1)
    taught, asked = (features[half::2].reshape(-1, features.shape[2]) for half in (0, 1))
    classifier = HistGradientBoostingClassifier(max_iter=60, random_state=0)
    classifier.fit(taught, np.arange(len(taught)) % 2)
    return {
        "Energy score, dB": off - apart / 2,
        "Told from measured, %": 100 * classifier.score(asked, np.arange(len(asked)) % 2),
        "APs heard, % of measured": 100 * (one > floor).sum() / (truth > floor).sum(),
    }
