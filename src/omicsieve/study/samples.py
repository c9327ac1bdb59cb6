"""What the samples show without the outcome: splits into clouds, and outliers."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.data.preprocess.matrices import dense_columns, row_medians
from omicsieve.select.dataset import Prepared
from omicsieve.stats.adjust import covariate_basis, squared_lengths, standardise
from omicsieve.stats.clouds import MATCHING, outcome_share
from omicsieve.stats.confounding import are_related, indicators, share_explained
from omicsieve.stats.outliers import outlying
from omicsieve.stats.ranks import column_ranks
from omicsieve.stats.splits import SMALLEST_CLOUD, Split
from omicsieve.study.overview import outcome_text

_MARKERS = 10
_LEAST_SHOWN = 0.1
_COVERING = 0.9
_FOLLOWING = 0.25
_SURE = 0.001
_MOST_COLUMNS = 8


class Shown(NamedTuple):
    handling: str
    split: Split
    labels: np.ndarray


class SampleFindings(NamedTuple):
    samples: pd.DataFrame
    splits: pd.DataFrame
    unhandled: list[np.ndarray]
    """Each sample's side of each split that no test allows for."""


def sample_findings(prepared: Prepared) -> SampleFindings:
    """Look at each cohort or layer alone."""
    samples, splits, unhandled = [], [], []
    kind = "layer" if len(prepared.layers) > 1 else "cohort"
    for name, rows, _, own in prepared.parts:
        shown = _shown_splits(own)
        samples.append(_sample_table(own, shown).set_axis(rows).assign(**{kind: name or None}))
        splits += [_describe(own, *one) | {kind: name or None} for one in shown]
        for one in shown:
            if one.handling in ("uneven", "off"):
                unhandled.append(np.zeros(len(prepared.train.samples), dtype=np.int64))
                unhandled[-1][rows] = one.labels
    table = pd.concat(samples).sort_index(kind="stable")
    return SampleFindings(table, pd.DataFrame(splits), unhandled)


def _sample_table(prepared: Prepared, shown: list[Shown]) -> pd.DataFrame:
    """Give each sample its cloud, its place along the main split, and how far it lies out."""
    outcome = prepared.train.outcome
    labels, position = np.zeros(len(outcome), dtype=np.int64), np.full(len(outcome), np.nan)
    if shown:
        _, split, labels = shown[0]
        position = standardise(split.positions(prepared.x)[:, None], dtype=float)[:, 0]
    classes = outcome.values if outcome.has_classes else 0
    # A sample in the other class's cloud lies far from its own class.
    clouds = 0 * labels if shown and shown[0].handling == "outcome" else labels
    kinds = pd.DataFrame({"class": classes, "cloud": clouds}).groupby(["class", "cloud"]).ngroup()
    distances, are_far = outlying(prepared.x, kinds.to_numpy())
    return pd.DataFrame(
        {
            "sample": prepared.train.samples,
            "outcome": outcome_text(outcome),
            "cloud": labels + 1,
            "position": position,
            "distance": distances,
            "outlier": are_far,
        }
    )


def _shown_splits(prepared: Prepared) -> list[Shown]:
    """Return the clouds that allow comparison, and the main split that does not, with labels."""
    clouds, outcome, x = prepared.clouds, prepared.train.outcome, prepared.x
    shown, compared = [], clouds.labels(x)
    if clouds.splits:
        handling = "within" if prepared.dataset.settings.within_clouds else "off"
        shown.append(Shown(handling, clouds.splits[0][1], compared))
    for cloud, split in clouds.refused:
        rows = np.full(len(x), True) if cloud is None else compared == cloud
        side = rows & (split.positions(x) > 0)
        is_large = cloud is None and side.mean() >= _LEAST_SHOWN
        matters = is_large or are_related(1.0 * side[rows], outcome.take(rows))
        matters &= len(np.unique(subject_codes(prepared.train)[side])) >= SMALLEST_CLOUD
        if matters and _explained(indicators(compared), _as_outcome(1 * side)) < _COVERING:
            return [*shown, Shown(_why_refused(prepared, side), split, 1 * side)]
    return shown


def _why_refused(prepared: Prepared, side: np.ndarray) -> str:
    train = prepared.train
    if _explained(prepared.coder.transform(train.covariates), _as_outcome(1 * side)) >= _COVERING:
        return "declared"
    # A column that fits clearly better than the outcome is the likelier cause.
    best_column = max(_column_fits(prepared, 1 * side).values(), default=0.0)
    share = outcome_share(side, train.outcome)
    return "outcome" if share >= max(MATCHING, _COVERING * best_column) else "uneven"


def _column_fits(prepared: Prepared, labels: np.ndarray) -> dict[str, float]:
    codes = prepared.train.sheet_codes
    return {name: _explained(indicators(codes[name]), _as_outcome(labels)) for name in codes}


def _describe(
    prepared: Prepared, handling: str, split: Split, labels: np.ndarray
) -> dict[str, Any]:
    train, members, sizes = prepared.train, indicators(labels), np.bincount(labels)
    cells, fits = prepared.cells, _column_fits(prepared, labels)
    between = squared_lengths(covariate_basis(members).T.astype(np.float32) @ prepared.x)
    controls = np.concatenate([*prepared.dataset.controls.values()])
    matching = sorted((name for name in fits if fits[name] >= MATCHING), key=lambda n: -fits[n])
    return {
        "handling": handling,
        "sizes": sizes,
        "outcomes": [_outcome_line(train.outcome.take(labels == one)) for one in range(len(sizes))],
        "differs_in_outcome": are_related(cells.means(members), cells.outcome),
        "separation": split.separation,
        "variance_share": between.sum() / squared_lengths(prepared.x).sum(),
        "markers": prepared.features[np.argsort(-between.round(3), kind="stable")[:_MARKERS]],
        "columns": matching[:_MOST_COLUMNS],
        "n_controls": len(controls),
        "n_controls_following": _follow(dense_columns(train.values, controls), labels).sum(),
        "depth_follows": _follow(_depths(prepared), labels).any(),
        "smallest_cloud": train.samples[labels == sizes.argmin()],
    }


def _as_outcome(labels: np.ndarray) -> Outcome:
    return Outcome("multiclass", labels, labels=tuple(map(str, range(labels.max() + 1))))


def _explained(columns: np.ndarray, outcome: Outcome) -> float:
    """Return the share that the columns explain of their best response, or 0 if chance might."""
    basis = covariate_basis(columns)
    fits = [share_explained(basis, Outcome("continuous", own)) for own in outcome.responses().T]
    return max((share for share, p_value in fits if p_value <= _SURE), default=0.0)


def _follow(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Say which columns differ much between the clouds, by rank. A gap ranks lowest."""
    ranks = column_ranks(np.nan_to_num(values, nan=-np.inf)) if values.size else values
    fits = [_explained(indicators(labels), Outcome("continuous", own)) for own in ranks.T]
    return np.array(fits) >= _FOLLOWING


def _depths(prepared: Prepared) -> np.ndarray:
    """Return what each sample was divided by or, without that, its median value."""
    fitted, values = prepared.preprocessor, prepared.train.values
    if len(fitted.assay.reference.columns):
        return fitted.assay.sizes(values)[:, :1]
    return row_medians(fitted.observed(values))[:, None]


def _outcome_line(outcome: Outcome) -> str:
    if outcome.events is not None:
        return f"{outcome.events.mean():.0%} with the event"
    if outcome.has_classes:
        return ", ".join(f"{label}: {n:,}" for label, n in outcome.class_counts().items())
    return f"mean outcome {outcome.values.mean():.3g}"
