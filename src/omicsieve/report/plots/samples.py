"""Plots with one mark per sample."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from omicsieve.report.page import Plot
from omicsieve.report.plots.canvas import (
    GREY,
    add_legend,
    finish,
    fitted,
    label_rows,
    link_rows,
    new_figure,
    series_style,
)
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import sample_noun

_MAX_POINTS = 2_000
_MAX_LEVELS = 12
_MAX_FEATURES = 30
_PREFIX = "feature:"


def overview(results: StudyResults) -> Iterator[Plot]:
    table = results.table("overview")
    if table.empty:
        return
    noun = sample_noun(results.summary.cohort)
    caption = "The two strongest directions of variation (principal components)."
    if len(table) > _MAX_POINTS:
        table = table.sample(_MAX_POINTS, random_state=0)
        caption += f" A random {_MAX_POINTS:,} {noun}s are shown."
    axes = _scatter(table, _outcome_levels(results, table))
    yield finish(axes, "samples_by_outcome", f"{noun.capitalize()}s by outcome", caption)
    if cohorts := list(results.summary.cohort.cohorts):
        levels = _levels(table["sample"].map(results.cohort_of), cohorts)
        axes = _scatter(table, levels.cat.rename_categories(results.short))
        caption = (
            "The same samples, on the features that most cohorts share. Each cohort was "
            "standardised alone, so all have one centre, and only their shapes can differ."
        )
        yield finish(axes, "samples_by_cohort", "Samples by cohort", caption)
    if (batches := table["batch"].replace("", None).dropna()).nunique() > 1:
        yield _by_covariate(results, table, batches)


def _by_covariate(results: StudyResults, table: pd.DataFrame, levels: pd.Series) -> Plot:
    """Each level starts with its column's name, except in older results."""
    cohort = results.summary.cohort
    named = (one for one in cohort.covariates if levels.str.startswith(f"{one} = ").all())
    column = next(named, "a covariate")
    levels = levels.str.removeprefix(f"{column} = ")
    axes = _scatter(table.loc[levels.index], _levels(levels, sorted(levels.unique())))
    noun = sample_noun(cohort)
    caption = f"The same {noun}s. The tests allow for this covariate; the plot does not."
    return finish(axes, "samples_by_batch", f"{noun.capitalize()}s by {column}", caption)


def split(results: StudyResults) -> Iterator[Plot]:
    table = results.table("samples").dropna(subset="position")
    cohorts = list(results.summary.cohort.cohorts)
    if len(table) and not cohorts:
        yield _split(results, table, "split", "Clouds of samples")
    for number, name in enumerate(cohorts, 1):
        if len(own := table[table["cohort"] == name]):
            title = f"Clouds of samples in {results.short(name)}"
            yield _split(results, own, f"split_cohort_{number}", title)


def _split(results: StudyResults, table: pd.DataFrame, name: str, title: str) -> Plot:
    levels = _outcome_levels(results, table)
    [axes] = new_figure(3.0)
    parts = [table.loc[levels == level, "position"] for level in levels.cat.categories]
    colours = [series_style(number)["color"] for number in range(len(parts))]
    axes.hist(parts, bins=40, stacked=True, color=colours)
    axes.set(xlabel="Position along the split, in standard deviations", ylabel="Samples")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    patches = [Patch(color=colour) for colour in colours]
    add_legend(axes, dict(zip(levels.cat.categories, patches, strict=True)))
    caption = "The main split between the clouds. It was found without the outcome."
    return finish(axes, name, title, caption)


def _scatter(table: pd.DataFrame, levels: pd.Series) -> Axes:
    [axes] = new_figure(3.6)
    entries, size = {}, 4.5 if len(table) < 500 else 3
    for number, level in enumerate(levels.cat.categories):
        rows = table[levels == level]
        [entries[level]] = axes.plot(
            rows["pc1"], rows["pc2"], ls="", ms=size, mew=0, alpha=0.75, **series_style(number)
        )
    axes.set(xlabel="Principal component 1", ylabel="Principal component 2")
    add_legend(axes, entries)
    return axes


def _outcome_levels(results: StudyResults, table: pd.DataFrame) -> pd.Series:
    """Return classes in the study's order, or thirds of a continuous outcome in each cohort."""
    cohort, outcome = results.summary.cohort, table["outcome"]
    if cohort.outcome == "continuous":
        thirds = ["Lowest third", "Middle third", "Highest third"]
        ranks = pd.to_numeric(outcome).groupby(_cohort_codes(results, table)).rank(pct=True)
        return pd.cut(ranks, [0, 1 / 3, 2 / 3, 1], labels=thirds)
    order = ["censored", "event"] if cohort.outcome == "survival" else list(cohort.classes)
    return _levels(outcome, list(dict.fromkeys([*order, *sorted(outcome.unique())])))


def _cohort_codes(results: StudyResults, table: pd.DataFrame) -> np.ndarray:
    if not (cohorts := list(results.summary.cohort.cohorts)):
        return np.zeros(len(table), dtype=int)
    return pd.Index(cohorts).get_indexer(table["sample"].map(results.cohort_of))


def _levels(labels: pd.Series, order: list[str]) -> pd.Series:
    """Keep the commonest labels, and pool the rest so that the legend stays readable."""
    counts = labels.value_counts().reindex(order).dropna()
    order = list(counts.index)
    if len(order) > _MAX_LEVELS:
        common, rest = counts.nlargest(_MAX_LEVELS - 1), f"{len(order) - _MAX_LEVELS + 1} others"
        labels = labels.where(labels.isin(common.index), rest)
        order = [*(label for label in order if label in common.index), rest]
    return labels.astype(pd.CategoricalDtype(order))


def heat_map(results: StudyResults) -> Iterator[Plot]:
    table = results.table("panel_values")
    columns = [column for column in table if column.startswith(_PREFIX)]
    if table.empty or not columns:
        return
    levels, cohorts = _outcome_levels(results, table), _cohort_codes(results, table)
    codes, values = levels.cat.codes.to_numpy(), table[columns[:_MAX_FEATURES]].to_numpy()
    # Features sit by the class in which they peak, and samples by cohort and class.
    means = pd.DataFrame(values).groupby(codes).mean().to_numpy()
    features = np.lexsort((-means.max(axis=0), means.argmax(axis=0)))
    samples = np.lexsort((codes, cohorts))
    height = 0.18 * max(len(features), 6)
    strip, axes = new_figure(height + 1.1 + cohorts.any(), rows=2, height_ratios=[0.14, height])
    colours = [series_style(code)["color"] for code in range(len(levels.cat.categories))]
    cells: dict[str, Any] = {"aspect": "auto", "interpolation": "none"}
    cells["extent"] = (-0.5, len(samples) - 0.5, len(features) - 0.5, -0.5)
    strip.imshow(_enlarged(to_rgba_array(colours)[None, codes[samples]]), **cells)
    strip.set_axis_off()
    shades = colormaps["PuOr_r"].with_extremes(bad=GREY)
    image = axes.imshow(
        _enlarged(values[samples][:, features].T), cmap=shades, vmin=-3, vmax=3, **cells
    )
    for boundary in np.flatnonzero(np.diff((cohorts if cohorts.any() else codes)[samples])):
        axes.axvline(boundary + 0.5, color="black", linewidth=0.8)
    names = [columns[i].removeprefix(_PREFIX) for i in features]
    label_rows(axes, list(map(results.label, names)))
    link_rows(axes, names)
    n_samples = results.summary.cohort.n_samples
    shown = f"{len(table):,} of " if len(table) < n_samples else ""
    axes.set(xticks=[], xlabel=f"{shown}{n_samples:,} {sample_noun(results.summary.cohort)}s")
    if cohorts.any():
        middles = pd.Series(np.arange(len(samples))).groupby(cohorts[samples]).mean()
        titles = np.array(list(map(results.short, results.summary.cohort.cohorts)))[middles.index]
        axes.set_xticks(middles, [fitted(title, 18) for title in titles], rotation=90, fontsize=8)
    axes.spines[:].set_visible(False)
    bar = axes.figure.colorbar(image, label="Standard deviations", ticks=[-3, 0, 3], aspect=25)
    bar.outline.set_visible(False)
    patches = [Patch(color=colour) for colour in colours]
    why = "The sample lacks the layer" if results.layers else "Absent or too rare in the cohort"
    absent = {why: Patch(color=GREY)} if np.isnan(values).any() else {}
    add_legend(axes, dict(zip(levels.cat.categories, patches, strict=True)) | absent)
    within = " within each cohort" if cohorts.any() else ""
    which = "The panel's" if len(columns) <= _MAX_FEATURES else f"The first {_MAX_FEATURES} panel"
    caption = (
        f"{which} features, standardised{within}. They were chosen on these samples, so even noise "
        "shows a pattern here: judge the panel by its held-out performance."
    )
    yield finish(axes, "heat_map", "Heat map of the panel", caption)


def _enlarged(cells: np.ndarray) -> np.ndarray:
    """Give each cell many pixels, because many viewers blur an image that they must stretch."""
    return cells.repeat(40, axis=0).repeat(-(-1500 // cells.shape[1]), axis=1)
