"""95% intervals for each held-out cohort, and for the mean over the cohorts."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from omicsieve.predict.evidence.intervals import KEYS, NORMAL, is_share, luck, own_aucs, with_bounds
from omicsieve.predict.evidence.judge import Judge, subjects_by_class
from omicsieve.predict.names import GAIN, PANEL

_OF_PAIRS = ("auc", "concordance", "time_auc")
# Two or three cohorts may agree by chance, and cannot show how far cohorts differ. So a usual
# spread between cohorts counts as much as one more of them.
# Standard deviations between cohorts. Those of shares are in log odds.
_PAIR_SPREAD, _SHARE_SPREAD, _SLOPE_SPREAD, _GAIN_SPREAD = 0.3, 0.6, 0.3, 0.02
_ERROR_SPREAD = 0.2
"""As a share of the RMSE, or of 1 − R²."""


def within_cohort(table: pd.DataFrame, judge: Judge, bootstrap: pd.DataFrame) -> pd.DataFrame:
    """Add the interval and the `variance` that one cohort's own subjects leave in its metrics.

    Shares count their trials, which holds for a perfect one too. The rest need the `bootstrap`.
    """
    trials = judge.trials(table).mask(table["metric"].isin(_OF_PAIRS), _pair_trials(table, judge))
    trials = trials.where(is_share(table)).clip(lower=1)
    # Agresti and Coull's centre, since a share of 0 or 1 is no less uncertain than its neighbours.
    centres = (table["value"] * trials + NORMAL**2 / 2) / (trials + NORMAL**2)
    variances = (centres * (1 - centres) / trials).fillna(_bootstrap_errors(table, bootstrap) ** 2)
    table = with_bounds(table, np.sqrt(variances), trials, NORMAL)
    return table.assign(variance=variances, centre=centres)


def across_cohorts(each: pd.DataFrame) -> pd.DataFrame:
    """Return the mean of each metric over the rows that `within_cohort` gave.

    The interval is for the mean over all such cohorts, so the cohorts are the units.
    """
    table = each.groupby(KEYS, dropna=False, as_index=False).agg(
        n_features=("n_features", "mean"),
        value=("value", "mean"),
        centre=("centre", "mean"),
        between=("value", "var"),
        within=("variance", "mean"),
        n_cohorts=("value", "size"),
    )
    n_cohorts, centres = table.pop("n_cohorts"), table.pop("centre")
    between, within = table.pop("between").fillna(0), table.pop("within").fillna(0)
    usual = within + _usual_spreads(table, centres) ** 2
    spread = np.maximum((usual + (n_cohorts - 1) * between) / n_cohorts, within)
    # Each cohort also trains the models of the others. That luck is shared, so no spread shows it.
    variances = (spread + (luck(own_aucs(table)) - 1) * within) / n_cohorts
    trials = centres * (1 - centres) / variances
    return with_bounds(table, np.sqrt(variances), trials, stdtrit(n_cohorts, 0.975))


def _usual_spreads(table: pd.DataFrame, centres: pd.Series) -> pd.Series:
    in_log_odds = np.where(table["metric"].isin(_OF_PAIRS), _PAIR_SPREAD, _SHARE_SPREAD)
    spreads = (in_log_odds * centres * (1 - centres)).fillna(_ERROR_SPREAD * _error_sizes(table))
    spreads = spreads.mask(table["metric"] == "calibration_slope", _SLOPE_SPREAD)
    return spreads.mask(table["method"] == GAIN, _GAIN_SPREAD)


def _error_sizes(table: pd.DataFrame) -> pd.Series:
    values, metrics = table["value"], table["metric"]
    return values.where(metrics == "rmse", (1 - values).where(metrics == "r2"))


def _bootstrap_errors(table: pd.DataFrame, bootstrap: pd.DataFrame) -> pd.Series:
    """A list's scores are not kept, so its R² and RMSE take the panel's relative errors."""
    rows = bootstrap[~is_share(bootstrap)].set_index(["method", "metric"], drop=False)
    errors = (rows["ci_high"] - rows["ci_low"]) / (2 * NORMAL)
    own = errors.reindex(pd.MultiIndex.from_frame(table[["method", "metric"]]))
    relative = (errors / _error_sizes(rows))[rows["method"] == PANEL].droplevel("method")
    return own.set_axis(table.index).fillna(table["metric"].map(relative) * _error_sizes(table))


def _pair_trials(table: pd.DataFrame, judge: Judge) -> pd.Series:
    """Return how many independent trials a share of pairs is worth."""
    outcome, subjects, values = judge.outcome, judge.subjects, table["value"]
    counts = subjects_by_class(outcome, subjects)
    if outcome.has_classes:
        each = [_auc_trials(values, own, counts.sum() - own) for own in counts]
        # The classes' AUCs share their samples, so their mean counts as one of them.
        return len(each) / sum(1 / own for own in each)
    # At chance, the concordance of n subjects, or of n events, has a variance of 1 / 9n.
    trials = pd.Series(9 / 4 * counts.sum(), table.index)
    for time, own in values.groupby(table["time"]):
        sides = (outcome.events & (outcome.values <= time), outcome.values > time)
        trials[own.index] = _auc_trials(own, *(len(np.unique(subjects[at])) for at in sides))
    return trials


def _auc_trials(aucs: pd.Series, n_cases: int, n_controls: int) -> pd.Series:
    """Hanley and McNeil's variance, in Newcombe's form that treats both classes alike."""
    shared = (1 - aucs) / (2 - aucs) + aucs / (1 + aucs)
    return n_cases * n_controls / (1 + ((n_cases + n_controls) / 2 - 1) * shared)
