"""Gaussian group knockoffs (Dai and Barber, 2016): S is block-diagonal, one block per group.

A whole group is then exchangeable with its copies, and correlation inside it costs no power.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import block_array, block_diag, csc_array, csr_array, diags_array, hstack

from omicsieve.select.groups.blocks import block_entropy, members_of
from omicsieve.select.groups.components import Rotation
from omicsieve.select.knockoffs.entropy import maximum_entropy
from omicsieve.select.knockoffs.gaussian import (
    GaussianLaw,
    dense_law,
    low_rank_law,
    suits_dense_law,
)
from omicsieve.select.knockoffs.marginals import restore_values
from omicsieve.select.knockoffs.model import FeatureModel, feature_model
from omicsieve.select.problem import TrainingSet
from omicsieve.stats.adjust import residuals, standardise

_MOST_PARENTS = 20
_RIDGE = 1e-4


@dataclass(frozen=True, eq=False)
class BlockSampler:
    """Feature knockoffs in coordinates that mix features only within groups."""

    law: GaussianLaw
    to_features: csr_array
    x: np.ndarray
    irregular: np.ndarray

    def draw(
        self, copies: int, rng: np.random.Generator, out: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return features by copies by rows, and the part that a feature's copies share."""
        drawn, centres = self.law.draw(copies, rng, out)
        # Most features are only scaled, which needs no second array.
        scales = self.to_features.diagonal()
        mixed = np.flatnonzero(np.diff(self.to_features.indptr) > (scales != 0))
        sources = np.unique(self.to_features[mixed].indices)
        mix = self.to_features[mixed][:, sources]
        for copy in range(copies):
            moved = mix @ drawn[sources, copy]
            drawn[:, copy] *= scales[:, None]
            drawn[mixed, copy] = moved
        centres = self.to_features @ centres
        restore_values(drawn, centres, self.x, self.irregular, rng)
        return drawn, centres


@dataclass(frozen=True, eq=False)
class RotatedSampler:
    """Knockoffs of a matrix in which some groups' components stand in place of features."""

    rotated: BlockSampler
    rotation: Rotation
    x: np.ndarray
    irregular: np.ndarray

    def draw(
        self, copies: int, rng: np.random.Generator, out: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        drawn, centres = self.rotated.draw(copies, rng, out)
        for copy in range(copies):
            drawn[:, copy] = self.rotation.undo(drawn[:, copy])
        centres = self.rotation.undo(centres)
        restore_values(drawn, centres, self.x, self.irregular, rng)
        return drawn, centres


def fit_group_sampler(
    training: TrainingSet, groups: np.ndarray, copies: int
) -> BlockSampler | RotatedSampler:
    """`groups` numbers each feature's group from 0, without gaps.

    Only the last fit to these rows is kept, as each is as large as the matrix.
    """
    last: dict[tuple[bytes, int], BlockSampler | RotatedSampler]
    last, key = training.fit_once("group sampler", dict), (groups.tobytes(), copies)
    if key not in last:
        last.clear()
        last[key] = _fit(training, groups, copies)
    return last[key]


def _fit(training: TrainingSet, groups: np.ndarray, copies: int) -> BlockSampler | RotatedSampler:
    model, p = feature_model(training), training.x.shape[1]
    if suits_dense_law(training):
        return BlockSampler(*_dense_law(model, groups, copies), training.x, model.irregular)
    rotation = Rotation.fit(training.x, model, groups)
    if not len(rotation.pivots):
        law, to_features = _sparse_law(model, training.x[:, :0], groups, copies)
        return BlockSampler(law, to_features, training.x, model.irregular)
    z = rotation.apply(training.x.T).T
    rest = np.setdiff1d(np.arange(p), rotation.pivots)
    # Part of a matrix needs no more factors than the whole. Spare ones would fit the components by
    # chance, and their copies would keep that fit.
    rest_model = feature_model(
        TrainingSet(standardise(z[:, rest]), training.covariates, training.seed),
        most_factors=model.factors.scores.shape[1],
    )
    order = np.concatenate([rest, rotation.pivots])
    law, to_ordered = _sparse_law(rest_model, z[:, rotation.pivots], groups[order], copies)
    scale = np.concatenate([z[:, rest].std(axis=0), np.ones(len(rotation.pivots), np.float32)])
    to_features = csr_array(diags_array(scale) @ to_ordered)[np.argsort(order)]
    rotated = BlockSampler(law, to_features, z, rest[rest_model.irregular])
    mixed = model.irregular[rotation.moved[model.irregular]]
    return RotatedSampler(rotated, rotation, training.x, mixed)


def _dense_law(
    model: FeatureModel, groups: np.ndarray, copies: int
) -> tuple[GaussianLaw, csr_array]:
    """Maximum entropy, on axes that are uncorrelated both alone and given the other groups."""
    precision = model.precision()
    covariance, loadings = np.linalg.inv(precision), np.zeros_like(precision)
    for members in members_of(groups):
        block = np.ix_(members, members)
        loadings[block] = eigh(precision[block], np.linalg.inv(covariance[block]))[1]
    z = np.linalg.solve(loadings, model.latent.T).T
    law = dense_law(z, model.basis, loadings.T @ precision @ loadings, copies)
    return law, csr_array(loadings.astype(np.float32))


def _sparse_law(
    model: FeatureModel, components: np.ndarray, groups: np.ndarray, copies: int
) -> tuple[GaussianLaw, csr_array]:
    """Keep the fit on the model's factors. `groups` covers its features, then the components."""
    law = low_rank_law(model)
    freedom = max(len(law.fixed) - law.fixed.shape[1], 1)
    left = residuals(model.innovations, law.fixed)
    scale = np.sqrt(np.sum(left**2, axis=0) / freedom).clip(min=1e-3)
    left /= scale
    whitening = csc_array(model.links @ diags_array(1 / scale.astype(float)))
    slack = csr_array((left.shape[1], 0))
    if components.shape[1]:
        free = residuals(components, law.fixed)
        slopes = _parent_slopes(free, left, freedom)
        free = free - left @ slopes
        covariance = free.T @ free / freedom + _RIDGE * np.diag(components.var(axis=0) + 1)
        # Components owe this much to noise of their own. Their copies share the rest.
        own = np.sqrt(maximum_entropy(covariance, copies) / (1 + 1 / copies))
        pull = np.linalg.inv(covariance) * own
        left = np.hstack([left, free @ pull], dtype=np.float32)
        steps = [[whitening, -whitening @ csc_array(slopes / own)], [None, diags_array(1 / own)]]
        whitening = block_array(steps, format="csc")
        shared = np.linalg.cholesky(np.eye(len(own)) - own[:, None] * pull)
        slack = block_diag([slack, shared], format="csr")
    # A component speaks for many features, and must not pay in full for links to single ones.
    priorities = np.concatenate([np.ones(model.latent.shape[1]), 1 + components.var(axis=0)])
    root, inverse, shared_root = block_entropy(whitening, groups, priorities)
    pulls = csr_array(root.T @ whitening)
    # The law works on root⁻¹ x, where each column's own noise has variance 1.
    mean = inverse @ np.hstack([model.latent, components]).T - pulls @ left.T
    law = replace(
        law,
        mean=mean.astype(np.float32),
        shared_root=hstack([shared_root, pulls @ slack], format="csr", dtype=np.float32),
        deviation=np.ones(len(groups), dtype=np.float32),
    )
    return law, root.astype(np.float32)


def _parent_slopes(components: np.ndarray, innovations: np.ndarray, freedom: int) -> np.ndarray:
    """Regress each component on the few innovations that it correlates with beyond chance."""
    lengths = np.linalg.norm(components, axis=0).clip(min=1e-9)
    z_scores = np.abs(innovations.T @ components) / lengths
    threshold = np.sqrt(2 * np.log(10 * len(z_scores)))
    slopes = np.zeros_like(z_scores, dtype=np.float64)
    for number, z in enumerate(z_scores.T):
        parents = np.argsort(-z)[: min(np.sum(z > threshold), _MOST_PARENTS, freedom // 10)]
        fit = np.linalg.lstsq(innovations[:, parents], components[:, number], rcond=1e-3)
        slopes[parents, number] = fit[0]
    return slopes
