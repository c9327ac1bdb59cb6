"""The choices made in reading a study's matrix, which new samples must share."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.data.read.formats import read_matrices
from omicsieve.data.read.input_file import InputFile, LongColumns, TaxonRank
from omicsieve.data.read.keys import UnusedKey
from omicsieve.data.read.kinds import Contents


class Reading(BaseModel):
    duplicates: str | None = None
    layer: str | None = None
    rank: TaxonRank | None = None
    long: LongColumns | None = None

    @classmethod
    def of(cls, settings: StudyInput, layer: str | None = None) -> Self:
        """Of several cohorts' choices, those are kept that none contradicts."""
        parts = settings.parts if layer is None else [settings.layers[layer]]
        files = [one.matrix[0] for one in parts]
        made = {
            key: {getattr(file, key) for file in files if isinstance(file, InputFile)}
            for key in ("layer", "rank", "long")
        } | {"duplicates": {one.duplicates for one in parts}}
        chosen = {key: [*(values - {None})] for key, values in made.items()}
        return cls(**{key: values[0] for key, values in chosen.items() if len(values) == 1})

    def read(self, path: Path, wanted: list[str], **part: str | Path | None) -> list[Contents]:
        """Apply each of the study's keys that this file has a use for. Those in `part` win."""
        given = {key: value for key, value in part.items() if value is not None}
        inherited = self.model_dump(exclude={"duplicates", *given}, exclude_none=True)
        while True:
            file = InputFile.model_validate({"path": path, **inherited, **given})
            try:
                return read_matrices(file, wanted)
            except UnusedKey as unused:
                if inherited.pop(unused.key, None) is None:
                    raise
