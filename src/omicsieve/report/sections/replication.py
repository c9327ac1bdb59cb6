"""Whether the shortlist holds in each of a study's cohorts."""

from omicsieve.report.page import Section
from omicsieve.report.plots.cohorts import MOST_FORESTS, forests
from omicsieve.report.replication import FOREST_CAPTION
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import percent


def section(results: StudyResults) -> Section | None:
    shortlist = results.table("shortlist")
    if shortlist.empty or not results.summary.cohort.cohorts:
        return None
    text = (
        "One cohort with a strong effect can put a feature on the shortlist. It is “replicated” if "
        "it still holds without its best cohort, at a false discovery rate of "
        f"{percent(results.summary.fdr)} over all features. “Not replicated” may only mean that "
        "the other cohorts are small."
    )
    legend = f"Each plot gives the cohorts with their numbers of samples. {FOREST_CAPTION}"
    if len(shortlist) > MOST_FORESTS:
        legend += f" The first {MOST_FORESTS} features are drawn; each feature's view has its own."
    return Section("replication", "Cohort by cohort", [text, legend], plots=[*forests(results)])
