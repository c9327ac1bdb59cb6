"""Plain words for the codes and numbers in the result tables."""

import math
from collections.abc import Iterable

from omicsieve.study.summary import CalibrationSummary, CohortSummary

GUARANTEES = {
    "conditional_fdr": "conditional FDR",
    "marginal_fdr": "marginal FDR",
    "approximate": "approximate",
    "ranking": "ranking",
}
MODELS = {"linear": "linear model", "forest": "random forest", "dnn": "neural network"}
SCENARIOS = {
    "sparse": "A few planted features",
    "module": "A planted module",
    "shuffled": "Shuffled outcomes",
}
ANALYSES = {"overrepresentation": "over-representation", "preranked": "preranked"}
COMBINED = "combined"
CHECKS = {"passed": "passed", "failed": "failed", "inconclusive": "was inconclusive"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def percent(share: float) -> str:
    return f"{100 * share:.3g}%"


def chance(share: float) -> str:
    """Round to a whole percent, but promise no certainty."""
    return "over 99%" if share > 0.99 else f"{share:.0%}"


def percents(shares: Iterable[float]) -> list[str]:
    return ["" if math.isnan(share) else f"{min(share, 0.99):.0%}" for share in shares]


def independent_noun(cohort: CohortSummary) -> str:
    return "sample" if cohort.n_subjects in (None, cohort.n_samples) else "subject"


def level_needed(q_value: float) -> str:
    """Round a q-value up, so that the level shown does list the feature."""
    return f"{math.ceil(round(100 * q_value, 6))}%"


def joined(names: Iterable[str], limit: int | None = None) -> str:
    """Write "a, b and c", or "a, b and 7 more" past the limit."""
    items = list(names)
    if limit is not None and len(items) > limit + 1:
        items = [*items[:limit], f"{len(items) - limit:,} more"]
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else "".join(items)


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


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
    return f"{runs} with {'planted or shuffled' if is_planted else 'shuffled'} outcomes"


def difference_unit(cohort: CohortSummary) -> str:
    """Say what `difference` measures. It completes "the difference, ..."."""
    units = {"as_is": "in the matrix's own units", "methylation": "in M-values (log2 odds)"}
    return units.get(cohort.scale or "", "as a log2 fold change")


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
