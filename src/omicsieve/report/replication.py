"""What replicates: over a study's own cohorts, and in its validation cohorts."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from omicsieve.report.results import StudyResults
from omicsieve.report.wording import joined

UNTESTED = "not tested"
FOREST_CAPTION = (
    "Lines are 95% intervals. “Pooled” is the study's own test, which compares samples within "
    "each cohort. “Random effects” is the mean over cohorts like these, so its interval also "
    "counts how much they disagree, as I² does from 0 to 100%. A cohort in which the feature is "
    f"absent or too rare reads “{UNTESTED}”."
)
_MOST_NAMED = 4
_SIZES = ["effect", "ci_low", "ci_high"]


class ForestRow(NamedTuple):
    label: str
    kind: Literal["cohort", "pooled", "random", "validation"]
    sizes: np.ndarray
    """Each feature's effect and its interval, in the page's unit. NaN where it was not tested."""


def forest_rows(results: StudyResults, features: pd.Series) -> list[ForestRow]:
    def sizes(table: pd.DataFrame, columns: list[str] = _SIZES) -> np.ndarray:
        found = table.set_index("feature")[columns].reindex(features).to_numpy(dtype=float)
        return np.exp(found) if results.glossary.is_ratio else found

    each, marginal = results.table("replication"), results.table("marginal")
    over_cohorts = sizes(
        marginal[marginal["n_cohorts"] > 1], ["random_effect", "random_low", "random_high"]
    )
    return [
        *(
            ForestRow(
                f"{results.short(name)} ({one.n_samples:,})",
                "cohort",
                sizes(each[each["cohort"] == name]),
            )
            for name, one in results.summary.cohort.cohorts.items()
        ),
        ForestRow("Pooled", "pooled", sizes(marginal)),
        ForestRow("Random effects", "random", over_cohorts),
        *(
            ForestRow(f"Validation: {name}", "validation", sizes(table))
            for name, table in validations(results).items()
        ),
    ]


def replication_words(table: pd.DataFrame, fdr: float | None = None) -> pd.Series:
    """`table` is the shortlist, or else `marginal` with the study's level."""
    holds = table["replicated"] if fdr is None else table["replicated_q_value"] <= fdr
    return _words(holds).mask(table["n_cohorts"] < 2, "tested in one cohort only")


def validation_words(table: pd.DataFrame) -> pd.Series:
    return _words(table["replicated"]).mask(table["p_value"].isna(), UNTESTED)


def _words(holds: pd.Series) -> pd.Series:
    return pd.Series(np.where(holds, "replicated", "not replicated"), holds.index, dtype=object)


def validations(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Give the shortlist's tests in each validation cohort, in the config's order."""
    tables = dict(list(results.table("shortlist_validation").groupby("cohort")))
    return {name: tables[name] for name in results.summary.panel.validation if name in tables}


def validation_sentence(results: StudyResults) -> str:
    """Count the shortlisted features that replicate in each. It is empty without such cohorts."""
    counts = []
    for name, table in validations(results).items():
        n_tested = table["p_value"].notna().sum()
        found = f"{table['replicated'].sum()} of {n_tested}{' tested' * int(n_tested < len(table))}"
        counts.append(f"{found if n_tested else 'none tested'} in {name}")
    return f"Replicated in validation: {joined(counts, _MOST_NAMED)}." if counts else ""
