"""Giving the classes of all cohorts the same names and codes, or stopping where they clash."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import permutations

import numpy as np

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.cohort.classes import MIN_CLASS_SIZE, in_class_order, is_code
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.labels import LabelUse, label_key, plural, shifted_codes
from omicsieve.data.cohort.questions import inline
from omicsieve.data.cohort.settings import OutcomeInput
from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.data.read.cells import to_number

_MOST_JOINED = 3


def refuse_swapped_classes(uses: Mapping[str, LabelUse], settings: StudyInput) -> None:
    is_survival = settings.outcome.type == "survival"
    for name, fault in shifted_codes(uses):
        own, (marked,), (other,) = (
            settings.cohorts[name].outcome,
            uses[name].positive,
            uses[name].negative,
        )
        if is_survival and own.event_value == settings.outcome.event_value:
            raise InputError(
                f'{fault} Move "event_value" from the study into each cohort\'s outcome.'
            )
        if not is_survival and not own.negative:
            raise InputError(
                f'{fault} Give "{name}" the line `outcome: {{positive: {other}}}`, or '
                f"`outcome: {{positive: {marked}, negative: {other}}}`."
            )
    if not is_survival:
        _refuse_swapped_words(uses)


def _refuse_swapped_words(uses: Mapping[str, LabelUse]) -> None:
    """Codes such as 0 and 1 may mean anything, but a word means the same in every cohort."""
    for (name, use), (other_name, other) in permutations(uses.items(), 2):
        negative = set(map(label_key, other.negative))
        if words := [
            one for one in use.positive if label_key(one) in negative and not is_code(one)
        ]:
            raise InputError(
                f'{quoted(words)} is positive in the cohort "{name}", but negative in '
                f'"{other_name}", which would reverse every effect. Under "positive", list the '
                "labels of the same condition in both. If the word has two meanings, rename it in "
                "one sheet."
            )


def with_shared_classes(
    cohorts: Mapping[str, Cohort], declared: Mapping[str, OutcomeInput]
) -> tuple[dict[str, Cohort], list[str]]:
    kind = next(iter(cohorts.values())).outcome.type
    if kind == "binary":
        return _two_classes(cohorts)
    if kind == "multiclass":
        return _many_classes(cohorts, declared)
    return dict(cohorts), []


def _two_classes(cohorts: Mapping[str, Cohort]) -> tuple[dict[str, Cohort], list[str]]:
    """Each cohort's config has said which class is positive, so only the names need agree."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for name, one in cohorts.items():
        groups.setdefault(tuple(map(label_key, one.outcome.labels)), []).append(name)
    pairs = [cohorts[names[0]].outcome.labels for names in groups.values()]
    labels = pairs[0] if len(pairs) == 1 else _joined_labels(pairs)
    renamed = {
        name: replace(one, outcome=replace(one.outcome, labels=labels))
        for name, one in cohorts.items()
    }
    compared = "; ".join(
        f'"{pair[1]}" against "{pair[0]}" in {", ".join(names)}'
        for pair, names in zip(pairs, groups.values(), strict=True)
    )
    return renamed, [f"The classes are {compared}."] if len(pairs) > 1 else []


def _joined_labels(pairs: list[tuple[str, ...]]) -> tuple[str, ...]:
    negative, positive = (
        _spellings(part for pair in pairs for part in _parts(pair[code])) for code in (0, 1)
    )
    if negative.keys() & positive.keys() or len(positive) > _MOST_JOINED:
        return "negative", "positive"
    name = " or ".join(positive.values())
    if len(negative) > _MOST_JOINED or any(one.startswith("not ") for one in negative):
        return f"not {name}" if len(positive) == 1 else "others", name
    return " or ".join(negative.values()), name


def _parts(label: str) -> list[str]:
    return [label] if label.startswith("not ") else label.split(" or ")


def _many_classes(
    cohorts: Mapping[str, Cohort], declared: Mapping[str, OutcomeInput]
) -> tuple[dict[str, Cohort], list[str]]:
    present = {
        name: _spellings(label for label, n in one.outcome.class_counts().items() if n)
        for name, one in cohorts.items()
    }
    every = _spellings(label for own in present.values() for label in own.values())
    _refuse_unmatched_classes(present, declared)
    labels = tuple(in_class_order(every.values()))
    codes = {label_key(label): code for code, label in enumerate(labels)}
    recoded = {}
    for name, one in cohorts.items():
        own = np.array([codes.get(label_key(label), -1) for label in one.outcome.labels])
        outcome = replace(one.outcome, values=own[one.outcome.values], labels=labels)
        recoded[name] = replace(one, outcome=outcome)
    sizes = np.bincount(np.concatenate([one.outcome.values for one in recoded.values()]))
    if sizes.min() < MIN_CLASS_SIZE:
        raise InputError(
            f'the class "{labels[sizes.argmin()]}" has {plural(sizes.min(), "sample")} in all '
            f'cohorts together, but needs {MIN_CLASS_SIZE}. Leave it out with "where".'
        )
    return recoded, [
        f'The cohort "{name}" has no {quoted(every[key] for key in every if key not in own)}.'
        for name, own in present.items()
        if len(own) < len(every)
    ]


def _refuse_unmatched_classes(
    present: Mapping[str, dict[str, str]], declared: Mapping[str, OutcomeInput]
) -> None:
    """Two classes that never meet in a cohort could be one class under two names."""
    for (name, own), (other_name, other) in permutations(present.items(), 2):
        for key in sorted(own.keys() - other.keys()):
            for rival in sorted(other.keys() - own.keys()):
                is_declared = any(
                    {key, rival} <= set(map(label_key, declared[one].classes))
                    for one in (name, other_name)
                )
                if not is_declared and not any({key, rival} <= set(k) for k in present.values()):
                    _refuse_shifted_classes(name, own, other_name, other)
                    apart = {label: label for label in (other | own).values()}
                    joined = {one: one for one in apart if one != other[rival]}
                    joined_line = inline(joined | {own[key]: [own[key], other[rival]]})
                    raise InputError(
                        f'the cohort "{name}" has the class "{own[key]}", and "{other_name}" has '
                        f'"{other[rival]}". If they are one class, add `classes: {joined_line}` '
                        f"to the outcome. If they are two, add `classes: {inline([*apart])}`."
                    )


def _refuse_shifted_classes(
    name: str, own: dict[str, str], other_name: str, other: dict[str, str]
) -> None:
    """Joining only the two odd codes of 0, 1, 2 and 1, 2, 3 would scramble every class."""
    ours, theirs = in_class_order(own.values()), in_class_order(other.values())
    if np.isnan([*map(to_number, ours + theirs)]).any() or not own.keys() & other.keys():
        return
    codes = in_class_order((own | other).values())
    shift = to_number(theirs[0]) - to_number(ours[0])
    recoded = {f"{to_number(code) - shift:g}": code for code in theirs}
    if not shift or len(recoded.keys() & set(ours)) < min(len(ours), len(theirs)):
        return
    raise InputError(
        f'the cohort "{name}" is coded {", ".join(ours)}, and "{other_name}" {", ".join(theirs)}, '
        "so a code may not mean the same in both. If the codes are shifted, recode the column, or "
        f'give "{other_name}" the line `outcome: {{classes: {inline(recoded)}}}` under "cohorts". '
        f"If each code has one meaning, add `classes: {inline(codes)}` to the outcome."
    )


def _spellings(labels: Iterable[str]) -> dict[str, str]:
    """Map what labels share to one of their spellings, in an order that no input decides."""
    return dict(sorted({label_key(one): one for one in sorted(labels, reverse=True)}.items()))
