"""Finding the same sample in several layers, under whatever name each gives it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from omicsieve.core.errors import InputError, quoted
from omicsieve.core.layer_names import SEPARATOR
from omicsieve.data.cohort.identifiers import match_identifiers

Names = Mapping[str, np.ndarray]
"""By layer, one text for each of its samples."""


class NoSharedSamples(InputError):
    """The layers may be cohorts."""


def shared_names(names: Names, keys: Sequence[Names] = ()) -> dict[str, np.ndarray]:
    """Give a sample the same name in all layers: the plainest of its spellings.

    Samples are paired by each of the `keys` in turn, or else by their `names`.
    """
    groups = {(layer, row): {layer: row} for layer, own in names.items() for row in range(len(own))}
    for key in keys or [names]:
        for a, b in combinations(key, 2):
            for row, other in _pairs(key[a].tolist(), key[b].tolist()):
                ours, theirs = groups[a, row], groups[b, other]
                if ours.keys().isdisjoint(theirs):
                    ours |= theirs
                    groups |= dict.fromkeys(theirs.items(), ours)
    samples = [group for place, group in groups.items() if place == min(group.items())]
    chosen = [
        min(((str(names[layer][row]), layer) for layer, row in group.items()), key=_oddness)
        for group in samples
    ]
    counts = Counter(name for name, _ in chosen)
    shared = {layer: np.empty(len(own), dtype=object) for layer, own in names.items()}
    for group, (name, source) in zip(samples, chosen, strict=True):
        for layer, row in group.items():
            shared[layer][row] = name if counts[name] == 1 else f"{source}{SEPARATOR}{name}"
    return {layer: own.astype(str) for layer, own in shared.items()}


def with_shared_names(tables: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Rename the rows of the layers' tables. A repeated name stays, to be reported."""
    if not all(one.index.is_unique for one in tables.values()):
        return dict(tables)
    names = shared_names({name: one.index.to_numpy(dtype=str) for name, one in tables.items()})
    return {name: one.set_axis(names[name].tolist()) for name, one in tables.items()}


def _pairs(ours: list[str], theirs: list[str]) -> Iterator[tuple[int, int]]:
    """A key that repeats tells nothing. Of a sample's several aliquots, the first is paired."""
    our_rows, their_rows = _rows(ours), _rows(theirs)
    forth = match_identifiers([*our_rows], [*their_rows]).keys
    back = match_identifiers([*their_rows], [*our_rows]).keys
    found = {*zip(our_rows, forth, strict=True), *zip(back, their_rows, strict=True)}
    for a, b in sorted(found, key=lambda pair: (pair[0] != pair[1], pair)):
        if a and b:
            yield our_rows[a], their_rows[b]


def _rows(keys: list[str]) -> dict[str, int]:
    counts = Counter(keys)
    return {key: row for row, key in enumerate(keys) if key and counts[key] == 1}


def _oddness(spelling: tuple[str, str]) -> tuple[bool, int, int, tuple[str, str]]:
    name = spelling[0]
    return bool(re.match(r"X\d", name)), name.count("."), len(name), spelling


def require_shared_samples(names: Names) -> None:
    """Each layer must be linked to the others by some sample."""
    first, *apart = names
    reached = [first]
    for one in reached:
        reached += [other for other in apart if np.isin(names[other], names[one]).any()]
        apart = [other for other in apart if other not in reached]
    if apart:
        raise NoSharedSamples(
            f'the layers "{first}" and "{apart[0]}" share no sample. The first has '
            f"{quoted(names[first], 3)}, and the second {quoted(names[apart[0]], 3)}. Give a "
            "sample one name in all layers, or list its names in one row of the sample sheet. "
            'Different samples of one assay are "cohorts".'
        )
