"""95% intervals for means over splits that overlap."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from omicsieve.predict.names import COVARIATES, GAIN, WITH_COVARIATES

_TEST_TO_TRAINING = 20 / 80
_MOST_LUCK = 1.8
NORMAL = float(ndtri(0.975))
_RANGES = {
    "r2": (-np.inf, 1.0),
    "rmse": (0.0, np.inf),
    "calibration_slope": (-np.inf, np.inf),
}
"""Every other metric is a share."""
KEYS = ["method", "model", "metric", "time"]
Trials = Callable[[pd.DataFrame], pd.Series] | int
"""How many subjects each row of a table of metrics is a share of, or one number for all."""


def split_errors(variances: pd.Series, n_splits: pd.Series | int, aucs: pd.Series) -> pd.Series:
    """Return the standard errors of means over splits, given the variances between splits.

    More splits of the same samples do not remove the samples' own luck, for which Nadeau and
    Bengio (2003) add the ratio of held-out to training rows. That counts a sample's luck only
    where it is held out, and not where it trains the model. In simulations the true term was
    about theirs at an AUC near 1, and mostly 1.4 to 1.9 times as large from 0.8 down to chance.
    """
    return np.sqrt(variances * (1 / n_splits + luck(aucs) * _TEST_TO_TRAINING))


def luck(aucs: pd.Series) -> pd.Series:
    """Return how many times a sample's luck counts, if it both trains and tests the models."""
    return (1 + 4 * (1 - aucs)).clip(upper=_MOST_LUCK).fillna(_MOST_LUCK)


def summarise_splits(evaluation: pd.DataFrame, n_subjects: Trials) -> pd.DataFrame:
    """Return the mean of each metric with its interval, and the gain over the covariates."""
    rows = evaluation if "time" in evaluation else evaluation.assign(time=np.nan)
    rows = pd.concat([rows, *gains(rows)]).dropna(subset="value")
    table = rows.groupby(KEYS, dropna=False, as_index=False).agg(
        n_features=("n_features", "mean"),
        value=("value", "mean"),
        variance=("value", "var"),
        n_splits=("value", "size"),
    )
    errors = split_errors(table.pop("variance"), table["n_splits"], own_aucs(table))
    quantiles, values = stdtrit(table.pop("n_splits") - 1, 0.975), table["value"]
    trials = values * (1 - values) / errors.where(errors > 1e-9) ** 2
    return widened(with_bounds(table, errors, trials, quantiles), n_subjects)


def own_aucs(table: pd.DataFrame) -> pd.Series:
    """Return the AUC of each row's model."""
    aucs = table[table["metric"] == "auc"].set_index(["method", "model"])["value"]
    models = pd.MultiIndex.from_frame(table[["method", "model"]].replace(GAIN, WITH_COVARIATES))
    return aucs.reindex(models).set_axis(table.index)


def with_bounds(
    table: pd.DataFrame, errors: pd.Series, trials: pd.Series, quantiles: pd.Series | float
) -> pd.DataFrame:
    """A share near 0 or 1 is skewed. It gets Wilson's interval, for the trials of its error."""
    values, has_trials = table["value"], is_share(table) & (trials > 0)
    share_low, share_high = wilson(values, trials.where(has_trials), quantiles)
    table = table.assign(
        ci_low=(values - quantiles * errors).mask(has_trials, share_low),
        ci_high=(values + quantiles * errors).mask(has_trials, share_high),
    )
    for metric, bounds in _RANGES.items():
        at = table["metric"] == metric
        table.loc[at, ["ci_low", "ci_high"]] = table.loc[at, ["ci_low", "ci_high"]].clip(*bounds)
    return table


def widened(table: pd.DataFrame, n_subjects: Trials) -> pd.DataFrame:
    """A share that varies in no split or resample, as a perfect one, is still not certain."""
    is_empty_list = (table["n_features"] == 0) & (table["method"] != COVARIATES)
    is_flat = is_share(table) & (table["ci_high"] - table["ci_low"] < 1e-9) & ~is_empty_list
    trials = n_subjects(table) if callable(n_subjects) else n_subjects
    low, high = wilson(table["value"].clip(0, 1), trials)
    return table.assign(
        ci_low=table["ci_low"].mask(is_flat, low), ci_high=table["ci_high"].mask(is_flat, high)
    )


def wilson(
    shares: pd.Series, trials: pd.Series | int, quantile: pd.Series | float = NORMAL
) -> tuple[pd.Series, pd.Series]:
    prior = quantile**2 / trials
    centre = shares + prior / 2
    reach = np.sqrt(prior * shares * (1 - shares) + prior**2 / 4)
    return ((centre - reach) / (1 + prior)).clip(0, shares), ((centre + reach) / (1 + prior)).clip(
        shares, 1
    )


def is_share(table: pd.DataFrame) -> pd.Series:
    return ~table["metric"].isin(_RANGES) & (table["method"] != GAIN)


def gains(rows: pd.DataFrame) -> list[pd.DataFrame]:
    """Pair the two models' AUCs split by split, so that the luck that they share cancels."""
    aucs = rows[(rows["metric"] == "auc") & (rows["model"] == "linear")].set_index("repetition")
    joint, alone = (aucs[aucs["method"] == name] for name in (WITH_COVARIATES, COVARIATES))
    if joint.empty:
        return []
    return [joint.assign(method=GAIN, value=joint["value"] - alone["value"]).reset_index()]
