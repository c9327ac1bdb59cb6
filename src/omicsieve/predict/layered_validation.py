"""Scoring another cohort with the frozen models of several layers, or of those that it has."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicsieve.core.errors import quoted
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.predict.frozen import FrozenPanel
from omicsieve.predict.layered_panel import LayeredPanel
from omicsieve.predict.validation import Admitted, admit


@dataclass(frozen=True, eq=False)
class AdmittedLayers(Admitted):
    """Each layer is admitted on its own, and standardised on its own values if it must be."""

    layers: dict[str, Admitted]

    def standardised(self, panel: LayeredPanel) -> dict[str, np.ndarray]:
        """Return the features of each layer's panel, with NaN for the samples that lack it."""
        found = {}
        for name, own in self.layers.items():
            x = panel.layers[name].standardised(own.samples, own.restandardise)
            found[name] = pd.DataFrame(x, own.samples.index).reindex(self.samples.index).to_numpy()
        return found

    def outputs(self, panel: FrozenPanel) -> np.ndarray:
        assert isinstance(panel, LayeredPanel)
        return panel.combined(self.standardised(panel), self.samples.to_numpy())

    def absent_weight(self, panel: FrozenPanel) -> float:
        """That of the layer where it is largest."""
        assert isinstance(panel, LayeredPanel)
        return max(own.absent_weight(panel.layers[name]) for name, own in self.layers.items())


def admit_layers(panel: LayeredPanel, cohort: Cohort) -> tuple[AdmittedLayers | None, list[str]]:
    """Its `samples` say which layers each one has. One that cannot be scored counts as lacking."""
    layers, notes = {}, list(cohort.notes)
    has = pd.DataFrame(False, cohort.samples, list(panel.layers))
    for name in cohort.layer_names:
        own, own_notes = admit(panel.layers[name], cohort.alone(name))
        notes += [f'Layer "{name}": {note}' for note in own_notes]
        if own is not None:
            layers[name], has[name] = own, has.index.isin(own.samples.index)
    if not layers:
        return None, notes
    rows = np.flatnonzero(has.any(axis=1))
    has = has.iloc[rows]
    used = {one.layer for one in panel.features}
    if n_lacking := int((~has[list(used)].all(axis=1)).sum()):
        lacked = [name for name in has if name in used and not has[name].all()]
        notes.append(
            f"{n_lacking:,} of {len(has):,} validation samples lack {quoted(lacked)}. Each is "
            "scored by the panel that the study chose from the layers that it has."
        )
    restandardise = any(own.restandardise for own in layers.values())
    return AdmittedLayers(cohort.take(rows), has, restandardise, layers), notes
