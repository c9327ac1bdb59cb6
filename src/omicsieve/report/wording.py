"""Plain words for the codes and numbers in the result tables."""

import re
from collections.abc import Iterable

from omicsieve.study.summary import CalibrationSummary, CohortSummary

MODELS = {"linear": "linear model", "forest": "random forest", "dnn": "neural network"}
SCENARIOS = {
    "sparse": "A few true features",
    "module": "A true module",
    "shuffled": "Shuffled outcomes",
}
ANALYSES = {"overrepresentation": "In the list", "preranked": "Along the ranking"}
COMBINED = "combined"
_MOST_NAMED = 12
_LONG_ENDING = 10
CHECKS = {"passed": "passed", "failed": "failed", "inconclusive": "was inconclusive"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def sample_noun(cohort: CohortSummary) -> str:
    return "cell" if cohort.scale == "single_cell" else "sample"


def independent_noun(cohort: CohortSummary) -> str:
    return sample_noun(cohort) if cohort.n_subjects in (None, cohort.n_samples) else "subject"


def joined(names: Iterable[str], limit: int | None = None) -> str:
    """Write "a, b and c", or "a, b and 7 more" past the limit."""
    items = list(names)
    if limit is not None and len(items) > limit + 1:
        items = [*items[:limit], f"{len(items) - limit:,} more"]
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


def capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def in_cohort(where: str, text: str) -> str:
    """Put a place before a sentence that starts with an ordinary word."""
    return f"In {where}, {text[0].lower()}{text[1:]}"


def layers_of(cohort: CohortSummary) -> list[str]:
    """A study of one named layer reads like one with a matrix."""
    return list(cohort.layers) if len(cohort.layers) > 1 else []


def the_layers(names: list[str]) -> str:
    return f"the {joined(names)} layer{'s' * (len(names) > 1)}"


def plain(text: str) -> str:
    """Messages mark a config's keys with backticks, which mean nothing on a page."""
    return re.sub(r"`([^`]+)`", r"“\1”", text)


def class_name(label: str) -> str:
    """A bare number would read as a count."""
    return f"class {label}" if label.isdecimal() else label


def resolution_name(resolution: str) -> str:
    return resolution if resolution == COMBINED else f"r ≈ {resolution.removeprefix('r')}"


def finest_first(resolutions: Iterable[str]) -> list[str]:
    """Order r0.9, r0.7 and so on, with the combined list last."""
    return sorted(set(resolutions), reverse=True)


def metric_name(cohort: CohortSummary) -> str:
    return "AUC" if cohort.outcome in ("binary", "multiclass") else "concordance"


def fit_noun(cohort: CohortSummary) -> str:
    """Name what a study repeats: a split of its samples, or a fit without one of its cohorts."""
    return "leave-one-cohort-out fit" if cohort.cohorts else "split"


def calibration_runs(method: CalibrationSummary) -> str:
    """A marginal method is judged on shuffled outcomes only."""
    is_planted = any(each.scenario != "shuffled" for each in method.scenarios)
    runs = counted(sum(each.runs for each in method.scenarios), "run")
    return f"{runs} with {'simulated or shuffled' if is_planted else 'shuffled'} outcomes"


def cohort_line(cohort: CohortSummary) -> str:
    samples = counted(cohort.n_samples, sample_noun(cohort))
    if cohort.n_subjects is not None:
        samples += f" from {counted(cohort.n_subjects, 'subject')}"
    outcome = f"{cohort.outcome} outcome"
    if cohort.classes:
        sizes = (f"{class_name(label)}: {n:,}" for label, n in cohort.classes.items())
        outcome += f" ({', '.join(sizes)})"
    parts = [samples, counted(cohort.n_features, "feature"), outcome]
    if cohort.covariates:
        parts.append(f"adjusted for {joined(cohort.covariates)}")
    return " · ".join([*parts, *cohort_names(cohort)])


def short_names(cohort: CohortSummary) -> dict[str, str]:
    """Leave off a long ending that all cohorts' names share, such as ".metaphlan.stool"."""
    first = next(iter(cohort.cohorts), "")
    endings = (first[mark.start() :] for mark in re.finditer(r"(?<=.)[._ -]", first))
    shared = (own for own in endings if all(name[1:].endswith(own) for name in cohort.cohorts))
    ending = next((own for own in shared if len(own) >= _LONG_ENDING), "")
    return {name: name.removesuffix(ending) for name in cohort.cohorts}


def cohort_names(cohort: CohortSummary) -> list[str]:
    """Name a study's layers, or its several cohorts and each one that was left out."""
    if layers := layers_of(cohort):
        some = f" ({cohort.n_complete:,} samples have all)" * (
            cohort.n_complete != cohort.n_samples
        )
        return [f"{len(layers)} layers: {joined(layers, _MOST_NAMED)}{some}"]
    used = f"{len(cohort.cohorts)} cohorts: {joined(short_names(cohort).values(), _MOST_NAMED)}"
    left_out = (
        f"{name} was left out: {plain(why)}" for name, why in cohort.cohorts_left_out.items()
    )
    return [*[used] * bool(cohort.cohorts), *left_out]
