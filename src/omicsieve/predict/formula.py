"""A frozen panel as a weighted sum of values in the assay's unit."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from omicsieve.data.preprocess.reference import FEWEST_FOR_DEPTH
from omicsieve.predict.frozen import FrozenPanel
from omicsieve.predict.layered_panel import LayeredPanel
from omicsieve.predict.names import IN_COHORT, PANEL, WITH_COVARIATES
from omicsieve.stats.covariates import CovariateCoder
from omicsieve.stats.linear import LinearModel


def formula(panel: FrozenPanel) -> pd.DataFrame:
    """Return the intercept and each feature's weight, for each class if there are several.

    A value is first held between `low` and `high`, and a gap takes `fill`. Several cohorts
    share one formula for standardised values, and each has another in its own unit.
    """
    own = (
        _sums(one).assign(method=IN_COHORT, cohort_name=name)
        for name, one in panel.cohorts.items()
        if one.features
    )
    return pd.concat([_sums(panel).assign(method=PANEL), *own], ignore_index=True)


def _sums(panel: FrozenPanel) -> pd.DataFrame:
    table = pd.DataFrame([dict(feature) for feature in panel.features])
    weights = np.array(table.pop("coefficients").tolist()) / table[["sd"]].to_numpy()
    intercepts = np.array(panel.intercepts) - table["mean"].to_numpy() @ weights
    terms = table.assign(feature=panel.names, term="feature", unit=value_unit(panel))
    if isinstance(panel, LayeredPanel):
        terms["unit"] = terms.pop("layer").map(lambda name: value_unit(panel.layers[name]))
    return _by_class(panel, terms, intercepts, weights)


def joint_formula(panel: FrozenPanel, joint: LinearModel, coder: CovariateCoder) -> pd.DataFrame:
    """Return the same for the panel's score and the covariates, each in its own unit."""
    scores = [f"panel score for {label}" if label else "panel score" for label in _labels(panel)]
    of_scores, of_coded = np.split(joint.coefficients, [len(scores)])
    origin = dict.fromkeys(coder.medians, 0.0) | {key: own[0] for key, own in coder.levels.items()}

    def at(name: str | None = None, value: float | str = 0.0) -> np.ndarray:
        """The coding is linear, so a weight is what one change from the origin adds."""
        sheet = pd.DataFrame([origin if name is None else origin | {name: value}])
        return coder.transform(sheet)[0] @ of_coded

    rows = [(name, "score", np.nan, own) for name, own in zip(scores, of_scores, strict=True)]
    for name, median in coder.medians.items():
        rows.append((name, "covariate", median, at(name, 1.0) - at()))
        if (gap := at(name, np.nan) - at(name, median)).any():
            rows.append((f"[{name} is missing]", "covariate", np.nan, gap))
    for name, levels in coder.levels.items():
        rows += [
            (f"[{name} is {level}]", "covariate", np.nan, at(name, level) - at())
            for level in levels[1:]
        ]
    terms = pd.DataFrame(rows, columns=["feature", "term", "fill", "weight"]).assign(symbol="")
    weights = np.array(terms.pop("weight").tolist())
    return _by_class(panel, terms, joint.intercepts + at(), weights).assign(method=WITH_COVARIATES)


def _labels(panel: FrozenPanel) -> list[str]:
    return panel.labels if panel.outcome == "multiclass" else [""]


def _by_class(
    panel: FrozenPanel, terms: pd.DataFrame, intercepts: np.ndarray, weights: np.ndarray
) -> pd.DataFrame:
    first = pd.DataFrame({"feature": ["(intercept)"], "symbol": "", "term": "intercept"})
    terms = pd.concat([first, terms])
    sums = zip(_labels(panel), np.vstack([intercepts, weights]).T, strict=True)
    return pd.concat([terms.assign(label=key, weight=own) for key, own in sums], ignore_index=True)


def _by_layer(panel: LayeredPanel, describe: Callable[[FrozenPanel], str]) -> str:
    names: dict[str, list[str]] = {}
    for name in dict.fromkeys(one.layer for one in panel.features):
        names.setdefault(describe(panel.layers[name]), []).append(name)
    return "; and ".join(
        f"{text}, in the layer{'s' * (len(own) > 1)} {' and '.join(own)}"
        for text, own in names.items()
        if text
    )


def size_factor_rule(panel: FrozenPanel) -> str:
    """Complete "A sample's size factor is ...". It is empty where values are not divided."""
    if isinstance(panel, LayeredPanel):
        return _by_layer(panel, size_factor_rule)
    if not panel.reference:
        return ""
    features = f"{len(panel.reference):,} reference features"
    if panel.scale == "single_cell":
        return f"the total of {features}, over the total of their typical levels"
    if panel.weights is None:
        return (
            f"2 to the median, over those of {features} that are above zero, of the log2 value "
            "less the feature's typical log2 level"
        )
    rule = f"the weighted sum of {features}, over that of their typical levels"
    if len(panel.reference) >= FEWEST_FOR_DEPTH:
        rule += ", where the sample's largest term counts only as much as its second largest"
    return rule


def value_unit(panel: FrozenPanel) -> str:
    """Complete "Each value is ..."."""
    if isinstance(panel, LayeredPanel):
        return _by_layer(panel, value_unit)
    if panel.cohorts:
        return (
            "normalised, and then in standard deviations from the mean of the sample's own cohort"
        )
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
