"""How much each layer's score counts, judged by out-of-fold scores of the training rows."""

from collections.abc import Sequence

import numpy as np
from scipy.special import erfcx, ndtr

from omicsieve.predict.link import CHANCE_CHI_SQUARE
from omicsieve.stats.adjust import spaced
from omicsieve.stats.effects import ALPHA
from omicsieve.stats.newton import non_negative_least_squares

FEWEST_SHARED = 10
"""With fewer samples in common, how the layers' scores go together is not estimated."""
_LEAST_SPREAD = _LEAST_REACH = 0.01
_MOST_COMPARED = 100


def layer_weights(
    agreements: np.ndarray, n_subjects: np.ndarray, alike: np.ndarray, doubt: np.ndarray
) -> np.ndarray:
    """Weigh standardised scores, whose correlations are `alike`, by non-negative least squares.

    A model is not truly worse than chance. So its agreement with the outcome is taken as the mean
    of what `doubt` standard errors leave possible above zero, which evens out a small study's
    luck. A layer fades out if it is clearly worse than another, and hardly better than chance.
    """
    errors = np.sqrt(CHANCE_CHI_SQUARE / n_subjects)
    seen, reach = np.arctanh(np.clip(agreements, -0.999, 0.999)), doubt * errors
    expected = np.tanh(seen + reach * np.sqrt(2 / np.pi) / erfcx(-seen / reach / np.sqrt(2)))
    spreads, axes = np.linalg.eigh(alike)
    # Correlations from different samples need not fit together.
    roots = np.sqrt(np.maximum(spreads, _LEAST_SPREAD))
    weights = non_negative_least_squares((axes * roots).T, axes.T @ expected / roots)
    behind = ((seen[:, None] - seen) / np.hypot(errors[:, None], errors)).min(axis=1)
    kept = np.clip(np.maximum(ndtr(behind) / ALPHA, seen / errors - 1), 0, 1)
    return weights * kept if (weights * kept).any() else expected * kept


def weak_signal_reach(x: np.ndarray, n_subjects: int) -> float:
    """Say how much of a weak, diffuse signal a model of these standardised rows could learn.

    It falls once there are more independent directions than subjects (Daetwyler et al., 2008), as
    among variants. Two samples correlate by about one over the root of that number.
    """
    rows = x[spaced(len(x), _MOST_COMPARED)]
    products = rows @ rows.T / x.shape[1]
    between = products[np.triu_indices(len(rows), 1)]
    return float(np.clip(np.sqrt(n_subjects) * between.std(), _LEAST_REACH, 1))


def score_correlations(
    scores: Sequence[np.ndarray], has: np.ndarray, agreements: np.ndarray
) -> np.ndarray:
    """Take each layer's centred scores, with zeros in the rows that lack it."""
    # Without shared samples, two scores are taken to share only the outcome.
    alike = np.outer(agreements, agreements)
    for a, b in zip(*np.nonzero(has.T.astype(int) @ has >= FEWEST_SHARED), strict=True):
        both = has[:, a] & has[:, b]
        alike[a, b] = cosine(scores[a][both], scores[b][both])
    np.fill_diagonal(alike, 1)
    return alike


def cosine(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) or 1))
