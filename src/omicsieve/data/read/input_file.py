"""A file block of the config."""

from typing import Literal

from omicsieve.core.settings import ConfigPath, Settings

Orientation = Literal["samples_in_rows", "samples_in_columns"]
TaxonRank = Literal["kingdom", "phylum", "class", "order", "family", "genus", "species", "strain"]


class LongColumns(Settings):
    """The columns of a table that has a row for each pair of sample and feature."""

    sample: str
    """The column that names the sample."""
    feature: str
    """The column that names the feature."""
    value: str
    """The column of measurements."""


class InputFile(Settings):
    """A local file or folder, and the part of it to read."""

    path: ConfigPath
    """The file or folder."""
    object: str | None = None
    """Which object of an R data file."""
    sheet: str | None = None
    """Which sheet of a workbook."""
    layer: str | None = None
    """Which layer, assay or quantity, where a file holds several."""
    rank: TaxonRank | None = None
    """Which rank of a taxonomic profile."""
    taxonomy: ConfigPath | None = None
    """A table or QIIME 2 artifact with the lineage of each feature."""
    long: LongColumns | None = None
    """Reads a long table, as `{sample: id, feature: protein, value: level}`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where the file leaves it in doubt. Without a telling cell such as `0.123`,
    `1.259` is a decimal only if all values are under 45, as logs are, and the mark is the usual
    one: a comma beside semicolons, and otherwise a point."""
