"""A compiled Metropolis-Hastings walk over sparse models.

A model is a list of terms, each a column or a product of two, with a sign. Its coefficients are
integrated out by Laplace's method. A step drops one term, or none, and proposes a replacement from
all columns at once, by the quadratic approximation at the current mode. No guarantee rests on the
walk being exact, only on its treating all columns alike.

numba's cache does not notice edits to a callee in another file. So the walk is all in this file,
and an edit to `decay` needs `linear.py` touched too.
"""

from typing import Any, NamedTuple

import numpy as np

from omicsieve.core.compiled import njit
from omicsieve.select.knockoffs.bayes.products import (
    COMPILED,
    INNER,
    fill_lower_products,
    products_and_squares,
)
from omicsieve.select.knockoffs.bayes.response import Response

_F = np.float32
NONE = -1
MOST_PAIRS = 15
"""A curved outcome would recruit hundreds of products of the same few features."""

_FREE_PRECISION = 1e-3
_FAILED = -1e9
_MAIN_BIRTH, _PAIR_BIRTH, _RESCALE = 0.2, 0.08, 0.15
_REDRAW = 1 - _MAIN_BIRTH - _PAIR_BIRTH - _RESCALE
_CLEAR_GAIN = 4.0
_LEAST_SPREAD, _LARGEST_SIZE = 0.25, 12.0


class Columns(NamedTuple):
    values: np.ndarray
    """Columns by rows, float32."""
    feature: np.ndarray
    share: np.ndarray
    """The prior probability that the column is real, over the number of features."""


class Model(NamedTuple):
    terms: np.ndarray
    """One row per term: its column, its partner column or NONE, and its sign."""
    coefficients: np.ndarray
    """Of the free columns, then of the terms."""
    size: float
    """The root mean square of an effect."""
    spread: float
    """The deviation of an effect about ± its mean, over `size`. At 1 the slab is normal."""


class Fit(NamedTuple):
    design: np.ndarray
    residuals: np.ndarray
    weights: np.ndarray
    root: np.ndarray
    """The lower Cholesky factor of the Hessian."""
    evidence: float


@njit(**INNER)
def decay(x: np.float32) -> np.float32:
    """exp(−x) for x ≥ 0. Unlike the library's, this form vectorises."""
    t = min(x, _F(60)) * _F(1 / 32)
    e = _F(1) / (_F(1) + t * (_F(1) + t * (_F(1 / 2) + t * (_F(1 / 6) + t * _F(1 / 24)))))
    e *= e
    e *= e
    e *= e
    e *= e
    return e * e


@njit(**INNER)
def _likelihood(
    response: Response, predictor: np.ndarray, residuals: np.ndarray, weights: np.ndarray
) -> np.float32:
    below, above = response.below, response.above
    total = _F(0)
    for i in range(len(predictor)):
        eta, count = predictor[i], below[i] + above[i]
        e = decay(abs(eta))
        z = e / (_F(2) + e)
        zz = z * z
        log1p = z * (_F(2) + zz * (_F(2 / 3) + zz * (_F(2 / 5) + zz * (_F(2 / 7) + zz * _F(0.24)))))
        larger = _F(1) / (_F(1) + e)
        total += below[i] * eta - count * max(eta, _F(0)) - count * log1p
        residuals[i] = below[i] - count * (larger if eta > 0 else e * larger)
        weights[i] = count * max(e * larger * larger, _F(1e-7))
    return total


@njit(**INNER)
def _weighted(design: np.ndarray, weights: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Return the design's columns times the weights, and then the residuals."""
    m, n = design.shape
    weighted = np.empty((m + 1, n), _F)
    for a in range(m):
        for i in range(n):
            weighted[a, i] = design[a, i] * weights[i]
    for i in range(n):
        weighted[m, i] = residuals[i]
    return weighted


@njit(**INNER)
def _design(values: np.ndarray, free: np.ndarray, terms: np.ndarray) -> np.ndarray:
    n_free, n = free.shape
    design = np.empty((n_free + len(terms), n), _F)
    for a in range(len(design)):
        source = free[a] if a < n_free else values[terms[a - n_free, 0]]
        for i in range(n):
            design[a, i] = source[i]
        if a >= n_free and terms[a - n_free, 1] != NONE:
            partner = values[terms[a - n_free, 1]]
            for i in range(n):
                design[a, i] *= partner[i]
    return design


@njit(**INNER)
def _slab(model: Model) -> tuple[float, float]:
    """Return the mean size of an effect, and its precision."""
    return model.size * np.sqrt(1 - model.spread**2), (model.size * model.spread) ** -2.0


@njit(**COMPILED)
def fit_model(values: np.ndarray, response: Response, model: Model) -> Fit:
    """Move the model's coefficients to their mode by Newton's method, and weigh its evidence."""
    design = _design(values, response.free, model.terms)
    (m, n), n_free, beta = design.shape, len(response.free), model.coefficients
    slab_mean, slab_precision = _slab(model)
    predictor, residuals, weights = np.empty(n, _F), np.empty(n, _F), np.empty(n, _F)
    root, step, pull, reciprocals = np.zeros((m, m)), np.zeros(m), np.zeros(m), np.zeros(m)
    products, best = np.empty((m + 1, m), _F), -1e30
    for _ in range(40):
        for i in range(n):
            predictor[i] = 0
        height = response.n_exact * np.log(max(beta[0], 1e-30))
        for a in range(m):
            coefficient = _F(beta[a])
            for i in range(n):
                predictor[i] += coefficient * design[a, i]
            gap = beta[a] if a < n_free else beta[a] - slab_mean * model.terms[a - n_free, 2]
            pull[a] = gap * (_FREE_PRECISION if a < n_free else slab_precision)
            height -= gap * pull[a] / 2
        height += _likelihood(response, predictor, residuals, weights)
        if height < best - 0.01:
            for a in range(m):
                step[a] /= 2
                beta[a] -= step[a]
            continue
        best = height
        fill_lower_products(_weighted(design, weights, residuals), design, products)
        decrement = 0.0
        for a in range(m):
            for b in range(a + 1):
                total = np.float64(products[a, b])
                for c in range(b):
                    total -= root[a, c] * root[b, c]
                if b < a:
                    root[a, b] = total * reciprocals[b]
            curvature = _FREE_PRECISION if a < n_free else slab_precision
            slope = products[m, a] - pull[a]
            if a == 0 and response.n_exact > 0:
                curvature += response.n_exact / max(beta[0], 1e-3) ** 2
                slope += response.n_exact / max(beta[0], 1e-3)
            root[a, a] = np.sqrt(max(total, 0.0) + curvature)
            reciprocals[a] = 1 / root[a, a]
            for c in range(a):
                slope -= root[a, c] * step[c]
            step[a] = slope * reciprocals[a]
            decrement += step[a] ** 2
        if decrement < 0.1:
            evidence = height + (m - n_free) * np.log(slab_precision) / 2
            for a in range(m):
                evidence -= np.log(root[a, a])
            return Fit(design, residuals, weights, root, evidence + decrement / 2)
        for a in range(m - 1, -1, -1):
            step[a] *= reciprocals[a]
            for c in range(a):
                step[c] -= root[a, c] * step[a]
            beta[a] += step[a]
    return Fit(design, residuals, weights, root, _FAILED)


class Scan(NamedTuple):
    """Each column as a new term, in the quadratic approximation."""

    inverse_root: np.ndarray
    projections: np.ndarray
    """The columns in the coordinates of `Fit.root`, and in the last row their slopes."""
    curvatures: np.ndarray


@njit(**INNER)
def _scan(values: np.ndarray, fit: Fit, partner: int) -> Scan:
    (m, n), p = fit.design.shape, len(values)
    inverse = np.zeros((m + 1, m + 1), _F)
    for a in range(m + 1):
        inverse[a, a] = 1
    for a in range(m):
        for c in range(a):
            factor = _F(fit.root[a, c])
            for b in range(m):
                inverse[a, b] -= factor * inverse[c, b]
        for b in range(m):
            inverse[a, b] /= fit.root[a, a]
    weights, residuals = np.empty((2, n), _F), np.empty(n, _F)
    factors = values[max(partner, 0)]
    for i in range(n):
        factor = _F(1) if partner == NONE else factors[i]
        weights[1, i], residuals[i] = fit.weights[i] * factor, fit.residuals[i] * factor
        weights[0, i] = weights[1, i] * factor
    probes = _weighted(fit.design, weights[1], residuals)
    # Downwards, so that each row still finds those above it unchanged.
    for a in range(m - 1, -1, -1):
        row, factor = probes[a], inverse[a, a]
        for i in range(n):
            row[i] *= factor
        for c in range(a):
            factor = inverse[a, c]
            for i in range(n):
                row[i] += factor * probes[c, i]
    projections, curvatures = products_and_squares(probes, weights, values)
    for a in range(m):
        for j in range(p):
            curvatures[j] -= projections[a, j] * projections[a, j]
    return Scan(inverse, projections, curvatures)


class Offer(NamedTuple):
    """The columns that could fill one slot of the model."""

    chances: np.ndarray
    """Sums to 1 with `empty_chance`."""
    empty_chance: float
    slopes: np.ndarray
    curvatures: np.ndarray


@njit(**INNER)
def _offer(columns: Columns, model: Model, scan: Scan, slot: int, partner: int) -> Offer:
    """Weigh each column, times the partner if any, in place of a term or in the slot after them."""
    terms, m, p = model.terms, len(model.coefficients), len(columns.values)
    overlap, shift, precision = np.zeros(p, _F), _F(0), _F(0)
    if slot < len(terms):
        a, variance = m - len(terms) + slot, 0.0
        for c in range(a, m):
            factor = scan.inverse_root[c, a]
            variance += factor**2
            for j in range(p):
                overlap[j] += factor * scan.projections[c, j]
        shift, precision = _F(model.coefficients[a] / variance), _F(1 / variance)
    mean, tightness = _slab(model)
    pull, tight, offset = _F(mean * tightness), _F(tightness), _F(mean**2 * tightness / 2)
    slopes, curvatures = np.empty(p, _F), np.empty(p, _F)
    heights, chances = np.empty(p, _F), np.empty(p, _F)
    for j in range(p):
        slopes[j] = scan.projections[m, j] + overlap[j] * shift
        curvatures[j] = max(scan.curvatures[j], _F(0)) + overlap[j] * overlap[j] * precision + tight
    for j in range(p):
        slope, variance32 = abs(slopes[j]), _F(1) / curvatures[j]
        heights[j] = (slope + pull) * (slope + pull) * variance32 * _F(0.5) - offset
        both_signs = _F(1) + decay(_F(2) * slope * pull * variance32)
        chances[j] = columns.share[j] * np.sqrt(tight * variance32) * both_signs * _F(0.5)

    n_others, n_alike, feature = 0, 0, columns.feature
    for t in range(len(terms) + 1):
        taken = NONE
        if t == len(terms):
            taken = partner
        elif t != slot:
            n_others += 1
            n_alike += (terms[t, 1] == NONE) == (partner == NONE)
            if partner == NONE:
                taken = terms[t, 0] if terms[t, 1] == NONE else NONE
            elif terms[t, 1] != NONE:
                for side in range(2):
                    if feature[terms[t, side]] == feature[partner]:
                        taken = terms[t, 1 - side]
        if taken != NONE:
            # A feature has one real column, so its other columns cannot join the same term.
            j = taken
            while j > 0 and feature[j - 1] == feature[taken]:
                j -= 1
            while j < p and feature[j] == feature[taken]:
                heights[j], chances[j] = -1e30, 0
                j += 1
    # The prior odds of one more term, over the odds of choosing this move and its reverse.
    odds = _count_odds(n_alike) * _REDRAW / (n_others + 1)
    odds *= 1 / _MAIN_BIRTH if partner == NONE else columns.share[partner] * p / _PAIR_BIRTH
    top = _F(0)
    for j in range(p):
        top = max(top, heights[j])
    total = _F(0)
    for j in range(p):
        chances[j] *= decay(top - heights[j])
        total += chances[j]
    empty = np.exp(-np.float64(top)) / odds
    scale = _F(1 / max(total + empty, 1e-30))
    for j in range(p):
        chances[j] *= scale
    return Offer(chances, empty / (total + empty), slopes, curvatures)


@njit(**INNER)
def _count_odds(count: int) -> float:
    """The number of terms of each kind has prior probability ∝ 1 / (count + 1)²."""
    return (count + 1) * ((count + 1) / (count + 2)) ** 2


@njit(**INNER)
def _log_factor(model: Model, offer: Offer, column: int, sign: int) -> float:
    """The log Bayes factor that the offer assumed for this term."""
    mean, tightness = _slab(model)
    slope, curvature = offer.slopes[column] + sign * mean * tightness, offer.curvatures[column]
    return (slope**2 / curvature - mean**2 * tightness + np.log(tightness / curvature)) / 2


@njit(**INNER)
def _replaced(
    model: Model, scan: Scan, slot: int, column: int, partner: int, sign: int, effect: float
) -> Model:
    """Put the term, or NONE, in the slot, and predict how the other coefficients respond."""
    m, inverse = len(model.coefficients), scan.inverse_root
    n_free = m - len(model.terms)
    beta = np.empty(m)
    for a in range(m):
        beta[a] = model.coefficients[a]
    if column != NONE:
        for c in range(m):
            for a in range(c + 1):
                beta[a] -= inverse[c, a] * scan.projections[c, column] * effect
    if slot < len(model.terms):
        dropped, covariances = n_free + slot, np.zeros(m)
        for c in range(dropped, m):
            for a in range(c + 1):
                covariances[a] += inverse[c, a] * inverse[c, dropped]
        shift = beta[dropped] / covariances[dropped]
        for a in range(m):
            beta[a] -= covariances[a] * shift
    beta[0] = max(beta[0], model.coefficients[0] / 2)
    count = len(model.terms) - (slot < len(model.terms)) + (column != NONE)
    terms, coefficients = np.empty((count, 3), np.int64), np.empty(n_free + count)
    for a in range(n_free):
        coefficients[a] = beta[a]
    for t in range(count - (column != NONE)):
        source = t + (t >= slot)
        coefficients[n_free + t] = beta[n_free + source]
        for part in range(3):
            terms[t, part] = model.terms[source, part]
    if column != NONE:
        terms[-1, 0], terms[-1, 1], terms[-1, 2], coefficients[-1] = column, partner, sign, effect
    return Model(terms, coefficients, model.size, model.spread)


@njit(**INNER)
def _rescaled(model: Model, n_rows: int, u: float, v: float) -> tuple[Model, float]:
    """Propose another slab. Return the model, and the log of the ratio of the priors."""
    size = model.size * np.exp((u - 0.5) * (0.2 + 2 / (1 + len(model.terms))))
    spread = model.spread * np.exp(1.2 * (v - 0.5))
    if not (4 / np.sqrt(n_rows) < size < _LARGEST_SIZE):
        size = model.size
    if not (_LEAST_SPREAD < spread < 1):
        spread = model.spread
    coefficients = np.empty(len(model.coefficients))
    for a in range(len(coefficients)):
        coefficients[a] = model.coefficients[a] * (size / model.size) ** (1 - model.spread)
    log_ratio = (np.log(model.size) ** 2 - np.log(size) ** 2) / (2 * 1.5**2)
    return Model(model.terms, coefficients, size, spread), log_ratio


@njit(**COMPILED)
def renumbered(model: Model, positions: np.ndarray) -> Model:
    """Return a copy in which each column number is replaced by its entry in `positions`."""
    terms = model.terms.copy()
    for t in range(len(terms)):
        for side in range(1 + (terms[t, 1] != NONE)):
            terms[t, side] = positions[terms[t, side]]
    return Model(terms, model.coefficients.copy(), model.size, model.spread)


@njit(**COMPILED)
def within(pool: np.ndarray, columns: Columns, model: Model) -> tuple[Columns, Model]:
    """Keep only these columns, which include the model's."""
    (p, n), size = columns.values.shape, len(pool)
    kept = Columns(np.empty((size, n), _F), np.empty(size, np.int64), np.empty(size, _F))
    positions = np.empty(p, np.int64)
    for k in range(size):
        j = pool[k]
        positions[j], kept.feature[k], kept.share[k] = k, columns.feature[j], columns.share[j]
        for i in range(n):
            kept.values[k, i] = columns.values[j, i]
    return kept, renumbered(model, positions)


@njit(**COMPILED)
def with_pairs(
    columns: Columns, response: Response, model: Model, pairs: np.ndarray, most_terms: int
) -> Model:
    """Add each of these terms in turn, if it raises the posterior."""
    evidence, n_pairs = 0.0, 0
    for t in range(len(model.terms)):
        n_pairs += model.terms[t, 1] != NONE
    # The first pass weighs the model as it is, because each call of `fit_model` is compiled anew.
    for k in range(-1, len(pairs)):
        trial, log_odds = model, 0.0
        if k >= 0:
            if len(model.terms) >= most_terms or n_pairs >= MOST_PAIRS:
                break
            first, second = pairs[k, 0], pairs[k, 1]
            if columns.feature[first] == columns.feature[second]:
                continue
            trial = _extended(model, pairs[k])
            log_odds = np.log(_count_odds(n_pairs) * columns.share[first] * columns.share[second])
        trial_evidence = fit_model(columns.values, response, trial).evidence
        if k < 0 or trial_evidence + log_odds > evidence:
            model, evidence, n_pairs = trial, trial_evidence, n_pairs + (k >= 0)
    return model


@njit(**INNER)
def _extended(model: Model, term: np.ndarray) -> Model:
    count, m = len(model.terms), len(model.coefficients)
    terms, coefficients = np.empty((count + 1, 3), np.int64), np.zeros(m + 1)
    for t in range(count + 1):
        for part in range(3):
            terms[t, part] = model.terms[t, part] if t < count else term[part]
    for a in range(m):
        coefficients[a] = model.coefficients[a]
    return Model(terms, coefficients, model.size, model.spread)


@njit(**COMPILED)
def walk(
    columns: Columns, response: Response, model: Model, draws: np.ndarray, most_terms: int
) -> tuple[Model, Fit, np.ndarray]:
    """Take one step per row of five uniform draws. Also return each column's share of the steps."""
    values = columns.values
    fit = fit_model(values, response, model)
    # A literal here would make numba compile each callee twice.
    no_partner: Any = np.int64(NONE)
    # Each call of `_scan` would be compiled on its own, so there is one, and this stands in.
    main_scan, scanned = Scan(fit.design, fit.design, fit.weights), False
    visits = np.zeros(len(values))
    for step in range(len(draws)):
        move, u, v, w = draws[step, 0], draws[step, 1], draws[step, 2], draws[step, 3]
        terms, count = model.terms, len(model.terms)
        n_pairs = 0
        for t in range(count):
            n_pairs += terms[t, 1] != NONE
            for side in range(1 + (terms[t, 1] != NONE)):
                visits[terms[t, side]] += 1 / len(draws)
        if move < _RESCALE:
            proposal, log_ratio = _rescaled(model, values.shape[1], u, v)
        else:
            slot, current, partner = count, no_partner, no_partner
            if move < _RESCALE + _REDRAW:
                if count == 0:
                    continue
                slot = int(u * count)
                side = int(terms[slot, 1] != NONE and u * count - slot < 0.5)
                current, partner = terms[slot, side], terms[slot, 1 - side]
            elif count >= most_terms:
                continue
            elif move < _RESCALE + _REDRAW + _PAIR_BIRTH:
                if n_pairs >= MOST_PAIRS:
                    continue
                partner = int(u * len(values))
            scan = main_scan
            if partner != NONE or not scanned:
                scan = _scan(values, fit, partner)
                if partner == NONE:
                    main_scan, scanned = scan, True
            offer = _offer(columns, model, scan, slot, partner)
            sign: Any = np.int64(1)
            column, effect, log_ratio = no_partner, 0.0, 0.0
            for j in range(len(values)):
                v -= offer.chances[j]
                if v < 0:
                    column = j
                    break
            if column != NONE:
                mean, tightness = _slab(model)
                slope, curvature = offer.slopes[column], offer.curvatures[column]
                if 2 * w - 1 > np.tanh(slope * mean * tightness / curvature):
                    sign = -1
                effect = (slope + sign * mean * tightness) / curvature
                log_ratio -= _log_factor(model, offer, column, sign)
            if column == current and (column == NONE or sign == terms[slot, 2]):
                continue
            if current != NONE:
                log_ratio += _log_factor(model, offer, current, terms[slot, 2])
            if column != NONE:
                # The offer can overrate a strong effect, and the exact rule would never admit it.
                prior = columns.share[column] / (1 if current == NONE else columns.share[current])
                prior *= columns.share[partner] if current == NONE and partner != NONE else 1
                log_ratio = max(log_ratio, np.log(prior) - _CLEAR_GAIN)
            proposal = _replaced(model, scan, slot, column, partner, sign, effect)
        trial = fit_model(values, response, proposal)
        if np.log(draws[step, 4] + 1e-300) < trial.evidence - fit.evidence + log_ratio:
            model, fit, scanned = proposal, trial, False
    return model, fit, visits


@njit(**COMPILED)
def survey(columns: Columns, model: Model, fit: Fit, of_pairs: bool) -> np.ndarray:
    """Estimate each column's chance to be in a pair, or alone, from the models one step away."""
    terms = model.terms
    no_partner: Any = np.int64(NONE)
    chances = np.zeros(len(columns.values))
    scan, scanned = Scan(fit.design, fit.design, fit.weights), False
    for slot in range(len(terms) + 1):
        if of_pairs != (slot < len(terms) and terms[slot, 1] != NONE):
            continue
        weight = 1.0 if slot < len(terms) else (slot + 1) * _MAIN_BIRTH / _REDRAW
        for side in range(1 + of_pairs):
            partner = terms[slot, side] if of_pairs else no_partner
            if of_pairs or not scanned:
                scan, scanned = _scan(columns.values, fit, partner), True
            offer = _offer(columns, model, scan, slot, partner)
            for j in range(len(chances)):
                chances[j] += min(weight * offer.chances[j], 1.0)
    return chances
