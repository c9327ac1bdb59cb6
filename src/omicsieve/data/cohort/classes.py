"""Coding a column of labels as a binary or multiclass outcome."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from difflib import SequenceMatcher

import numpy as np

from omicsieve.core.errors import quoted
from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.join import SampleInfo
from omicsieve.data.cohort.labels import Column, counted, label_key, plural
from omicsieve.data.cohort.settings import OutcomeInput
from omicsieve.data.read.cells import to_number

MIN_CLASS_SIZE = 3
_MANY_CLASSES = 10
# A label this rare, and spelled almost like a commoner one, is taken for a typing error.
_RARE = 4
_NEGATIVE_AND_POSITIVE = (("0", "1"), ("false", "true"), ("no", "yes"))
_GRADE = re.compile(r"\d+[a-c]?|\b[ivx]+[a-c]?\b|\b[a-z]\b|[+-]|[a-z]$(?<=[ _][a-z])")


def code_classes(info: SampleInfo, settings: OutcomeInput) -> Outcome:
    """Return a code for every sample of the matrix, and leave out those without one."""
    column = info.column(str(settings.column))
    listed = [label for own in settings.classes.values() for label in own]
    labels = column.outcomes([*settings.positive, *settings.negative, *listed])
    info.leave_out(labels == "", f'no value of "{column.name}"')
    if settings.classes:
        labels = _declared_classes(info, column, labels, settings)
    counts = Counter(labels[info.kept])
    if len(counts) < 2:
        found = f"only one class, {counted(counts)}" if counts else "no class"
        if info.use is not None:  # Other cohorts may lack the labels that this one has.
            column.find(settings.positive, "positive", may_lack=True)
            column.find(settings.negative, "negative", may_lack=True)
        raise column.too_few(
            f"the samples that are left have {found}, but an outcome needs at least two",
            'Check the column and any "where".',
        )
    info.notes += column.spelling_notes(info.kept)
    if len(counts) > max(_MANY_CLASSES, counts.total() / 2) and not settings.negative:
        raise column.error(
            f"there are {len(counts)} different values among {counts.total()} samples, too many "
            "for classes. For numbers, use type: continuous."
        )
    if settings.type == "binary":
        return _binary(info, column, labels, settings)
    if not settings.classes:
        _refuse_typos(column, counts, counts)
    if info.use is None:  # Otherwise the cohorts together must have enough.
        _refuse_small(column, counts, counts, MIN_CLASS_SIZE)
    ordered = in_class_order(counts)
    codes = {label: code for code, label in enumerate(ordered)}
    return Outcome(
        "multiclass", np.array([codes.get(label, 0) for label in labels]), labels=tuple(ordered)
    )


def in_class_order(labels: Iterable[str]) -> list[str]:
    return sorted(labels, key=lambda label: (np.nan_to_num(to_number(label)), label))


def is_code(label: str) -> bool:
    """Whether the label, unlike a diagnosis, has no meaning apart from its column."""
    answers = {one for pair in _NEGATIVE_AND_POSITIVE for one in pair}
    return len(label) == 1 or label_key(label) in answers or not np.isnan(to_number(label))


def _declared_classes(
    info: SampleInfo, column: Column, labels: np.ndarray, settings: OutcomeInput
) -> np.ndarray:
    classes: dict[str, str] = {}
    for name, own in settings.classes.items():
        for label in column.find(own, "classes", may_lack=True):
            if classes.setdefault(label, name) != name:
                raise column.error(f'"{label}" is in two of the "classes". Keep it in one.')
    reasons = [f'"{column.name}" is "{label}", which is not in "classes"' for label in labels]
    info.leave_out(~np.isin(labels, [*classes]), reasons)
    return np.array([classes.get(label, "") for label in labels], dtype=object)


def _binary(
    info: SampleInfo, column: Column, labels: np.ndarray, settings: OutcomeInput
) -> Outcome:
    counts = Counter(labels[info.kept])
    # A cohort surely lacks a class if the config accounts for all the labels that it has.
    is_known = info.use is not None and set(counts) <= {
        *column.find(settings.negative, "negative", may_lack=True),
        *column.find(settings.positive, "positive", may_lack=True),
    }
    negative = column.find(settings.negative, "negative", may_lack=is_known)
    positive = column.find(settings.positive, "positive", may_lack=is_known)
    if is_known and (set(counts) <= set(negative) or set(counts) <= set(positive)):
        raise column.too_few(f"it has only one class, of {counted(counts)}", "Check the outcome.")
    positive = positive or _implied_positive(column, counts, negative)
    if both := set(positive) & set(negative):
        raise column.error(f'{quoted(sorted(both))} is both "positive" and "negative".')
    others = sorted(set(counts) - {*positive, *negative})
    if len(counts) > 2:
        _refuse_typos(column, counts, [*positive, *negative] if negative else counts)
    if negative:
        reasons = [
            f'"{column.name}" is "{label}", neither positive nor negative' for label in labels
        ]
        info.leave_out(np.isin(labels, others), reasons)
    elif len(others) > 1:
        _refuse_small(column, counts, others, 2)
        if alike := [other for other in others if any(_are_alike(other, one) for one in positive)]:
            raise column.error(
                f"{counted(Counter({label: counts[label] for label in alike}))} is spelled almost "
                f"like the positive class {quoted(positive)}. "
                'List it under "positive" or "negative".'
            )
        info.notes.append(f"The negative class joins {quoted(others, limit=10)}.")
    if info.use is not None:
        info.use.negative, info.use.positive = negative or others, positive
    positive_name = " or ".join(positive)
    negative_name = " or ".join(negative) or (
        others[0] if len(others) == 1 else f"not {positive_name}"
    )
    codes = np.isin(labels, positive).astype(np.int64)
    names = negative_name, positive_name
    sizes = Counter(
        {name: int(np.sum(codes[info.kept] == code)) for code, name in enumerate(names)}
    )
    if info.use is None:  # Otherwise the cohort is left out.
        _refuse_small(column, sizes, sizes, MIN_CLASS_SIZE)
    return Outcome("binary", codes, labels=names)


def _implied_positive(column: Column, counts: Counter[str], negative: list[str]) -> list[str]:
    others = [label for label in counts if label not in negative]
    if negative and len(others) == 1:
        return others
    by_key = {label_key(label): label for label in counts}
    for pair in _NEGATIVE_AND_POSITIVE:
        if set(pair) == set(by_key):
            return [by_key[pair[1]]]
    raise column.error(f'say which class is "positive". The classes are {counted(counts)}.')


def _are_alike(first: str, second: str) -> bool:
    """Say whether two labels differ by a slip, and not by a grade or an allele."""
    first, second = label_key(first), label_key(second)
    if first == second or _GRADE.findall(first) != _GRADE.findall(second):
        return False
    letters = [re.sub(r"\W", "", label) for label in (first, second)]
    is_close = (
        abs(len(first) - len(second)) <= 1 and SequenceMatcher(None, first, second).ratio() >= 0.8
    )
    return is_close or letters[0] == letters[1]


def _refuse_typos(column: Column, counts: Counter[str], classes: Collection[str]) -> None:
    for label in sorted(label for label in counts if counts[label] <= _RARE):
        for meant in classes:
            if counts[meant] > 2 * counts[label] and _are_alike(label, meant):
                size = plural(counts[label], "sample")
                raise column.error(
                    f'class "{label}" has {size}, and looks like a typo of '
                    f'"{meant}" ({counts[meant]}). Correct it, or leave it out with "where".'
                )


def _refuse_small(
    column: Column, counts: Counter[str], classes: Collection[str], least: int
) -> None:
    for label in sorted(classes):
        if counts[label] < least:
            size = plural(counts[label], "sample")
            others = Counter({other: counts[other] for other in counts if other != label})
            raise column.error(
                f'class "{label}" has {size}, but needs at least {least}. Check '
                f'for a typo (other classes: {counted(others)}), or leave it out with "where".'
            )
