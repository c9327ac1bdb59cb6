"""A methods section for a manuscript, which mentions only what this run did."""

from omicsieve.core.terms import Scale
from omicsieve.report import sample_findings, shortlist
from omicsieve.report.prediction.methods import prediction_sentences
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import (
    CHECKS,
    COMBINED,
    calibration_runs,
    class_name,
    counted,
    finest_first,
    joined,
    percent,
)
from omicsieve.select.choice import choose_method
from omicsieve.study.summary import MethodSummary

_SCREENS = {
    "dcor": "distance correlation (Székely et al., 2007)",
    "edgecount": "the edge-count test (Zhang and Du, 2019)",
}
_TRANSFORMS: dict[Scale, str] = {
    "counts": "Counts were divided by size factors, and taken to a generalised log2.",
    "single_cell": "Counts were normalised by each cell's total, and taken to log2(x + 1).",
    "proportions": "Abundances were divided by a total that discounts dominant features, and "
    "taken to a generalised log2.",
    "intensities": "Intensities were divided by median quotients, and taken to log2.",
    "methylation": "Methylated shares were turned into M-values.",
    "as_is": "Values were used on their own scale.",
}
_CAVEATS = {
    "ranking": "This list is a ranking, with no control of false discoveries.",
    "approximate": "This level is nominal, and not guaranteed.",
}
# By whether the results have a shortlist. Those of format 1 were made in another way.
_COMBINED = {
    True: "The list of groups is that of the coarsest resolution.",
    False: "Resolutions were combined by e-values (Gablenz and Sabatti, 2025).",
}
_MODULES = {
    True: "Modules were learned without the outcome, from principal components turned by varimax "
    "(Kaiser, 1958), and each had to be associated both alone and given the others.",
    False: "Modules of correlated features were tested by permutation, through their first "
    "principal component.",
}


def methods_paragraphs(results: StudyResults) -> list[str]:
    paragraphs = [
        [
            _cohort(results),
            *_preprocessing(results),
            *sample_findings.methods_sentences(results),
            *_marginal(results),
            *shortlist.methods_sentences(results),
        ],
        [
            *(_method(results, m) for m in results.summary.methods),
            *_screen(results),
        ],
        [*_groups(results), *_calibration(results), *_tests(results)],
        [*prediction_sentences(results), _software(results)],
    ]
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _cohort(results: StudyResults) -> str:
    cohort = results.summary.cohort
    text = f"We analysed {counted(cohort.n_features, 'feature')} in "
    text += counted(cohort.n_samples, "sample")
    if cohort.n_subjects is not None:
        text += f" from {counted(cohort.n_subjects, 'subject')}"
    text += f" against a {cohort.outcome} outcome"
    if cohort.classes:
        sizes = (f"{class_name(label)}, n = {n:,}" for label, n in cohort.classes.items())
        text += f" ({'; '.join(sizes)})"
    if cohort.covariates:
        text += f", adjusting for {joined(cohort.covariates)}"
    return f"{text}."


def _preprocessing(results: StudyResults) -> list[str]:
    cohort, kept = results.summary.cohort, len(results.table("marginal"))
    which = (
        "All features"
        if kept == cohort.n_features
        else f"The {kept:,} features that passed the filters"
    )
    sentences = [_TRANSFORMS[cohort.scale]] if cohort.scale else []
    if cohort.scale not in (None, "methylation", "as_is") and not cohort.normalised:
        sentences = ["Values were log-transformed, with no normalisation."]
    sentences.append(f"{which} were standardised.")
    if cohort.n_subjects is not None and cohort.n_subjects < cohort.n_samples:
        sentences.append("Tests and selection counted each subject once.")
    return sentences


def _screen(results: StudyResults) -> list[str]:
    if not (screen := results.provenance["config"]["screen"]):
        return []
    score = _SCREENS.get(screen["method"], f"the score {screen['method']}")
    if screen["cohort"]:
        return [
            f"Features were first screened in another cohort, to {screen['keep']:,}, by {score}."
        ]
    if all(method.n_screened == method.n_tested for method in results.summary.methods):
        return []
    return [f"Screening was by {score}, to at most {screen['keep']:,} features."]


def _method(results: StudyResults, summary: MethodSummary) -> str:
    choices = results.provenance["config"]["methods"]
    [choice] = [choose_method(each) for each in choices if each["label"] == summary.method]
    method = choice.method()
    words = method.describe(percent(results.summary.fdr)) or f"the method {choice.name}"
    which = (
        "Features were" if len(choices) == 1 else f"For the list “{summary.method}”, features were"
    )
    if not summary.n_screened:
        return f"There were too few independent samples to run “{summary.method}”."
    sentences = [f"{which} selected on all samples by {words}."]
    if 0 < summary.n_screened < summary.n_tested:
        kept = f"{summary.n_screened:,} of {summary.n_tested:,}"
        sentences.append(f"{method.screen_description} had first kept {kept} features.")
    if summary.guarantee in _CAVEATS:
        sentences.append(_CAVEATS[summary.guarantee])
    return " ".join(sentences)


def _groups(results: StudyResults) -> list[str]:
    resolutions = finest_first(results.table("groups")["resolution"])
    if not resolutions:
        return []
    levels = [r.removeprefix("r") for r in resolutions if r != COMBINED]
    sentences = [
        f"Features were clustered without the outcome, at correlations of about {joined(levels)}, "
        "and groups were selected with group knockoffs at each resolution."
    ]
    if COMBINED in resolutions:
        sentences.append(_COMBINED[results.has_shortlist])
    return sentences


def _calibration(results: StudyResults) -> list[str]:
    methods = [method for method in results.summary.methods if method.guarantee != "ranking"]
    sentences = [
        f"The error rate of “{method.method}” was measured on this matrix in "
        f"{calibration_runs(method)}, and the check {CHECKS[method.calibration]}."
        for method in [*methods, *filter(None, [results.summary.group_calibration])]
        if method.calibration != "unchecked"
    ]
    if unchecked := [f"“{one.method}”" for one in methods if one.calibration == "unchecked"]:
        sentences.append(f"The error rate of {joined(unchecked)} was not checked on this matrix.")
    return sentences


def _tests(results: StudyResults) -> list[str]:
    analyses = set(results.table("enrichment")["analysis"])
    sentences = {
        _MODULES[results.has_shortlist]: len(results.table("modules")),
        "Hazard ratios come from one Cox model per feature (Cox, 1972); for features chosen on "
        "these samples they are descriptive.": len(results.table("cox")),
        "Over-representation of gene sets in a list was tested by the hypergeometric "
        "distribution, with the tested features as background.": "overrepresentation" in analyses,
        "A shift of a gene set in the ranking of all features had to stand out both against "
        "reshuffled outcomes and against random sets of its size.": "preranked" in analyses,
    }
    return [text for text, applies in sentences.items() if applies]


def _marginal(results: StudyResults) -> list[str]:
    table = results.table("marginal")
    if table.empty:
        return []
    # Results of format 1 do not name their test.
    tests = [own.split(", ") for own in table["test"].dropna()]
    by = f" by {_model_words(tests[0][0])}" if tests else ""
    sentences = [
        f"Each feature was tested alone{by}, with false discovery rate adjustment (Benjamini "
        "and Hochberg, 1995)."
    ]
    if n_scored := sum("score" in own for own in tests):
        which = "" if n_scored == len(table) else f" for {counted(n_scored, 'feature')} with ties"
        sentences.append(
            f"A p-value was raised to that of a permutation score test{which}, where that was "
            "larger and above 1e-8."
        )
    if n_gappy := sum("detection" in own for own in tests):
        sentences.append(
            f"For the {counted(n_gappy, 'feature')} with missing values, detection and the "
            "observed values were tested separately, allowing for depth, and then combined."
        )
    return sentences


def _model_words(name: str) -> str:
    if name == "Cox":
        return "the likelihood ratio test of a Cox model"
    words = f"a {name.replace('Welch ', '')} test"
    if "moderated" in name:
        words += " (Smyth, 2004) with a mean-variance trend"
    if "partly" in name:
        return f"{words}, on paired and unpaired samples together"
    return f"{words}, allowing each class its own variance" if "Welch" in name else words


def _software(results: StudyResults) -> str:
    provenance = results.provenance
    versions = joined(f"{name} {version}" for name, version in provenance["versions"].items())
    return (
        f"The analysis ran in omicsieve {provenance['omicsieve']}, a Snakemake workflow "
        f"(Mölder et al., 2021), with seed {provenance['seed']} and {versions}."
    )
