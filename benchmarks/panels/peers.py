"""glmnet (Debian's r-cran-glmnet), abess (from PyPI) and scikit-learn's random forest."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from omicsieve.predict.metrics import score_predictions

_FAMILIES = {"binary": "binomial", "survival": "cox", "continuous": "gaussian"}


def peer_results(x, outcome, new_x, new_outcome):
    """Return each peer's held-out AUC or concordance, with the CPU seconds of cv.glmnet."""
    x, new_x = x.astype(np.float64), new_x.astype(np.float64)
    y = outcome.values.astype(np.float64)
    if outcome.events is not None:
        # glmnet refuses a time of zero.
        y = np.column_stack([np.maximum(y, y[y > 0].min() / 2), outcome.events])
    scores, seconds = glmnet_scores(x, y, new_x, _FAMILIES[outcome.type])
    scores["abess 10"] = new_x @ _abess(x, y, outcome.type)
    scores["forest"] = _forest(x, outcome, new_x)
    aucs = {name: score_predictions(new_outcome, own)["auc"] for name, own in scores.items()}
    return pd.DataFrame({"auc": aucs, "seconds": seconds}).reset_index(names="method")


def glmnet_scores(x, y, new_x, family):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, values in {"x": x, "y": y, "new": new_x}.items():
            values.tofile(folder / name)
        script = Path(__file__).with_suffix(".R")
        subprocess.run(["Rscript", script, folder, str(x.shape[1]), family], check=True)
        return pd.read_csv(folder / "scores"), pd.read_csv(folder / "seconds").iloc[0]


def _abess(x, y, outcome_type):
    from abess import CoxPHSurvivalAnalysis, LinearRegression, LogisticRegression

    models = {
        "binary": LogisticRegression,
        "survival": CoxPHSurvivalAnalysis,
        "continuous": LinearRegression,
    }
    return models[outcome_type](support_size=[10]).fit(x, y).coef_


def _forest(x, outcome, new_x):
    """scikit-learn has no survival forest, so that one is fitted to martingale residuals."""
    settings = {"n_estimators": 500, "max_features": "sqrt", "random_state": 0}
    if outcome.type == "binary":
        return RandomForestClassifier(**settings).fit(x, outcome.values).predict_proba(new_x)[:, 1]
    forest = RandomForestRegressor(min_samples_leaf=3, **settings)
    return forest.fit(x, outcome.responses()[:, 0]).predict(new_x)
