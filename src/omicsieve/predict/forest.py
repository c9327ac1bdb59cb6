"""A random forest (Breiman, 2001) for one set of test rows.

Trees split on squared error, which for class indicators is the Gini index. For survival they fit
martingale residuals, the scores of the log-rank test. Test rows descend each tree as it grows, so
no tree is stored, and a node that none reaches is not split. Each node draws from a seed of its
own, so a test row's prediction does not depend on the other test rows.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe import numbers

from omicsieve.core.compiled import njit
from omicsieve.core.outcome import Outcome

# One machine word marks a node's occupied bins, so a split needs no sort and visits no empty bin.
_BINS = 64
_SMALLEST_REGRESSION_LEAF = 3
# One integer holds a count in its low bits and a sum of responses above, so one addition does both.
_COUNT_BITS, _SUM_BITS = 24, 38
_COUNT = (1 << _COUNT_BITS) - 1
_U = np.uint64
leading_zeros: Any = numbers.leading_zeros
trailing_zeros: Any = numbers.trailing_zeros


class _Work(NamedTuple):
    """Arrays that every tree reuses."""

    rows: np.ndarray
    """The drawn training rows at the front, and the test rows at the back, sorted into nodes."""
    counts: np.ndarray
    tallies: np.ndarray
    """Outputs by rows: each one's count, with its response times that count."""
    totals: np.ndarray
    histogram: np.ndarray
    """Outputs by bins, and a last column for all bins left of a cut. Zero between uses."""
    features: np.ndarray
    picks: np.ndarray
    nodes: np.ndarray
    """Those that wait: a span of training rows, a span of test rows, and a seed."""


def predict_forest(
    train_x: np.ndarray, outcome: Outcome, test_x: np.ndarray, seed: int, *, trees: int = 200
) -> np.ndarray:
    """Average bootstrapped trees that try √p features per split."""
    n, n_features = train_x.shape
    columns = np.ascontiguousarray(np.vstack([train_x, test_x]).T, dtype=np.float32)
    bins = _bin_columns(columns, np.sort(columns[:, :n], axis=1))
    responses = outcome.responses()
    lowest, span = responses.min(), float(np.ptp(responses)) or 1.0
    steps = 2 ** (_SUM_BITS - n.bit_length())
    whole = np.ascontiguousarray(np.rint((responses.T - lowest) / span * steps), dtype=np.int64)
    work = _Work(
        np.arange(len(bins.T), dtype=np.uint32),
        np.zeros(n, np.int64),
        np.zeros_like(whole),
        np.zeros(len(whole), np.int64),
        np.zeros((len(whole), _BINS + 1), np.int64),
        np.arange(n_features, dtype=np.uint32),
        np.zeros(n_features, np.uint32),
        np.zeros((n + 1, 5), np.int64),
    )
    smallest_leaf = 1 if outcome.has_classes else _SMALLEST_REGRESSION_LEAF
    seeds = np.random.default_rng(seed).integers(2**63, size=trees)
    sums = np.zeros((len(test_x), len(whole)))
    _grow_trees(bins, whole, seeds, int(n_features**0.5), smallest_leaf, work, sums)
    means = lowest + sums / (trees * steps) * span
    return means if outcome.type == "multiclass" else means[:, 0]


@njit(cache=True)
def _bin_columns(columns: np.ndarray, sorted_training: np.ndarray) -> np.ndarray:
    """Cut each feature midway between its distinct training values, at evenly spaced ranks."""
    bins = np.empty(columns.shape, np.uint8)
    edges = np.empty(_BINS)
    for feature in range(len(columns)):
        distinct, n_distinct = sorted_training[feature], 1
        for value in distinct:
            if value > distinct[n_distinct - 1]:
                distinct[n_distinct] = value
                n_distinct += 1
        n_bins = min(n_distinct, _BINS)
        for edge in range(1, _BINS):
            edges[edge] = np.inf
            if edge < n_bins:
                rank = edge * n_distinct // n_bins
                edges[edge] = 0.5 * distinct[rank - 1] + 0.5 * distinct[rank]
        for row in range(columns.shape[1]):
            position, step = 0, _BINS // 2
            while step:
                position += step * (columns[feature, row] > edges[position + step])
                step //= 2
            bins[feature, row] = position
    return bins


# These functions allocate nothing. Counting references to their arrays would double their time.
_compiled = njit(cache=True, error_model="numpy", _nrt=False)
_inlined = njit(cache=True, error_model="numpy", _nrt=False, forceinline=True)


@_compiled
def _grow_trees(
    bins: np.ndarray,
    responses: np.ndarray,
    seeds: np.ndarray,
    n_tried: int,
    smallest_leaf: int,
    work: _Work,
    sums: np.ndarray,
) -> None:
    """Grow trees on the first rows of `bins`, and add their predictions for the rest to `sums`."""
    (n_outputs, n), nodes = responses.shape, work.nodes
    for seed in seeds:
        _put(nodes[0], 0, _bootstrap(seed, responses, work), n, len(work.rows), _draw(seed, n))
        n_waiting = 1
        while n_waiting:
            n_waiting -= 1
            start, end, test_start, test_end, own = nodes[n_waiting]
            training, test = work.rows[start:end], work.rows[test_start:test_end]
            if not len(test):
                continue
            is_mixed = _sum_node(training, responses, work)
            size, feature, cut = work.totals[0] & _COUNT, -1, 0
            if is_mixed and size >= 2 * smallest_leaf:
                feature, cut = _best_split(bins, training, own, n_tried, smallest_leaf, work)
            if feature < 0:
                for output in range(n_outputs):
                    mean = (work.totals[output] >> _COUNT_BITS) / size
                    for row in test:
                        sums[row - n, output] += mean
                continue
            middle = start + _partition(training, bins[feature], cut)
            test_middle = test_start + _partition(test, bins[feature], cut)
            _put(nodes[n_waiting], start, middle, test_start, test_middle, _draw(own, -2))
            _put(nodes[n_waiting + 1], middle, end, test_middle, test_end, _draw(own, -3))
            n_waiting += 2


@_inlined
def _put(node: np.ndarray, start: int, end: int, test_start: int, test_end: int, seed: int) -> None:
    node[0], node[1], node[2], node[3], node[4] = start, end, test_start, test_end, seed


@_inlined
def _draw(seed: int, number: int) -> Any:
    """Return one of a seed's random words, by SplitMix64 (Steele, Lea and Flood, 2014)."""
    word = _U(seed) + _U(number + 1) * _U(0x9E3779B97F4A7C15)
    word = (word ^ word >> _U(30)) * _U(0xBF58476D1CE4E5B9)
    word = (word ^ word >> _U(27)) * _U(0x94D049BB133111EB)
    return np.int64(word ^ word >> _U(31))


@_inlined
def _below(limit: int, word: int) -> Any:
    return (word & 0xFFFFFFFF) * limit >> 32


@_compiled
def _bootstrap(seed: int, responses: np.ndarray, work: _Work) -> int:
    """Draw each row's count, list the drawn rows at the front, and return their number."""
    counts, n_drawn = work.counts, 0
    for number in range(len(counts)):
        counts[_below(len(counts), _draw(seed, number))] += 1
    for row in range(len(counts)):
        work.rows[n_drawn] = row
        n_drawn += counts[row] > 0
        for output in range(len(responses)):
            work.tallies[output, row] = counts[row] * (responses[output, row] << _COUNT_BITS | 1)
        counts[row] = 0
    return n_drawn


@_inlined
def _sum_node(rows: np.ndarray, responses: np.ndarray, work: _Work) -> bool:
    """Fill in the totals, and say whether the node's responses differ."""
    differences = 0
    for output in range(len(responses)):
        total, first = 0, responses[output, rows[0]]
        for at in range(len(rows)):
            total += work.tallies[output, rows[_U(at)]]
            differences |= responses[output, rows[_U(at)]] ^ first
        work.totals[output] = total
    return differences != 0


@_inlined
def _best_split(
    bins: np.ndarray, rows: np.ndarray, seed: int, n_tried: int, smallest_leaf: int, work: _Work
) -> tuple[int, int]:
    """Return a feature, or -1, and the last bin on its left. Try more features if none can cut."""
    features, picks, n_outputs = work.features, work.picks, len(work.totals)
    best_gain, best_feature, best_cut, tried = -1.0, -1, 0, 0
    while tried < len(features) and (tried < n_tried or best_feature < 0):
        picks[tried] = pick = _U(tried + _below(len(features) - tried, _draw(seed, tried)))
        feature = features[pick]
        features[pick] = features[tried]
        tried += 1
        # With the number written out, the compiler drops the loops over outputs.
        if n_outputs == 1:
            gain, cut = _best_cut(bins[feature], rows, 1, smallest_leaf, work)
        else:
            gain, cut = _best_cut(bins[feature], rows, n_outputs, smallest_leaf, work)
        if gain > best_gain:
            best_gain, best_feature, best_cut = gain, int(feature), cut
    for at in range(tried):
        features[picks[at]] = picks[at]
    return best_feature, best_cut


@_inlined
def _best_cut(
    levels: np.ndarray, rows: np.ndarray, n_outputs: int, smallest_leaf: int, work: _Work
) -> tuple[float, int]:
    """Return a feature's best gain, or -1, and the last bin on its left."""
    histogram, totals = work.histogram, work.totals
    occupied, size = 0, totals[0] & _COUNT
    for at in range(len(rows)):
        row = rows[_U(at)]
        level = levels[row]
        occupied |= 1 << level
        for output in range(n_outputs):
            histogram[output, level] += work.tallies[output, row]
    best_gain, best_rest, rest, first = -1.0, 0, occupied, 0
    while rest:
        lowest = _U(trailing_zeros(rest))
        rest &= rest - 1
        first += histogram[0, lowest]
        n_left, contrast = first & _COUNT, 0.0
        for output in range(n_outputs):
            if output:
                histogram[output, _BINS] += histogram[output, lowest]
            left = histogram[output, _BINS] if output else first
            histogram[output, lowest] = 0
            difference = (left >> _COUNT_BITS) * size - (totals[output] >> _COUNT_BITS) * n_left
            contrast += float(difference) ** 2
        gain = contrast / (n_left * (size - n_left))
        gain = gain if min(n_left, size - n_left) >= smallest_leaf else -1.0
        best_rest = rest if gain > best_gain else best_rest
        best_gain = gain if gain > best_gain else best_gain
    for output in range(1, n_outputs):
        histogram[output, _BINS] = 0
    last_left = _BINS - 1 - leading_zeros(occupied ^ best_rest)
    return best_gain, (last_left + trailing_zeros(best_rest) - 1) // 2


@_inlined
def _partition(rows: np.ndarray, levels: np.ndarray, cut: int) -> int:
    """Move the rows at or below the cut to the front, and count them."""
    n_front = 0
    for at in range(len(rows)):
        row = rows[_U(at)]
        rows[_U(at)], rows[_U(n_front)] = rows[_U(n_front)], row
        n_front += levels[row] <= cut
    return n_front
