"""The shortlist in the methods text."""

from omicsieve.report.results import StudyResults
from omicsieve.report.wording import percent


def methods_sentences(results: StudyResults) -> list[str]:
    if not results.has_shortlist:
        return []
    sentences = [
        "Features that could stand in for each other were clustered without the outcome. "
        f"A shortlist of at most {results.summary.shortlist_size:,} took the best of each cluster, "
        f"with the false discovery rate held at {percent(results.summary.fdr)} over that list by "
        "Focused BH (Katsevich et al., 2023)."
    ]
    if len(results.table("shortlist")):
        sentences.append(
            "Effects were shrunk by empirical Bayes, with a mixture of normal priors fitted to all "
            "features (Stephens, 2017), whose posterior also gave the chances to replicate."
        )
    return sentences
