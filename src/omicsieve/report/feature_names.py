"""The name by which a reader knows each feature."""

from collections import Counter

import pandas as pd

from omicsieve.data.read.lineages import last_taxon


def feature_labels(marginal: pd.DataFrame) -> dict[str, str]:
    """Map features to their symbol or last rank. Those that share a name add their identifier."""
    names = {
        feature: name
        for feature, symbol in zip(marginal["feature"], marginal["symbol"].fillna(""), strict=True)
        if (name := symbol or _taxon(feature))
    }
    counts = Counter(names.values())
    return {
        feature: f"{name} ({feature})" if counts[name] > 1 and name != feature else name
        for feature, name in names.items()
    }


def _taxon(feature: str) -> str:
    is_lineage = "__" in feature or ";" in feature or "|" in feature
    return last_taxon(feature).replace("_", " ") if is_lineage else ""
