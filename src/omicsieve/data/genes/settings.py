"""The `genes` block of a study."""

from pathlib import Path
from typing import Any

from pydantic import field_validator, model_validator

from omicsieve.core.settings import ConfigPath, Settings
from omicsieve.data.download.sources import Download, GeoPlatform, Hgnc, Mgi, Species


class Annotation(Settings):
    """A table with a name for each feature."""

    path: ConfigPath
    """The file."""
    sheet: str | None = None
    """Which sheet of a workbook, where several could be."""
    object: str | None = None
    """Which object of an R data file."""
    column: str | None = None
    """The column of names. By default, that of gene symbols, or else one headed like `Name` or
    `Metabolite`, or else the only one with distinct words."""

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str | Path) else given


class GeneNames(Settings):
    """How features become gene symbols. What is left out is decided from the features' names."""

    species: Species | None = None
    """Whose gene names the features have. By default, mouse if most are written like a mouse's."""
    hgnc: ConfigPath | bool | None = None
    """A copy of HGNC's table, `true` to download it always, or `false` to use no such table."""
    platform: str | None = None
    """The GEO platform of the probes, such as GPL570."""
    annotation: Annotation | None = None
    """The user's table of features and their names: a path, or a block."""
    entrez: bool | None = None
    """Whether features named by whole numbers are Entrez identifiers. By default they are if 80%
    of them are known, and they are not a run such as 1, 2, 3."""

    @field_validator("platform")
    @classmethod
    def _is_platform(cls, accession: str | None) -> str | None:
        return accession and GeoPlatform.is_platform(accession)

    @field_validator("hgnc", mode="before")
    @classmethod
    def _is_path_or_switch(cls, given: Any) -> Any:
        if not isinstance(given, str | Path | bool | None):
            raise ValueError("give the path of HGNC's table, true to download it, or false.")
        return given

    def downloads(self) -> list[Download]:
        """List what these settings always need."""
        platform: list[Download] = [GeoPlatform(accession=self.platform)] if self.platform else []
        return [*platform, self.name_table()] if self.hgnc is True else platform

    def mirror_downloads(self) -> list[Download]:
        """List what matching gene sets, a network or another cohort may need."""
        return [*self.downloads(), self.name_table()] if self.hgnc is None else self.downloads()

    def paths(self) -> list[Path]:
        annotation = self.annotation and self.annotation.path
        return [path for path in (self.hgnc, annotation) if isinstance(path, Path)]

    def name_tables(self) -> list[Download]:
        """List the tables that may be read if they are on hand. The names decide the species."""
        if self.hgnc is False:
            return []
        human: list[Download] = [] if isinstance(self.hgnc, Path) else [Hgnc()]
        if self.species == "human":
            return human
        return [Mgi()] if self.species == "mouse" else [*human, Mgi()]

    def may_download(self, *, for_matching: bool) -> bool:
        """Whether the names may call for a table that `downloads` does not list."""
        undeclared = set(self.name_tables()).difference(self.downloads())
        return bool(undeclared) and (for_matching or self.hgnc is True)

    def name_table(self) -> Hgnc | Mgi:
        return Mgi() if self.species == "mouse" else Hgnc()
