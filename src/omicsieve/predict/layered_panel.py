"""The frozen panel of several layers, with a model for each set of them that a sample may have."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.core.errors import InputError, naming_layer, quoted
from omicsieve.core.layer_names import SEPARATOR
from omicsieve.predict.frozen import FrozenPanel, PanelFeature, stored_panel
from omicsieve.predict.stacking import by_layers
from omicsieve.stats.linear import to_predictions

Samples: TypeAlias = pd.DataFrame | Mapping[str, pd.DataFrame]


class LayerFeature(PanelFeature):
    layer: str


class Combination(BaseModel):
    coefficients: dict[str, list[list[float]]]
    """For the first so many features of each layer's own panel.

    In a whole profile they are for each layer's own linear predictors, less their intercepts, so
    that the file does not hold every feature again for each set of layers.
    """
    intercepts: list[float]


class LayeredPanel(FrozenPanel):
    """`features` are those of a sample with every layer."""

    features: Sequence[LayerFeature]
    layers: dict[str, FrozenPanel]
    """Each layer's panel alone, with its preprocessing."""
    combinations: dict[str, Combination]
    """By the layers that a sample has, as in `protein+rna`."""

    @property
    def names(self) -> list[str]:
        return [f"{one.layer}{SEPARATOR}{one.name}" for one in self.features]

    def predict(
        self,
        samples: Samples,
        *,
        restandardise: bool = False,
        times: Sequence[float] | None = None,
        cohort: str | None = None,
    ) -> pd.DataFrame:
        """Score a table for each of some layers. `layers` says which ones each score rests on."""
        self.chosen(cohort, restandardise)
        tables = self._measured(samples)
        everyone = pd.Index([name for one in samples.values() for name in one.index]).unique()
        has = np.column_stack([everyone.isin(one.index) for one in tables.values()])
        if len(empty := everyone[~has.any(axis=1)]):
            raise InputError(f"sample {quoted(empty)} has no value in any layer. Leave it out.")
        chosen = self._chosen(has)
        x, used = {}, np.empty(len(everyone), dtype=object)
        for name, table in tables.items():
            if size := max(len(one.coefficients.get(name, ())) for one, _ in chosen):
                part = self._part(name, size, table.columns)
                with naming_layer(name):
                    values = part.standardised(part.checked(table, restandardise), restandardise)
                x[name] = pd.DataFrame(values, table.index).reindex(everyone).to_numpy()
        for one, rows in chosen:
            used[rows] = "+".join(one.coefficients)
        predictions = to_predictions(self.outcome, self.combined(x, has))
        return self._as_table(predictions, everyone, times).assign(layers=used)

    def combined(self, x: Mapping[str, np.ndarray], has: np.ndarray) -> np.ndarray:
        """Return the linear predictors, given the standardised features of the layers' panels."""
        outputs = np.empty((len(has), len(self.intercepts)))
        if self.is_whole_profile:
            x = {name: own @ self.layers[name]._coefficients() for name, own in x.items()}
        for one, rows in self._chosen(has):
            terms = (x[name][rows, : len(own)] @ own for name, own in one.coefficients.items())
            outputs[rows] = np.sum(list(terms), axis=0) + one.intercepts
        return outputs

    def size_factors(self, samples: pd.DataFrame, *, cohort: str | None = None) -> pd.Series:
        raise InputError('each layer has its own. Use panel.layers["name"].size_factors.')

    def _part(self, layer: str, size: int, given: pd.Index) -> FrozenPanel:
        """Keep also the spare features given: one or two alone cannot vouch for a sample."""
        own = self.layers[layer]
        if self.is_whole_profile:
            return own
        spare = [one for one in own.features[size:] if one.name in given]
        return own.model_copy(update={"features": [*own.features[:size], *spare]})

    def _chosen(self, has: np.ndarray) -> list[tuple[Combination, np.ndarray]]:
        names = np.array(list(self.layers))
        return [(self.combinations["+".join(names[[*own]])], rows) for own, rows in by_layers(has)]

    def _measured(self, samples: Samples) -> dict[str, pd.DataFrame]:
        """Return a table for every layer, without the samples that it has no value of."""
        if not isinstance(samples, Mapping) or not samples or set(samples) - set(self.layers):
            raise InputError(
                f"the study has the layers {quoted(self.layers, 50)}. Give a table for all or some "
                f"of them by name, as in {next(iter(self.layers))}=new.tsv. In Python, give a dict."
            )
        tables = dict.fromkeys(self.layers, pd.DataFrame())
        for name, given in samples.items():
            with naming_layer(name):
                table = self.layers[name].named(given)
                if len(twice := table.index[table.index.duplicated()]):
                    raise InputError(f"duplicate sample names: {quoted(twice)}. Keep one of each.")
            known = table.loc[:, table.columns.isin(self.layers[name].known_features)]
            # A table without any known feature is a mistake, which the layer's panel will name.
            tables[name] = table[known.notna().any(axis=1)] if known.size else table
        return tables


def read_panel(path: Path) -> FrozenPanel:
    """Open `panel.json`, or the one in a study's results folder."""
    with stored_panel(path) as stored:
        return (LayeredPanel if "layers" in stored else FrozenPanel).model_validate(stored)
