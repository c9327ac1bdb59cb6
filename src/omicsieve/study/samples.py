"""What the samples show without the outcome: splits into clouds, and outliers."""

from typing import Any

import numpy as np
import pandas as pd

from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.subjects import as_cells
from omicsieve.data.preprocess.matrices import dense_columns, row_medians
from omicsieve.select.dataset import Prepared
from omicsieve.stats.adjust import covariate_basis, squared_lengths, standardise
from omicsieve.stats.confounding import share_explained
from omicsieve.stats.outliers import outlying
from omicsieve.stats.ranks import column_ranks
from omicsieve.stats.splits import Split
from omicsieve.study.overview import outcome_text

_MARKERS = 10
_LEAST_SHOWN = 0.1
_MATCHING = 0.5
_FOLLOWING = 0.25
_SURE = 0.001
_MOST_COLUMNS = 8


def sample_table(prepared: Prepared) -> pd.DataFrame:
    """Give each sample its cloud, its place along the main split, and how far it lies out."""
    outcome, shown = prepared.train.outcome, _shown_splits(prepared)
    labels, position = np.zeros(len(outcome), dtype=np.int64), np.full(len(outcome), np.nan)
    if shown:
        _, split, labels = shown[0]
        position = standardise(split.positions(prepared.x)[:, None], dtype=float)[:, 0]
    classes = outcome.values if outcome.has_classes else 0
    kinds = pd.DataFrame({"class": classes, "cloud": labels}).groupby(["class", "cloud"]).ngroup()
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


def split_table(prepared: Prepared) -> pd.DataFrame:
    return pd.DataFrame([_describe(prepared, *one) for one in _shown_splits(prepared)])


def _shown_splits(prepared: Prepared) -> list[tuple[str, Split, np.ndarray]]:
    """Return the clouds that allow comparison, and the main split that does not, with labels."""
    clouds, outcome, x = prepared.clouds, prepared.train.outcome, prepared.x
    shown, compared = [], clouds.labels(x)
    if clouds.splits:
        handling = "within" if prepared.dataset.settings.within_clouds else "off"
        shown.append((handling, clouds.splits[0][1], compared))
    for split in clouds.refused:
        labels = (split.positions(x) > 0).astype(np.int64)
        if labels.mean() >= _LEAST_SHOWN and not _matches(compared, labels):
            share, _ = share_explained(covariate_basis(outcome.responses()), _as_outcome(labels))
            return [*shown, ("outcome" if share >= _MATCHING else "uneven", split, labels)]
    return shown


def _describe(
    prepared: Prepared, handling: str, split: Split, labels: np.ndarray
) -> dict[str, Any]:
    train, members = prepared.train, _indicators(labels)
    cells = as_cells(train, prepared.units)
    between = squared_lengths(covariate_basis(members).T.astype(np.float32) @ prepared.x)
    sizes = np.bincount(labels)
    controls = np.concatenate([*prepared.dataset.controls.values()])
    codes = train.sheet_codes
    fits = {name: _explained(_indicators(codes[name]), _as_outcome(labels)) for name in codes}
    matching = sorted((name for name in fits if fits[name] >= _MATCHING), key=lambda n: -fits[n])
    return {
        "handling": handling,
        "sizes": sizes,
        "outcomes": [_outcome_line(train.outcome.take(labels == one)) for one in range(len(sizes))],
        "outcome_p_value": share_explained(covariate_basis(cells.means(members)), cells.outcome)[1],
        "separation": split.separation,
        "variance_share": between.sum() / squared_lengths(prepared.x).sum(),
        "markers": prepared.features[np.argsort(-between.round(3), kind="stable")[:_MARKERS]],
        "columns": matching[:_MOST_COLUMNS],
        "n_controls": len(controls),
        "n_controls_following": _follow(dense_columns(train.values, controls), labels).sum(),
        "depth_follows": _follow(_depths(prepared), labels).any(),
        "smallest_cloud": train.samples[labels == sizes.argmin()],
    }


def _indicators(codes: np.ndarray | pd.Series) -> np.ndarray:
    return pd.get_dummies(np.asarray(codes), dtype=float).to_numpy()


def _as_outcome(labels: np.ndarray) -> Outcome:
    return Outcome("multiclass", labels, labels=tuple(map(str, range(labels.max() + 1))))


def _explained(columns: np.ndarray, outcome: Outcome) -> float:
    """Return the share that the columns explain of their best response, or 0 if chance might."""
    basis = covariate_basis(columns)
    fits = [share_explained(basis, Outcome("continuous", own)) for own in outcome.responses().T]
    return max((share for share, p_value in fits if p_value <= _SURE), default=0.0)


def _matches(compared: np.ndarray, labels: np.ndarray) -> bool:
    return _explained(_indicators(compared), _as_outcome(labels)) >= _MATCHING


def _follow(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Say which columns differ much between the clouds, by rank. A gap ranks lowest."""
    ranks = column_ranks(np.nan_to_num(values, nan=-np.inf)) if values.size else values
    fits = [_explained(_indicators(labels), Outcome("continuous", own)) for own in ranks.T]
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
