"""The settings that make a study of one cohort or of several."""

from collections.abc import Iterable
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from omicsieve.data.cohort.layers.settings import LayeredInput
from omicsieve.data.cohort.parts import Part, completed, require_distinct
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.data.read.cells import fold

_EXAMPLE = "`cohorts: {uk: {matrix: uk.tsv, samples: uk.csv}, us: {matrix: us.tsv}}`"
_NO_COHORTS_OF_LAYERS = (
    'a study cannot have both "layers" and several cohorts. Stack the cohorts\' files under each '
    'layer\'s "matrix" and name the cohort among the "covariates", or keep one for "validation".'
)


class NamedCohort(Part):
    """One entry of `cohorts`."""

    @model_validator(mode="before")
    @classmethod
    def _has_no_cohorts(cls, given: Any) -> Any:
        if isinstance(given, dict) and "layers" in given:
            raise ValueError(_NO_COHORTS_OF_LAYERS)
        if isinstance(given, dict) and {"cohorts", "cohort_column"} & set(given):
            raise ValueError(
                'a cohort cannot be split further. List each part under "cohorts", with the same '
                'matrix and its own "where".'
            )
        return given


class StudyInput(LayeredInput):
    """Everything that `load_study_cohort` needs. docs/cohorts.md explains its own keys."""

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
        if given.get("layers") and (given.get("cohorts") or given.get("cohort_column")):
            raise ValueError(_NO_COHORTS_OF_LAYERS)
        if not (cohorts := given.get("cohorts")):
            return given
        if not isinstance(cohorts, dict):
            raise ValueError(f'give each of the "cohorts" a name, as in {_EXAMPLE}.')
        if given.get("matrix") or given.get("cohort_column"):
            raise ValueError(
                'give either "cohorts", each with its own "matrix", or one "matrix" and the '
                '"cohort_column" that splits it.'
            )
        named = {name: completed(cohorts[name], given) for name in sorted(cohorts, key=str)}
        return _any_outcome(named.values()) | given | {"cohorts": named}

    @field_validator("cohorts")
    @classmethod
    def _have_distinct_names(cls, cohorts: dict[str, NamedCohort]) -> dict[str, NamedCohort]:
        require_distinct(cohorts)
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
        return bool(self.matrix or self.named_parts)

    @property
    def has_cohorts(self) -> bool:
        return bool(self.cohorts or self.cohort_column)

    @property
    def named_parts(self) -> dict[str, Part]:
        return {**self.cohorts, **self.layers}

    @property
    def cohort_preprocess(self) -> dict[str, Preprocessing]:
        return {name: one.preprocess for name, one in self.cohorts.items()}

    def columns(self) -> list[str]:
        return [*super().columns(), *filter(None, [self.cohort_column])]


def _any_outcome(cohorts: Iterable[Any]) -> dict[str, Any]:
    """If only the cohorts name outcomes, one of them gives the study its type."""
    for one in cohorts:
        if isinstance(one, dict) and isinstance(one.get("outcome"), dict):
            return {"outcome": one["outcome"] | {"event_value": ()}}
    return {}


def _kind(settings: CohortInput) -> str:
    return settings.outcome.type + ' with "long_term"' * bool(settings.outcome.long_term)
