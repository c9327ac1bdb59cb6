"""The selection methods, the groups, and the checks of their error rates."""

from omicsieve.report.results import StudyResults
from omicsieve.report.wording import COMBINED, counted, finest_first, joined, percent
from omicsieve.select.choice import choose_method
from omicsieve.study.summary import CalibrationSummary, MethodSummary

_SCREENS = {
    "dcor": "distance correlation (Székely et al., 2007)",
    "edgecount": "the edge-count test (Zhang and Du, 2019)",
}
_CLAIMS = {
    "conditional_fdr": "A feature selected in this way is informative given all other tested "
    "features, provided that their joint distribution was estimated well.",
    "marginal_fdr": "",
    "approximate": "This FDR is nominal, and may be exceeded.",
    "ranking": "The result was used as a ranking, without error control.",
}
_VERDICTS = {
    "passed": "supported its nominal FDR",
    "failed": "showed that it exceeded its nominal FDR",
    "inconclusive": "were inconclusive",
}


def methods(results: StudyResults) -> list[str]:
    described = [_method(results, one) for one in results.summary.methods]
    sentences = [sentence for own in described for sentence in own if sentence]
    if sentences and results.summary.cohort.cohorts:
        sentences.append("Selection, with any knockoffs, was conditional on the cohort.")
    if sentences and results.layers:
        sentences.append("Selection covered all layers together.")
    return [*sentences, *_screen(results), *_untested(results)]


def _method(results: StudyResults, summary: MethodSummary) -> list[str]:
    choices = results.provenance["config"]["methods"]
    [choice] = [choose_method(each) for each in choices if each["label"] == summary.method]
    if not summary.n_screened:
        return [f"There were too few independent samples to run “{summary.method}”."]
    method = choice.method()
    words = method.describe(percent(results.summary.fdr)) or f"the method {choice.name}"
    cohort, samples = results.summary.cohort, "all samples"
    if results.layers and cohort.n_complete != cohort.n_samples:
        samples = f"the {cohort.n_complete:,} samples that had every layer"
    which = "Features" if len(choices) == 1 else f"For the list “{summary.method}”, features"
    sentences = [f"{which} were also selected, on {samples}, by {words}."]
    if changed := method.model_dump(mode="json", exclude_defaults=True):
        settings = joined(f"{name} = {value}" for name, value in changed.items())
        sentences.append(f"The settings were the defaults, except for {settings}.")
    if 0 < summary.n_screened < summary.n_tested:
        kept = f"{summary.n_screened:,} of {summary.n_tested:,}"
        sentences.append(f"{method.screen_description} had first kept {kept} features.")
    return [*sentences, _CLAIMS[summary.guarantee]]


def _screen(results: StudyResults) -> list[str]:
    if not (screen := results.provenance["config"]["screen"]):
        return []
    score = _SCREENS.get(screen["method"], f"the score {screen['method']}")
    if screen["cohort"]:
        return [f"The candidates were the {screen['keep']:,} best of another cohort, by {score}."]
    if all(method.n_screened == method.n_tested for method in results.summary.methods):
        return []
    return [f"Screening was by {score}, to at most {screen['keep']:,} features."]


def _untested(results: StudyResults) -> list[str]:
    screen, n_features = results.provenance["config"]["screen"], len(results.table("marginal"))
    n_tested = max((one.n_tested for one in results.summary.methods), default=0)
    if not 0 < n_tested < n_features or (screen and screen["cohort"]):
        return []
    if results.summary.cohort.cohorts:
        return [
            f"Selection covered the {counted(n_tested, 'feature')} that passed the filters in "
            "every cohort, and that the others or the covariates did not determine."
        ]
    return [
        f"Selection did not separately test {counted(n_features - n_tested, 'feature')} that the "
        "others or the covariates determined."
    ]


def groups(results: StudyResults) -> list[str]:
    if not (resolutions := finest_first(results.table("groups")["resolution"])):
        return []
    levels = [one.removeprefix("r") for one in resolutions if one != COMBINED]
    sentences = [
        "Since correlated features can mask each other, features were also clustered without the "
        f"outcome at mean correlations of {joined(levels)}, and whole groups were tested with "
        f"group knockoffs (Dai and Barber, 2016) at an FDR of {percent(results.summary.fdr)}."
    ]
    if COMBINED in resolutions and results.has_shortlist:
        sentences.append("The list of groups is that of the coarsest clustering.")
    elif COMBINED in resolutions:
        sentences.append("Resolutions were combined by e-values (Gablenz and Sabatti, 2025).")
    return sentences


def calibration(results: StudyResults) -> list[str]:
    summary = results.summary
    promising: list[CalibrationSummary] = [
        *(one for one in summary.methods if one.guarantee != "ranking" and one.n_screened),
        *filter(None, [summary.group_calibration]),
    ]
    checked = [one for one in promising if one.calibration != "unchecked"]
    sentences = []
    if checked:
        scenarios = {each.scenario for one in checked for each in one.scenarios}
        planted = ", or reassigned according to a few random features or a correlated module"
        sentences.append(
            "Error control was checked by simulation on this matrix: the observed outcomes were "
            f"permuted{planted * (scenarios != {'shuffled'})}"
            f"{', within each cohort' * bool(summary.cohort.cohorts)}."
        )
    for one in checked:
        n_runs = sum(each.runs for each in one.scenarios)
        sentences.append(f"The {n_runs:,} runs of “{one.method}” {_VERDICTS[one.calibration]}.")
    if unchecked := [f"“{one.method}”" for one in promising if one.calibration == "unchecked"]:
        sentences.append(f"The FDR of {joined(unchecked)} was not checked by simulation.")
    return sentences
