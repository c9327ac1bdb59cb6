"""Likely neighbours among many vectors, from the signs of random projections (Charikar, 2002).

Two vectors at an angle θ differ in a share θ/π of those signs, and counting them costs far less
than an inner product. In each of several rounds the vectors are sorted by a few of their signs,
and each is compared with a fixed number of those beside it. So the time is linear in their number.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from scipy.fft import dct, next_fast_len

from omicsieve.core.compiled import njit

_WORDS = 8
_BITS = 64 * _WORDS
_BLOCK = 64
"""Vectors that are compared at once: one for each bit of a mask."""
_BLOCKS_BESIDE = 4
_FEWEST_ROUNDS, _MOST_ROUNDS = 64, 256
_KEY_BITS = 16
_SPARE_DEVIATIONS = 2.5
_CHUNK_VALUES = 2**17
_ROW_BITS = 32
"""An entry of a list holds a distance, and below it this many bits for the other vector."""


def likely_neighbours(vectors: np.ndarray, count: int, floor: float, earlier: bool) -> np.ndarray:
    """Return up to `count` rows for each row, whose cosine with it may reach ±`floor`, and then -1.

    With `earlier`, these are rows above it. Otherwise the order of the rows changes nothing.
    """
    rng = np.random.default_rng(0)
    words, tie_breaks = _sketch(vectors, rng)
    # Ties follow this order, which comes from the values alone.
    rows = np.lexsort((tie_breaks, words[:, 0]))
    words = words[rows]
    share = np.arccos(floor) / np.pi
    too_far = int(_BITS * share + _SPARE_DEVIATIONS * np.sqrt(_BITS * share * (1 - share))) + 1
    lists = np.full((len(rows), count), too_far << _ROW_BITS)
    limits = np.full(len(rows), too_far, dtype=np.int16)
    ranks = rows if earlier else np.zeros_like(rows)
    # Longer vectors reveal weaker links, which need more rounds, and all else costs more too.
    rounds = int(np.clip(vectors.shape[1] // 2, _FEWEST_ROUNDS, _MOST_ROUNDS))
    if len(rows) <= 2 * rounds * _BLOCKS_BESIDE * _BLOCK:
        _compare(words, np.arange(len(rows)), len(rows), ranks, lists, limits)
    else:
        by_word = np.ascontiguousarray(words.T)
        for _ in range(rounds):
            keys = _keys(by_word, rng.choice(_BITS, _KEY_BITS + 1, replace=False))
            _compare(words, np.argsort(keys, kind="stable"), _BLOCKS_BESIDE, ranks, lists, limits)
    found = np.where(lists >> _ROW_BITS < too_far, rows[lists & (2**_ROW_BITS - 1)], -1)
    return found[np.argsort(rows)]


def _sketch(vectors: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return the packed signs of each row's projections, and the first projection itself.

    A cosine transform of shuffled entries with random signs is a cheap random rotation.
    """
    length = vectors.shape[1]
    size = next_fast_len(max(length, _BITS), real=True)
    sources = rng.permutation(size)
    signs = rng.choice(np.array([-1, 1], dtype=np.float32), size) * (sources < length)
    packed, first = np.empty((len(vectors), _BITS // 8), np.uint8), np.empty(len(vectors))
    step = max(_CHUNK_VALUES // size, 8)
    for start in range(0, len(vectors), step):
        shuffled = vectors[start : start + step].take(sources, axis=1, mode="clip")
        shuffled *= signs
        projections = dct(shuffled, overwrite_x=True)[:, :_BITS]
        packed[start : start + step] = np.packbits(projections > 0, axis=1)
        first[start : start + step] = projections[:, 0]
    return packed.view(np.int64), first


@njit(cache=True)
def _keys(by_word: np.ndarray, bits: np.ndarray) -> np.ndarray:
    """Say which of these signs agree with the first, so that a vector and its negative meet."""
    keys = np.zeros(by_word.shape[1], dtype=np.uint16)
    first, first_shift = by_word[bits[0] // 64], bits[0] % 64
    for bit in bits[1:]:
        word, shift = by_word[bit // 64], bit % 64
        for row in range(len(keys)):
            keys[row] = 2 * keys[row] + ((word[row] >> shift ^ first[row] >> first_shift) & 1)
    return keys


def _population_count(_context: Any, _word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, words: builder.ctpop(words[0])


_count_ones: Any = intrinsic(_population_count)


@njit(cache=True)
def _compare(
    words: np.ndarray,
    order: np.ndarray,
    blocks_beside: int,
    ranks: np.ndarray,
    lists: np.ndarray,
    limits: np.ndarray,
) -> None:
    """Offer the pairs that lie close in `order` to each member whose rank is not the lower.

    `limits` has the largest distance that each list still takes.
    """
    n_blocks = -(-len(order) // _BLOCK)
    kept = min(blocks_beside + 1, n_blocks)
    blocks = np.zeros((kept, _WORDS * _BLOCK), dtype=np.int64)
    block_limits = np.zeros((kept, _BLOCK), dtype=np.int64)
    distances = np.empty(_BLOCK, dtype=np.int64)
    for newest in range(n_blocks):
        members = order[newest * _BLOCK : (newest + 1) * _BLOCK]
        own, own_limits = blocks[newest % kept], block_limits[newest % kept]
        for place, member in enumerate(members):
            own_limits[place] = limits[member]
            for word in range(_WORDS):
                own[word * _BLOCK + place] = words[member, word]
        for older in range(max(newest - blocks_beside, 0), newest + 1):
            block, their_limits = blocks[older % kept], block_limits[older % kept]
            for place in range(len(members)):
                close = _close(own, place, own_limits[place], block, their_limits, distances)
                if older == newest:
                    close &= (1 << place) - 1
                while close:
                    at = _count_ones(~close & (close - 1))
                    close &= close - 1
                    one, other = members[place], order[older * _BLOCK + at]
                    if distances[at] <= own_limits[place] and ranks[one] >= ranks[other]:
                        own_limits[place] = limits[one] = _offer(lists, one, other, distances[at])
                    if distances[at] <= their_limits[at] and ranks[other] >= ranks[one]:
                        their_limits[at] = limits[other] = _offer(lists, other, one, distances[at])


@njit(cache=True, inline="always")
def _close(
    own: np.ndarray,
    place: int,
    limit: int,
    block: np.ndarray,
    limits: np.ndarray,
    distances: np.ndarray,
) -> int:
    """Fill in one vector's distances to a block. Return a mask of those within either limit."""
    close = 0
    for at in range(_BLOCK):
        differing = 0
        for word in range(_WORDS):
            differing += _count_ones(
                own[np.uint64(word * _BLOCK + place)] ^ block[word * _BLOCK + at]
            )
        distances[at] = distance = min(differing, _BITS - differing)
        close |= int(distance <= max(limit, limits[at])) << at
    return close


@njit(cache=True, inline="always")
def _offer(lists: np.ndarray, owner: int, other: int, distance: int) -> int:
    """Insert an entry in order, unless the list has it. Return the last entry's distance."""
    entry, last = distance << _ROW_BITS | other, lists.shape[1] - 1
    rank, is_new = 0, True
    for place in range(last + 1):
        rank += lists[owner, place] < entry
        is_new &= lists[owner, place] != entry
    if is_new and rank <= last:
        for place in range(last, rank, -1):
            lists[owner, place] = lists[owner, place - 1]
        lists[owner, rank] = entry
    return lists[owner, last] >> _ROW_BITS
