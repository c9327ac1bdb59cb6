"""Clouds of samples and outliers, in words."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import wraps
from typing import Any

from omicsieve.core.terms import NAME_ORDER
from omicsieve.report.page import Answer, Tone
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import counted, in_cohort, joined, sample_noun, the_layers

_HANDLING = {
    "within": "They may be batches or real subtypes. Samples were compared only within a cloud, so "
    "the results allow for it.",
    "off": "They may be batches or real subtypes. Nothing allows for them (within_clouds: false), "
    "so a listed feature may only follow them.",
    "declared": "The covariates already allow for them.",
    "outcome": "They follow the outcome closely, as a strong effect would make them, so nothing "
    "allows for them. A batch that nearly equals the outcome would look the same.",
    "uneven": "One has too little of the outcome to compare within it, so nothing allows for them. "
    "If they are batches, a listed feature may only follow them.",
}


Finder = Callable[[StudyResults], list[Answer]]


def _in_each_layer(find: Finder) -> Finder:
    @wraps(find)
    def in_all(results: StudyResults) -> list[Answer]:
        return [
            replace(one, verdict=in_cohort(the_layers([name]), one.verdict)) if name else one
            for name, own in results.by_layer.items()
            for one in find(own)
        ]

    return in_all


def cloud_sizes(results: StudyResults, split: Any) -> str:
    """Tell one split from another, as "1,466 and 90 samples"."""
    sizes = joined(f"{size:,}" for size in split.sizes)
    where = f" in {the_layers([split.layer])}" if results.layers else ""
    return f"{sizes} {sample_noun(results.summary.cohort)}s{where}"


def handling_of_differing(results: StudyResults) -> set[str]:
    """How the splits whose clouds differ in outcome were handled."""
    splits = results.table("splits")
    return set(splits.loc[splits["differs_in_outcome"], "handling"])


@_in_each_layer
def answers(results: StudyResults) -> list[Answer]:
    return [*(_split(results, row) for row in results.table("splits").itertuples()), *_far(results)]


@_in_each_layer
def hidden_batches(results: StudyResults) -> list[Answer]:
    """Give in brief the splits that could mislead, for the first screen."""
    found = []
    for split in sorted(results.table("splits").itertuples(), key=_is_safe):
        if not _is_safe(split) or (split.handling == "within" and not _is_declared(results, split)):
            answer = _split(results, split)
            details = [_handling(results, split), *_followers(split)[:1] * _has_followers(split)]
            found.append((split, replace(answer, details=details)))
    return _as_one(results, found)


@_in_each_layer
def in_brief(results: StudyResults) -> list[Answer]:
    splits = [(row, _split(results, row)) for row in results.table("splits").itertuples()]
    return [*_as_one(results, splits), *_far(results)]


def _as_one(results: StudyResults, found: list[tuple[Any, Answer]]) -> list[Answer]:
    """Many cohorts may each have a split, and one card must do for them all."""
    if not found or not results.summary.cohort.cohorts:
        return [answer for _, answer in found]
    names = cohorts_of(results, (split for split, _ in found))
    unsafe = cohorts_of(results, (split for split, _ in found if not _is_safe(split)))
    detail = "They may be batches or real subtypes. The results allow for them."
    if unsafe:
        detail = "Nothing allows for them, so an effect there may only follow them."
        detail = detail if unsafe == names else in_cohort(unsafe, detail)
    verdict = in_cohort(names, "The samples fall into separate clouds")
    tone: Tone = "caution" if unsafe else "neutral"
    return [Answer("A possible hidden batch", verdict, [detail], "data", tone)]


def cohorts_of(results: StudyResults, splits: Iterable[Any]) -> str:
    return joined(dict.fromkeys(results.short(split.cohort) for split in splits), 4)


def _is_safe(split: Any) -> bool:
    is_only_outcome = split.handling == "outcome" and not split.n_controls_following
    return split.handling in ("within", "declared") or is_only_outcome


def _is_declared(results: StudyResults, split: Any) -> bool:
    """Clouds that follow a covariate, and that the results allow for, hide nothing."""
    is_covariate = not set(split.columns).isdisjoint(results.summary.cohort.covariates)
    return split.handling == "declared" or (split.handling == "within" and is_covariate)


def _has_rivals(results: StudyResults, split: Any) -> bool:
    """Whether the same samples are also split in another way."""
    cohorts = results.table("splits")["cohort"]
    return (cohorts == split.cohort if results.summary.cohort.cohorts else cohorts.isna()).sum() > 1


def _handling(results: StudyResults, split: Any) -> str:
    text = _HANDLING[split.handling]
    if _has_rivals(results, split):
        return text.replace("within a cloud", "within a cloud of this split")
    return text


def _has_followers(split: Any) -> bool:
    return bool(len(split.columns) or split.n_controls_following or split.depth_follows)


def _split(results: StudyResults, split: Any) -> Answer:
    is_outcome = split.handling == "outcome"
    noun = sample_noun(results.summary.cohort)
    which = f" of {cloud_sizes(results, split)}" * bool(_has_rivals(results, split))
    verdict = f"The {noun}s fall into {len(split.sizes)} separate clouds{which}"
    if is_outcome:
        verdict = f"The outcome splits the {noun}s into clouds{which}"
    elif split.differs_in_outcome:
        verdict += ", which differ in outcome"
    if results.summary.cohort.cohorts:
        verdict = in_cohort(results.short(split.cohort), verdict)
    clouds = (
        f"{counted(size, noun)} ({outcomes})"
        for size, outcomes in zip(split.sizes, split.outcomes, strict=True)
    )
    details = [
        f"The clouds: {joined(clouds, 4)}.",
        _handling(results, split),
        " ".join(_followers(split)),
    ]
    is_known = is_outcome or _is_declared(results, split)
    question = f"A split in the {noun}s" if is_known else "A possible hidden batch"
    markers = () if is_outcome else results.links(split.markers)
    return Answer(
        question, verdict, details, "data", "neutral" if _is_safe(split) else "caution", markers
    )


def _followers(split: Any) -> list[str]:
    columns = [f"“{name}”" for name in split.columns if name != NAME_ORDER]
    follow = [f"the column{'s' * (len(columns) > 1)} {', '.join(columns)}"] if columns else []
    follow += [name for name in split.columns if name == NAME_ORDER]
    others = [] if columns else ["any column of the sample information"]
    if split.n_controls_following:
        follow.append(
            f"{split.n_controls_following} of {counted(split.n_controls, 'control probe')}"
        )
    elif split.n_controls:
        others.append("the control probes")
    (follow if split.depth_follows else others).append("the samples' depth or overall level")
    parts = [f"The split shows in {joined(follow)}."] if follow else []
    subject = "It" if follow else "The split"
    return [*parts, f"{subject} does not show in {' or '.join(others)}."] if others else parts


def _far(results: StudyResults) -> list[Answer]:
    table = results.table("samples").query("outlier").sort_values("distance", ascending=False)
    if table.empty:
        return []
    shortlist = results.table("shortlist")
    fragile = shortlist.loc[shortlist["needs_outliers"], "feature"]
    them = "it" if len(table) == 1 else "them"
    samples = table["sample"]
    if results.summary.cohort.cohorts:
        samples = samples + " (" + table["cohort"].map(results.short) + ")"
    details = [f"{joined(samples, 6)}. Every analysis includes {them}."]
    if len(fragile):
        names = joined(map(results.label, fragile), 8)
        details.append(f"Without {them}, the shortlist would lose {names}.")
    elif len(shortlist):
        details.append(f"No shortlisted feature depends on {them}.")
    far = counted(len(table), sample_noun(results.summary.cohort))
    verdict = f"{far} {'lies' if len(table) == 1 else 'lie'} far from the rest"
    tone: Tone = "caution" if len(fragile) else "neutral"
    return [Answer("Outlying samples", verdict, details, "data", tone)]
