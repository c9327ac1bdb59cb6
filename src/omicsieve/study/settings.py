"""The settings of one study."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from omicsieve.core.errors import did_you_mean, quoted
from omicsieve.core.settings import Settings, as_list
from omicsieve.data.cohort.layers.settings import LayeredInput
from omicsieve.data.cohort.parts import amended
from omicsieve.data.cohort.settings import CohortInput, Sources
from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.data.download.sources import Download
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.data.read.input_file import InputFile
from omicsieve.predict.names import RESERVED
from omicsieve.predict.settings import PanelSize, Prediction
from omicsieve.select.choice import MethodChoice
from omicsieve.select.settings import FitSettings
from omicsieve.stats.screening.registry import find_screen, require_screen
from omicsieve.study.prediction_records import ListScoring, PanelScoring


def _with_outcome(cohort: Any, study: dict[str, Any]) -> Any:
    if not isinstance(cohort, dict) or "outcome" not in study:
        return cohort
    if isinstance(own := cohort.get("outcome"), dict) and isinstance(study["outcome"], dict):
        return cohort | {"outcome": amended("outcome", study["outcome"], own)}
    return {"outcome": study["outcome"]} | cohort


def _with_layer_keys(cohort: Any, study: dict[str, Any]) -> Any:
    """A validation layer chooses and merges its features as the study's layer of that name."""
    ours, theirs = study.get("layers"), cohort.get("layers") if isinstance(cohort, dict) else None
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        return cohort
    layers = dict(theirs)
    for name, own in theirs.items():
        if isinstance(own, dict) and isinstance(ours.get(name), dict):
            keys = study | ours[name]
            inherited = ({"feature_pattern", "duplicates"} & keys.keys()) - cohort.keys()
            layers[name] = {key: keys[key] for key in inherited} | own
    return cohort | {"layers": layers}


Methods = Annotated[tuple[MethodChoice, ...], BeforeValidator(as_list)]


class Screen(Settings):
    method: str = Field(default="dcor", description="The score by which features are screened.")
    keep: int = Field(default=200, ge=1, description="How many features pass.")
    cohort: CohortInput | None = Field(
        default=None,
        description="Another cohort to screen on. Without it, the screen is symmetric.",
    )

    @field_validator("method")
    @classmethod
    def _is_known(cls, method: str) -> str:
        find_screen(method)
        return method


class ValidationCohort(LayeredInput):
    name: str | None = Field(
        default=None, min_length=1, description="What results call it. By default, its matrix."
    )

    @property
    def title(self) -> str:
        source = self.parts[0].matrix[0]
        if isinstance(source, InputFile):
            return self.name or source.object or source.sheet or source.path.name
        return self.name or source.title


class Study(StudyInput):
    preprocess: Preprocessing = Field(
        default=Preprocessing(), description="Filters and transforms."
    )
    screen: Screen | None = Field(
        default=None,
        description="Without it, each method screens only as far as its cost requires.",
    )
    methods: Methods = Field(
        default=("knockoffs",),  # type: ignore[arg-type]
        validate_default=True,
        description="Names, or blocks such as `{name: knockoffs, statistic: lcd, label: lasso}`. "
        "The first is the main one. With `[]`, features are only tested one at a time.",
    )
    fdr: float = Field(
        default=0.1, gt=0, lt=1, description="The false discovery rate of every list."
    )
    shortlist_size: int = Field(
        default=20, ge=1, le=1000, description="The most features that the shortlist may hold."
    )
    within_clouds: bool = Field(
        default=True,
        description="If the samples fall into separate clouds, such as hidden batches, compare "
        "outcomes only within each.",
    )
    repetitions: int = Field(
        default=100,
        ge=0,
        le=100_000,
        description="Stratified 80/20 splits, for held-out performance.",
    )
    calibrate: bool = Field(default=True, description="Measure FDR and power on this matrix.")
    groups: bool = Field(default=True, description="Also select groups of correlated features.")
    panel_size: PanelSize = Field(
        default=10, description="How many features the panel has, or `all` for the whole profile."
    )
    prediction: Prediction = Field(
        default=Prediction(), description="The sensitivity, prevalence or times to report for."
    )
    validation: tuple[ValidationCohort, ...] = Field(
        default=(), description="A cohort, or a list of them, to test the shortlist and panel on."
    )
    gene_sets: Sources = Field(default=(), description="GMT files or downloads, for enrichment.")
    network: Sources = Field(default=(), description="An edge list or a download, for `gedfn`.")

    @model_validator(mode="before")
    @classmethod
    def _share_the_outcome(cls, given: Any) -> Any:
        """Another cohort has the study's outcome unless it changes it."""
        if not isinstance(given, dict):
            return given
        given = dict(given)
        given["validation"] = [
            _with_layer_keys(_with_outcome(one, given), given)
            for one in as_list(given.get("validation") or [])
        ]
        if isinstance(screen := given.get("screen"), dict) and isinstance(
            screen.get("cohort"), dict
        ):
            given["screen"] = screen | {"cohort": _with_outcome(screen["cohort"], given)}
        return given

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        labels = [choice.label.casefold() for choice in self.methods]
        if taken := {label for label in labels if labels.count(label) > 1 or label in RESERVED}:
            raise ValueError(
                f"the method name {quoted(taken)} is used twice, or belongs to a control. "
                "Give the method another `label`."
            )
        for choice in self.methods:
            choice.require_support(self.outcome_type)
            if choice.method().needs_network and not self.network:
                raise ValueError(f'the method "{choice.name}" needs a `network`. Add one.')
        self.prediction.require_outcome(self.outcome_type)
        if len(self.layers) > 1 and self.screening_cohort:
            raise ValueError(
                'a study of several "layers" cannot be screened on another cohort. Remove "cohort" '
                'from "screen". That cohort may serve as "validation".'
            )
        if self.screen:
            require_screen(self.screen.method, self.outcome_type)
            require_screen(self.screen.method, (self.screen.cohort or self).outcome_type)
        for other in self.validation:
            self._require_known_layers(other)
            if other.outcome_type != self.outcome_type:
                raise ValueError(
                    f"the validation outcome is {other.outcome_type}, but the study's is "
                    f"{self.outcome_type}. Give both the same type."
                )
        return self

    def _require_known_layers(self, other: ValidationCohort) -> None:
        if other.layers and not self.layers:
            raise ValueError('the study has no "layers", so give its validation a "matrix".')
        if other.matrix and len(self.layers) > 1:
            raise ValueError(
                "the study has several layers, so say which the validation matrix is, as in "
                f"`layers: {{{next(iter(self.layers))}: {{matrix: {other.title}}}}}`."
            )
        for name, own in other.layers.items():
            if name not in self.layers:
                hint = did_you_mean(name, self.layers)
                raise ValueError(f'the validation layer "{name}" is not in the study. {hint}')
            if own.preprocess != Preprocessing():
                raise ValueError(
                    f'the validation layer "{name}" is prepared as the study\'s is. Remove its '
                    '"preprocess".'
                )

    @property
    def validation_cohorts(self) -> dict[str, LayeredInput]:
        """By name. Those that share a title are numbered."""
        titles = [one.title for one in self.validation]
        return {
            f"{title} ({titles[:at].count(title) + 1})" if titles.count(title) > 1 else title: (
                LayeredInput(**{key: getattr(one, key) for key in LayeredInput.model_fields})
            )
            for at, (title, one) in enumerate(zip(titles, self.validation, strict=True))
        }

    @property
    def screening_cohort(self) -> CohortInput | None:
        return self.screen.cohort if self.screen else None

    @property
    def matches_names(self) -> bool:
        """Whether other lists of names must be found among the features."""
        return bool(self.gene_sets or self.network or self.screening_cohort or self.validation)

    @property
    def may_need_name_tables(self) -> bool:
        """Whether only the features' names can tell which tables must be downloaded."""
        for_matching = self.matches_names or len(self.cohorts) > 1
        others = (part for one in self.validation for part in one.parts)
        cohorts = filter(None, (self, *self.parts, self.screening_cohort, *others))
        return any(one.genes.may_download(for_matching=for_matching) for one in cohorts)

    def fit_settings(self, seed: int) -> FitSettings:
        fit = FitSettings(
            seed=seed,
            preprocess=self.preprocess,
            cohort_preprocess=self.cohort_preprocess,
            layer_preprocess=self.layer_preprocess,
            within_clouds=self.within_clouds,
        )
        if self.screen is None:
            return fit
        return fit.model_copy(update={"screen": self.screen.method, "keep": self.screen.keep})

    def list_scoring(self, choice: MethodChoice) -> ListScoring:
        return ListScoring(label=choice.label, fdr=self.fdr, with_random=choice == self.methods[0])

    def panel_scoring(self) -> PanelScoring:
        return PanelScoring(size=self.panel_size, prediction=self.prediction)

    def cohort_input(self) -> StudyInput:
        return StudyInput(**{key: getattr(self, key) for key in StudyInput.model_fields})

    def all_inputs(self) -> list[InputFile | Download]:
        """List every file and download that the study reads."""
        found: list[InputFile | Download] = [*self.gene_sets, *self.network]
        found += [one for choice in self.methods for one in choice.method().downloads()]
        for cohort in filter(None, (self, self.screening_cohort, *self.validation)):
            found += cohort.sources()
        return list(dict.fromkeys(found))
