"""The settings of a cohort that has one matrix, or one for each of several assays."""

import re
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from omicsieve.core.layer_names import in_order
from omicsieve.data.cohort.parts import Part, completed, require_distinct
from omicsieve.data.cohort.settings import CohortInput, Sources
from omicsieve.data.download.sources import Download
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.data.read.input_file import InputFile

LAYER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
_EXAMPLE = "`layers: {rna: {matrix: rna.tsv}, protein: {matrix: proteins.csv}}`"
_MOST_LAYERS = 10
"""A panel holds a model for every set of layers, so each further layer doubles its cost."""
_OF_ALL_LAYERS = ("outcome", "covariates", "subject", "where")


class LayeredInput(CohortInput):
    matrix: Sources = ()
    layers: dict[str, Part] = Field(default_factory=dict)
    """In place of `matrix`: several assays of the same samples, by name. Each may have its own
    `preprocess` and keys of [a cohort](#a-cohort), but for `outcome`, `covariates`, `subject` and
    `where`."""

    @model_validator(mode="before")
    @classmethod
    def _hand_keys_to_layers(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if not (layers := given.get("layers")):
            if "matrix" not in given and not given.get("cohorts"):
                cls.require_known(given)
                others = (f'"{key}"' for key in ("cohorts", "layers") if key in cls.model_fields)
                raise ValueError(f'the key "matrix" is missing. Add it, or {" or ".join(others)}.')
            return given
        is_named = isinstance(layers, dict)
        if not is_named or not all(isinstance(one, dict | Part) for one in layers.values()):
            raise ValueError(f'give each of the "layers" a name and a matrix, as in {_EXAMPLE}.')
        if len(layers) > _MOST_LAYERS:
            raise ValueError(
                f'there are {len(layers)} "layers", but a study takes at most {_MOST_LAYERS}. '
                "Join those of one assay and the same samples into one matrix."
            )
        if given.get("matrix"):
            raise ValueError('give either "matrix", or "layers", each with its own "matrix".')
        if "outcome" not in given:
            raise ValueError('the key "outcome" is missing. Add it beside "layers".')
        return given | {"layers": {name: completed(own, given) for name, own in layers.items()}}

    @field_validator("layers")
    @classmethod
    def _have_plain_names(cls, layers: dict[str, Part]) -> dict[str, Part]:
        for name in layers:
            if not LAYER_NAME.fullmatch(name):
                raise ValueError(
                    f'"{name}" cannot name a layer. Use up to 40 letters, digits, _ and -, and '
                    "start with a letter or a digit."
                )
        require_distinct(layers)
        return {name: layers[name] for name in in_order(layers)}

    @model_validator(mode="after")
    def _layers_describe_samples_alike(self) -> Self:
        for name, own in self.layers.items():
            for key in _OF_ALL_LAYERS:
                if getattr(own, key) != getattr(self, key):
                    raise ValueError(
                        f'the layer "{name}" has its own "{key}", but that holds for all layers. '
                        'Move it beside "layers".'
                    )
        return self

    @property
    def has_matrix(self) -> bool:
        return bool(self.matrix or self.layers)

    @property
    def named_parts(self) -> dict[str, Part]:
        return self.layers

    @property
    def parts(self) -> list[CohortInput]:
        """The settings of each matrix that is read."""
        return [*self.named_parts.values()] or [self]

    @property
    def layer_preprocess(self) -> dict[str, Preprocessing]:
        return {name: one.preprocess for name, one in self.layers.items()}

    @property
    def layer_genes(self) -> dict[str, GeneNames]:
        """By the names of a `Cohort`'s layers, of which that of a `matrix` is empty."""
        return {name: one.genes for name, one in self.layers.items()} or {"": self.genes}

    def sources(self) -> list[InputFile | Download]:
        of_parts = (source for one in self.named_parts.values() for source in one.sources())
        return list(dict.fromkeys([*of_parts, *super().sources()]))

    def name_tables(self) -> list[Download]:
        of_parts = (table for one in self.named_parts.values() for table in one.name_tables())
        return list(dict.fromkeys([*super().name_tables(), *of_parts]))
