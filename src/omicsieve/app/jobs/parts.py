"""Where the earlier jobs of a study left what its results are made of."""

from pathlib import Path

from pydantic import BaseModel

from omicsieve.select.choice import MethodChoice
from omicsieve.study.prediction_records import ListScoring, PanelScoring


class MethodPieces(BaseModel):
    """Where a pack of repetitions keeps one method's lists and their scores."""

    method: MethodChoice
    scoring: ListScoring
    lists: Path
    scores: Path


class PanelPieces(BaseModel):
    scoring: PanelScoring
    scores: Path
    held_out: Path


class MethodParts(BaseModel):
    label: str
    final: Path
    arrays: Path
    lists: list[Path]
    """These may hold other methods' lists too."""
    calibration: list[Path]


class Parts(BaseModel):
    cohort: Path
    cohort_summary: Path
    ranking: Path | None = None
    gene_sets: Path | None = None
    validation_cohorts: dict[str, Path] = {}
    clusters: Path | None = None
    associations: dict[str, Path]
    methods: list[MethodParts]
    groups: list[Path]
    group_calibration: list[Path]
    scores: list[Path]
    held_out: list[Path]
    receipts: list[Path]


def all_files(parts: object) -> list[str]:
    if isinstance(parts, BaseModel | dict):
        parts = list(dict(parts).values())
    if isinstance(parts, list):
        return [file for part in parts for file in all_files(part)]
    return [str(parts)] if isinstance(parts, Path) else []
