"""The settings that say where a cohort's data are and what its outcome is."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from omicsieve.core.errors import did_you_mean
from omicsieve.core.settings import Settings, as_list
from omicsieve.data.download.sources import Download
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.read.input_file import InputFile, Orientation

_OUTCOME_KEYS = {
    "binary": (("column",), ("positive", "negative")),
    "multiclass": (("column",), ("classes",)),
    "continuous": (("column",), ("unit",)),
    "survival": (("time", "event"), ("event_value", "long_term", "unit")),
}


def _as_labels(given: Any) -> tuple[str, ...]:
    labels = as_list(given)
    if any(label is None or isinstance(label, dict | list) for label in labels):
        raise ValueError("give a name or a list of names, such as [a, b].")
    return tuple(str(label) for label in labels)


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f'"{pattern}" is not a regular expression: {error}.') from None
    return pattern


def _as_classes(given: Any) -> Any:
    if isinstance(given, dict):
        return {str(name): labels for name, labels in given.items()}
    return {label: label for label in _as_labels(given)}


Labels = Annotated[tuple[str, ...], BeforeValidator(_as_labels)]
Pattern = Annotated[str, AfterValidator(_compiles)]


def _as_sources(given: Any, info: ValidationInfo) -> tuple[Any, ...]:
    """Pick each entry's kind here, so that an error does not list every kind."""
    sources = []
    for entry in [] if given is None else as_list(given):
        fields = {"path": entry} if isinstance(entry, str | Path) else entry
        if isinstance(fields, Settings):
            sources.append(fields)
            continue
        if not isinstance(fields, dict) or not {"path", "source"} & set(fields):
            raise ValueError(
                "give a path, {path: ..., sheet: ...} or a download such as "
                "{source: xena, project: TCGA-KIRC}."
            )
        kind: Any = Download if "source" in fields else InputFile
        try:
            sources.append(TypeAdapter(kind).validate_python(fields, context=info.context))
        except ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{key}: " for key in first["loc"])
            raise ValueError(place + first["msg"].removeprefix("Value error, ")) from None
    return tuple(sources)


Sources = Annotated[tuple[InputFile | Download, ...], BeforeValidator(_as_sources)]


class LongTerm(Settings):
    """Long-term survivors outlive `after`; short-term ones have the event before `before`."""

    after: float = Field(gt=0)
    """Samples followed for longer than this are long-term survivors."""
    before: float | None = Field(default=None, gt=0)
    """Samples with an earlier event are short-term survivors. The default is `after`."""

    @model_validator(mode="after")
    def _classes_do_not_overlap(self) -> Self:
        if self.before is not None and self.before > self.after:
            raise ValueError('"before" must not be later than "after", or the classes overlap.')
        return self


class OutcomeInput(Settings):
    """The columns that hold the outcome, and how to code them."""

    type: Literal["binary", "multiclass", "continuous", "survival"]
    """The kind of outcome. It is never guessed."""
    column: str | None = None
    """The column of classes or numbers."""
    positive: Labels = ()
    """The positive class of a binary outcome: one label, or a list."""
    negative: Labels = ()
    """The negative class. With it, samples of other labels are left out."""
    classes: Annotated[dict[str, Labels], BeforeValidator(_as_classes)] = Field(
        default_factory=dict
    )
    """A multiclass outcome's classes: a list, or each with its labels. Others are left out."""
    time: Labels = Field(default=(), max_length=2)
    """The column of survival times, or two: the times of events, and those of last follow-up."""
    event: str | None = None
    """The column that says whether the event was seen."""
    event_value: Labels = ()
    """The label of an event, where its spelling is not a usual one."""
    long_term: LongTerm | None = None
    """Turns survival into two classes."""
    unit: str | None = None
    """The unit of the times or of a continuous outcome, such as `months`, for the report's axes."""

    @model_validator(mode="before")
    @classmethod
    def _has_known_type(cls, given: Any) -> Any:
        if not isinstance(given, dict | cls):
            raise ValueError("write it as {type: binary, column: status, positive: tumour}.")
        if isinstance(given, dict) and str(given.get("type", "binary")) not in _OUTCOME_KEYS:
            kind = str(given["type"])
            raise ValueError(f'unknown type "{kind}". {did_you_mean(kind, _OUTCOME_KEYS)}')
        return given

    @model_validator(mode="after")
    def _keys_suit_type(self) -> Self:
        required, optional = _OUTCOME_KEYS[self.type]
        for key in type(self).model_fields:
            if key in required and not getattr(self, key):
                raise ValueError(f'a {self.type} outcome needs "{key}".')
            if key not in ("type", *required, *optional) and getattr(self, key):
                allowed = ", ".join(required + optional)
                raise ValueError(f'a {self.type} outcome has no "{key}". Its keys: {allowed}.')
        if self.event in self.time:
            raise ValueError('"time" and "event" must be different columns.')
        return self

    def columns(self) -> list[str]:
        return [name for name in (self.column, *self.time, self.event) if name is not None]


class Covariate(Settings):
    """A column to adjust for."""

    column: str
    """The column's name."""
    type: Literal["number", "category"] | None = None
    """Needed only where whole numbers could be either."""
    not_in: Labels = ()
    """With `cohort_column`: the cohorts that lack it, and are not adjusted for it."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return given if isinstance(given, dict | cls) else {"column": _as_labels([given])[0]}


class CohortInput(Settings):
    """Everything that `load_cohort` needs. docs/inputs.md explains each key."""

    matrix: Sources
    """A path, a file block or a download. The samples of a list are stacked."""
    samples: Sources = ()
    """The sample sheet. Omit it if the matrix holds the outcome."""
    outcome: OutcomeInput
    """What the features should explain."""
    where: dict[str, Labels] = Field(default_factory=dict)
    """Keep only samples with these labels, as in `{tissue: [kidney]}`."""
    qc: dict[str, Labels] = Field(default_factory=dict)
    """The pooled QC samples, as in `{class: [QC]}`. They only serve to filter features."""
    missing: dict[str, Labels] = Field(default_factory=dict)
    """Codes that mean a missing value, as in `{age: [999]}`."""
    covariates: Annotated[tuple[Covariate, ...], BeforeValidator(as_list)] = ()
    """Columns to condition on: names, or blocks such as `{column: pool, type: category}`."""
    subject: str | Literal[False] | None = None
    """The column that names each sample's subject, or `false` if all samples are independent."""
    orientation: Orientation | None = None
    """Needed only where the identifiers leave it in doubt."""
    sample_column: str | None = None
    """The sheet's column of sample names, where several could be."""
    name_pattern: Pattern | None = None
    """A regular expression. Its named groups make columns from the sample names."""
    feature_pattern: Pattern | None = None
    """A regular expression. Only features that match it are kept."""
    ignore: Labels = ()
    """Rows or columns of the matrix to leave out."""
    include: Labels = ()
    """Rows or columns that are features, although they look like information on the samples."""
    duplicates: Literal["sum", "mean", "highest"] | None = None
    """How to merge features of one name. Without it, they are an error."""
    pseudobulk: bool = False
    """Sum the cells of each subject and outcome."""
    genes: GeneNames = Field(default_factory=GeneNames)
    """How features become gene symbols."""

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if not self.has_matrix:
            raise ValueError('"matrix" is empty. Give a path or a download.')
        for column in self.outcome.columns():
            if column in self.covariate_names:
                raise ValueError(f'"{column}" is the outcome. Remove it from "covariates".')
        if self.pseudobulk and not self.subject:
            raise ValueError('"pseudobulk" sums the cells of each subject. Set "subject" too.')
        if self.name_pattern is not None and not re.compile(self.name_pattern).groupindex:
            raise ValueError('"name_pattern" needs a named group, as in "^(?P<status>[NT])".')
        return self

    @property
    def has_matrix(self) -> bool:
        return bool(self.matrix)

    @property
    def outcome_type(self) -> Literal["binary", "multiclass", "continuous", "survival"]:
        return "binary" if self.outcome.long_term else self.outcome.type

    @property
    def covariate_names(self) -> list[str]:
        return [covariate.column for covariate in self.covariates]

    def columns(self) -> list[str]:
        """Return every column of sample information that the settings name."""
        subject = [self.subject] if self.subject else []
        return [*self.outcome.columns(), *self.covariate_names, *subject, *self.where, *self.qc]

    def sheets(self) -> list[InputFile | Download]:
        """Return `samples`, or else the sample sheets that come with the downloaded matrices."""
        if self.samples:
            return list(self.samples)
        own = (entry.own_samples() for entry in self.matrix if not isinstance(entry, InputFile))
        return [sheet for sheet in own if sheet is not None]

    def sources(self) -> list[InputFile | Download]:
        """List every download and file that the cohort is read from."""
        return [*self.downloads(), *(InputFile(path=path) for path in self.paths())]

    def name_tables(self) -> list[Download]:
        return self.genes.name_tables()

    def downloads(self) -> list[Download]:
        sources = (*self.matrix, *self.sheets())
        remote = [source for source in sources if not isinstance(source, InputFile)]
        return [*remote, *self.genes.downloads()]

    def paths(self) -> list[Path]:
        """Return every local file that is read, with the files inside each folder."""
        from omicsieve.data.read.formats import files_read

        local = [one for one in (*self.matrix, *self.samples) if isinstance(one, InputFile)]
        files = [file for source in local for file in files_read(source.path)]
        files += [source.taxonomy for source in local if source.taxonomy]
        return list(dict.fromkeys([*files, *self.genes.paths()]))
