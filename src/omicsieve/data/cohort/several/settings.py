"""The settings that make a study of one cohort or of several."""

from collections.abc import Iterable
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from omicsieve.data.cohort.settings import CohortInput, Sources
from omicsieve.data.download.sources import Download
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.data.read.cells import fold
from omicsieve.data.read.input_file import InputFile

_EXAMPLE = "`cohorts: {uk: {matrix: uk.tsv, samples: uk.csv}, us: {matrix: us.tsv}}`"
_PROBE_TABLES = {"platform", "annotation"}


class NamedCohort(CohortInput):
    """One entry of `cohorts`."""

    preprocess: Preprocessing = Preprocessing()
    """Changes to the study's `preprocess`, such as this cohort's `scale`."""

    @model_validator(mode="before")
    @classmethod
    def _has_no_cohorts(cls, given: Any) -> Any:
        if isinstance(given, dict) and {"cohorts", "cohort_column"} & set(given):
            raise ValueError(
                'a cohort cannot be split further. List each part under "cohorts", with the same '
                'matrix and its own "where".'
            )
        return given


class StudyInput(CohortInput):
    """Everything that `load_study_cohort` needs. docs/cohorts.md explains its own keys."""

    matrix: Sources = ()
    cohorts: dict[str, NamedCohort] = Field(default_factory=dict)
    """In place of `matrix`: several cohorts by name, each with the keys of [a cohort](#a-cohort)
    and `preprocess`. [What they inherit](cohorts.md#cohorts-in-their-own-files)."""
    cohort_column: str | None = Field(default=None, min_length=1)
    """The column that splits one matrix into cohorts."""

    @model_validator(mode="before")
    @classmethod
    def _hand_down_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if not (cohorts := given.get("cohorts")):
            if "matrix" not in given:
                cls.require_known(given)
                raise ValueError('the key "matrix" is missing. Add it, or "cohorts".')
            return given
        if not isinstance(cohorts, dict):
            raise ValueError(f'give each of the "cohorts" a name, as in {_EXAMPLE}.')
        if given.get("matrix") or given.get("cohort_column"):
            raise ValueError(
                'give either "cohorts", each with its own "matrix", or one "matrix" and the '
                '"cohort_column" that splits it.'
            )
        completed = {name: _completed(cohorts[name], given) for name in sorted(cohorts, key=str)}
        return _any_outcome(completed.values()) | given | {"cohorts": completed}

    @field_validator("cohorts")
    @classmethod
    def _have_distinct_names(cls, cohorts: dict[str, NamedCohort]) -> dict[str, NamedCohort]:
        folded = [name.strip().casefold() for name in cohorts]
        for name, key in zip(cohorts, folded, strict=True):
            if not key or folded.count(key) > 1:
                raise ValueError(f'the name "{name}" is empty or taken. Choose another.')
        return cohorts

    @model_validator(mode="after")
    def _cohorts_agree(self) -> Self:
        for name, one in self.cohorts.items():
            if (own := _kind(one)) != _kind(self):
                raise ValueError(
                    f'the outcome of the cohort "{name}" is {own}, but the study\'s is '
                    f"{_kind(self)}. Give all cohorts the same type."
                )
        if not self.cohort_column and any(one.not_in for one in self.covariates):
            raise ValueError(
                'a covariate\'s "not_in" needs "cohort_column". Under "cohorts", give a cohort its '
                'own "covariates".'
            )
        taken = [*self.outcome.columns(), self.subject or ""]
        if self.cohort_column and fold(self.cohort_column) in map(fold, taken):
            raise ValueError(
                f'"{self.cohort_column}" is the outcome or the subject, so it cannot be '
                '"cohort_column". Name the column that says where each sample was collected.'
            )
        return self

    @property
    def has_matrix(self) -> bool:
        return bool(self.matrix or self.cohorts)

    @property
    def has_cohorts(self) -> bool:
        return bool(self.cohorts or self.cohort_column)

    @property
    def parts(self) -> list[CohortInput]:
        """The settings of each matrix that is read."""
        return [*self.cohorts.values()] or [self]

    @property
    def cohort_preprocess(self) -> dict[str, Preprocessing]:
        return {name: one.preprocess for name, one in self.cohorts.items()}

    def columns(self) -> list[str]:
        return [*super().columns(), *filter(None, [self.cohort_column])]

    def sources(self) -> list[InputFile | Download]:
        of_cohorts = (source for one in self.cohorts.values() for source in one.sources())
        return list(dict.fromkeys([*of_cohorts, *super().sources()]))

    def name_tables(self) -> list[Download]:
        of_cohorts = (table for one in self.cohorts.values() for table in one.name_tables())
        return list(dict.fromkeys([*super().name_tables(), *of_cohorts]))


def _completed(own: Any, study: dict[str, Any]) -> Any:
    """Give a cohort each of the study's keys that it does not name."""
    if not isinstance(own, dict):
        return own
    inherited = {
        key: study[key] for key in NamedCohort.model_fields if key in study and key != "matrix"
    }
    changed = {
        key: amended(key, inherited[key], own[key])
        for key in ("outcome", "preprocess", "genes")
        if isinstance(inherited.get(key), dict) and isinstance(own.get(key), dict)
    }
    return inherited | own | changed


def amended(key: str, study: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Apply another cohort's own block to the study's block of that key."""
    if key == "outcome" and "type" in own:
        return own
    if key == "genes" and _PROBE_TABLES & set(own):
        study = {name: value for name, value in study.items() if name not in _PROBE_TABLES}
    return study | own


def _any_outcome(cohorts: Iterable[Any]) -> dict[str, Any]:
    """If only the cohorts name outcomes, one of them gives the study its type."""
    for one in cohorts:
        if isinstance(one, dict) and isinstance(one.get("outcome"), dict):
            return {"outcome": one["outcome"] | {"event_value": ()}}
    return {}


def _kind(settings: CohortInput) -> str:
    return settings.outcome.type + ' with "long_term"' * bool(settings.outcome.long_term)
