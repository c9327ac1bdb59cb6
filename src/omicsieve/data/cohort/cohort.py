"""Samples with their outcome and their assays, as read and before any fitted step."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from omicsieve.core.layer_names import qualified
from omicsieve.core.outcome import Outcome
from omicsieve.core.terms import Scale


@dataclass(frozen=True, eq=False)
class Platform:
    """What one cohort's own files say, in place of the layer's fields of these names."""

    scale: Scale | None = None
    pooled: np.ndarray | None = None
    file_names: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Layer:
    """One assay of a cohort's samples. Its features are text identifiers, unique and sorted."""

    features: np.ndarray
    values: np.ndarray | csr_array
    """Samples by features, on the file's own scale. NaN is missing. Single cells stay sparse."""
    symbols: np.ndarray
    """One gene symbol per feature, or an empty string."""
    scale: Scale | None = None
    """What the file's format says that the values are, if it does."""
    name: str = ""
    pooled: np.ndarray | None = None
    """The values of pooled QC samples, which are not among the cohort's samples."""
    platforms: dict[str, Platform] = field(default_factory=dict)
    """By source. Each keeps its own scale in `values`, and has NaN for the features it lacks."""
    file_names: dict[str, str] = field(default_factory=dict)
    """What the file calls each feature that was renamed to match other cohorts, such as a probe."""
    lacking: np.ndarray | None = None
    """Which samples were not measured, in a study of several layers. Their values mean nothing."""

    def take_samples(self, rows: np.ndarray) -> Self:
        lacking = None if self.lacking is None else self.lacking[rows]
        return replace(self, values=self.values[rows], lacking=lacking)

    def take(self, columns: np.ndarray) -> Self:
        """Keep some features of one cohort's layer."""
        return replace(
            self,
            features=self.features[columns],
            values=self.values[:, columns],
            symbols=self.symbols[columns],
            pooled=None if self.pooled is None else self.pooled[:, columns],
        )


@dataclass(frozen=True, eq=False)
class Cohort:
    """Samples are text identifiers, unique and sorted. Every layer has a row for each."""

    samples: np.ndarray
    layers: tuple[Layer, ...]
    """Several have names, and follow `layer_names.in_order`."""
    outcome: Outcome
    covariates: pd.DataFrame
    """One row per sample, and no columns if none are declared. Floats or text, NaN if missing."""
    survival: Outcome | None = None
    """The times behind a survival outcome, or behind a long-term-survivor split."""
    subjects: np.ndarray | None = None
    sources: np.ndarray | None = None
    """The cohort that each sample came from, where several make one study."""
    sheet_codes: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Any other column of sample information, declared or not, as a few codes. No fit uses it."""
    notes: tuple[str, ...] = ()
    """What was read and decided, in sentences for `omicsieve check` and the report."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The reason for each sample that the files hold but the cohort does not."""
    sources_left_out: dict[str, str] = field(default_factory=dict)
    """The reason for each of several cohorts that could not be used."""

    @property
    def layer(self) -> Layer:
        """The only layer. A step that takes one assay fails on several, and never drops any."""
        (layer,) = self.layers
        return layer

    @cached_property
    def features(self) -> np.ndarray:
        """Of several layers, each has its layer's name in front. They are sorted even so."""
        if len(self.layers) == 1:
            return self.layer.features
        return np.concatenate([qualified(one.name, one.features) for one in self.layers])

    @property
    def values(self) -> np.ndarray | csr_array:
        return self.layer.values

    @property
    def symbols(self) -> np.ndarray:
        return np.concatenate([one.symbols for one in self.layers])

    @property
    def layer_names(self) -> list[str]:
        """Empty for a study with a `matrix`."""
        return [one.name for one in self.layers if one.name]

    @property
    def has_layers(self) -> np.ndarray:
        """Samples by layers: whether each was measured."""
        everyone = np.ones(len(self.samples), dtype=bool)
        return np.column_stack([everyone if o.lacking is None else ~o.lacking for o in self.layers])

    def alone(self, name: str) -> Self:
        """Return one layer as a cohort of the samples that have it."""
        (layer,) = (one for one in self.layers if one.name == name)
        own = replace(self, layers=(replace(layer, lacking=None),), notes=(), left_out={})
        return own if layer.lacking is None else own.take(~layer.lacking)

    @property
    def source_names(self) -> list[str]:
        return [] if self.sources is None else np.unique(self.sources).tolist()

    def source(self, name: str) -> Self:
        """Return one of several cohorts alone, with the features and covariates that it has."""
        own = self.take(np.flatnonzero(self.sources == name))
        layer = own.layer
        platform = layer.platforms.get(name, layer)
        alone = replace(layer, scale=platform.scale, pooled=platform.pooled, platforms={})
        alone = replace(alone, file_names=platform.file_names)
        if isinstance(layer.values, np.ndarray):
            alone = alone.take(np.flatnonzero(~np.isnan(layer.values).all(axis=0)))
        covariates = own.covariates.dropna(axis=1, how="all")
        return replace(own, layers=(alone,), covariates=covariates, sources=None)

    def with_layer(self, **changes: Any) -> Self:
        return replace(self, layers=(replace(self.layer, **changes),))

    def take(self, rows: np.ndarray) -> Self:
        """Keep some samples, given by position or by mask."""
        codes = self.sheet_codes
        return replace(
            self,
            samples=self.samples[rows],
            layers=tuple(layer.take_samples(rows) for layer in self.layers),
            outcome=self.outcome.take(rows),
            survival=None if self.survival is None else self.survival.take(rows),
            covariates=self.covariates.iloc[rows].reset_index(drop=True),
            sheet_codes=codes.iloc[rows].reset_index(drop=True) if codes.size else codes,
            subjects=None if self.subjects is None else self.subjects[rows],
            sources=None if self.sources is None else self.sources[rows],
        )
