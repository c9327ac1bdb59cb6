"""Keeping the notes on many cohorts short."""

from collections.abc import Mapping, Sequence

from omicsieve.core.errors import quoted


def notes_by_cohort(notes: Mapping[str, Sequence[str]]) -> list[str]:
    """Say once what holds for several cohorts, and give each cohort one note for the rest."""
    holders: dict[str, list[str]] = {}
    for name, own in notes.items():
        for sentence in dict.fromkeys(own):
            holders.setdefault(sentence, []).append(name)
    groups: dict[tuple[str, ...], list[str]] = {}
    for sentence, names in holders.items():
        groups.setdefault(tuple(names), []).append(sentence)
    return [
        f"{_title(names, len(notes))}: {' '.join(groups[names])}"
        for names in sorted(groups, key=lambda names: (-len(names), names))
    ]


def _title(names: tuple[str, ...], n_cohorts: int) -> str:
    if len(names) == 1:
        return f"Cohort {quoted(names)}"
    return "Every cohort" if len(names) == n_cohorts else f"Cohorts {quoted(names, n_cohorts)}"
