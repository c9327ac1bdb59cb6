"""Gaussian copies that are drawn only as far as a statistic looks at them.

White noise along one direction is independent of the noise along the others. So a copy's score
against a direction takes one draw, and its column can be completed later, given those scores. The
result has exactly the law of a full draw, even if each direction depends on the earlier answers.
"""

import numpy as np

from omicsieve.select.knockoffs.background import Background
from omicsieve.select.knockoffs.gaussian import GaussianSampler, chunks
from omicsieve.select.knockoffs.lineup import hide_among, put_in_place
from omicsieve.select.knockoffs.marginals import restore_values
from omicsieve.select.knockoffs.normals import standard_normals
from omicsieve.select.knockoffs.reserve import projections, shares_left
from omicsieve.stats.adjust import residuals, spaced


class LazyNoise:
    """White noise, features by copies by its length."""

    def __init__(self, features: int, copies: int, length: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self._axes = np.empty((length, 0))
        self._along = np.empty((0, features, copies), dtype=np.float32)

    def project(self, directions: np.ndarray) -> np.ndarray:
        """Return features by copies by directions."""
        _, p, copies = self._along.shape
        for direction in directions.T.astype(float):
            new = residuals(direction, self._axes)
            if (length := np.linalg.norm(new)) > 1e-5 * np.linalg.norm(direction):
                self._axes = np.column_stack([self._axes, new / length])
        count = self._axes.shape[1] - len(self._along)
        fresh = standard_normals(count * p, copies, self._rng).reshape(count, p, copies)
        self._along = np.concatenate([self._along, fresh])
        weights = (directions.T @ self._axes).astype(np.float32)
        return np.tensordot(weights, self._along, 1).transpose(1, 2, 0)

    def complete(self, features: np.ndarray) -> np.ndarray:
        """Draw the rest of these features' noise, and return it with one row for each copy."""
        count, axes = len(features) * self._along.shape[2], self._axes.astype(np.float32)
        noise = standard_normals(count, len(axes), self._rng)
        if len(self._along):
            noise += np.dot(self._along[:, features].reshape(-1, count).T - noise @ axes, axes.T)
        return noise


class LazyReserve:
    """A `Reserve` for one outcome. At most `sample` features give the background."""

    def __init__(
        self,
        sampler: GaussianSampler,
        real: np.ndarray,
        covariates: np.ndarray,
        sample: int,
        rng: np.random.Generator,
    ) -> None:
        n, p = sampler.x.shape
        self.shape = p, sampler.copies + 1, n
        self.own_shares = shares_left(sampler.x.T, sampler.law.fixed)
        self._sampler, self._real, self._rng = sampler, real, rng
        self._centres = sampler.law.draw_centres(rng)
        self._noise = LazyNoise(p, sampler.copies, sampler.law.white_length, rng)
        # A rearranged copy is not linear in its noise, so its scores need its whole column.
        sampled = np.arange(p)[spaced(p, sample)]
        self._held = np.union1d(sampler.irregular, sampled)
        self._held_columns = self._complete(self._held)
        # Rearranged copies differ from their feature in this share, so a fixed place gives it.
        rearranged = self._held_columns[np.searchsorted(self._held, sampler.irregular), 0]
        self.own_shares[sampler.irregular] = shares_left(rearranged, sampler.law.fixed)
        means = self._held_columns[np.searchsorted(self._held, sampled)].mean(axis=1)
        self.background = Background.of(means.T, covariates)

    def project(self, directions: np.ndarray) -> np.ndarray:
        law, (p, places, _) = self._sampler.law, self.shape
        own = law.scaled(self._noise.project(law.for_white_noise(directions)), slice(None))
        along = np.empty((directions.shape[1], p, places), dtype=np.float32).transpose(1, 2, 0)
        np.add(own, projections(self._centres, directions)[:, None], out=along[:, :-1])
        put_in_place(along, projections(self._sampler.x.T, directions), self._real)
        along[self._held] = projections(self._held_columns, directions)
        return along

    def take(self, features: np.ndarray) -> np.ndarray:
        is_held = np.isin(features, self._held)
        columns = self._held_columns.take(np.searchsorted(self._held, features), 0, mode="clip")
        columns[~is_held] = self._complete(features[~is_held])
        return columns

    def _complete(self, features: np.ndarray) -> np.ndarray:
        sampler, (_, places, n) = self._sampler, self.shape
        stacked = np.empty((len(features), places, n), dtype=np.float32)
        for chunk in chunks(stacked):
            own = sampler.law.own_noise(self._noise.complete(features[chunk]), features[chunk])
            np.add(own, self._centres[features[chunk], None], out=stacked[chunk, :-1])
        is_irregular = np.isin(features, sampler.irregular)
        for chunk in chunks(stacked):
            centres, x = self._centres[features[chunk]], sampler.x[:, features[chunk]]
            irregular = np.flatnonzero(is_irregular[chunk])
            restore_values(stacked[chunk, :-1], centres, x, irregular, self._rng)
            hide_among(stacked[chunk], x, self._real[features[chunk]])
        return stacked
