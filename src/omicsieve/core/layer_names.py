"""Feature names in a study of several layers, where one name may stand in more than one."""

from collections.abc import Iterable

import numpy as np

SEPARATOR = ":"
"""No layer's name holds it."""


def qualified(layer: str, features: Iterable[str]) -> np.ndarray:
    return np.char.add(f"{layer}{SEPARATOR}", np.asarray(list(features), dtype=str))


def layer_and_feature(name: str) -> tuple[str, str]:
    layer, _, feature = name.partition(SEPARATOR)
    return layer, feature


def in_order(layers: Iterable[str]) -> list[str]:
    """Sort layers so that their qualified features are sorted too."""
    return sorted(layers, key=lambda name: name + SEPARATOR)
