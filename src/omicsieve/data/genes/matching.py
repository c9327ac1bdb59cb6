"""Finding the genes of a gene set, a network or another cohort among a cohort's features."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.download.sources import Species
from omicsieve.data.download.web import DownloadError
from omicsieve.data.genes.identifiers import kind_of, species_of, split_symbols, stable_id
from omicsieve.data.genes.nomenclature import Nomenclature, nomenclature
from omicsieve.data.genes.settings import GeneNames

Index = dict[str, list[str]]
_SYMBOL = re.compile(r"[A-Z][A-Z\d]+(orf\d+)?([-.][A-Z\d]+)?")


class NoMatch(InputError):
    """Another layer may match."""


@dataclass(frozen=True)
class Match:
    features: dict[str, tuple[str, ...]]
    """The features that each name stands for. A name that matches none is absent."""
    notes: list[str]


def match_features(
    names: Iterable[str],
    features: Iterable[str],
    symbols: Iterable[str],
    settings: GeneNames,
    *,
    source: str,
) -> Match:
    """Match by name, then by identifier or symbol, then through the approved symbol.

    `symbols` are the features' own, from `gene_symbols`. `source` names the list in messages.
    """
    names = sorted(set(map(str, names)))
    labels = {
        str(feature): split_symbols(str(symbol))
        for feature, symbol in zip(features, symbols, strict=True)
    }
    shown = [symbol for own in labels.values() for symbol in own]
    species = settings.species or species_of(shown or labels)
    needs_table = kind_of(names) not in {kind_of(labels), kind_of(shown or labels)}
    table = _table(settings, species, source, required=needs_table)

    matched = _match_directly(names, labels)
    n_direct = len(matched)
    if table:
        entrez = table.are_entrez(labels) if settings.entrez is None else settings.entrez
        # Aliases of human genes mean other genes in the mouse.
        aliases = kind_of(names) != "text" or species_of(names) == species
        index = _by_approved_symbol(labels, table, entrez=entrez)
        names_are_entrez = table.are_entrez(names)
        for name in names:
            approved = table.symbol(name, entrez=names_are_entrez, aliases=aliases)
            if name not in matched and approved in index:
                matched[name] = tuple(sorted(index[approved]))
    if not matched:
        raise NoMatch(
            f"{source}: none of its names, such as {quoted(names[:3])}, matches a feature, such as "
            f"{quoted(list(labels)[:3])}. For probes, give genes.platform or genes.annotation. "
            "Otherwise check that both are of one species, and set genes.species for mice."
        )

    covered = {feature for found in matched.values() for feature in found}
    n_covered = len(covered)
    notes = [
        f"{source}: {len(matched):,} of its {len(names):,} names match {n_covered:,} of the "
        f"{len(labels):,} features ({n_covered / len(labels):.0%})."
    ]
    if table and len(matched) > n_direct:
        notes[0] += f" {len(matched) - n_direct:,} of them were matched through {table.title}."
    if not table:
        spare = [name for one, own in labels.items() if one not in covered for name in own or [one]]
        notes[0] = " ".join([notes[0], *table_hint(settings, set(names) - set(matched), spare)])
    if kind_of(names) == "text" and species_of(names) != species:
        notes.append(
            f"{source} is written like {species_of(names)} genes, and the features like {species} "
            "genes. Symbols were matched without regard to case, which misses orthologues with "
            "other names. Lists for the study's own species are safer."
        )
    return Match(dict(sorted(matched.items())), notes)


def match_gene_sets(
    sets: Mapping[str, Iterable[str]],
    features: Iterable[str],
    symbols: Iterable[str],
    settings: GeneNames,
    *,
    source: str,
) -> tuple[dict[str, list[str]], list[str]]:
    """Restate each set as a sorted list of features, which may be empty. Also return notes."""
    members = (member for genes in sets.values() for member in genes)
    match = match_features(members, features, symbols, settings, source=source)
    restated = {
        name: sorted({feature for gene in genes for feature in match.features.get(gene, ())})
        for name, genes in sets.items()
    }
    return restated, match.notes


def approved_symbols(names: list[str], settings: GeneNames) -> list[str]:
    """Replace former symbols by present ones, if the settings ask for a table of names."""
    species = settings.species or species_of([name for name in names if name])
    if (table := nomenclature(settings, species, download=False)) is None:
        return names
    return [name if stable_id(name) else table.symbol(name, entrez=False) or name for name in names]


def table_hint(settings: GeneNames, *unmatched: Collection[str]) -> list[str]:
    """Suggest the table if several lists are left with names that look like human symbols."""
    n_lists = sum(2 * sum(map(_is_symbol, names)) > len(names) for names in unmatched)
    if settings.hgnc is not None or n_lists < 2:
        return []
    return ['Some genes may go by former symbols. To match those too, add "genes: {hgnc: true}".']


def _is_symbol(name: str) -> bool:
    return _SYMBOL.fullmatch(name) is not None and not stable_id(name)


def strongest_first(values: np.ndarray | csr_array, *, preferred: np.ndarray) -> np.ndarray:
    """Order the columns as rivals for one gene: the preferred, then the highest on average."""
    if isinstance(values, np.ndarray):
        n_seen = np.sum(~np.isnan(values), axis=0)
        totals = np.nansum(values, axis=0, dtype=np.float64)
        levels = np.where(n_seen > 0, totals / np.maximum(n_seen, 1), -np.inf)
    else:
        levels = values.sum(axis=0)
    return np.lexsort((-levels, ~preferred))


def _table(
    settings: GeneNames, species: Species, source: str, *, required: bool
) -> Nomenclature | None:
    try:
        return nomenclature(settings, species, download=required)
    except DownloadError as error:
        raise InputError(
            f"{source} and the matrix name genes in different ways, so matching them needs a table "
            f"of {species} gene names. {error} Or name a file of your own under genes.hgnc or "
            "genes.annotation."
        ) from error


def _match_directly(names: list[str], labels: dict[str, list[str]]) -> dict[str, tuple[str, ...]]:
    index: Index = {}
    for feature, own in labels.items():
        for key in {_plain(name) for name in (feature, *own, *_symbol_prefix(feature))}:
            index.setdefault(key, []).append(feature)
    return {
        name: (name,) if name in labels else tuple(sorted(index[_plain(name)]))
        for name in names
        if name in labels or _plain(name) in index
    }


def _plain(name: str) -> str:
    return stable_id(name) or name.casefold()


def _symbol_prefix(feature: str) -> list[str]:
    """Return `TP53` of `TP53|7157`."""
    symbol, bar, _ = feature.partition("|")
    return [symbol] if bar and stable_id(feature) else []


def _by_approved_symbol(
    labels: dict[str, list[str]], table: Nomenclature, *, entrez: bool
) -> Index:
    index: Index = {}
    for feature, own in labels.items():
        # An identifier outranks a symbol, and a symbol outranks a probe's name.
        by_id = table.symbol(feature, entrez=False) if stable_id(feature) else None
        candidates = [by_id] if by_id else own or [feature]
        for approved in {table.symbol(name, entrez=entrez, aliases=True) for name in candidates}:
            if approved:
                index.setdefault(approved, []).append(feature)
    return index
