"""From a cohort to what a method is fitted on. Every fitted step sees only the rows given."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.core.terms import Scale
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.questions import Question
from omicsieve.data.cohort.splits import split_rows
from omicsieve.data.cohort.subjects import (
    Cells,
    Design,
    Units,
    as_cells,
    as_units,
    choose_design,
    subject_codes,
)
from omicsieve.data.preprocess.assays.registry import ASSAYS, possible_scales, require_scale
from omicsieve.data.preprocess.controls import control_features
from omicsieve.data.preprocess.preprocessor import Preprocessor
from omicsieve.select.distinct import Distinct, full_rank
from omicsieve.select.problem import Problem
from omicsieve.select.settings import FitSettings
from omicsieve.stats.adjust import standardise
from omicsieve.stats.clouds import Clouds
from omicsieve.stats.covariates import CovariateCoder


@dataclass(frozen=True, eq=False)
class Dataset:
    cohort: Cohort
    settings: FitSettings
    ranking: np.ndarray | None = None
    """Positions of features, best first, by a screen on another cohort."""
    network: csr_array | None = None

    def __post_init__(self) -> None:
        assert self.cohort.sources is None, "several cohorts must not be stacked as one"

    @cached_property
    def scale(self) -> Scale:
        scale, layer = self.settings.preprocess.scale, self.cohort.layer
        if scale == "auto":
            return _only(possible_scales(layer.values, layer.features, layer.scale))
        require_scale(layer.values, scale)
        return scale

    @cached_property
    def controls(self) -> dict[str, np.ndarray]:
        """The columns of decoys, contaminants and control probes, by kind."""
        return control_features(self.cohort.features)

    @cached_property
    def design(self) -> Design:
        return choose_design(self.cohort)

    def numbers(self, asked: range) -> range:
        """Return the repetitions to run for those asked for."""
        return asked

    def whole(self) -> "Prepared":
        return self.prepare(self.cohort, None, child_seed(self.settings.seed, "final"))

    def repetition(self, number: int) -> "Prepared":
        seed = child_seed(self.settings.seed, "repetition", number)
        train, test = self.split(child_rng(seed, "split"))
        return self.prepare(self.cohort.take(train), self.cohort.take(test), seed)

    def split(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        return split_rows(self.cohort.outcome, subject_codes(self.cohort), rng)

    def prepare(self, train: Cohort, test: Cohort | None, seed: int) -> "Prepared":
        preprocessor = Preprocessor.fit(
            train.values, self.scale, self.settings.preprocess, self.controls, train.layer.pooled
        )
        units = as_units(train, self.design, child_rng(seed, "units"))
        coder = CovariateCoder.fit(train.covariates)
        return Prepared(self, train, test, seed, preprocessor, coder, units)


def _only(scales: list[Scale]) -> Scale:
    if len(scales) == 1:
        return scales[0]
    choices = " ".join(
        f"Add the line `preprocess: {{scale: {scale}}}` if they are {ASSAYS[scale].description}."
        for scale in scales
    )
    raise Question(
        f"the values fit more than one assay, and the results depend on which. {choices}",
        {"preprocess": {"scale": scales[0]}},
    )


class Member(NamedTuple):
    """One cohort or layer of a training set, and where its rows and kept features lie in it."""

    name: str
    rows: np.ndarray
    columns: np.ndarray
    prepared: "Prepared"

    @property
    def span(self) -> slice:
        """A layer's columns, which lie side by side."""
        return slice(self.columns[0], self.columns[-1] + 1)

    def moved(self, values: np.ndarray, target: Preprocessor) -> np.ndarray:
        """Give transformed values the mean and spread that they have in the training set."""
        own = self.prepared.preprocessor
        if own is target:
            return values
        stretch = target.sd[self.columns] / own.sd
        return (target.mean[self.columns] + (values - own.mean) * stretch).astype(values.dtype)

    def unseeded(self, n_rows: int, rows: Any) -> "Member":
        """Keep those of its rows that are among some of the training set's."""
        is_kept = np.zeros(n_rows, dtype=bool)
        is_kept[rows] = True
        return self._replace(
            rows=(np.cumsum(is_kept) - 1)[self.rows[is_kept[self.rows]]],
            prepared=self.prepared.unseeded(is_kept[self.rows]),
        )


@dataclass(frozen=True, eq=False)
class Prepared:
    """Training rows with their fitted preprocessing. Positions index `features`."""

    dataset: Dataset
    train: Cohort
    test: Cohort | None
    seed: int
    preprocessor: Preprocessor
    coder: CovariateCoder
    units: Units

    @property
    def features(self) -> np.ndarray:
        return self.train.features[self.preprocessor.kept]

    @property
    def symbols(self) -> np.ndarray:
        return self.train.symbols[self.preprocessor.kept]

    @property
    def members(self) -> tuple[Member, ...]:
        """Its cohorts."""
        return (self._as_member(),)

    @property
    def layers(self) -> tuple[Member, ...]:
        return (self._as_member(),)

    @property
    def parts(self) -> tuple[Member, ...]:
        """What is preprocessed alone: each of several layers, or else each cohort."""
        return self.layers if len(self.layers) > 1 else self.members

    def _as_member(self) -> Member:
        rows, columns = np.arange(len(self.train.samples)), np.arange(len(self.preprocessor.kept))
        return Member("", rows, columns, self)

    @cached_property
    def n_cohorts(self) -> np.ndarray:
        """How many members have each feature."""
        return np.bincount(np.concatenate([one.columns for one in self.members]))

    @cached_property
    def x(self) -> np.ndarray:
        """Training samples by features, standardised."""
        return self.preprocessor.apply(self.train.values)

    @cached_property
    def test_x(self) -> np.ndarray:
        """The same of the held-out samples."""
        assert self.test is not None, "only a repetition has held-out rows"
        return self.preprocessor.apply(self.test.values)

    @property
    def test_x_or_gaps(self) -> np.ndarray:
        """With NaN for a layer that a sample lacks."""
        return self.test_x

    @cached_property
    def unit_x(self) -> np.ndarray:
        """The training rows, one per subject, for tests and selection."""
        return self.units.combine(self.x)

    @cached_property
    def cells(self) -> Cells:
        return as_cells(self.train, self.units)

    @cached_property
    def declared_columns(self) -> np.ndarray:
        """What the config tells tests and selection to allow for, as numbers."""
        return self.coder.transform(self.train.covariates)

    @cached_property
    def unit_covariates(self) -> np.ndarray:
        return full_rank(self.units.combine(self.declared_columns))

    @cached_property
    def clouds(self) -> Clouds:
        return Clouds.find(self.x, self.train.outcome, subject_codes(self.train))

    @cached_property
    def strata(self) -> np.ndarray | None:
        """Each training row's cloud, from 0, where outcomes must be compared within clouds."""
        if self.dataset.settings.within_clouds and self.clouds.splits:
            return self.clouds.labels(self.x)
        return None

    @cached_property
    def test_strata(self) -> np.ndarray | None:
        """Each held-out row's cloud, by the rule that the training rows gave."""
        if self.strata is None or self.test is None:
            return None
        return self.clouds.labels(self.test_x)

    def strata_of(self, features: np.ndarray) -> tuple[np.ndarray | None, np.ndarray | None]:
        """Return the strata of training and held-out rows in which a list is scored."""
        return self.strata, self.test_strata

    @property
    def cloud_columns(self) -> np.ndarray:
        """The strata as standardised covariates. Without strata, there are no columns."""
        strata = np.zeros(len(self.x), dtype=int) if self.strata is None else self.strata
        return standardise(np.eye(strata.max() + 1)[strata, 1:], dtype=float)

    @cached_property
    def candidates(self) -> np.ndarray:
        """The features that pass the screen on another cohort, or all without one."""
        kept, ranking = self.preprocessor.kept, self.dataset.ranking
        if ranking is None:
            return np.arange(len(kept))
        best = ranking[np.isin(ranking, kept)][: self.dataset.settings.keep]
        return np.searchsorted(kept, np.sort(best))

    @cached_property
    def untested(self) -> np.ndarray:
        """The features that selection leaves out."""
        return self.reference_taxa

    @cached_property
    def reference_taxa(self) -> np.ndarray:
        """The taxon left out of selection, as each share of a whole is null given the others.

        It is the steadiest of the taxa that make up most of the reference: the least likely marker.
        """
        fitted, reference = self.preprocessor, self.preprocessor.assay.reference
        is_whole = np.isin(reference.columns, fitted.kept[self.candidates]).all()
        if self.dataset.scale != "proportions" or reference.weights is None or not is_whole:
            return np.empty(0, dtype=np.int64)
        terms = reference.weights * reference.levels
        order = np.argsort(-terms, kind="stable")
        n_main = 1 + np.searchsorted(np.cumsum(terms[order]), terms.sum() / 2)
        main = np.searchsorted(fitted.kept, reference.columns[order[:n_main]])
        return main[[np.argmin(fitted.sd[main])]]

    @cached_property
    def distinct(self) -> Distinct:
        network, kept = self.dataset.network, self.preprocessor.kept
        covariates = self.unit_covariates
        if self.strata is not None:
            covariates = full_rank(np.hstack([covariates, self.units.combine(self.cloud_columns)]))
        return Distinct.of(
            self.unit_x,
            covariates,
            child_seed(self.seed, "model"),
            np.setdiff1d(self.candidates, self.untested),
            None if network is None else network[kept][:, kept],
        )

    def unseeded(self, rows: Any = slice(None)) -> "Prepared":
        """Keep what is fitted, for all or some rows, and draw units alike for every seed."""
        train = self.train.take(rows)
        kept = replace(self, train=train, units=as_units(train, self.dataset.design, child_rng(0)))
        vars(kept).update(x=self.x[rows], clouds=self.clouds)
        return kept

    def problem(self) -> Problem:
        settings, seed = self.dataset.settings, child_seed(self.seed, "list")
        problem = Problem(self.distinct.training, self.units.outcome, seed)
        if self.dataset.ranking is None:
            return replace(problem, keep=settings.keep, screen=settings.screen)
        return problem
