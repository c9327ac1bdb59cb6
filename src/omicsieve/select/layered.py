"""Several assays of the same samples as one training set. Each is preprocessed alone."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from omicsieve.core.errors import InputError, naming_layer
from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.core.terms import Scale
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.subjects import as_units, subject_codes
from omicsieve.data.preprocess.assays.as_is import AsIs
from omicsieve.data.preprocess.preprocessor import Preprocessor
from omicsieve.select.dataset import Dataset, Member, Prepared
from omicsieve.select.distinct import FEWEST_ROWS, Distinct
from omicsieve.select.problem import Problem
from omicsieve.stats.clouds import Clouds
from omicsieve.stats.confounding import are_related
from omicsieve.stats.covariates import CovariateCoder

_MOST_DRAWS = 20


@dataclass(frozen=True, eq=False)
class Layers(Dataset):
    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        """Each layer as a study of its own samples, which need not be paired as the others' are."""
        return {
            name: Dataset(self.cohort.alone(name), self.settings.of_layer(name))
            for name in self.cohort.layer_names
        }

    @cached_property
    def scale(self) -> Scale:
        """Each layer has its own."""
        return "as_is"

    def repetition(self, number: int) -> Prepared:
        """Draw again if a tiny layer has no feature left, as when all carriers are held out."""
        seed = child_seed(self.settings.seed, "repetition", number)
        rng = child_rng(seed, "split")
        for _ in range(_MOST_DRAWS):
            with suppress(InputError):
                train, test = self.split(rng)
                return self.prepare(self.cohort.take(train), self.cohort.take(test), seed)
        return super().repetition(number)

    def split(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Draw again if a layer of few samples would lose most of one class."""
        strata = self.cohort.outcome.strata()
        kinds = (strata[:, None] == np.unique(strata)).T.astype(int)
        has = self.cohort.has_layers
        for _ in range(_MOST_DRAWS):
            train, test = super().split(rng)
            if (2 * kinds[:, train] @ has[train] >= kinds @ has).all() or has.all():
                break
        return train, test

    def prepare(self, train: Cohort, test: Cohort | None, seed: int) -> "Layered":
        members, start = [], 0
        for (name, dataset), has in zip(self.datasets.items(), train.has_layers.T, strict=True):
            with naming_layer(name):
                own = dataset.prepare(train.alone(name), test and test.alone(name), seed)
            columns = start + np.arange(len(own.preprocessor.kept))
            members.append(Member(name, np.flatnonzero(has), columns, own))
            start += len(columns)
        units = as_units(train, self.design, child_rng(seed, "units"))
        coder = CovariateCoder.fit(train.covariates)
        return Layered(self, train, test, seed, _side_by_side(members), coder, units, (*members,))


def _side_by_side(members: list[Member]) -> Preprocessor:
    """Gather the layers' kept features and their summaries. It transforms nothing."""
    own = [one.prepared.preprocessor for one in members]
    starts = np.cumsum([0, *(len(one.prepared.train.features) for one in members)])
    kept = np.concatenate([start + one.kept for start, one in zip(starts, own, strict=False)])
    fill, low, high, mean, sd = np.hstack([(p.fill, p.low, p.high, p.mean, p.sd) for p in own])
    return Preprocessor(AsIs(), kept, fill, low, high, mean, sd, {})


@dataclass(frozen=True, eq=False)
class Layered(Prepared):
    """Its features have their layer's name in front. A layer that a sample lacks is 0 in `x`."""

    assays: tuple[Member, ...]

    @property
    def layers(self) -> tuple[Member, ...]:
        return self.assays

    @cached_property
    def x(self) -> np.ndarray:
        x = np.zeros((len(self.train.samples), len(self.preprocessor.kept)), dtype=np.float32)
        for one in self.layers:
            x[one.rows, one.span] = one.prepared.x
        return x

    @cached_property
    def test_x(self) -> np.ndarray:
        return np.nan_to_num(self.test_x_or_gaps)

    @cached_property
    def test_x_or_gaps(self) -> np.ndarray:
        assert self.test is not None, "only a repetition has held-out rows"
        x = np.full((len(self.test.samples), len(self.preprocessor.kept)), np.nan, np.float32)
        for one, has in zip(self.layers, self.test.has_layers.T, strict=True):
            if has.any():
                x[has, one.span] = one.prepared.test_x
        return x

    @cached_property
    def declared_columns(self) -> np.ndarray:
        """Also which layers a sample has, since that may follow its outcome."""
        has = self.train.has_layers
        return np.hstack([self.coder.transform(self.train.covariates), has[:, ~has.all(axis=0)]])

    @cached_property
    def clouds(self) -> Clouds:
        """Those of the layers are the only ones."""
        return Clouds((), ())

    @cached_property
    def strata(self) -> np.ndarray | None:
        return self._crossed(self.train, [one.prepared.strata for one in self.layers])

    @cached_property
    def test_strata(self) -> np.ndarray | None:
        if self.test is None:
            return None
        own = [
            one.prepared.test_strata if has.any() else None
            for one, has in zip(self.layers, self.test.has_layers.T, strict=True)
        ]
        return self._crossed(self.test, own)

    def _crossed(self, cohort: Cohort, labels: list[np.ndarray | None]) -> np.ndarray | None:
        """Number each combination of the layers' clouds. Who lacks a layer is in none of its."""
        if all(one.prepared.strata is None for one in self.layers):
            return None
        codes = np.zeros(len(cohort.samples), dtype=np.int64)
        for one, has, own in zip(self.layers, cohort.has_layers.T, labels, strict=True):
            if one.prepared.strata is not None:
                codes *= len(one.prepared.clouds.splits) + 2
                codes[has] += 0 if own is None else own + 1
        return codes

    def strata_of(self, features: np.ndarray) -> tuple[np.ndarray | None, np.ndarray | None]:
        """A forest sees who lacks a layer, which must earn nothing where it follows the outcome."""
        assert self.test is not None, "only a repetition has held-out rows"
        has = self.train.has_layers
        telling = [
            at
            for at, one in enumerate(self.layers)
            if not has[:, at].all()
            and np.isin(features, one.columns).any()
            and are_related(has[:, [at]].astype(float), self.train.outcome)
        ]
        if not telling:
            return super().strata_of(features)
        train, test = (
            one.has_layers[:, telling] @ 2 ** np.arange(len(telling))
            + (0 if clouds is None else clouds * 2 ** len(telling))
            for one, clouds in ((self.train, self.strata), (self.test, self.test_strata))
        )
        return train, test

    @property
    def cloud_columns(self) -> np.ndarray:
        blocks = [one.prepared.cloud_columns for one in self.layers]
        widened = [np.zeros((len(self.train.samples), own.shape[1])) for own in blocks]
        for one, wide, own in zip(self.layers, widened, blocks, strict=True):
            wide[one.rows] = own
        return np.hstack(widened)

    @cached_property
    def reference_taxa(self) -> np.ndarray:
        return np.concatenate([one.columns[one.prepared.reference_taxa] for one in self.layers])

    @cached_property
    def untested(self) -> np.ndarray:
        can_select = self.train.has_layers.all() or self._complete is not None
        return self.reference_taxa if can_select else self.candidates

    @cached_property
    def _complete(self) -> "Layered | None":
        """The samples with every layer, if some lack one. No knockoff could pass for a gap."""
        rows = np.flatnonzero(self.train.has_layers.all(axis=1))
        n_subjects = len(np.unique(subject_codes(self.train)[rows]))
        if len(rows) == len(self.train.samples) or n_subjects < FEWEST_ROWS:
            return None
        kept = self.unseeded(rows)
        units = as_units(kept.train, self.dataset.design, child_rng(self.seed, "units"))
        varies = len(units.outcome) and units.outcome.responses().std(axis=0).any()
        return replace(kept, units=units) if varies else None

    @cached_property
    def distinct(self) -> Distinct:
        return super().distinct if self._complete is None else self._complete.distinct

    def problem(self) -> Problem:
        return super().problem() if self._complete is None else self._complete.problem()

    def unseeded(self, rows: Any = slice(None)) -> "Layered":
        train = self.train.take(rows)
        units = as_units(train, self.dataset.design, child_rng(0))
        assays = tuple(one.unseeded(len(self.train.samples), rows) for one in self.layers)
        return replace(self, train=train, units=units, assays=assays)
