"""Stored tables as the page shows them: the glossary's names and formats, and linked features."""

from collections import Counter

import pandas as pd

from omicsieve.report.results import StudyResults

STANDING = "Standing"


def listing(results: StudyResults, name: str, table: pd.DataFrame, columns: str) -> pd.DataFrame:
    """Show rows of the table `name`. Columns may also be `direction`, `standing` or `n_members`."""
    shown: dict[str, list] = {}
    for column in columns.split():
        if column == "standing":
            features = table["feature" if "feature" in table else "lead_feature"]
            shown[STANDING] = list(features.map(results.standing))
        elif column == "n_members":
            shown["Size"] = [f"{len(members):,}" for members in table["features"]]
        else:
            shown[results.glossary.term(column, name).name] = _cells(results, name, table, column)
    return pd.DataFrame(shown, dtype=object)


def _cells(results: StudyResults, name: str, table: pd.DataFrame, column: str) -> list:
    if column == "direction":
        return list(results.glossary.direction_words(table))
    if column in ("feature", "lead_feature"):
        return [results.links([feature]) for feature in table[column]]
    if column == "layers":
        counts = (Counter(own).most_common() for own in table[column])
        return [", ".join(f"{layer} ({n:,})" for layer, n in own) for own in counts]
    if column in ("features", "stand_ins"):
        return list(map(results.links, table[column]))
    return results.glossary.term(column, name).texts(table[column])


def meanings(results: StudyResults, name: str, columns: str) -> str:
    terms = (results.glossary.term(column, name) for column in columns.split())
    return " ".join(f"{term.name}: {term.meaning[0].lower()}{term.meaning[1:]}" for term in terms)
