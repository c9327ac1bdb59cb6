"""The first screen's answer on prediction."""

from typing import Final

from omicsieve.predict.names import COVARIATES, GAIN, PANEL, WHOLE_PROFILE
from omicsieve.report.page import Answer
from omicsieve.report.performance import CONTROLS, Performance, with_interval
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import MODELS, counted, joined, sample_noun

_QUESTION, _SECTION = "How well it predicts", "prediction"
_A_METRIC = {"AUC": "an AUC", "concordance": "a concordance"}
_NEAR_CHANCE = 0.55
_CLEAR_GAIN = 0.02
_MOST_NAMED = 4


def prediction(results: StudyResults) -> Answer:
    found = Performance(results)
    if found.is_too_small and results.summary.repetitions:
        detail = f"A {found.few} leaves too few samples to train on and to hold out."
        verdict = "Too few samples to measure prediction"
        return Answer(_QUESTION, verdict, [detail, *_validation(found)], _SECTION, "caution")
    if (panel := found.get(PANEL)) is None:
        details = ["No samples were held out.", *_validation(found)]
        return Answer(_QUESTION, "Prediction was not measured", details, _SECTION)
    subject = f"A panel of {counted(len(found.panel.features), 'feature')}"
    subject = "The whole profile" if found.is_whole_profile else subject
    measured = with_interval(panel, lead="95% interval ")
    unseen = "cohorts" if found.panel.held_out_cohorts else f"{sample_noun(found.cohort)}s"
    verdict = f"{subject} scores {_A_METRIC[found.metric]} of {measured} on unseen {unseen}"
    doubt = _doubt(found)
    details = [_over_cohorts(found), found.cloud_caution, _comparison(found), doubt, _gain(found)]
    details += _validation(found)
    tone: Final = "caution" if doubt or found.cloud_caution else "neutral"
    features = () if found.is_whole_profile else results.links(found.panel.features)
    return Answer(_QUESTION, verdict, list(filter(None, details)), _SECTION, tone, features)


def performance_sentence(results: StudyResults) -> str:
    found = Performance(results)
    doubts = [_doubt(found), found.cloud_caution] if found.get(PANEL) else []
    parts = [f"{prediction(results).verdict}.", *doubts, _over_cohorts(found), *_validation(found)]
    return " ".join(filter(None, parts))


def _over_cohorts(found: Performance) -> str:
    if (each := found.in_each_cohort(PANEL)["value"]).empty:
        return ""
    return (
        "Each cohort was left out in turn, and standardised on its own values. They range from "
        f"{each.min():.2f} to {each.max():.2f}."
    )


def _comparison(found: Performance) -> str:
    names = {"random_panel": "random features", COVARIATES: "the covariates alone"}
    if not found.is_whole_profile:
        names[WHOLE_PROFILE] = "the whole profile"
    rows = {name: row for method, name in names.items() if (row := found.get(method))}
    beside = [f"{name} {row.value:.2f}" for name, row in rows.items()]
    controls = found.lists[found.lists["method"].isin(CONTROLS)]
    for best in controls.nlargest(1, "value").itertuples():
        if all(round(best.value, 2) > round(row.value, 2) for row in rows.values()):
            which = "many features" if best.method == "all" else best.list.lower()
            beside.append(f"the best control {best.value:.2f} ({which}, {MODELS[best.model]})")
    scale = "Perfect is 1 and chance 0.50."
    if found.metric == "concordance":
        scale = f"That is the share of pairs of samples that it orders rightly. {scale}"
    return f"{scale} To compare: {joined(beside)}." if beside else scale


def _doubt(found: Performance) -> str:
    panel, gain, random = map(found.get, (PANEL, GAIN, "random_panel"))
    if panel.value < _NEAR_CHANCE:
        return "The panel is about as good as guessing."
    if panel.ci_low <= 0.5:
        return "The panel may be no better than guessing."
    if gain and gain.value < _CLEAR_GAIN:
        return "The panel adds little to the covariates."
    if gain and gain.ci_low <= 0:
        return "The panel may add nothing to the covariates."
    if random and panel.value < random.value + _CLEAR_GAIN:
        return "Random features do about as well."
    return ""


def _gain(found: Performance) -> str:
    gain = found.get(GAIN)
    return f"Added to the covariates, it gains {with_interval(gain, 'z.2f')}." if gain else ""


def good_size(found: Performance) -> str:
    size = found.panel.smallest_good_size
    if size is None or found.is_too_small:
        return ""
    if size == "all":
        return "No small panel is about as good as the whole profile."
    return f"The smallest panel that is about as good as the best has {counted(size, 'feature')}."


def _validation(found: Performance) -> list[str]:
    rows = {
        name: row for key, name in found.validation.items() if (row := found.get(PANEL, cohort=key))
    }
    unscored = [name for name, one in found.panel.validation.items() if not one.n_samples]
    texts = [f"The panel could not score {joined(unscored, _MOST_NAMED)}."] * bool(unscored)
    if len(rows) > 1:
        each = joined(
            (f"{with_interval(row)} in {name}" for name, row in rows.items()), _MOST_NAMED
        )
        return [f"In validation, the {found.metric} is {each}.", *texts]
    for name, row in rows.items():
        n_samples = found.results.table("validation")["n_samples"].iloc[0]
        samples = counted(n_samples, f"validation {sample_noun(found.cohort)}")
        where = f"{samples} of {name}" if name else samples
        texts.insert(0, f"On {where}, the {found.metric} is {with_interval(row)}.")
    return texts
