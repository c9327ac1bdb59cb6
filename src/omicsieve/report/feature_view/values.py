"""The stored values, rounded to what a plot can show."""

from typing import Any

import numpy as np
import pandas as pd

from omicsieve.core.layer_names import in_order
from omicsieve.report.glossary import is_damped
from omicsieve.report.plots.canvas import PALETTE
from omicsieve.report.plots.cohorts import COLOURS
from omicsieve.report.replication import FOREST_CAPTION, UNTESTED, forest_rows
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import class_name, sample_noun
from omicsieve.study.records import Arrays
from omicsieve.study.summary import CohortSummary

_STEPS = 250
_UNITS = {None: "Value", "as_is": "Value, in the matrix's units", "methylation": "M-value"}


def plotted_values(results: StudyResults, features: pd.Series) -> list[dict[str, Any]]:
    """Return what `feature_plots.js` draws from, for each cohort or layer, if it was stored."""
    if not (path := results.folder / "feature_values.npz").exists():
        return []
    with np.load(path) as file:
        stored = dict(file)
    if not (names := in_order(results.layers) or list(results.summary.cohort.cohorts)):
        return [_of_cohort(results, "", stored, features)]
    found = []
    for number, name in enumerate(names):
        prefix = f"{number}."
        own = {key.removeprefix(prefix): stored[key] for key in stored if key.startswith(prefix)}
        if own and results.layers:
            found.append(_of_cohort(results.by_layer[name], "", own, features))
        elif own:
            found.append(_of_cohort(results, name, own, features))
    return found


def plotted_effects(results: StudyResults, features: pd.Series) -> dict[str, Any] | None:
    """Return what `forest_plot.js` draws from: hundredths, as the page writes them."""
    if not results.summary.cohort.cohorts:
        return None
    glossary, rows = results.glossary, []
    for label, kind, sizes in forest_rows(results, features):
        is_tested = np.isfinite(sizes).all(axis=1)
        hundredths = np.round(100 * sizes[is_tested]).astype(int)
        own = _at(np.flatnonzero(is_tested), hundredths.tolist())
        rows.append({"label": label, "kind": kind, "colour": COLOURS[kind], "sizes": own})
    marginal = results.table("marginal").set_index("feature").loc[features]
    spread = marginal["heterogeneity"].where(marginal["n_cohorts"] > 1)
    return {
        "rows": rows,
        "heterogeneity": glossary.term("heterogeneity").texts(spread),
        "axis": glossary.change_axis,
        "isRatio": glossary.is_ratio,
        "untested": UNTESTED,
        "caption": FOREST_CAPTION,
    }


def _at(positions: np.ndarray, items: list) -> list:
    """Put each item at its feature's position, and 0 at those in between."""
    placed = [0] * (positions.max(initial=-1) + 1)
    for position, item in zip(positions, items, strict=True):
        placed[position] = item
    return placed


def _of_cohort(
    results: StudyResults, name: str, stored: Arrays, features: pd.Series
) -> dict[str, Any]:
    cohort = results.summary_of(name) if name else results.summary.cohort
    names = pd.Index(stored["features"])
    held = np.flatnonzero(features.isin(names))
    rows = names.get_indexer(features.iloc[held])
    profiles = stored["profiles"][rows]
    places = pd.Index(features.iloc[held]).get_indexer(names[stored["detailed"]])
    values, places = stored["values"][places >= 0], places[places >= 0]
    if cohort.outcome == "survival":
        profiles[:, :, 0] *= 100
        own = {"title": "Survival", "grid": stored["grid"], "events": stored["events"].astype(int)}
    else:
        scales, profiles, values = _in_steps(profiles, values, places)
        own = {"scales": _at(held, scales), **_about_groups(cohort, stored)}
        own["seen"] = _with_gaps(stored, held, rows)
        own["unit"] = _unit(cohort)
    allowed = ["the covariates"] * bool(cohort.covariates)
    allowed += [f"{results.allowed_clouds} of samples"] * bool(results.allowed_clouds)
    caveats = [f"The tests allow for {' and '.join(allowed)}; the plot does not."] * bool(allowed)
    caveats += ["The test pairs the classes of one subject; the boxes do not."] * results.is_paired
    return {
        "cohort": results.short(name),
        "kind": cohort.outcome,
        "colours": PALETTE,
        **own,
        "outcomes": stored["outcomes"],
        "outcomeTitle": results.outcome_axis_of(name),
        "caveat": " ".join(caveats),
        "profiles": _at(held, np.round(profiles).astype(int).tolist()),
        "values": dict(zip(held[places].tolist(), values.astype(int), strict=True)),
    }


def _with_gaps(stored: Arrays, held: np.ndarray, rows: np.ndarray) -> dict[int, np.ndarray]:
    """Count each group's observed values, for the features that lack some."""
    if "seen" not in stored:
        return {}
    seen = stored["seen"][rows]
    has_gaps = (seen < stored["sizes"]).any(axis=1)
    return dict(zip(held[has_gaps].tolist(), seen[has_gaps], strict=True))


def _unit(cohort: CohortSummary) -> str:
    log = "Damped log2" if is_damped(cohort) else "log2"
    return _UNITS.get(cohort.scale, f"{log} {'normalised ' * cohort.normalised}abundance")


def _in_steps(
    profiles: np.ndarray, values: np.ndarray, places: np.ndarray
) -> tuple[list[tuple[float, float]], np.ndarray, np.ndarray]:
    """Count whole steps from each feature's lowest value. A gap is -1."""
    low, high = (pick.reduce(profiles, axis=(1, 2)).astype(float) for pick in (np.fmin, np.fmax))
    low[places] = np.fmin(low[places], np.fmin.reduce(values, axis=1))
    high[places] = np.fmax(high[places], np.fmax.reduce(values, axis=1))
    low, step = np.nan_to_num(low), np.where(high > low, (high - low) / _STEPS, 1)
    scales = [(float(f"{a:.6g}"), float(f"{b:.3g}")) for a, b in zip(low, step, strict=True)]
    profiles = (profiles - low[:, None, None]) / step[:, None, None]
    values = np.round((values - low[places, None]) / step[places, None])
    return scales, np.nan_to_num(profiles, nan=-1), np.nan_to_num(values, nan=-1)


def _about_groups(cohort: CohortSummary, stored: Arrays) -> dict[str, Any]:
    n_rows, groups = stored["sizes"].sum(), stored["groups"].tolist()
    # A class keeps its colour in a cohort that lacks another.
    order = list(cohort.classes) or groups
    dot = sample_noun(cohort) if n_rows == cohort.n_samples else "subject's mean"
    dots = f"Each dot is a {dot}." + " Lines join those of one subject." * ("subjects" in stored)
    if len(stored["outcomes"]) < n_rows:
        dots += f" A random {len(stored['outcomes']):,} are shown."
    return {
        "title": "Values by class" if cohort.classes else "Values against the outcome",
        "groups": list(map(class_name, groups)),
        "colours": [PALETTE[order.index(group) % len(PALETTE)] for group in groups],
        "sizes": stored["sizes"],
        "subjects": stored.get("subjects"),
        "dots": dots,
    }
