"""What `method` calls the panels and the controls, in the tables of performance."""

from collections.abc import Iterable

from omicsieve.predict.settings import Size

PANEL, WHOLE_PROFILE = "panel", "whole_profile"
COVARIATES, WITH_COVARIATES, GAIN = "covariates", "panel_and_covariates", "gain_over_covariates"
IN_COHORT = "panel_in_cohort"
"""In the formula, the panel on the scale of one of several cohorts."""
CURVE_SIZES = (1, 2, 3, 5, 10, 20)
SIZED: dict[str, Size] = {f"panel_{size}": size for size in CURVE_SIZES} | {WHOLE_PROFILE: "all"}
"""The points of the curve of performance against size."""
LAYER_ALONE, WITH_LAYER, WITHOUT_LAYER = "layer_alone", "with_layer", "without_layer"
"""Whole profiles, on the samples that have a layer. The last two have the covariates too."""
RESERVED = (
    *(PANEL, *SIZED, COVARIATES, WITH_COVARIATES, GAIN, "all", "random", "random_panel"),
    *(LAYER_ALONE, WITH_LAYER, WITHOUT_LAYER),
)


def method_sizes(size: Size, fitted: Iterable[Size]) -> dict[str, Size]:
    return {PANEL: size} | {name: own for name, own in SIZED.items() if own in fitted}
