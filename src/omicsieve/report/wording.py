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
CHECKS = {"passed": "passed", "failed": "failed", "inconclusive": "was inconclusive"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def independent_noun(cohort: CohortSummary) -> str:
    return "sample" if cohort.n_subjects in (None, cohort.n_samples) else "subject"


def joined(names: Iterable[str], limit: int | None = None) -> str:
    """Write "a, b and c", or "a, b and 7 more" past the limit."""
    items = list(names)
    if limit is not None and len(items) > limit + 1:
        items = [*items[:limit], f"{len(items) - limit:,} more"]
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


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


def calibration_runs(method: CalibrationSummary) -> str:
    """A marginal method is judged on shuffled outcomes only."""
    is_planted = any(each.scenario != "shuffled" for each in method.scenarios)
    runs = counted(sum(each.runs for each in method.scenarios), "run")
    return f"{runs} with {'simulated or shuffled' if is_planted else 'shuffled'} outcomes"


def cohort_line(cohort: CohortSummary) -> str:
    samples = counted(cohort.n_samples, "sample")
    if cohort.n_subjects is not None:
        samples += f" from {counted(cohort.n_subjects, 'subject')}"
    outcome = f"{cohort.outcome} outcome"
    if cohort.classes:
        sizes = (f"{class_name(label)}: {n:,}" for label, n in cohort.classes.items())
        outcome += f" ({', '.join(sizes)})"
    parts = [samples, counted(cohort.n_features, "feature"), outcome]
    if cohort.covariates:
        parts.append(f"adjusted for {joined(cohort.covariates)}")
    return " · ".join(parts)
