"""Principal components, and their rotation to simple structure. No seed changes them."""

import numpy as np
from scipy.linalg import eigh
from scipy.special import stdtrit

from omicsieve.stats.adjust import squared_lengths

_ROUNDING = 1e-6
_SETTLED = 1e-6
# The exact solution takes time in the cube of the matrix's shorter side.
_LONGEST_EXACT = 1500
_SPARE_AXES, _KRYLOV_STEPS = 10, 10


def principal_components(x: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the leading scores of centred columns, at length 1, and their sums of squares."""
    is_wide = x.shape[1] >= len(x)
    tall = x.T if is_wide else x
    if tall.shape[1] > max(_LONGEST_EXACT, (most + _SPARE_AXES) * _KRYLOV_STEPS):
        squares, axes = _krylov_axes(tall, most)
    else:
        squares, axes = _leading(tall.T @ tall, most)
    kept = np.flatnonzero(squares > _ROUNDING * squares[-1])[::-1]
    squares, axes = squares[kept], axes[:, kept]
    return axes if is_wide else x @ axes.astype(x.dtype) / np.sqrt(squares), squares


def _leading(products: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    size = len(products)
    return eigh(products.astype(np.float64), subset_by_index=[max(size - most, 0), size - 1])


def _krylov_axes(tall: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Solve within a block Krylov space (Musco and Musco, 2015), which holds all clear axes."""
    image = np.random.default_rng(0).standard_normal((most + _SPARE_AXES, tall.shape[1]))
    basis, images = np.empty((0, tall.shape[1])), []
    for _ in range(_KRYLOV_STEPS):
        for _ in range(2):  # In a matrix of low rank, the first pass leaves only rounding error.
            image = np.linalg.qr((image - image @ basis.T @ basis).T)[0].T
        basis = np.vstack([basis, image])
        images.append(image := image.astype(tall.dtype) @ tall.T @ tall)
    squares, turns = _leading(np.vstack(images) @ basis.T, most)
    return squares, basis.T @ turns


def chance_correlation(n_rows: int, n_features: int) -> float:
    """Return the correlation that one feature reaches by chance, or 0.9 in the smallest studies."""
    t = stdtrit(max(n_rows - 2, 1), 0.5 / n_features)
    return min(float(np.sqrt(t**2 / (t**2 + n_rows - 2))), 0.9)


def varimax(loadings: np.ndarray, most_rows: int = 4000, most_turns: int = 300) -> np.ndarray:
    """Return the rotation that gives each column a few large loadings (Kaiser, 1958).

    The criterion is in fourth powers, so the rows that the components explain best decide it.
    """
    best = np.argsort(-squared_lengths(loadings.T), kind="stable")[:most_rows]
    share, loadings = 1 / len(loadings), loadings[best].astype(np.float64)
    rotation, criterion = np.eye(loadings.shape[1]), 0.0
    for _ in range(most_turns):
        turned = loadings @ rotation
        squares = turned * turned
        gradient = loadings.T @ (turned * (squares - share * squares.sum(axis=0)))
        left, sizes, right = np.linalg.svd(gradient)
        rotation, previous, criterion = left @ right, criterion, sizes.sum()
        if criterion <= previous * (1 + _SETTLED):
            break
    return rotation
