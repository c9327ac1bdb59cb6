"""The approved symbol of each gene name, from HGNC for humans and MGI for mice."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import pandas as pd

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.download.catalogue import catalogue
from omicsieve.data.download.fetch import fetch, on_hand
from omicsieve.data.download.sources import Download, Hgnc, Mgi, Species
from omicsieve.data.download.web import NO_INTERNET, DownloadError
from omicsieve.data.genes.identifiers import is_number, stable_id
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.read.text import readable

_HGNC_COLUMNS = ["symbol", "ensembl_gene_id", "entrez_id", "prev_symbol", "alias_symbol"]
_ENTREZ_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Nomenclature:
    """A name that could mean two genes is in none of these maps."""

    title: str
    by_id: dict[str, str]
    by_symbol: dict[str, str]
    """Approved and previous symbols, in lower case."""
    by_alias: dict[str, str]

    def symbol(self, name: str, *, entrez: bool, aliases: bool = False) -> str | None:
        if identifier := stable_id(name):
            return self.by_id.get(identifier)
        if is_number(name):
            return self.by_id.get(name) if entrez else None
        # R writes HLA-A as HLA.A.
        spellings = (name.casefold(), name.casefold().replace(".", "-"))
        tables = (self.by_symbol, self.by_alias) if aliases else (self.by_symbol,)
        return next((t[s] for t in tables for s in spellings if s in t), None)

    def are_entrez(self, names: Collection[str]) -> bool:
        """Tell Entrez identifiers from row numbers and numbered probes, which some resemble."""
        numbers = {name for name in names if is_number(name)}
        if len(numbers) <= len(names) / 2:
            return False
        span = max(map(int, numbers)) - min(map(int, numbers)) + 1
        known = sum(number in self.by_id for number in numbers)
        return span > 1.25 * len(numbers) and known >= _ENTREZ_SHARE * len(numbers)


@dataclass
class TableUse:
    """Which tables a job read, and which it would have downloaded."""

    use_cache: bool
    read: list[Download] = field(default_factory=list)
    wanted: list[Download] = field(default_factory=list)

    def find(self, table: Download, *, needed: bool) -> Path | None:
        path = on_hand(table) if self.use_cache else None
        if path is not None:
            self.read.append(table)
        elif needed:
            self.wanted.append(table)
            raise DownloadError(
                f"The table of {table.title} could not be downloaded. {NO_INTERNET}"
            )
        return path


_use: ContextVar[TableUse | None] = ContextVar("use", default=None)


@contextmanager
def without_downloads(*, use_cache: bool = True) -> Iterator[TableUse]:
    """Keep `nomenclature` off the network, which a cluster's nodes may lack, and note its needs."""
    token = _use.set(use := TableUse(use_cache))
    try:
        yield use
    finally:
        _use.reset(token)


def nomenclature(
    settings: GeneNames, species: Species, *, download: bool, for_display: bool = False
) -> Nomenclature | None:
    """Return the species' table. Without `download`, only if the settings ask for it.

    One that happens to be on hand serves only `for_display`, so that a cache decides no match.
    """
    if settings.hgnc is False:
        return None
    if isinstance(settings.hgnc, Path) and species == "human":
        if not settings.hgnc.is_file():
            raise InputError(f"{settings.hgnc}: no such file. Correct the path in genes.hgnc.")
        return _read_hgnc(settings.hgnc, settings.hgnc.stat().st_mtime_ns)
    table = Mgi() if species == "mouse" else Hgnc()
    needed = download or settings.hgnc is True
    if not (needed or for_display):
        return None
    if use := _use.get():
        path = use.find(table, needed=needed)
    else:
        path = fetch(table) if needed else on_hand(table)
    if path is None:
        return None
    return (_read_mgi if species == "mouse" else _read_hgnc)(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _read_hgnc(path: Path, _modified: int) -> Nomenclature:
    wanted = {*_HGNC_COLUMNS, "status"}
    with readable(str(path), "HGNC's table"):
        table = pd.read_csv(
            path, sep="\t", dtype=str, na_filter=False, usecols=lambda c: c in wanted
        )
    if missing := [column for column in _HGNC_COLUMNS if column not in table]:
        raise InputError(
            f"{path}: the columns {quoted(missing)} are missing. Give HGNC's complete set, "
            "or name a table of your own under genes.annotation."
        )
    if "status" in table:
        table = table[table["status"] == "Approved"]
    dated = path.stat().st_size == catalogue()["hgnc-2018"].size
    return _index("HGNC (2018)" if dated else "HGNC", table)


@lru_cache(maxsize=1)
def _read_mgi(path: Path, _modified: int) -> Nomenclature:
    # The header is one cell shorter than the rows, so columns go by position.
    with readable(str(path), "MGI's table"):
        table = pd.read_csv(
            path, sep="\t", header=None, skiprows=1, usecols=[2, 5, 10], dtype=str, na_filter=False
        ).replace("null", "")
    table.columns = ["symbol", "entrez_id", "ensembl_gene_id"]
    return _index("MGI", table.assign(prev_symbol="", alias_symbol=""))


def _index(title: str, table: pd.DataFrame) -> Nomenclature:
    def lookup(column: str, *, fold: bool = False) -> dict[str, str]:
        meanings: dict[str, str] = {}
        for cell, symbol in zip(table[column].tolist(), table["symbol"].tolist(), strict=True):
            for name in (cell.casefold() if fold else cell).split("|") if cell else ():
                meanings[name] = symbol if meanings.get(name, symbol) == symbol else ""
        return meanings

    def unambiguous(meanings: dict[str, str]) -> dict[str, str]:
        return {name: symbol for name, symbol in meanings.items() if symbol}

    symbols = lookup("prev_symbol", fold=True) | lookup("symbol", fold=True)
    aliases = {n: s for n, s in lookup("alias_symbol", fold=True).items() if n not in symbols}
    identifiers = lookup("ensembl_gene_id") | lookup("entrez_id")
    return Nomenclature(title, unambiguous(identifiers), unambiguous(symbols), unambiguous(aliases))
