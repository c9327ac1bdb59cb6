"""Each gene's nearest genes, found exactly and a block at a time.

scikit-learn's search is slower at the size of a transcriptome: see `benchmarks/deepfeature.py`.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.select.deepfeature.settings import Distance

_BLOCK_CELLS = 2**23
# The columns that one pass keeps in the processor's cache.
_TILE = 256


def nearest(
    points: np.ndarray, count: int, distance: Distance | Literal["euclidean"]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of each row's nearest other rows and their distances, nearest first."""
    measure = _measure(np.ascontiguousarray(points, dtype=np.float32), distance)
    n = len(points)
    positions, distances = np.empty((n, count), np.int32), np.empty((n, count))
    height = max(1, _BLOCK_CELLS // n)
    for start in range(0, n, height):
        rows = slice(start, start + height)
        block = measure(rows)
        np.fill_diagonal(block[:, start:], np.inf)
        closest = np.argpartition(block, count - 1, axis=1)[:, :count]
        lengths = np.take_along_axis(block, closest, axis=1)
        order = np.argsort(lengths, axis=1, kind="stable")
        positions[rows] = np.take_along_axis(closest, order, axis=1)
        distances[rows] = np.take_along_axis(lengths, order, axis=1)
    return positions, np.maximum(distances, 0)


def squared_distances(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    squares = rows @ (-2 * columns.T)
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", columns, columns)
    return np.maximum(squares, 0, out=squares)


def _measure(points: np.ndarray, distance: str) -> Callable[[slice], np.ndarray]:
    """Return a function from some rows to their distances from all rows."""
    if distance == "euclidean":
        centred = points - points.mean(axis=0)
        return lambda rows: np.sqrt(squared_distances(centred[rows], centred))
    if distance in ("chebyshev", "hamming"):
        padded = np.pad(points, ((0, -len(points) % _TILE), (0, 0)))
        tiles = np.ascontiguousarray(padded.reshape(-1, _TILE, points.shape[1]).swapaxes(1, 2))
        return lambda rows: _compare(points[rows], tiles, distance == "hamming")[:, : len(points)]
    if distance == "correlation":
        points = points - points.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    unit = points / np.where(lengths > 0, lengths, 1)
    return lambda rows: 1 - unit[rows] @ unit.T


@njit(cache=True, fastmath=True)
def _compare(rows: np.ndarray, tiles: np.ndarray, hamming: bool) -> np.ndarray:
    """Return the share of values that differ, or else the largest difference."""
    n_tiles, n_values, _ = tiles.shape
    distances = np.empty((len(rows), n_tiles * _TILE), np.float32)
    running = np.empty(_TILE, np.float32)
    for tile in range(n_tiles):
        for row in range(len(rows)):
            running[:] = 0
            for position in range(n_values):
                value = rows[row, position]
                if hamming:
                    for other in range(_TILE):
                        running[other] += np.float32(tiles[tile, position, other] != value)
                else:
                    for other in range(_TILE):
                        gap = abs(tiles[tile, position, other] - value)
                        running[other] = max(running[other], gap)
            for other in range(_TILE):
                distances[row, tile * _TILE + other] = running[other] / (n_values if hamming else 1)
    return distances
