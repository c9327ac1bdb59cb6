"""Several cohorts as one training set. Each is preprocessed alone, and compared within itself."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import block_diag
from scipy.sparse import block_diag as sparse_block_diag
from scipy.sparse import csr_array, eye_array

from omicsieve.core.errors import naming_cohort
from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.core.terms import Scale
from omicsieve.data.cohort.cohort import Cohort, Layer
from omicsieve.data.cohort.subjects import Cells, Design, as_cells, as_units, subject_codes
from omicsieve.data.preprocess.assays.as_is import AsIs
from omicsieve.data.preprocess.preprocessor import Preprocessor
from omicsieve.select.dataset import Dataset, Member, Prepared
from omicsieve.stats.clouds import Clouds
from omicsieve.stats.covariates import CovariateCoder


@dataclass(frozen=True, eq=False)
class Cohorts(Dataset):
    """Each repetition holds out one whole cohort."""

    def __post_init__(self) -> None:
        assert self.cohort.sources is not None

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        """Each cohort as a study of its own, by sorted name."""
        settings, own = self.settings, self.settings.cohort_preprocess
        return {
            name: Dataset(
                self.cohort.source(name),
                settings.model_copy(update={"preprocess": own.get(name, settings.preprocess)}),
            )
            for name in self.cohort.source_names
        }

    @cached_property
    def scale(self) -> Scale:
        """That of all the cohorts, or `as_is` if they differ."""
        first, *others = {one.dataset.scale for one in self._alone.values()}
        return "as_is" if others else first

    @cached_property
    def design(self) -> Design:
        """Selection compares within subjects if the cohorts of most subjects do."""
        designs = np.array([one.design for one in self.datasets.values()])
        sizes = np.array([subject_codes(one.cohort).max() + 1 for one in self.datasets.values()])
        if 2 * sizes[designs == "contrasts"].sum() >= sizes.sum():
            return "contrasts"
        return "samples" if (designs == "samples").all() else "means"

    def numbers(self, asked: range) -> range:
        return range(len(self.datasets)) if asked else asked

    def whole(self) -> "Pooled":
        return self.trained_on(self.datasets, child_seed(self.settings.seed, "final"))

    def repetition(self, number: int) -> "Pooled":
        names = list(self.datasets)
        held_out = names.pop(number)
        seed = child_seed(self.settings.seed, "repetition", number)
        return self.trained_on(names, seed).tested_on(held_out)

    def trained_on(self, names: Iterable[str], seed: int) -> "Pooled":
        alone = {name: self._alone[name] for name in names}
        rows = np.flatnonzero(np.isin(self._sources, list(alone)))
        positions = {name: self._positions(one) for name, one in alone.items()}
        kept = np.unique(np.concatenate(list(positions.values())))
        members = tuple(
            Member(
                name,
                np.flatnonzero(self._sources[rows] == name),
                np.searchsorted(kept, positions[name]),
                one,
            )
            for name, one in alone.items()
        )
        average = _average_preprocessor(members, kept)
        train = self.on_one_scale(rows, members, average)
        units = as_units(train, self.design, child_rng(seed, "units"))
        coder = CovariateCoder.fit(train.covariates)
        return Pooled(self, train, None, seed, average, coder, units, members)

    def outsider(self, name: str, kept: np.ndarray) -> Member:
        """Standardise a cohort on its own values, as `predict --restandardise` does."""
        own = self.datasets[name]
        preprocess = own.settings.preprocess.for_outside_cohort(own.scale)
        settings = own.settings.model_copy(update={"preprocess": preprocess})
        whole = replace(own, settings=settings).whole()
        _, shared, columns = np.intersect1d(self._positions(whole), kept, return_indices=True)
        narrowed = replace(whole, preprocessor=whole.preprocessor.taken(shared))
        return Member(name, np.arange(len(own.cohort.samples)), columns, narrowed)

    def on_one_scale(
        self, rows: np.ndarray, members: Iterable[Member], average: Preprocessor
    ) -> Cohort:
        """Give each cohort's features the average mean and spread. What one lacks is NaN."""
        layer = self.cohort.layer
        values = np.full((len(rows), len(layer.features)), np.nan, dtype=np.float32)
        for one in members:
            own = one.prepared.preprocessor
            observed = one.moved(own.observed(one.prepared.train.values), average)
            values[np.ix_(one.rows, average.kept[one.columns])] = observed
        taken = replace(self.cohort, layers=()).take(rows)
        codes = np.searchsorted(list(self.datasets), self._sources[rows])
        return replace(
            taken,
            layers=(Layer(layer.features, values, layer.symbols, "as_is", layer.name),),
            outcome=replace(taken.outcome, cohorts=codes),
            survival=None if taken.survival is None else replace(taken.survival, cohorts=codes),
        )

    def rows_of(self, name: str) -> np.ndarray:
        return np.flatnonzero(self._sources == name)

    def alone(self, name: str) -> Prepared:
        return self._alone[name]

    @cached_property
    def _alone(self) -> dict[str, Prepared]:
        found = {}
        for name, dataset in self.datasets.items():
            with naming_cohort(name):
                found[name] = dataset.whole()
        return found

    @property
    def _sources(self) -> np.ndarray:
        assert self.cohort.sources is not None
        return self.cohort.sources

    def _positions(self, one: Prepared) -> np.ndarray:
        return np.searchsorted(self.cohort.features, one.features)


def _average_preprocessor(members: tuple[Member, ...], kept: np.ndarray) -> Preprocessor:
    """Average each feature's mean and variance over the samples of the cohorts that have it."""
    count, total, squares = np.zeros((3, len(kept)))
    for one in members:
        own = one.prepared.preprocessor
        count[one.columns] += len(one.rows)
        total[one.columns] += len(one.rows) * own.mean
        squares[one.columns] += len(one.rows) * own.sd**2
    mean, unclipped = total / count, np.full(len(kept), np.inf)
    return Preprocessor(
        AsIs(), kept, mean, -unclipped, unclipped, mean, np.sqrt(squares / count), {}
    )


@dataclass(frozen=True, eq=False)
class Pooled(Prepared):
    """`train` and `test` hold every cohort on the scale of the average one."""

    dataset: Cohorts
    cohorts: tuple[Member, ...]
    held_out: Member | None = None

    @property
    def members(self) -> tuple[Member, ...]:
        return self.cohorts

    def tested_on(self, name: str) -> "Pooled":
        dataset = self.dataset
        outsider = dataset.outsider(name, self.preprocessor.kept)
        test = dataset.on_one_scale(dataset.rows_of(name), [outsider], self.preprocessor)
        tested = replace(self, test=test, held_out=outsider)
        vars(tested).update(x=self.x)
        return tested

    @cached_property
    def x(self) -> np.ndarray:
        """Standardised within each cohort, and 0 where one lacks the feature."""
        return self._stacked(self.members)

    @cached_property
    def test_x(self) -> np.ndarray:
        assert self.held_out is not None, "only a repetition has held-out rows"
        return self._stacked([self.held_out])

    def _stacked(self, members: Iterable[Member]) -> np.ndarray:
        members = list(members)
        shape = sum(len(one.rows) for one in members), len(self.preprocessor.kept)
        x = np.zeros(shape, dtype=np.float32)
        for one in members:
            x[np.ix_(one.rows, one.columns)] = one.prepared.x
        return x

    @cached_property
    def cells(self) -> Cells:
        """A cohort may follow a continuous outcome within subjects, and another between them."""
        own = [one.prepared.cells for one in self.members]
        outcome = self.train.outcome
        if outcome.type != "continuous" or all(one.subjects is None for one in own):
            return as_cells(self.train, self.units)
        blocks = [
            eye_array(len(one.outcome)) if one.weights is None else one.weights for one in own
        ]
        weights = csr_array(sparse_block_diag(blocks))[:, self._order]
        firsts = weights.argmax(axis=1)
        combined = replace(outcome.take(firsts), values=weights @ outcome.values)
        return Cells(weights, combined, subject_codes(self.train)[firsts])

    @cached_property
    def declared_columns(self) -> np.ndarray:
        """The cohorts, and each one's own covariates: batch 1 of one is not batch 1 of another."""
        blocks = (
            np.column_stack([np.ones(len(one.rows)), one.prepared.declared_columns])
            for one in self.members
        )
        return block_diag(*blocks)[self._order]

    @cached_property
    def clouds(self) -> Clouds:
        """Those of the members are the only ones."""
        return Clouds((), ())

    @cached_property
    def strata(self) -> np.ndarray:
        """Each row's cloud within its cohort, numbered through all cohorts."""
        labels: list[np.ndarray] = []
        for one in self.members:
            own = one.prepared.strata
            first = labels[-1].max() + 1 if labels else 0
            labels.append(first + (np.zeros(len(one.rows), dtype=int) if own is None else own))
        return np.concatenate(labels)[self._order]

    @cached_property
    def test_strata(self) -> np.ndarray | None:
        """The held-out cohort's own clouds, with numbers that no training row has."""
        own = self.held_out and self.dataset.alone(self.held_out.name).strata
        return None if own is None else own + self.strata.max() + 1

    @property
    def cloud_columns(self) -> np.ndarray:
        return block_diag(*(one.prepared.cloud_columns for one in self.members))[self._order]

    @cached_property
    def _order(self) -> np.ndarray:
        """Where each training row lies once the members' rows are stacked."""
        return np.argsort(np.concatenate([one.rows for one in self.members]))

    @cached_property
    def untested(self) -> np.ndarray:
        """No knockoff could pass for a feature that is 0 throughout one cohort."""
        return np.union1d(np.flatnonzero(self.n_cohorts < len(self.members)), self.reference_taxa)

    @cached_property
    def reference_taxa(self) -> np.ndarray:
        each = [one.columns[one.prepared.reference_taxa] for one in self.members]
        return np.unique(np.concatenate(each))

    def unseeded(self, rows: Any = slice(None)) -> "Pooled":
        members = tuple(one.unseeded(len(self.train.samples), rows) for one in self.members)
        train = self.train.take(rows)
        units = as_units(train, self.dataset.design, child_rng(0))
        return replace(self, train=train, units=units, cohorts=members)
