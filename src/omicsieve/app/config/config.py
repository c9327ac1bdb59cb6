"""The config file: its studies, and the settings that they share."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from omicsieve.app.config.papers import PaperSettings
from omicsieve.core.errors import quoted
from omicsieve.core.settings import Settings
from omicsieve.core.terms import Device
from omicsieve.data.read.input_file import InputFile
from omicsieve.select.choice import NAME_PATTERN
from omicsieve.study.settings import Study

# Top-level keys that set the same key in every study, as in `--config repetitions=10`.
_FOR_EVERY_STUDY = ("methods", "fdr", "repetitions", "calibrate", "groups")


class Config(Settings):
    seed: int = Field(default=1, description="Decides every random draw.")
    device: Device = Field(
        default="auto", description="Where networks train. `auto` takes a GPU if any."
    )
    repetitions_per_job: int | None = Field(
        default=None,
        ge=1,
        description="If unset, 10, or 50 where networks train. On CPUs, it changes no result.",
    )
    studies: dict[str, Study] = Field(default_factory=dict, description="Studies, by name.")
    paper: PaperSettings | None = Field(default=None, description="A paper to rerun.")
    scale: Literal["full", "quick"] = Field(
        default="full", description="The size of a paper's rerun."
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        shared = {key: value for key, value in given.items() if key in _FOR_EVERY_STUDY}
        given = {key: value for key, value in given.items() if key not in shared}
        if misplaced := [key for key in given if key in Study.model_fields]:
            raise ValueError(
                f"{quoted(misplaced)} belongs inside a study. Write `studies:`, then a name, "
                "and indent the study's keys under that name."
            )
        cls.require_known(given, _FOR_EVERY_STUDY)
        if isinstance(studies := given.get("studies"), dict):
            given["studies"] = {
                name: study | shared if isinstance(study, dict) else study
                for name, study in studies.items()
            }
        return given

    @model_validator(mode="after")
    def _has_work_with_usable_names(self) -> Self:
        if not self.studies and self.paper is None:
            raise ValueError("there is nothing to run. Add a study under `studies:`.")
        folded = [name.casefold() for name in self.studies]
        for name in self.studies:
            if not re.fullmatch(NAME_PATTERN, name) or len(name) > 80:
                raise ValueError(
                    f'the study name "{name}" cannot name a folder and its jobs. '
                    "Use up to 80 letters, digits, and the signs _ . + -"
                )
            if folded.count(name.casefold()) > 1 or name.casefold() in ("papers", "report.html"):
                raise ValueError(f'the study name "{name}" is taken. Choose another.')
        return self

    def user_files(self) -> list[Path]:
        sources = (source for study in self.studies.values() for source in study.all_inputs())
        return [source.path for source in sources if isinstance(source, InputFile)]
