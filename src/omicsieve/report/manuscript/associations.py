"""The tests of single features, the shortlist, modules and gene sets."""

import pandas as pd

from omicsieve.report.manuscript import layers
from omicsieve.report.manuscript.cohorts import in_each, pooling
from omicsieve.report.manuscript.samples import quoted
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import counted, percent
from omicsieve.study.summary import CohortSummary

_COX = "Cox model (Cox, 1972), with ties handled by Efron's method (Efron, 1977)"
_FEWEST_TO_CLUSTER = 13
_OVER_COHORTS = (
    "All were scaled down where the random-effects mean was weaker than the pooled effect, and the "
    "last two allowed for the variance between cohorts."
)


def single_features(results: StudyResults) -> list[str]:
    if results.table("marginal").empty:
        return []
    return [
        *["Each layer was tested on the samples that had it."] * bool(results.layers),
        *layers.in_layers(results, _tests),
        "Tests were two-sided, and q-values were computed by the Benjamini-Hochberg procedure "
        f"(Benjamini and Hochberg, 1995), with {percent(results.summary.fdr)} as the accepted "
        "false discovery rate (FDR).",
        *[layers.SHARED_FDR] * bool(results.layers),
        *_effects(results),
    ]


def _tests(results: StudyResults) -> list[str]:
    table = results.table("marginal")
    # Results of format 1 do not name their test.
    tests = [own.split(", ") for own in table["test"].dropna()]
    sentences = [f"Each feature was tested alone{f' by {_model(tests[0][0])}' if tests else ''}."]
    sentences += pooling(results)
    if n_scored := sum("score" in own for own in tests):
        which = f"For {counted(n_scored, 'feature')} with many tied values, the"
        sentences.append(
            f"{'To guard against skewed values, each' if n_scored == len(table) else which} "
            "p-value was replaced by that of a permutation score test, in a saddlepoint "
            "approximation, where that was larger and above 10⁻⁸."
        )
    if n_gappy := sum("detection" in own for own in tests):
        sentences.append(
            f"For the {counted(n_gappy, 'feature')} with missing values, the test used the "
            "observed values, and was combined with a test of detection that allowed for depth."
        )
    return [*sentences, *(_spread(results) if tests else [])]


def _model(name: str) -> str:
    if name == "Cox":
        return f"the likelihood ratio test of a {_COX}"
    test = name.replace("Welch ", "").replace("partly paired ", "").replace("slope", "t")
    words = f"{'an' if test == 'F' else 'a'} {test} test{' (Smyth, 2004)' * ('moderated' in name)}"
    if "slope" in name:
        words += " of its slope on the outcome"
    if "partly" in name:
        words += " of paired and unpaired samples together"
    details = {
        "heteroscedasticity-consistent errors": "slope" in name,
        "variances shrunk towards a mean-variance trend": "moderated" in name,
    }
    if said := [text for text, applies in details.items() if applies]:
        words += f", with {' and '.join(said)}"
    return words + ", allowing each class its own variance" * ("Welch" in name)


def _spread(results: StudyResults) -> list[str]:
    cohort, n_tested = results.summary.cohort, len(results.table("marginal"))
    sentences = in_each(results, lambda own, _: _common_shift(own, n_tested))
    scales = {cohort.scale, *(one.scale for one in cohort.cohorts.values())}
    if "counts" in scales and cohort.n_samples > 50:
        sentences.append(
            "Where a comparison had over 50 observations, it was repeated with a smaller k, and "
            "the larger p-value was kept."
        )
    return sentences


def _common_shift(cohort: CohortSummary, n_tested: int) -> list[str]:
    has_classes = cohort.outcome in ("binary", "multiclass")
    is_large = cohort.n_samples >= 20 and n_tested >= 30
    if cohort.scale == "proportions" and cohort.normalised and has_classes and is_large:
        return ["The shift between classes that most features shared was removed beforehand."]
    return []


def _effects(results: StudyResults) -> list[str]:
    outcome, cox = results.summary.cohort.outcome, results.table("cox")
    n_prior = len(results.from_prior("cox"))
    median = "each cohort's median" if results.summary.cohort.cohorts else "the median"
    size = results.glossary.term("change")
    sentences = {
        f"Effects are given as “{size.name}”: {size.meaning[0].lower()}{size.meaning[1:]}": (
            outcome != "survival"
        ),
        "Each feature's effect compares its most distinct class with the rest.": (
            outcome == "multiclass" and len(results.summary.cohort.classes) > 2
        ),
        f"The survival times were also analysed as such, for each feature in a {_COX}.": (
            len(cox) and outcome != "survival"
        ),
        "Features entered as continuous values, and hazard ratios are per standard deviation. "
        f"They were split at {median} only to draw Kaplan-Meier curves.": len(cox),
        f"For {counted(n_prior, 'feature')} without a finite estimate, the hazard ratio comes "
        "from a standard normal prior on its logarithm.": n_prior,
    }
    return [text for text, applies in sentences.items() if applies]


def shortlist(results: StudyResults) -> list[str]:
    if not results.has_shortlist:
        return []
    summary, table = results.summary, results.table("shortlist")
    alike = "by average linkage at a mean correlation of 0.7, without the outcome"
    if (summary.cohort.n_subjects or summary.cohort.n_samples) < _FEWEST_TO_CLUSTER:
        alike = "only if they were exact copies, since the samples were few"
    sentences = [
        f"To avoid redundant markers, features were clustered {alike}. The shortlist took the "
        f"feature with the smallest p-value from each cluster, up to {summary.shortlist_size:,} in "
        f"all, with the FDR of that list controlled at {percent(summary.fdr)} by Focused BH "
        "(Katsevich et al., 2023)."
    ]
    sentences += [layers.SHORTLIST] * bool(results.layers)
    fitted = "each layer's" if results.layers else "all"
    if table.empty:
        return [*sentences, "No feature qualified."]
    return [
        *sentences,
        "To correct for selection, effects were shrunk by empirical Bayes, with a mixture of "
        f"normal priors fitted to {fitted} features (Stephens, 2017). The posterior gave the 95% "
        "intervals, the chance to replicate (the same direction and p < 0.05 in a new cohort of "
        "equal size), and the sample size at which that chance is 80%.",
        *[_OVER_COHORTS] * bool(summary.cohort.cohorts),
        *_rivals(table),
    ]


def _rivals(shortlist: pd.DataFrame) -> list[str]:
    if not (n_doubted := int((shortlist["explained_by"] != "").sum())):
        return []
    return [
        f"We flagged {counted(n_doubted, 'listed feature')} that followed another property of the "
        "samples given the outcome (p < 0.001), but not the outcome given that property (p > 0.05)."
    ]


def modules(results: StudyResults) -> list[str]:
    if not (n_modules := len(results.table("modules"))):
        return []
    if not results.has_shortlist:
        return [
            "Modules of correlated features were tested by permutation, through their first "
            "principal component."
        ]
    return [
        f"We derived {counted(n_modules, 'module')} of correlated features without the outcome, "
        "from up to 30 principal components after varimax rotation (Kaiser, 1958). A feature "
        "joined the factor that it followed best, if their correlation exceeded 0.5. A module's "
        "score had to be associated with the outcome both alone and given the other modules, in "
        "the same direction; the larger p-value entered the Benjamini-Hochberg procedure.",
        *[layers.MODULES] * bool(results.layers),
    ]


def gene_sets(results: StudyResults) -> list[str]:
    table = results.table("enrichment")
    analyses = set(table["analysis"])
    libraries = (name.removesuffix(".gmt") for name in table["library"].dropna().unique())
    sentences = {
        f"Gene sets were taken from {quoted(libraries)}.": analyses,
        "Each set with at least five tested members was tested for a shift in the statistics of "
        "all features, in two ways. Its score, the mean of its standardised members minus that of "
        "all features, was tested like a single feature, without moderation. Its members' "
        "statistics were compared with the others' by Wilcoxon's rank sum test, in a normal "
        "approximation. The set took the larger p-value.": "preranked" in analyses,
        "Over-representation among the selected features was assessed by the hypergeometric test, "
        "with the tested features as background.": "overrepresentation" in analyses,
        "Sets were tested in each layer, against that layer's features.": (
            analyses and results.layers
        ),
        "Each analysis had its own Benjamini-Hochberg adjustment.": analyses,
    }
    return [text for text, applies in sentences.items() if applies]
