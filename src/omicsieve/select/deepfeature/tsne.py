"""t-SNE with Barnes-Hut repulsion (van der Maaten, 2014).

The points of one leaf of the tree share one walk through it. Their forces are then a plain loop
over a list of masses, which the processor runs many at a time.
"""

import numpy as np
from scipy.sparse import csr_array

from omicsieve.core.compiled import njit
from omicsieve.select.deepfeature.neighbours import nearest
from omicsieve.select.deepfeature.settings import Distance

_PERPLEXITY = 30.0
_LEAF = 32
_THETA = 0.6
_STEPS_PER_TREE = 10
# Exaggeration, momentum and steps. The rate is n over the exaggeration (Belkina et al., 2019).
_PHASES = ((12.0, 0.5, 100), (1.0, 0.8, 300))
_LONGEST_STEP = 5.0


def tsne(points: np.ndarray, distance: Distance, start: np.ndarray) -> np.ndarray:
    """Embed rows in two dimensions, from a start whose scale does not matter."""
    links = affinities(points, distance)
    n = len(points)
    y = (start * 1e-4 / start.std()).astype(np.float32)
    gains, velocity = np.ones_like(y), np.zeros_like(y)
    for exaggeration, momentum, steps in _PHASES:
        for step in range(steps):
            if step % _STEPS_PER_TREE == 0:
                order = tree_order(y)
            gradient = exaggeration * _attraction(y, links.indptr, links.indices, links.data)
            gradient -= repulsion(y, order)
            gains = np.where(gradient * velocity < 0, gains + 0.2, np.maximum(0.8 * gains, 0.01))
            velocity = momentum * velocity - n / exaggeration * gains * gradient
            y += np.clip(velocity, -_LONGEST_STEP, _LONGEST_STEP, out=velocity)
    return y.astype(np.float64)


def affinities(points: np.ndarray, distance: Distance) -> csr_array:
    """Return the symmetric probabilities of being neighbours, which sum to 1."""
    n = len(points)
    perplexity = min(_PERPLEXITY, max(1.0, (n - 1) / 3))
    count = min(n - 1, int(3 * perplexity))
    neighbours, distances = nearest(points, count, distance)
    excess = distances**2 - distances[:, :1] ** 2
    excess = (excess / np.maximum(excess[:, -1:], 1e-30)).astype(np.float32)
    # Bisect each row's log precision until its entropy is that of the perplexity.
    log_precision = np.zeros((n, 1), np.float32)
    for halving in range(16):
        energy = np.minimum(excess * np.exp(log_precision), 60)
        weights = np.exp(-energy)
        total = weights.sum(axis=1, keepdims=True)
        entropy = np.log(total) + (weights * energy).sum(axis=1, keepdims=True) / total
        log_precision += np.sign(entropy - np.log(perplexity)) * 8 / 2**halving
    bounds = np.arange(n + 1, dtype=np.int32) * count
    given = csr_array(((weights / total / (2 * n)).ravel(), neighbours.ravel(), bounds), (n, n))
    return given + given.T


def _depth(n: int) -> int:
    return max(0, int(np.ceil(np.log2(n / _LEAF))))


def tree_order(y: np.ndarray) -> np.ndarray:
    """Order points so that each half, quarter, eighth... of the list lies close together."""
    n, order = len(y), np.arange(len(y))
    for level in range(_depth(n)):
        bounds = np.arange(2**level + 1) * n >> level
        node, placed = np.repeat(np.arange(2**level), np.diff(bounds)), y[order]
        extent = np.maximum.reduceat(placed, bounds[:-1]) - np.minimum.reduceat(placed, bounds[:-1])
        along = placed[np.arange(n), extent.argmax(axis=1)[node]]
        order = order[np.argsort(node * (2.0 * float(extent.max()) + 1e-9) + along)]
    return order


def repulsion(y: np.ndarray, order: np.ndarray) -> np.ndarray:
    forces = np.empty_like(y)
    forces[order] = _repulsion(y[order], _nodes(y[order], _depth(len(y))), _depth(len(y)))
    return forces


@njit(cache=True, fastmath=True, error_model="numpy")
def _attraction(
    y: np.ndarray, bounds: np.ndarray, neighbours: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    forces = np.empty_like(y)
    for point in range(len(y)):
        pull_u = pull_v = np.float32(0)
        for link in range(np.uint64(bounds[point]), np.uint64(bounds[point + 1])):
            other = np.uint64(neighbours[link])
            du, dv = y[point, 0] - y[other, 0], y[point, 1] - y[other, 1]
            pull = weights[link] / (np.float32(1) + du * du + dv * dv)
            pull_u += pull * du
            pull_v += pull * dv
        forces[point, 0], forces[point, 1] = pull_u, pull_v
    return forces


@njit(cache=True)
def _nodes(y: np.ndarray, depth: int) -> np.ndarray:
    """Return each node's centre, bounding box and mass. Node k has children 2k and 2k + 1."""
    nodes = np.zeros((2 << depth, 7), np.float32)
    for level in range(depth + 1):
        for part in range(1 << level):
            start, end = part * len(y) >> level, (part + 1) * len(y) >> level
            node = (1 << level) + part
            for axis in range(2):
                total, low, high = 0.0, y[start, axis], y[start, axis]
                for point in range(start, end):
                    total += y[point, axis]
                    low, high = min(low, y[point, axis]), max(high, y[point, axis])
                nodes[node, axis] = total / (end - start)
                nodes[node, 2 + axis], nodes[node, 4 + axis] = low, high
            nodes[node, 6] = end - start
    return nodes


@njit(cache=True, fastmath=True, error_model="numpy")
def _repulsion(y: np.ndarray, nodes: np.ndarray, depth: int) -> np.ndarray:
    n, n_leaves = len(y), 1 << depth
    forces, total = np.empty_like(y), -float(n)
    us, vs, masses = np.empty(n, np.float32), np.empty(n, np.float32), np.empty(n, np.float32)
    waiting = np.empty(depth + 2, np.int64)
    for leaf in range(n_leaves):
        own, n_masses, n_waiting = n_leaves + leaf, 0, 1
        waiting[0] = 1
        while n_waiting:
            n_waiting -= 1
            node = waiting[n_waiting]
            gap = width = 0.0
            for axis in range(2):
                centre = nodes[node, axis]
                gap += max(nodes[own, 2 + axis] - centre, centre - nodes[own, 4 + axis], 0.0) ** 2
                width += (nodes[node, 4 + axis] - nodes[node, 2 + axis]) ** 2
            # The kernel is flat within a distance of 1, so a tiny node is one mass even up close.
            if width < _THETA**2 * (gap + 0.1):
                us[n_masses], vs[n_masses] = nodes[node, 0], nodes[node, 1]
                masses[n_masses] = nodes[node, 6]
                n_masses += 1
            elif node >= n_leaves:
                part = node - n_leaves
                for point in range(part * n >> depth, (part + 1) * n >> depth):
                    us[n_masses], vs[n_masses], masses[n_masses] = y[point, 0], y[point, 1], 1
                    n_masses += 1
            else:
                waiting[n_waiting], waiting[n_waiting + 1] = 2 * node, 2 * node + 1
                n_waiting += 2
        for point in range(leaf * n >> depth, (leaf + 1) * n >> depth):
            push_u = push_v = closeness = np.float32(0)
            for other in range(n_masses):
                du, dv = y[point, 0] - us[other], y[point, 1] - vs[other]
                kernel = np.float32(1) / (np.float32(1) + du * du + dv * dv)
                weight = masses[other] * kernel
                closeness += weight
                push_u += weight * kernel * du
                push_v += weight * kernel * dv
            forces[point, 0], forces[point, 1] = push_u, push_v
            total += float(closeness)
    for point in range(n):
        forces[point, 0] /= total
        forces[point, 1] /= total
    return forces
