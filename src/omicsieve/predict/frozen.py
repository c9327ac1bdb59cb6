"""A panel frozen with its preprocessing and its model, as `panel.json`."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, ValidationError

from omicsieve.core.errors import InputError, quoted
from omicsieve.core.files import write_json
from omicsieve.core.outcome import OutcomeType
from omicsieve.core.terms import Guarantee, Scale
from omicsieve.data.cohort.usable import FEWEST_SAMPLES
from omicsieve.data.preprocess.assays.registry import ASSAYS, detect_scale
from omicsieve.data.preprocess.preprocessor import Preprocessor
from omicsieve.data.preprocess.reference import Reference
from omicsieve.predict.decision import RISK_GROUPS, Decision
from omicsieve.predict.format_1 import FORMAT_1_ASSAYS
from omicsieve.predict.landmarks import Landmarks, landmark_columns
from omicsieve.predict.matching import Naming
from omicsieve.predict.reading import Reading
from omicsieve.predict.restandardising import Recipe, standardised_like
from omicsieve.stats.linear import to_predictions

PANEL_FORMAT = 2
PANEL_FILE, PROFILE_FILE = "panel.json", "whole_profile.json"
# Typical distance from the training mean, in standard deviations, past which values are foreign:
# in a cohort, in one sample, and in one whose landmarks look like the study's.
_COHORT_DISTANCE, _SAMPLE_DISTANCE, _VOUCHED_DISTANCE = 4.0, 5.0, 20.0
# A cohort is shifted if more than this share are unlike the study, but like their peers.
_SHIFTED_SHARE = 0.1
_LARGEST_LOGGED = 50
_FEWEST_ZEROS = 3
_CODES = (0, 1, 2)
# The share of its squared coefficients that the whole profile can do without.
_SPARE_WEIGHT = 0.05
# The same for a study of several cohorts, whose held-out cohorts lacked features too.
_SPARE_WEIGHT_OF_COHORTS = 0.5


class PanelFeature(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="strings")

    name: str
    symbol: str
    fill: float
    low: float
    high: float
    mean: float
    sd: float
    coefficients: list[float]


class FrozenPanel(BaseModel):
    # pydantic writes the items of a Sequence by their owner's config, and not by their own.
    model_config = PanelFeature.model_config

    format_version: Literal[1, 2] = 2
    """A panel keeps its format, which names the transforms that its model was fitted on."""
    outcome: OutcomeType
    labels: list[str]
    guarantee: Guarantee
    rule: str
    is_whole_profile: bool = False
    layer: str = ""
    """The name of its layer, in a study with `layers`."""
    reading: Reading = Reading()
    scale: Scale
    offset: float
    reference: dict[str, float]
    """The features that measure a sample's depth, with their typical levels."""
    weights: list[float] | None = None
    """One for each of `reference`, where depth is a weighted sum."""
    features: Sequence[PanelFeature]
    intercepts: list[float]
    decision: Decision = Decision()
    landmarks: Landmarks = Landmarks()
    study_features: list[str] = []
    """All that the study measured, by which a new table's other columns are told apart."""
    cohorts: dict[str, "FrozenPanel"] = {}
    """For a study of several, the panel on each cohort's own scale.

    `features` then take values that are standardised within a cohort, by the `recipe`.
    """
    recipe: Recipe | None = None
    naming: Naming | None = None
    """Without it, new samples must have the study's own feature names."""

    def save(self, path: str | Path) -> None:
        write_json(self, Path(path))

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def needed(self) -> list[str]:
        return sorted({*self.names, *self.reference})

    @property
    def known_features(self) -> list[str]:
        return sorted({*self.needed, *self.study_features})

    def predict(
        self,
        samples: pd.DataFrame,
        *,
        restandardise: bool = False,
        times: Sequence[float] | None = None,
        cohort: str | None = None,
    ) -> pd.DataFrame:
        """Score samples by features, given on the scale of the study's own file.

        `restandardise` uses these samples' own means and deviations, for another platform.
        `times` are those of the chances of survival, in place of the study's.
        `cohort` names the one of a study's several cohorts that the samples were measured like.
        """
        if (chosen := self.chosen(cohort, restandardise)) is not self:
            return chosen.predict(samples, times=times)
        if isinstance(samples, Mapping) and list(samples) == [self.layer]:
            samples = samples[self.layer]
        samples = self.checked(samples, restandardise)
        predictions = to_predictions(self.outcome, self.outputs(samples, restandardise))
        return self._as_table(predictions, samples.index, times)

    def checked(self, samples: pd.DataFrame, restandardise: bool) -> pd.DataFrame:
        """Return the table as numbers under the study's names, if all of it can be scored."""
        samples = self.named(samples)
        self._require_features(samples)
        samples = _as_numbers(samples, self.known_features)
        if fault := self.mismatch(samples) if not restandardise else None:
            raise InputError(
                f"{fault} Give values on the scale of the study's matrix. For a whole cohort "
                "from another platform, use --restandardise."
            )
        if len(faults := self.sample_faults(samples, restandardise).dropna()):
            raise InputError(
                f"{describe_faults(faults)} Give every sample on the same scale as the "
                f"{'others' if restandardise else 'study'}, or leave it out (--ignore)."
            )
        return samples

    def chosen(self, cohort: str | None, restandardise: bool) -> "FrozenPanel":
        """Return the panel that scores in this way. One of several cohorts has no default way."""
        if cohort is None and (restandardise or not self.cohorts):
            return self
        if not self.cohorts:
            raise InputError("this panel was fitted on one cohort. Leave out --cohort.")
        if cohort is not None and restandardise:
            raise InputError(
                "--cohort and --restandardise exclude each other, so choose one way to score. Keep "
                "--cohort for samples that were measured as that cohort was, or --restandardise "
                "for a whole new cohort. In Python, these are cohort= and restandardise=True."
            )
        if cohort is None:
            raise InputError(
                f"this panel was fitted on {len(self.cohorts)} cohorts, each on its own scale, so "
                "choose one way to score. For samples that were measured as one of them was, even "
                f"a single sample, give --cohort with one of {quoted(self.cohorts, 50)}. For a "
                f"whole new cohort of {FEWEST_SAMPLES} or more samples, with a mix of "
                "outcomes like the study's, give --restandardise. In Python, these are cohort= "
                "and restandardise=True."
            )
        if cohort not in self.cohorts:
            raise InputError(
                f'the study has no cohort "{cohort}". Give one of {quoted(self.cohorts, 50)}.'
            )
        if not self.cohorts[cohort].features:
            raise InputError(f'cohort "{cohort}" has none of the panel\'s features. Give another.')
        return self.cohorts[cohort]

    def named(self, samples: pd.DataFrame) -> pd.DataFrame:
        """Return the table under the study's feature names, as far as they can be found."""
        samples = _with_text_names(samples)
        if self.naming is None:
            return samples
        samples = samples.set_axis(self.naming.as_in_training(samples.columns), axis=1)
        is_turned = samples.index.isin(self.names).any() and self._is_absent(samples).all()
        if is_turned or pd.Index(self.needed).isin(samples.columns).all():
            return samples
        return self.naming.renamed(_as_numbers(samples, self.known_features), self.known_features)

    def size_factors(self, samples: pd.DataFrame, *, cohort: str | None = None) -> pd.Series:
        """Return what each sample's values are divided by in the formula: 1 without `reference`."""
        if (chosen := self.chosen(cohort, restandardise=False)) is not self:
            return chosen.size_factors(samples)
        if self.format_version == 1:
            raise InputError("a panel of format 1 has no formula. Run the study again for one.")
        samples = _as_numbers(self.named(samples), self.known_features)
        if fault := self._lacks_reference(samples):
            raise InputError(f"{fault} Add those of the panel's `reference`.")
        sizes = self._preprocessor().assay.sizes(self._values(samples))[:, 0]
        return pd.Series(sizes if self.reference else 1.0, samples.index, name="size_factor")

    def outputs(self, samples: pd.DataFrame, restandardise: bool) -> np.ndarray:
        """Return the linear predictors, without any check."""
        return self.standardised(samples, restandardise) @ self._coefficients() + self.intercepts

    def standardised(self, samples: pd.DataFrame, restandardise: bool) -> np.ndarray:
        if self.recipe is not None:
            self.chosen(None, restandardise)
            limits = np.array([(feature.low, feature.high) for feature in self.features])
            x = np.clip(self.recipe.standardised(samples, self.names), *limits.T)
        elif restandardise:
            x = standardised_like(self.scale, samples, self.names)
        else:
            x = self._preprocessor().apply(self._values(samples))
            # A feature that was never measured is unknown, and not below detection.
            x[:, self._is_absent(samples)] = 0
        return x

    def absent_weight(self, samples: pd.DataFrame) -> float:
        """Return the share of the squared coefficients whose features the table lacks."""
        squares = np.sum(self._coefficients() ** 2, axis=1)
        return float(squares[self._is_absent(samples)].sum() / (squares.sum() or 1))

    @property
    def spare_weight(self) -> float:
        return _SPARE_WEIGHT_OF_COHORTS if self.cohorts else _SPARE_WEIGHT

    @property
    def _is_coded(self) -> bool:
        if self.cohorts:
            return all(own._is_coded for own in self.cohorts.values())
        return not self.reference and all(one.fill in _CODES for one in self.features)

    def _coefficients(self) -> np.ndarray:
        coefficients = np.array([feature.coefficients for feature in self.features])
        return coefficients.reshape(len(self.features), len(self.intercepts))

    def _is_absent(self, samples: pd.DataFrame) -> np.ndarray:
        return ~pd.Index(self.names).isin(samples.columns)

    def _require_features(self, samples: pd.DataFrame) -> None:
        missing = pd.Index(self.names)[self._is_absent(samples)]
        if missing.empty:
            return
        if samples.index.isin(missing).any():
            raise InputError("the panel's features are in rows. Pass the table's transpose.")
        share = self.absent_weight(samples)
        if not (self.is_whole_profile or self.cohorts) or share > self.spare_weight:
            raise InputError(
                f"the panel needs {quoted(missing, 50)}, which the table lacks. Add the values. "
                "A feature with empty cells is filled as in training."
            )
        weight = "weigh little" if share <= _SPARE_WEIGHT else f"carry {share:.0%} of the weight"
        logging.getLogger(__name__).warning(
            "The table lacks %s. They %s, and count as average.", quoted(missing), weight
        )

    def _lacks_reference(self, samples: pd.DataFrame) -> str | None:
        absent = [name for name in self.reference if name not in samples]
        if 2 * len(absent) <= len(self.reference):
            return None
        return (
            f"the study normalised depth by {len(self.reference):,} features, but the table "
            f"lacks {quoted(absent)}."
        )

    def mismatch(self, samples: pd.DataFrame) -> str | None:
        """Say why the frozen preprocessing does not suit the table as a whole, if it does not."""
        if self.cohorts:
            return "the panel takes values that are standardised within a cohort."
        if fault := self._lacks_reference(samples):
            return fault
        if len(samples) < FEWEST_SAMPLES:
            return None
        faults = self._foreign(samples)
        is_foreign = faults.notna()
        if is_foreign.mean() > 0.5 or (
            is_foreign.any() and (is_foreign & _like_the_rest(samples)).mean() > _SHIFTED_SHARE
        ):
            return f"the cohort is on another scale: {describe_faults(faults.dropna(), 3)}"
        if (distance := self._distances(samples)[~is_foreign].median()) > _COHORT_DISTANCE:
            return f"the values lie about {distance:.0f} standard deviations from the study's."
        return None

    def sample_faults(
        self, samples: pd.DataFrame, restandardise: bool, *, as_cohort: bool = False
    ) -> pd.Series:
        """Say why each sample cannot be scored, with NaN for one that can.

        `as_cohort` spares a sample that is like its peers: it is only the tail of a shifted cohort.
        """
        if restandardise:
            faults = _against_the_rest(samples).where(lambda fault: fault != "")
        else:
            faults = self._foreign(samples, as_cohort and len(samples) >= FEWEST_SAMPLES)
        # Zeros are a result in one or two features, and in codes such as mutations.
        if not self._is_coded:
            measured = samples.loc[:, samples.columns.isin(self.known_features)]
            is_zero = (measured.count(axis=1) >= _FEWEST_ZEROS) & ~measured.any(axis=1)
            faults = faults.mask(is_zero, "every value is zero")
        is_empty = samples.reindex(columns=self.names).isna().all(axis=1)
        return faults.mask(is_empty, "it has no value for any panel feature")

    def _foreign(self, samples: pd.DataFrame, as_cohort: bool = False) -> pd.Series:
        """Judge each sample against the study."""
        faults = self.landmarks.faults(samples, "the study's")
        if as_cohort:
            faults = faults.mask(faults.notna() & _like_the_rest(samples), "")
        # Where the other features cannot vouch for a sample, the panel's own must.
        limit = np.where(faults.isna(), _SAMPLE_DISTANCE, _VOUCHED_DISTANCE)
        faults = faults.where(faults != "")
        is_far = faults.isna() & (self._distances(samples) > limit)
        values = samples.reindex(columns=self.needed)
        if self._is_coded:  # A rare mutation lies far from its mean.
            is_far &= ~values.fillna(0).isin(_CODES).all(axis=1)
        faults = faults.mask(is_far, "its values lie many standard deviations from the study's")
        if self.scale == "methylation":
            is_outside = ((values < 0) | (values > self.offset)).any(axis=1)
            return faults.mask(is_outside, f"the study's shares ran from 0 to {self.offset:.0f}")
        if not self.reference:
            return faults
        if self.scale in ("counts", "single_cell"):
            faults = faults.mask(
                _look_logged(values), "it looks logged, but the study had raw counts"
            )
        has_depth = values[list(self.reference)].any(axis=1)
        faults = faults.mask(~has_depth, "the features that measure depth are zero or empty")
        if self.scale == "intensities":
            return faults
        is_negative = (values < 0).any(axis=1)
        return faults.mask(is_negative, f"it has negative values, but the study had {self.scale}")

    def _distances(self, samples: pd.DataFrame) -> pd.Series:
        """Return each sample's median distance from the training means, in their deviations."""
        values, frozen = self._values(samples), self._preprocessor()
        with np.errstate(invalid="ignore", divide="ignore"):  # Negative counts are refused anyway.
            logged = frozen.assay.apply(values[:, frozen.kept], frozen.assay.sizes(values))
        return pd.DataFrame(np.abs(logged - frozen.mean) / frozen.sd, samples.index).median(axis=1)

    def _values(self, samples: pd.DataFrame) -> np.ndarray:
        return samples.reindex(columns=self.needed).to_numpy(dtype=np.float64)

    def _preprocessor(self) -> Preprocessor:
        needed = pd.Index(self.needed)
        reference = Reference(
            needed.get_indexer(list(self.reference)),
            np.array(list(self.reference.values())),
            None if self.weights is None else np.array(self.weights),
        )
        fill, low, high, mean, sd = (
            np.array([getattr(feature, key) for feature in self.features])
            for key in ("fill", "low", "high", "mean", "sd")
        )
        assay = (FORMAT_1_ASSAYS if self.format_version == 1 else ASSAYS)[self.scale]
        return Preprocessor(
            assay(self.offset, reference),
            needed.get_indexer(self.names),
            fill,
            low,
            high,
            mean,
            sd,
            {},
        )

    def _as_table(
        self, predictions: np.ndarray, samples: pd.Index, times: Sequence[float] | None
    ) -> pd.DataFrame:
        decision, is_multiclass = self.decision, self.outcome == "multiclass"
        scores = predictions.max(axis=1) if is_multiclass else predictions
        table = pd.DataFrame({"sample": samples, "score": scores})
        calls = decision.calls(self.outcome, predictions)
        if self.labels:
            table["predicted"] = np.array(self.labels)[calls]
        if is_multiclass:
            table[[f"probability_{label}" for label in self.labels]] = predictions
        if decision.stated_prevalence is not None:
            table["risk"] = decision.at_stated_prevalence(predictions)
        if decision.risk_cuts:
            table["risk_group"] = np.array(RISK_GROUPS)[calls]
        if asked := np.unique(np.array(decision.times if times is None else times, float)).tolist():
            for time, chances in zip(asked, decision.survival(scores, asked).T, strict=True):
                table[f"survival_{time:.12g}"] = chances
        return table


@contextmanager
def stored_panel(path: Path) -> Iterator[dict[str, Any]]:
    """Yield the fields in a panel's file, and say so if they do not make a panel."""
    path = path / PANEL_FILE if path.is_dir() else path
    try:
        stored = json.loads(path.read_bytes())
        if (version := stored["format_version"]) > PANEL_FORMAT:
            raise InputError(f"{path} has the newer format {version}. Upgrade omicsieve.")
        yield stored
    except (OSError, json.JSONDecodeError, UnicodeError, ValidationError, KeyError, TypeError):
        raise InputError(
            f"{path} is missing, or is not a whole panel. "
            "Give the results folder of a finished study, such as results/kidney."
        ) from None


def describe_faults(faults: pd.Series, limit: int = 10) -> str:
    """Name the samples that share each fault."""
    groups = faults.groupby(faults.to_numpy(), sort=False)
    return "; ".join(f"sample {quoted(own.index, limit)}: {fault}" for fault, own in groups) + "."


def _with_text_names(samples: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(samples, pd.DataFrame):
        raise InputError(
            "Give a DataFrame of samples by features, such as adata.to_df() or series.to_frame().T."
        )
    return samples.rename(columns=str)


def _as_numbers(samples: pd.DataFrame, features: list[str]) -> pd.DataFrame:
    """Drop the columns of text, unless they should be features."""
    is_known = samples.columns.isin(features)
    if len(repeated := samples.columns[is_known & samples.columns.duplicated()]):
        raise InputError(f"duplicate feature names: {quoted(repeated)}. Keep one of each.")
    is_numeric = samples.dtypes.map(pd.api.types.is_numeric_dtype).to_numpy(dtype=bool)
    try:
        numbers = samples.loc[:, is_known | (is_numeric & ~samples.columns.duplicated())]
        numbers = numbers.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"a feature holds text ({error}). Give numbers, or NaN.") from error
    if len(infinite := numbers.index[np.isinf(numbers).any(axis=1)]):
        raise InputError(f"sample {quoted(infinite)} has infinite values. Give numbers, or NaN.")
    return numbers


def _look_logged(samples: pd.DataFrame) -> pd.Series:
    return (samples % 1 > 0).any(axis=1) & (samples.max(axis=1) < _LARGEST_LOGGED)


def _like_the_rest(samples: pd.DataFrame) -> pd.Series:
    return _against_the_rest(samples) == ""


def _against_the_rest(samples: pd.DataFrame) -> pd.Series:
    """Judge each sample against the majority of its own cohort."""
    chosen = samples[landmark_columns(np.sort(samples.columns[samples.any()]))]
    scale = detect_scale(samples.to_numpy(), samples.columns.to_numpy())
    # A few unlogged samples make a logged cohort pass for intensities, which may vary far more.
    if scale in ("intensities", "counts") and _look_logged(samples).mean() > 0.25:
        scale = "as_is"
    own = Landmarks.fit(chosen, scale, trusted=False)
    return own.faults(chosen, "the other samples'")
