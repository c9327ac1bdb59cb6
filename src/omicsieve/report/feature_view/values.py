"""The stored values, rounded to what a plot can show."""

from typing import Any

import numpy as np
import pandas as pd

from omicsieve.report.plots.canvas import PALETTE
from omicsieve.report.results import StudyResults
from omicsieve.report.sample_findings import is_within_clouds
from omicsieve.report.wording import class_name
from omicsieve.study.records import Arrays

_STEPS = 250
_UNITS = {None: "Value", "as_is": "Value, in the matrix's units", "methylation": "M-value"}


def plotted_values(results: StudyResults, features: pd.Series) -> dict[str, Any] | None:
    """Return what `feature_plots.js` draws from. Older results stored no values."""
    if not (path := results.folder / "feature_values.npz").exists():
        return None
    with np.load(path) as file:
        stored = dict(file)
    cohort, names = results.summary.cohort, pd.Index(stored["features"])
    profiles = stored["profiles"][names.get_indexer(features)]
    places = pd.Index(features).get_indexer(names[stored["detailed"]])
    values, places = stored["values"][places >= 0], places[places >= 0]
    if cohort.outcome == "survival":
        profiles[:, :, 0] *= 100
        own = {"title": "Survival", "grid": stored["grid"], "events": stored["events"].astype(int)}
    else:
        own, profiles, values = _in_steps(profiles, values, places)
        own |= _about_groups(results, stored)
    allowed = ["the covariates"] * bool(cohort.covariates)
    allowed += ["the clouds of samples"] * is_within_clouds(results)
    return own | {
        "kind": cohort.outcome,
        "colours": PALETTE,
        "outcomes": stored["outcomes"],
        "outcomeTitle": results.outcome_axis,
        "caveat": f"The tests allow for {' and '.join(allowed)}; the plot does not."
        * bool(allowed),
        "profiles": np.round(profiles).astype(int),
        "values": dict(zip(places.tolist(), values.astype(int), strict=True)),
    }


def _in_steps(
    profiles: np.ndarray, values: np.ndarray, places: np.ndarray
) -> tuple[dict[str, Any], np.ndarray, np.ndarray]:
    """Count whole steps from each feature's lowest value. A gap is -1."""
    low, high = (pick.reduce(profiles, axis=(1, 2)).astype(float) for pick in (np.fmin, np.fmax))
    low[places] = np.fmin(low[places], np.fmin.reduce(values, axis=1))
    high[places] = np.fmax(high[places], np.fmax.reduce(values, axis=1))
    low, step = np.nan_to_num(low), np.where(high > low, (high - low) / _STEPS, 1)
    scales = [(float(f"{a:.6g}"), float(f"{b:.3g}")) for a, b in zip(low, step, strict=True)]
    profiles = (profiles - low[:, None, None]) / step[:, None, None]
    values = np.round((values - low[places, None]) / step[places, None])
    return {"scales": scales}, np.nan_to_num(profiles, nan=-1), np.nan_to_num(values, nan=-1)


def _about_groups(results: StudyResults, stored: Arrays) -> dict[str, Any]:
    cohort, n_rows = results.summary.cohort, stored["sizes"].sum()
    dots = (
        "Each dot is a sample." if n_rows == cohort.n_samples else "Each dot is a subject's mean."
    )
    if len(stored["outcomes"]) < n_rows:
        dots += f" A random {len(stored['outcomes']):,} are shown."
    return {
        "title": "Values by class" if cohort.classes else "Values against the outcome",
        "groups": list(map(class_name, stored["groups"].tolist())),
        "sizes": stored["sizes"],
        "unit": _UNITS.get(cohort.scale, f"log2 {'normalised ' * cohort.normalised}abundance"),
        "dots": dots,
    }
