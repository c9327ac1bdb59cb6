"""The settings of one of a study's cohorts or layers, which takes the keys that it lacks."""

from collections.abc import Iterable
from typing import Any

from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.preprocess.settings import Preprocessing

_PROBE_TABLES = {"platform", "annotation"}


class Part(CohortInput):
    preprocess: Preprocessing = Preprocessing()
    """Changes to the study's `preprocess`, such as its own `scale`."""


def completed(own: Any, study: dict[str, Any]) -> Any:
    """Give a part each of the study's keys that it does not name."""
    if not isinstance(own, dict):
        return own
    inherited = {key: study[key] for key in Part.model_fields if key in study and key != "matrix"}
    changed = {
        key: amended(key, inherited[key], own[key])
        for key in ("outcome", "preprocess", "genes")
        if isinstance(inherited.get(key), dict) and isinstance(own.get(key), dict)
    }
    return inherited | own | changed


def amended(key: str, study: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Apply another cohort's own block to the study's block of that key."""
    if key == "outcome" and "type" in own:
        return own
    if key == "genes" and _PROBE_TABLES & set(own):
        study = {name: value for name, value in study.items() if name not in _PROBE_TABLES}
    return study | own


def require_distinct(names: Iterable[str]) -> None:
    folded = {name: name.strip().casefold() for name in names}
    for name, key in folded.items():
        if not key or [*folded.values()].count(key) > 1:
            raise ValueError(f'the name "{name}" is empty or taken. Choose another.')
