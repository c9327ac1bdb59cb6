"""How likely a feature is to matter, from its own evidence and from that around it in the graph.

The model knows no signs, so a module's features may act in both directions.
"""

import numpy as np
from scipy.special import logit

from omicsieve.select.gedfn.evidence import Evidence
from omicsieve.select.gedfn.network import Wiring

_SIGNAL = 2.0
"""The variance that a true effect adds to a z-score."""
_MODULE_SHARES = np.array([0.2, 0.6])
"""The shares of true features that a module may have: a loose one, and a tight one."""
_MODULE_ODDS = 1 / 3
"""The prior odds of each kind of module around a feature, in units of the base rate."""
_SURE = 40.0


def posterior_log_odds(evidence: Evidence, wiring: Wiring) -> np.ndarray:
    around = _log_ratios(evidence.without_echoes(wiring), evidence.freedom)
    return _log_ratios(evidence.statistics, evidence.freedom) + logit(_priors(around, wiring))


def _log_ratios(statistics: np.ndarray, freedom: int) -> np.ndarray:
    return (statistics * _SIGNAL / (1 + _SIGNAL) - freedom * np.log1p(_SIGNAL)) / 2


def _priors(ratios: np.ndarray, wiring: Wiring) -> np.ndarray:
    """Raise the base rate for each feature whose neighbourhoods look like modules without it.

    A neighbourhood is a feature with its neighbours. Its Bayes factor has mean 1 if it holds
    nothing special, and a feature takes the mean over those that it is in, so degree earns nothing.
    """
    base = min(0.1, wiring.size**-0.5)
    odds = np.empty((len(_MODULE_SHARES), wiring.size))
    for own, share in zip(odds, _MODULE_SHARES, strict=True):
        terms = (_log_mixture(ratios, share) - _log_mixture(ratios, base))[wiring.sources]
        without = np.bincount(wiring.units, terms)[wiring.units] - terms
        factors = np.bincount(wiring.sources, np.exp(np.minimum(without, _SURE))) / wiring.degrees
        own[:] = _MODULE_ODDS * base * factors
    return np.maximum(base, _MODULE_SHARES @ odds / (1 + odds.sum(axis=0)))


def _log_mixture(ratios: np.ndarray, share: float) -> np.ndarray:
    return np.logaddexp(np.log1p(-share), np.log(share) + ratios)
