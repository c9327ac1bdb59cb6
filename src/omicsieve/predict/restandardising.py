"""Standardising a whole outside cohort on its own values, without its outcomes."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import BaseModel

from omicsieve.core.errors import InputError
from omicsieve.core.terms import Scale
from omicsieve.data.cohort.cohort import Layer
from omicsieve.data.cohort.usable import FEWEST_SAMPLES
from omicsieve.data.preprocess.assays.registry import ASSAYS, detect_scale, possible_scales
from omicsieve.data.preprocess.controls import control_features
from omicsieve.data.preprocess.glance import Glance
from omicsieve.data.preprocess.preprocessor import Preprocessor
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.select.dataset import Prepared


class Recipe(BaseModel):
    """How a study preprocesses a cohort that it has not seen, such as a held-out one."""

    preprocess: Preprocessing
    scales: dict[Scale, Scale]
    """What the study's own cohorts were taken for, by what their values looked like."""

    @classmethod
    def of(cls, prepared: Prepared) -> Self:
        own = [one.prepared.dataset for one in prepared.members]
        scales = {detect_scale(one.cohort.values, one.cohort.features): one.scale for one in own}
        return cls(preprocess=prepared.dataset.settings.preprocess, scales=scales)

    def settings(self, layer: Layer) -> Preprocessing:
        looks = possible_scales(layer.values, layer.features, layer.scale)
        alike = [self.scales[look] for look in looks if look in self.scales]
        glance = Glance.at(layer.values)
        scale = next((one for one in alike if not ASSAYS[one].objection(glance)), looks[0])
        return self.preprocess.for_outside_cohort(scale)

    def standardised(self, samples: pd.DataFrame, names: list[str]) -> np.ndarray:
        samples = samples.dropna(axis=1, how="all").sort_index(axis=1)
        features = samples.columns.to_numpy(dtype=str)
        settings = self.settings(Layer(features, samples.to_numpy(), np.full(len(features), "")))
        assert settings.scale != "auto"
        return _standardised(samples, names, settings.scale, settings, control_features(features))


def standardised_like(trained: Scale, samples: pd.DataFrame, names: list[str]) -> np.ndarray:
    """For the panel of one cohort, which keeps no recipe."""
    scales = possible_scales(samples.to_numpy(dtype=np.float64), samples.columns.to_numpy())
    scale = trained if trained in scales else scales[0]
    return _standardised(samples, names, scale, Preprocessing(min_prevalence=0), {})


def _standardised(
    samples: pd.DataFrame,
    names: list[str],
    scale: Scale,
    settings: Preprocessing,
    controls: dict[str, np.ndarray],
) -> np.ndarray:
    """Return the named features. One that the cohort lacks counts as average."""
    if len(samples) < FEWEST_SAMPLES:
        raise InputError(
            f"restandardising needs {FEWEST_SAMPLES} samples, but there are {len(samples)}."
        )
    values = samples.to_numpy(dtype=np.float64)
    own = Preprocessor.fit(values, scale, settings, controls)
    x = pd.DataFrame(own.apply(values), columns=samples.columns[own.kept])
    return x.reindex(columns=names, fill_value=0.0).to_numpy()
