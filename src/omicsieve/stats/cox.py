"""Hazard ratios of all features, one Cox model each."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from omicsieve.core.outcome import Outcome
from omicsieve.stats.marginal import Names, marginal_table, standard_errors


def hazard_table(
    features: Names, x: np.ndarray, outcome: Outcome, covariates: np.ndarray
) -> pd.DataFrame:
    """Return the table of `cox_table` for standardised features."""
    return as_hazards(marginal_table(features, x, outcome, covariates))


def as_hazards(marginal: pd.DataFrame) -> pd.DataFrame:
    """Restate the marginal tests of a survival outcome as hazard ratios.

    Wald's p-value is what other programs print. It is far too small for some skewed features.
    """
    wald = 2 * ndtr(-(marginal["effect"] / standard_errors(marginal)).abs())
    return pd.DataFrame(
        {
            "feature": marginal["feature"],
            "hazard_ratio": np.exp(marginal["effect"]),
            "ci_low": np.exp(marginal["ci_low"]),
            "ci_high": np.exp(marginal["ci_high"]),
            "p_value": marginal["p_value"],
            "q_value": marginal["q_value"],
            "from_prior": marginal["from_prior"],
            "wald_p_value": wald.where(~marginal["from_prior"], marginal["p_value"]),
        }
    )
