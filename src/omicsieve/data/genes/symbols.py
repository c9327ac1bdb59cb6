"""A gene symbol for each feature."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from omicsieve.data.download.fetch import fetch
from omicsieve.data.download.sources import GeoPlatform
from omicsieve.data.download.web import DownloadError
from omicsieve.data.genes.annotation import annotated_symbols, names_from_file
from omicsieve.data.genes.identifiers import SEPARATOR, kind_of, species_of, split_symbols
from omicsieve.data.genes.nomenclature import nomenclature
from omicsieve.data.genes.settings import GeneNames

_GENE_SHARE = 0.3
"""Below this share of recognised names, the features are taken to be something else than genes."""


def gene_symbols(
    features: Iterable[str],
    settings: GeneNames,
    known: Iterable[str] | None = None,
    *,
    for_matching: bool = False,
) -> tuple[np.ndarray, list[str]]:
    """Return a symbol or an empty string per feature, and notes that give the share mapped.

    `known` holds the symbols that the matrix file gave. Symbols that are only for display never
    cause a download. With `for_matching`, Ensembl and Entrez features do.
    """
    names = [str(feature) for feature in features]
    given = [""] * len(names) if known is None else [_tidy(str(cell)) for cell in known]
    offers = [*_annotated(names, settings), ("the matrix file", given)]
    symbols, notes = [""] * len(names), []
    for origin, offered in offers:
        notes += _fill(symbols, offered, origin)
    if not (settings.annotation or settings.platform or all(symbols)):
        notes += _fill_from_nomenclature(symbols, names, settings, for_matching=for_matching)
    return np.array(symbols, dtype=object), notes


def _tidy(cell: str) -> str:
    return SEPARATOR.join(split_symbols(cell))


def _annotated(names: list[str], settings: GeneNames) -> list[tuple[str, list[str]]]:
    offers = []
    if own := settings.annotation:
        offers.append((own.path.name, names_from_file(names, own)))
    if settings.platform:
        table = pd.read_parquet(fetch(GeoPlatform(accession=settings.platform)))
        origin = f"GEO platform {settings.platform}"
        offers.append((origin, annotated_symbols(names, table, origin)))
    return offers


def _fill(symbols: list[str], offered: list[str], origin: str) -> list[str]:
    """Fill the gaps in `symbols`, and say how many were filled."""
    gaps = [row for row, symbol in enumerate(symbols) if not symbol and offered[row]]
    for row in gaps:
        symbols[row] = offered[row]
    share = f"{len(gaps):,} of {len(symbols):,} features ({len(gaps) / max(len(symbols), 1):.0%})"
    return [f"{share} have a name from {origin}."] if gaps else []


def _fill_from_nomenclature(
    symbols: list[str], names: list[str], settings: GeneNames, *, for_matching: bool
) -> list[str]:
    kind = kind_of(names)
    are_ids = kind == "Ensembl" or (kind == "numeric" and settings.entrez is not False)
    species = settings.species or species_of(names)
    download = for_matching and are_ids and not any(symbols)
    try:
        table = nomenclature(settings, species, download=download, for_display=not for_matching)
    except DownloadError as error:
        if settings.hgnc is True:
            raise
        return [f"Gene symbols are not shown. {error}"]
    if table is None:
        if kind == "Ensembl" and settings.hgnc is None and not any(symbols):
            return ['To see symbols beside the Ensembl identifiers, add "genes: {hgnc: true}".']
        return []
    entrez = table.are_entrez(names) if settings.entrez is None else settings.entrez
    offered = [table.symbol(name, entrez=entrez) or "" for name in names]
    if kind == "text" and sum(map(bool, offered)) < _GENE_SHARE * len(names):
        return []
    return _fill(symbols, offered, table.title)
