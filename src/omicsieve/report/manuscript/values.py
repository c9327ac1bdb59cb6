"""Filters, transforms and gaps, and the search for hidden batches and outliers."""

from typing import Any

from omicsieve.core.terms import Scale
from omicsieve.report.manuscript.cohorts import in_each
from omicsieve.report.manuscript.samples import quoted
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import counted, in_cohort, joined, sample_noun, the_layers
from omicsieve.study.summary import CohortSummary, Processing

_DAMPED_LOG = "a generalised log2, log2((x + √(x² + k²))/2)"
_TRANSFORMS: dict[Scale, str] = {
    "counts": f"Counts were transformed by {_DAMPED_LOG}",
    "single_cell": "Counts were transformed to log2(x + 1)",
    "proportions": f"Abundances were transformed by {_DAMPED_LOG}",
    "intensities": "Intensities were transformed to log2",
    "methylation": "Methylated fractions were transformed to M-values, "
    "log2((β + 0.01)/(1.01 − β)) (Du et al., 2010)",
    "as_is": "Values were kept on the scale on which they were supplied, and were not normalised",
}
_MERGES = {"sum": "summed", "mean": "averaged", "highest": "represented by the highest"}
_SPLITS = {
    "within": "The clouds were adjusted for as a covariate.",
    "off": "We chose not to adjust for them.",
    "declared": "The covariates already accounted for them.",
    "outcome": "They followed the outcome closely, and were not adjusted for.",
    "uneven": "The outcomes could not be compared within each, so they were not adjusted for.",
}


def preprocessing(results: StudyResults) -> list[str]:
    n_tested, is_one = len(results.table("marginal")), not results.summary.cohort.cohorts
    standardised = "For selection and prediction" if is_one else "Within each cohort"
    return [
        *["Each layer was preprocessed alone, on the samples that had it."] * bool(results.layers),
        *in_each(
            results,
            lambda _, config: _reading(config),
            lambda cohort, _: _filters(cohort, n_tested),
            lambda cohort, _: _size_factor(cohort),
            lambda cohort, _: _transform(cohort),
            lambda _, config: _clipping(config),
            lambda cohort, _: _gaps(cohort.processing) if cohort.processing else [],
        ),
        f"{standardised}, each feature was standardised to mean 0 and variance 1. "
        "These steps did not use the outcome.",
    ]


def _clipping(config: dict[str, Any]) -> list[str]:
    text = (
        "Any value that lay outside its feature's central 90% range by more than three times "
        "that range was winsorised."
    )
    return [text] if config.get("preprocess", {}).get("clip_outliers") else []


def _reading(config: dict[str, Any]) -> list[str]:
    rank = next((one["rank"] for one in config.get("matrix") or () if one.get("rank")), None)
    pattern, merge = config.get("feature_pattern"), _MERGES.get(config.get("duplicates", ""))
    ignored = config.get("ignore", ())
    sentences = {
        f"Taxa were analysed at the rank of {rank}.": rank,
        f"Only features whose names matched “{pattern}” were read.": pattern,
        f"We removed {quoted(ignored)} from the matrix beforehand.": ignored,
        f"Features of the same name were {merge}.": merge,
    }
    return [text for text, applies in sentences.items() if applies]


def _filters(cohort: CohortSummary, n_tested: int) -> list[str]:
    found = cohort.processing
    n_kept = cohort.n_features - sum(found.dropped.values()) if found else n_tested
    if n_kept == cohort.n_features:
        return ["No feature was removed by the filters."]
    removed = f"Filters removed {counted(cohort.n_features - n_kept, 'feature')}"
    if cohort.processing:
        reasons = (f"{why}, n = {n:,}" for why, n in cohort.processing.dropped.items())
        removed += f" ({'; '.join(reasons)})"
    return [f"{removed}, which left {n_kept:,}."]


def _size_factor(cohort: CohortSummary) -> list[str]:
    if cohort.scale in (None, "methylation", "as_is"):
        return []
    if not cohort.normalised:
        return ["Samples were not normalised for depth or dilution."]
    if (found := cohort.processing) is None:
        return ["Each sample was divided by a size factor for its depth or dilution."]
    if cohort.scale == "single_cell":
        return ["Each cell was scaled to the mean total count."]
    if not found.by_ratios:
        return ["Each sample was divided by its total, with the dominant features down-weighted."]
    source = "Anders and Huber, 2010" if cohort.scale == "counts" else "Dieterle et al., 2006"
    return [
        f"Each sample was divided by its median ratio to the typical sample ({source}), taken "
        f"over {found.n_reference:,} well-detected features that varied little."
    ]


def _transform(cohort: CohortSummary) -> list[str]:
    if cohort.scale is None:
        return []
    text, offset = _TRANSFORMS[cohort.scale], cohort.processing and cohort.processing.offset
    if cohort.scale == "intensities" and offset:
        text = f"Intensities, of which some were negative, were transformed by {_DAMPED_LOG}"
    return [f"{text} with k = {offset:.4g}." if offset and _DAMPED_LOG in text else f"{text}."]


def _gaps(found: Processing) -> list[str]:
    if not found.n_gaps:
        return ["No values were missing."]
    fills = {
        "taken to lie below the detection limit, and set one standard deviation below their "
        "feature's 5th percentile": found.n_low_gaps,
        "set to their feature's median": found.n_gaps - found.n_low_gaps,
    }
    imputed = "; ".join(
        f"{n:,} {'was' if n == 1 else 'were'} {how}" for how, n in fills.items() if n
    )
    imputed = imputed.replace(f"{found.n_gaps:,} were", "they were", 1)
    zeros = ", counting zeros as missing" * found.zero_is_gap
    return [
        f"The remaining features had {counted(found.n_gaps, 'missing value')}{zeros}. For the "
        f"multivariable analyses, {imputed}."
    ]


def structure(results: StudyResults) -> list[str]:
    if not results.has_shortlist:
        return []
    splits = results.table("splits")
    none = ", and found none" * splits.empty
    has_cohorts = bool(results.summary.cohort.cohorts)
    whose = "each cohort's" if has_cohorts else "each layer's" if results.layers else "the"
    sentences = [
        f"To detect undeclared batches, we searched {whose} leading principal components for "
        f"clearly separate clusters (clouds) of samples, without the outcome{none}."
    ]
    for place, split in enumerate(splits.itertuples()):
        sizes = joined(f"{size:,}" for size in split.sizes)
        also = "also " * (place > 0 and not has_cohorts and not results.layers)
        text = f"The samples {also}fell into {len(split.sizes)} clouds (n = {sizes})."
        text = in_cohort(the_layers([split.layer]), text) if results.layers else text
        handling = _SPLITS[split.handling]
        sentences.append(in_cohort(results.short(split.cohort), text) if has_cohorts else text)
        is_said = handling in sentences and split.handling == "within"
        sentences.append("These were adjusted for in the same way." if is_said else handling)
    if results.table("marginal")["within_p_value"].notna().any():
        sentences.append(
            "Since the clouds that were adjusted for were related to the outcome (p < 0.05), a "
            "test had to pass both with and without that adjustment, with the same sign."
        )
    noun = sample_noun(results.summary.cohort)
    n_far = results.table("samples").query("outlier")["sample"].nunique()
    rule = (
        "lay over 1.5 times the usual distance, and four robust standard deviations, from the "
        "median of comparable samples"
    ) + " within a layer" * bool(results.layers)
    if not n_far:
        return [*sentences, f"No {noun} {rule}."]
    them = "it" if n_far == 1 else "them"
    sentences.append(f"We kept {counted(n_far, f'outlying {noun}')}, which {rule}.")
    if len(results.table("shortlist")):
        sentences.append(f"As a check, the shortlisted features were tested again without {them}.")
    return sentences
