"""Keeping the notes on many cohorts or layers short."""

from collections.abc import Mapping, Sequence

from omicsieve.core.errors import quoted


def notes_by_part(notes: Mapping[str, Sequence[str]], kind: str = "cohort") -> list[str]:
    """Say once what holds for several, and give each one note for the rest."""
    holders: dict[str, list[str]] = {}
    for name, own in notes.items():
        for sentence in dict.fromkeys(own):
            holders.setdefault(sentence, []).append(name)
    groups: dict[tuple[str, ...], list[str]] = {}
    for sentence, names in holders.items():
        groups.setdefault(tuple(names), []).append(sentence)
    return [
        f"{_title(names, len(notes), kind)}: {' '.join(groups[names])}"
        for names in sorted(groups, key=lambda names: (-len(names), names))
    ]


def _title(names: tuple[str, ...], n_parts: int, kind: str) -> str:
    if len(names) == 1:
        return f"{kind.capitalize()} {quoted(names)}"
    if len(names) == n_parts:
        return f"Every {kind}"
    return f"{kind.capitalize()}s {quoted(names, n_parts)}"
