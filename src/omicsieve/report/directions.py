"""Saying which way a feature or a module goes with the outcome."""

import pandas as pd

from omicsieve.report.results import StudyResults
from omicsieve.report.wording import class_name, joined


def directions(results: StudyResults) -> tuple[str, str]:
    """Say what a positive and a negative effect mean."""
    cohort = results.summary.cohort
    if cohort.outcome == "binary":
        positive = class_name(list(cohort.classes)[-1])
        return f"Higher in {positive}", f"Lower in {positive}"
    if cohort.outcome == "survival":
        return "Higher with earlier events", "Higher with later events"
    if cohort.outcome == "continuous":
        return "Rising with the outcome", "Falling with the outcome"
    return "Higher in its class", "Lower in its class"


def direction_words(results: StudyResults, table: pd.DataFrame) -> pd.Series:
    """Put each row's `effect` and `contrast` in words. Without an effect, there are none."""
    higher, lower = directions(results)
    if results.summary.cohort.outcome == "multiclass":
        classes = (
            table["contrast"].fillna("").astype(str).str.removesuffix(" vs rest").map(class_name)
        )
        higher, lower = (f"{way} in " + classes.astype(object) for way in ("Higher", "Lower"))
    words = pd.Series("", table.index, dtype=object)
    return words.mask(table["effect"] > 0, higher).mask(table["effect"] <= 0, lower)


def by_direction(results: StudyResults, table: pd.DataFrame) -> list[str]:
    """Name the first features of each direction, in a sentence for each."""
    words = direction_words(results, table)
    groups = table["feature"].groupby(words[words != ""], sort=False)
    limit = max(2, 16 // max(len(groups), 1))
    return [f"{way}: {joined(map(results.label, own), limit)}." for way, own in groups][:6]
