"""How few features do about as well as any number."""

import pandas as pd

from omicsieve.predict.evidence.intervals import split_errors
from omicsieve.predict.names import SIZED
from omicsieve.predict.settings import Size

_NEGLIGIBLE = 0.01


def smallest_good_size(evaluation: pd.DataFrame, performance: pd.DataFrame) -> Size | None:
    """Return the first size whose AUC is within one standard error, or 0.01, of the best.

    The error is that of the difference on the same splits. If the best may be chance, by its
    interval in `performance`, no size is.
    """
    rows = evaluation[(evaluation["metric"] == "auc") & evaluation["method"].isin(SIZED)]
    aucs = rows.pivot(index="repetition", columns="method", values="value").dropna()
    if len(aucs) < 2:
        return None
    means, n_splits = aucs.mean(), len(aucs)
    best = means.idxmax()
    lows = performance[performance["metric"] == "auc"].set_index("method")["ci_low"]
    if not lows[best] > 0.5:
        return None
    losses = aucs.rsub(aucs[best], axis=0)
    are_cohorts = "held_out_cohort" in rows and rows["held_out_cohort"].notna().all()
    errors = losses.sem() if are_cohorts else split_errors(losses.var(), n_splits, means)
    is_good = losses.mean() <= errors.clip(lower=_NEGLIGIBLE)
    return next(size for name, size in SIZED.items() if is_good.get(name, False))
