"""The samples, the outcome, the exclusions and the covariates."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter

from omicsieve.data.download.sources import Download
from omicsieve.report.manuscript.cohorts import in_each, members
from omicsieve.report.number_formats import three_digits
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import class_name, counted, joined, sample_noun
from omicsieve.study.summary import CohortSummary

_MOST_REASONS = 8
# The stored reasons name files and other samples, which a manuscript does not.
_REASONS = {
    r' \(cohort ".*"\)$': "",
    r"the patient counts in": "a patient who was also in",
    r'the cohort "(.*)" is left out': r"in the cohort “\1”",
    r"an exact copy of .*": "an exact copy of another sample",
    r"a second (sample|primary tumour assay) of .*": r"a second \1 of one patient",
    r"every value is zero": "all values zero",
    r"the patient's tumour is .*": "a further tumour of one patient",
    r'"(.*)" is "(.*)", neither positive nor negative': r"“\1” was “\2”",
    r"not in .*": "not in both the matrix and the sample sheet",
    r"pooled QC": "pooled quality-control samples",
    r'"([^"]*)"': r"“\1”",
    r"” is ": "” was ",
}


def samples(results: StudyResults) -> list[str]:
    cohort, config = results.summary.cohort, results.config_of("")
    subjects = f" from {counted(cohort.n_subjects, 'subject')}" if cohort.n_subjects else ""
    return [
        f"We analysed {counted(cohort.n_features, 'feature')} in "
        f"{counted(cohort.n_samples, sample_noun(cohort))}{subjects}{_source(config)}.",
        _exclusions(cohort),
        *members(results),
        *_layers(results),
        *in_each(results, _eligibility),
        *(_outcome(cohort, config) if results.layers else in_each(results, _outcome)),
        *_subjects(results),
        _covariates(cohort),
        *in_each(results, _missing_covariates),
    ]


def _layers(results: StudyResults) -> list[str]:
    if not results.layers:
        return []
    cohort = results.summary.cohort
    sizes = (
        f"{name} ({counted(one.n_features, 'feature')} in {counted(one.n_samples, 'sample')}"
        f"{_source(results.config_of(name))})"
        for name, one in cohort.layers.items()
    )
    return [
        f"The features came from {len(cohort.layers)} layers: {joined(sizes)}.",
        f"{'All' if cohort.n_complete == cohort.n_samples else 'Of the samples,'} "
        f"{cohort.n_complete:,} had every layer.",
    ]


def quoted(names: Iterable[str]) -> str:
    return joined((f"“{name}”" for name in names), 10)


def _source(config: dict[str, Any]) -> str:
    downloads = (one for one in config.get("matrix") or () if "source" in one)
    titles = [TypeAdapter[Download](Download).validate_python(one).title for one in downloads]
    names = quoted(title.removesuffix(" matrix") for title in titles)
    return f" of the data set{'s' * (len(titles) > 1)} {names}" if titles else ""


def _eligibility(_: CohortSummary, config: dict[str, Any]) -> list[str]:
    return [
        f"Samples were eligible if “{column}” was {' or '.join(f'“{one}”' for one in labels)}."
        for column, labels in config.get("where", {}).items()
    ]


def _exclusions(cohort: CohortSummary) -> str:
    if not (n_left_out := len(cohort.left_out)):
        return f"No {sample_noun(cohort)} was excluded."
    reasons = Counter(map(_reason, cohort.left_out.values())).most_common(_MOST_REASONS)
    if n_other := n_left_out - sum(count for _, count in reasons):
        reasons.append(("other reasons", n_other))
    listed = "; ".join(f"{reason}, n = {count:,}" for reason, count in reasons)
    return f"This was after excluding {counted(n_left_out, sample_noun(cohort))} ({listed})."


def _reason(stored: str) -> str:
    for pattern, words in _REASONS.items():
        stored = re.sub(pattern, words, stored)
    return stored


def _outcome(cohort: CohortSummary, config: dict[str, Any]) -> list[str]:
    outcome = config["outcome"]
    unit = f" {outcome['unit']}" if outcome.get("unit") else ""
    if cohort.outcome == "continuous":
        return [f"The outcome, “{outcome['column']}”{unit and f' in{unit}'}, was continuous."]
    if cohort.outcome == "survival":
        text = (
            "The outcome was the time to an event, with "
            f"{counted(cohort.classes['event'], 'event')} and "
            f"{counted(cohort.classes.get('censored', 0), 'censored time')}."
        )
        whole = (one for one in cohort.layers.values() if one.n_samples == cohort.n_samples)
        found = next(whole, cohort).processing
        if found and (median := found.median_follow_up) is not None:
            text += (
                f" The median follow-up, by the reverse Kaplan-Meier method, was "
                f"{three_digits(median)}{unit or ' units of time'}."
            )
        return [text]
    sizes = [f"{class_name(label)} (n = {n:,})" for label, n in cohort.classes.items() if n]
    if cut := outcome.get("long_term"):
        return [
            f"Survival was divided into {sizes[1]}, with follow-up beyond {cut['after']:g}{unit}, "
            f"and {sizes[0]}, with an event before {cut['before'] or cut['after']:g}{unit}."
        ]
    if cohort.outcome == "binary":
        return [f"The outcome, “{outcome['column']}”, compared {sizes[1]} with {sizes[0]}."]
    return [f"The outcome, “{outcome['column']}”, had {len(sizes)} classes: {joined(sizes)}."]


def _subjects(results: StudyResults) -> list[str]:
    cohort, sentences = results.summary.cohort, []
    if results.provenance["config"].get("pseudobulk"):
        sentences.append("Each sample summed the cells of one subject and outcome (pseudobulk).")
    if cohort.n_subjects in (None, cohort.n_samples):
        return sentences
    if (found := cohort.processing) is None:
        return [*sentences, "Tests and selection counted each subject once."]
    subjects = counted(found.n_units, "subject")
    rows = f"one contrast within each of {subjects}"
    if found.design == "means":
        rows = f"the mean of each of {subjects}"
    if not results.is_paired:
        return [*sentences, f"Tests and selection used {rows}."]
    return [
        *sentences,
        "The tests of single features and modules paired the classes of one subject, after "
        f"averaging its samples of each. Any other test or selection used {rows}.",
    ]


def _covariates(cohort: CohortSummary) -> str:
    if not cohort.covariates:
        return "No covariates were declared."
    where = ", within each cohort that recorded them" * bool(cohort.cohorts)
    return f"The analyses were adjusted for {joined(cohort.covariates)}{where}."


def _missing_covariates(cohort: CohortSummary, _: dict[str, Any]) -> list[str]:
    if not (cohort.processing and (missing := cohort.processing.missing_covariates)):
        return []
    counts = "; ".join(f"{name}, n = {count:,}" for name, count in missing.items())
    return [
        f"A missing covariate ({counts}) was marked by an indicator and, if numeric, set to "
        "the median."
    ]
