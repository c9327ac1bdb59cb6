"""Each vector's strongest partners by absolute inner product, in time linear in their number."""

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.stats.sketches import likely_neighbours

_MOST_EXACT = 2048
_CANDIDATES_PER_NEIGHBOUR = 3
_CHUNK = 256


def nearest_neighbours(
    vectors: np.ndarray, count: int, floor: float, *, earlier: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's `count` strongest partners, best first, and their strengths.

    Rows are float32, and no longer than 1. A partner below `floor` is left out, and its place has
    strength 0. With `earlier`, only the rows above are partners. Strengths are always exact, but
    among many rows a partner may be missed, and the more likely the weaker it is.
    """
    if len(vectors) <= _MOST_EXACT:
        return exact_neighbours(vectors, count, floor, earlier=earlier)
    candidates = likely_neighbours(vectors, _CANDIDATES_PER_NEIGHBOUR * count, floor, earlier)
    places, strengths = _strongest(_strengths(vectors, candidates), count, floor)
    return np.take_along_axis(candidates, places, axis=1) * (strengths > 0), strengths


def exact_neighbours(
    vectors: np.ndarray, count: int, floor: float, *, earlier: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """The same from all pairs, which is cheaper for a few thousand rows."""
    neighbours = np.zeros((len(vectors), count), dtype=np.int64)
    strengths = np.zeros((len(vectors), count), dtype=np.float32)
    for start in range(0, len(vectors), _CHUNK):
        rows = slice(start, start + _CHUNK)
        products = np.abs(vectors[rows] @ vectors[: rows.stop if earlier else None].T)
        among_rows = products[:, rows]
        among_rows *= np.tri(len(products), k=-1) if earlier else 1 - np.eye(len(products))
        neighbours[rows], strengths[rows] = _strongest(products, count, floor)
    return neighbours, strengths


@njit(cache=True)
def _strongest(products: np.ndarray, count: int, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the places and values of each row's largest entries. The first of equals wins."""
    places = np.zeros((len(products), count), dtype=np.int64)
    values = np.zeros((len(products), count), dtype=np.float32)
    for row in range(len(products)):
        for place, value in enumerate(products[row]):
            if value < floor or value <= values[row, count - 1]:
                continue
            rank = count - 1
            while rank > 0 and values[row, rank - 1] < value:
                places[row, rank], values[row, rank] = places[row, rank - 1], values[row, rank - 1]
                rank -= 1
            places[row, rank], values[row, rank] = place, value
    return places, values


@njit(cache=True, fastmath={"reassoc", "contract"})
def _strengths(vectors: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    strengths = np.zeros(candidates.shape, dtype=np.float32)
    for row in range(len(vectors)):
        for place, other in enumerate(candidates[row]):
            if other < 0:
                break
            product = np.float32(0)
            for entry in range(vectors.shape[1]):
                product += vectors[row, entry] * vectors[other, entry]
            strengths[row, place] = abs(product)
    return strengths
