"""Finding samples that two matrices share, although no value is quite the same in both."""

from collections.abc import Iterator

import numpy as np

from omicsieve.data.preprocess.matrices import row_medians
from omicsieve.stats.ranks import column_ranks

_NEIGHBOURS = 8
_TILE = 1024
_ROUNDING = 1e-5
_FEWEST_SAMPLES = 4
_FEWEST_VALUES = 8
_FEWEST_UNUSUAL = 50
_FEWEST_ORDERED = 30
_SKEWED = 1.2
# Bounds on a pair's distance, as a share of that to the next match. Two strangers of a rare kind
# can come below the second, so that one needs a crowd of such pairs.
_ALONE, _IN_A_CROWD, _WIDEST = 0.15, 0.5, 0.8
_CROWD, _CROWD_SHARE = 6, 0.05
_CHANCE_ALONE, _CHANCE_IN_A_CROWD = 1e-4, 0.02


def near_copies(
    ours: np.ndarray, theirs: np.ndarray, known: np.ndarray | None = None
) -> np.ndarray:
    """Mark the rows of `theirs` that are far closer to one of `ours` than strangers are.

    Both have the same features. Strangers are each sample's further matches, so most may be copies.
    Rows already `known` to be shared are not marked, and cast no suspicion on the others.
    """
    found = np.zeros(len(theirs), dtype=bool)
    if min(len(ours), len(theirs)) < _FEWEST_SAMPLES or ours.shape[1] < _FEWEST_VALUES:
        return found
    is_asked = _is_telling(theirs) if known is None else _is_telling(theirs) & ~known
    crowds = []
    for a, b in _views(ours, theirs):
        ratios, chances = _contrasts(_directions(a), _directions(b))
        ratios[~is_asked] = 1
        found |= (ratios < _ALONE) & (chances < _CHANCE_ALONE)
        close = ratios[(ratios < _IN_A_CROWD) & (chances < _CHANCE_IN_A_CROWD)]
        if len(close) >= max(_CROWD, _CROWD_SHARE * min(len(ours), len(theirs))):
            # The cohorts do overlap, and these pairs show how far apart the other copies may be.
            bound = min(_ALONE + 1.5 * float(np.median(close)), _WIDEST)
            crowds.append((np.sum(_IN_A_CROWD - close), ratios < bound))
    return found | max(crowds, key=lambda crowd: crowd[0])[1] if crowds else found


def _is_telling(values: np.ndarray) -> np.ndarray:
    """Strangers can share a handful of mutations or taxa."""
    n_steps = np.sum(np.diff(np.sort(values, axis=1), axis=1) > 0, axis=1)
    n_unusual = np.sum(np.abs(values - row_medians(values.T)) > 0, axis=1)
    return (n_steps + 1 >= _FEWEST_VALUES) | (n_unusual >= _FEWEST_UNUSUAL)


def _views(ours: np.ndarray, theirs: np.ndarray) -> Iterator[list[np.ndarray]]:
    """Each view undoes some of what may have been done to a copy."""
    pair = [ours, theirs]
    levelled = [_levelled(one) for one in pair]
    # Features were scaled or centred, or measured on another platform.
    for own in (pair, levelled):
        yield (scores := [_scores(one) for one in own])
        yield [_without_main_axes(one) for one in scores]
    # Only samples were changed. This holds however the cohorts' other samples differ.
    yield np.split(_scores(np.vstack(pair)), [len(ours)])
    if ours.shape[1] >= _FEWEST_ORDERED:
        yield np.split(_scores(_scores(np.vstack(pair).T).T), [len(ours)])


def _without_main_axes(scores: np.ndarray) -> np.ndarray:
    """Damp what many samples share, such as a tissue, so that what is one sample's own remains."""
    is_wide = scores.shape[0] < scores.shape[1]
    tall = scores.T if is_wide else scores
    strengths, axes = np.linalg.eigh(tall.T @ tall)
    cap = max(strengths[-1 - len(strengths) // 3], 1e-12)
    damped = tall @ (axes * np.sqrt(cap / np.maximum(strengths, cap)) @ axes.T)
    return damped.T if is_wide else damped


def _scores(values: np.ndarray) -> np.ndarray:
    """Rank within each column, from -0.5 to 0.5. A gap is 0."""
    is_gap = np.isnan(values)
    ranks = column_ranks(np.where(is_gap, np.inf, values))
    return np.where(is_gap, 0, (ranks - 0.5) / np.maximum(np.sum(~is_gap, axis=0), 1) - 0.5)


def _levelled(values: np.ndarray) -> np.ndarray:
    """Remove each sample's depth or offset. Zeros stay the lowest values."""
    positive = values[values > 0]
    if len(positive) and not (values < 0).any() and positive.mean() > _SKEWED * np.median(positive):
        logs = np.log(np.where(values > 0, values, np.nan))
        return np.where(values == 0, -np.inf, logs - _offsets(logs))
    return values - _offsets(values)


def _offsets(values: np.ndarray) -> np.ndarray:
    return row_medians(values - row_medians(values.T))[:, None]


def _directions(scores: np.ndarray) -> np.ndarray:
    centred = scores - scores.mean(axis=1, keepdims=True)
    lengths = np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
    return (centred / lengths).astype(np.float32)


def _contrasts(ours: np.ndarray, theirs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each of `theirs`, return its least distance as a share of the pair's next match.

    Also return how many pairs so close would arise by chance, as they do among few features.
    """
    (closest, distances), (back, our_distances) = _nearest(theirs, ours)
    runners_up = np.minimum(distances[:, 1], our_distances[closest, 1])
    ratios = np.where(back[closest] == np.arange(len(theirs)), distances[:, 0] / runners_up, 1)
    # In a smooth cloud, k log(d[k + 1] / d[k]) has one exponential distribution for every k.
    steps = np.diff(np.log(distances[:, 1:]), axis=1) * np.arange(2, distances.shape[1])
    return ratios, len(theirs) * ratios.astype(float) ** (
        1 / max(np.median(steps) / np.log(2), 0.01)
    )


def _nearest(theirs: np.ndarray, ours: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each side, return each row's best match, and its least few values of 1 − correlation."""
    sides = [_Matches(len(theirs), min(_NEIGHBOURS, len(ours))), _Matches(len(ours), 2)]
    for row in range(0, len(theirs), _TILE):
        for column in range(0, len(ours), _TILE):
            tile = theirs[row : row + _TILE] @ ours[column : column + _TILE].T
            sides[0].add(tile, row, column)
            sides[1].add(tile.T, column, row)
    return [(one.best, np.maximum(1 - one.highest, _ROUNDING)) for one in sides]


class _Matches:
    def __init__(self, n_rows: int, n_kept: int) -> None:
        self.best = np.zeros(n_rows, dtype=np.int64)
        self.highest = np.full((n_rows, n_kept), -np.inf, dtype=np.float32)

    def add(self, tile: np.ndarray, first_row: int, first_column: int) -> None:
        """Most rows of a late tile hold nothing better, and need no sorting."""
        n_kept, peaks = self.highest.shape[1], tile.max(axis=1)
        rows = np.flatnonzero(peaks > self.highest[first_row : first_row + len(tile), -1])
        tile, peaks, rows = tile[rows], peaks[rows], rows + first_row
        is_best = peaks > self.highest[rows, 0]
        self.best[rows[is_best]] = first_column + tile[is_best].argmax(axis=1)
        merged = np.hstack([self.highest[rows], tile])
        merged.partition(-n_kept, axis=1)
        self.highest[rows] = np.sort(merged[:, -n_kept:], axis=1)[:, ::-1]
