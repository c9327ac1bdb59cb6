"""Finding a study's features in the matrix of another cohort, or of new samples."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.data.cohort.cohort import Layer
from omicsieve.data.genes.matching import match_features, strongest_first
from omicsieve.data.genes.settings import GeneNames

_NEW = "the new table"


@dataclass(frozen=True, eq=False)
class Pairing:
    study_columns: np.ndarray
    columns: np.ndarray
    """For each of `study_columns`, the other matrix's own column."""
    notes: list[str]

    @classmethod
    def of(
        cls, features: np.ndarray, symbols: np.ndarray, other: Layer, genes: GeneNames, source: str
    ) -> Self:
        """Pair features by name. Of several probes for one gene, the highest on average is used."""
        # Probes of another platform can only be found through their symbols.
        by_symbol = (other.symbols != "") & ~pd.Index(other.features).isin(features)
        names = np.where(by_symbol, other.symbols, other.features)
        match = match_features(names, features, symbols, genes, source=source)
        chosen: dict[str, int] = {}
        for column in strongest_first(other.values, preferred=~by_symbol).tolist():
            for feature in match.features.get(names[column], ()):
                chosen.setdefault(feature, column)
        shared = sorted(chosen)
        columns = np.array([chosen[feature] for feature in shared])
        return cls(np.searchsorted(features, shared), columns, match.notes)

    def renamed(self, features: np.ndarray, symbols: np.ndarray, other: Layer) -> Layer:
        """Give the paired features the study's names. The rest stay, since they measure depth."""
        rest = np.setdiff1d(np.arange(len(other.features)), self.columns)
        ours = set(features)
        spare = [f"{name} (unpaired)" if name in ours else name for name in other.features[rest]]
        names = np.array([*features[self.study_columns], *spare], dtype=str)
        order = np.argsort(names)
        labels = np.append(symbols[self.study_columns], other.symbols[rest])
        taken = other.take(np.append(self.columns, rest)[order])
        return replace(taken, features=names[order], symbols=labels[order])


class Naming(BaseModel):
    """What a frozen panel needs to find its study's features under other names."""

    symbols: dict[str, str] = {}
    """Of the features that have one."""
    genes: GeneNames = GeneNames()
    platforms: list[dict[str, str]] = []
    """The feature that each name in a training cohort's file became, where the two differ."""

    @classmethod
    def of(cls, layer: Layer, genes: GeneNames) -> Self:
        """Paths are left out, since a panel travels without the study's files."""
        renamings = (one.file_names for one in layer.platforms.values() or [layer])
        pairs = zip(layer.features.tolist(), layer.symbols.tolist(), strict=True)
        hgnc = genes.hgnc if isinstance(genes.hgnc, bool) else None
        return cls(
            symbols={feature: symbol for feature, symbol in pairs if symbol not in ("", feature)},
            genes=GeneNames(species=genes.species, entrez=genes.entrez, hgnc=hgnc),
            platforms=[{own: name for name, own in one.items()} for one in renamings if one],
        )

    def as_in_training(self, names: Iterable[str]) -> list[str]:
        """Rename as the likest training file was. So a gene keeps its probe, even in one sample."""
        names = list(names)
        given = set(names)
        best = max(self.platforms, key=lambda one: len(given.intersection(one)), default={})
        return [name if best.get(name, name) in given else best[name] for name in names]

    def found(self, names: Collection[str], features: Sequence[str]) -> set[str]:
        """Return the names that stand for one of the features."""
        symbols = self._symbols(features)
        return set(match_features(names, features, symbols, self.genes, source=_NEW).features)

    def renamed(self, samples: pd.DataFrame, features: Sequence[str]) -> pd.DataFrame:
        """Take a table of numbers, and the study's sorted features."""
        samples = samples.sort_index(axis=1)
        names = samples.columns.to_numpy(dtype=str)
        theirs = Layer(names, samples.to_numpy(), np.full(len(names), ""))
        ours = np.array(features), self._symbols(features)
        layer = Pairing.of(*ours, theirs, self.genes, _NEW).renamed(*ours, theirs)
        return pd.DataFrame(layer.values, samples.index, layer.features)

    def _symbols(self, features: Sequence[str]) -> np.ndarray:
        return np.array([self.symbols.get(feature, "") for feature in features])
