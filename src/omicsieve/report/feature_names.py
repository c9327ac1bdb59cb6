"""The name by which a reader knows each feature."""

import re
from collections import Counter

import pandas as pd

from omicsieve.core.layer_names import SEPARATOR, layer_and_feature
from omicsieve.data.read.lineages import last_taxon
from omicsieve.report.wording import layers_of, the_layers
from omicsieve.study.summary import CohortSummary

_LONGEST_GROUP = 45
_PROBE = re.compile(r"\S+_at|ILMN_\d+|A_\d+_P\d+|cg\d{8}")
_IDENTIFIER = re.compile(rf"{_PROBE.pattern}|ENS[A-Z]+\d{{11}}(\.\d+)?|[A-Z]?\d+")


def feature_labels(marginal: pd.DataFrame, cohort: CohortSummary) -> dict[str, str]:
    """Map features to their symbol or last rank, after their layer if there are several."""
    symbols = dict(zip(marginal["feature"], marginal["symbol"].fillna(""), strict=True))
    if not layers_of(cohort):
        return _labels(symbols)
    layers: dict[str, dict[str, str]] = {}
    for name, symbol in symbols.items():
        layer, feature = layer_and_feature(name)
        layers.setdefault(layer + SEPARATOR, {})[feature] = symbol
    return {
        start + feature: start + label
        for start, own in layers.items()
        for feature, label in _labels(own).items()
    }


def _labels(symbols: dict[str, str]) -> dict[str, str]:
    """Features that share a name add their identifier."""
    names = {
        feature: name
        for feature, symbol in symbols.items()
        if (name := symbol or _taxon(feature) or _first_of_group(feature))
    }
    counts = Counter(names.values())
    return {
        feature: f"{name} ({feature})" if counts[name] > 1 and name != feature else name
        for feature, name in names.items()
    }


def _taxon(feature: str) -> str:
    is_lineage = "__" in feature or ";" in feature or "|" in feature
    return last_taxon(feature).replace("_", " ") if is_lineage else ""


def _first_of_group(feature: str) -> str:
    """A protein group may list dozens of accessions."""
    first, *others = feature.split(";")
    return f"{first} and {len(others)} more" if others and len(feature) > _LONGEST_GROUP else ""


def are_identifiers(labels: list[str]) -> bool:
    """Whether most are codes, such as those of probes, which tell a reader nothing."""
    return 2 * sum(bool(_IDENTIFIER.fullmatch(label)) for label in labels) > len(labels)


def how_to_name(feature: str, layer: str = "") -> str:
    setting = "annotation: names.csv}”, a table of identifiers and names,"
    if feature.startswith(("ENSG", "ENSMUSG")):
        setting = "hgnc: true}”"
    elif _PROBE.fullmatch(feature):
        setting = "platform: GPL…}”, with the array's GEO platform,"
    return (
        f"To see names, add “genes: {{{setting} to {the_layers([layer]) if layer else 'the study'}."
    )
