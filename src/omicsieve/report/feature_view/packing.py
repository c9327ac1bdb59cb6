"""All features' views as one compressed block of the page."""

import gzip
import json
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.report.feature_names import are_identifiers, how_to_name
from omicsieve.report.feature_view import facts
from omicsieve.report.feature_view.values import plotted_effects, plotted_values
from omicsieve.report.listings import STANDING, meanings
from omicsieve.report.page import FeatureData, Plot
from omicsieve.report.results import StudyResults
from omicsieve.report.table import Table

_MOST_FEATURES = 60_000
_MOST_BYTES = 3_600_000


def feature_data(results: StudyResults, plots: list[Plot]) -> FeatureData:
    """Hold every feature, or else as many of the strongest as fit."""
    n_held = min(len(results.table("marginal")), _MOST_FEATURES)
    while len(packed := _packed(_contents(results, n_held, plots))) > _MOST_BYTES and n_held:
        n_held = int(0.9 * n_held * _MOST_BYTES / len(packed))
    n_tested, term = len(results.table("marginal")), results.glossary.term
    title = "All features" if n_held == n_tested else f"The strongest features, of {n_tested:,}"
    headers = ["Feature", STANDING, "Direction", f"{term('change').name} (95% interval)"]
    headers.append(term("q_value", "marginal").name)
    note = f"Paste several names to find them all. {meanings(results, 'marginal', 'q_value')}"
    kinds = ["long", "long", "text", "number", "number"]
    return FeatureData(Table("features", title, note, headers, kinds, [], page_size=20), packed)


def _packed(contents: dict[str, Any]) -> bytes:
    text = json.dumps(contents, separators=(",", ":"), allow_nan=False, default=np.ndarray.tolist)
    return gzip.compress(text.encode(), compresslevel=6, mtime=0)


def _contents(results: StudyResults, n_held: int, plots: list[Plot]) -> dict[str, Any]:
    table = results.table("marginal")
    named = [*results.summary.panel.features[:200], *results.other_hits["feature"]]
    named += [*results.table("shortlist")["feature"], *results.table("modules")["lead_feature"]]
    table = results.glossary.with_changes(
        table[(table.index < n_held) | table["feature"].isin(named)]
    )
    features = table["feature"]
    places = {feature: place for place, feature in enumerate(features)}
    sizes = list(facts.sizes(results, table))

    def placed(names: list[str]) -> list[int]:
        return [places[name] for name in names if name in places]

    return {
        "features": list(features),
        "labels": [results.labels.get(feature, "") for feature in features],
        "hasLayers": bool(results.layers),
        "standing": list(features.map(results.standing)),
        "qValues": results.glossary.term("q_value").texts(table["q_value"]),
        "facts": sizes,
        "tests": list(facts.tests(results, features)),
        "families": [
            one._asdict()
            | {
                "members": placed(one.members),
                "viewers": placed(one.viewers) if one.viewers else None,
            }
            for one in facts.families(results)
        ],
        "values": plotted_values(results, features),
        "forest": plotted_effects(results, features),
        "points": {
            plot.name: [(x, y, places[own]) for x, y, own in plot.points if own in places]
            for plot in plots
            if plot.points
        },
        "absent": _why_absent(results, features),
    }


def _why_absent(results: StudyResults, features: pd.Series) -> str:
    text = "A feature may be missing from the matrix, or have been filtered out before the tests."
    if len(features) < len(results.table("marginal")):
        text += f" This page holds the strongest {len(features):,}; marginal.parquet has all."
    is_unnamed = not results.labels and are_identifiers(list(features))
    return f"{text} {how_to_name(features.iloc[0])}" if is_unnamed else text
