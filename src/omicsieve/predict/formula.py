"""A frozen panel as a weighted sum of values in the assay's unit."""

import numpy as np
import pandas as pd

from omicsieve.predict.frozen import FrozenPanel

INTERCEPT = "(intercept)"


def formula(panel: FrozenPanel) -> pd.DataFrame:
    """Return the intercept and each feature's weight, for each class if there are several.

    A value is first held between `low` and `high`, and a gap takes `fill`.
    """
    table = pd.DataFrame([dict(feature) for feature in panel.features])
    weights = np.array(table.pop("coefficients").tolist()) / table[["sd"]].to_numpy()
    intercepts = np.array(panel.intercepts) - table["mean"].to_numpy() @ weights
    terms = pd.concat([pd.DataFrame({"name": [INTERCEPT], "symbol": ""}), table])
    labels = panel.labels if panel.outcome == "multiclass" else [""]
    by_class = zip(labels, np.vstack([intercepts, weights]).T, strict=True)
    whole = pd.concat(terms.assign(label=label, weight=own) for label, own in by_class)
    return whole.rename(columns={"name": "feature"}).reset_index(drop=True)


def value_unit(panel: FrozenPanel) -> str:
    """Complete "Each value is ..."."""
    if panel.scale == "as_is":
        return "on the scale of the study's matrix"
    if panel.scale == "methylation":
        return "an M-value: the log2 odds of the methylated share"
    if panel.format_version == 1:
        return "normalised and taken to log2"
    amount = "the measured value"
    if panel.reference:
        amount += " divided by the sample's size factor"
    if panel.scale == "single_cell":
        return f"log2(v + {panel.offset:.4g}), where v is {amount}"
    if not panel.offset:
        return f"log2 of {amount}"
    return f"log2((v + √(v² + k²)) / 2), where k is {panel.offset:.4g} and v is {amount}"
