"""A finished study, read for the report."""

import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omicsieve.core.files import read_json
from omicsieve.core.layer_names import layer_and_feature, qualified
from omicsieve.report.feature_names import feature_labels
from omicsieve.report.glossary import Glossary
from omicsieve.report.table import Links
from omicsieve.report.wording import layers_of, short_names, the_layers
from omicsieve.study.layer_columns import with_qualified_names
from omicsieve.study.results import Results
from omicsieve.study.summary import CohortSummary, MethodSummary, StudySummary
from omicsieve.study.tables import COLUMNS, as_stored, read_format_1


class StudyResults:
    """Each table is read on first use, with its strongest evidence first."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.summary = read_json(StudySummary, folder / "summary.json")
        self._tables: dict[str, pd.DataFrame] = {}

    @property
    def has_shortlist(self) -> bool:
        """Whether one was made, even an empty one. Results of format 1 have none."""
        return self.provenance["format_version"] > 1

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            path = self.folder / f"{name}.parquet"
            table = _read(path) if self.has_shortlist else read_format_1(path)
            self._tables[name] = self._as_shown(table)
        return self._tables[name]

    def _as_shown(self, table: pd.DataFrame) -> pd.DataFrame:
        """Names may repeat between layers, so each feature goes by one such as `rna:TP53`."""
        table = with_qualified_names(table, self.layers)
        if self.layers and "markers" in table:
            markers = map(qualified, table["layer"], table["markers"])
            table = table.assign(markers=[own.tolist() for own in markers])
        return _strongest_first(table)

    @property
    def layers(self) -> list[str]:
        return layers_of(self.summary.cohort)

    @cached_property
    def by_layer(self) -> "dict[str, StudyResults]":
        """Give each of several layers as a study of its own, or else the study without a name."""
        return {name: _LayerResults(self, name) for name in self.layers} or {"": self}

    def from_prior(self, name: str) -> set[str]:
        """Return the features whose effect in `cox` or `marginal` has no finite estimate."""
        table = self.table(name)
        return set(table.loc[table["from_prior"], "feature"])

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return json.loads((self.folder / "provenance.json").read_bytes())

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary(self.summary.cohort, self.table("marginal"), self.allowed_clouds)

    @property
    def allowed_clouds(self) -> str:
        """Name the clouds of samples that the tests allow for, if any."""
        if self.layers:
            having = [name for name, own in self.by_layer.items() if own.allowed_clouds]
            return f"clouds in {the_layers(having)}" * bool(having)
        handlings = set(self.table("splits")["handling"]) - {"declared"}
        if "within" not in handlings:
            return ""
        return "the clouds" if len(handlings) == 1 else "some of the clouds"

    @cached_property
    def is_paired(self) -> bool:
        return bool(self.table("marginal")["test"].astype(str).str.contains("paired").any())

    @property
    def main(self) -> MethodSummary:
        return self.summary.methods[0]

    def of_method(self, name: str, method: MethodSummary) -> pd.DataFrame:
        table = self.table(name)
        return table[table["method"] == method.method]

    @property
    def other_hits(self) -> pd.DataFrame:
        """What the main method selected beyond the shortlist."""
        table = self.table("selection")
        table = self.of_method("selection", self.main) if self.summary.methods else table
        return table[table["selected"] & ~table["feature"].isin(self.table("shortlist")["feature"])]

    def with_evidence(self, name: str) -> pd.DataFrame:
        """Return the features or groups with a positive score or a frequency, method by method."""
        table = self.table(name)
        if name == "selection":
            order = [method.method for method in self.summary.methods]
            table = table.sort_values("method", key=lambda own: own.map(order.index), kind="stable")
        evidence = table.filter(items=["score", "frequency"]).fillna(0).gt(0).any(axis=1)
        return table[table["selected"] | evidence]

    def hits(self, name: str) -> pd.DataFrame:
        """Return the rows of a table of tests that pass at the study's level."""
        table = self.table(name)
        return table[table["q_value"] <= self.summary.fdr]

    @cached_property
    def symbols(self) -> dict[str, str]:
        named = self.table("marginal")[["feature", "symbol"]].dropna()
        named = named[named["symbol"] != ""]
        return dict(zip(named["feature"], named["symbol"], strict=True))

    @cached_property
    def labels(self) -> dict[str, str]:
        return feature_labels(self.table("marginal"), self.summary.cohort)

    def label(self, feature: str) -> str:
        return self.labels.get(feature, feature)

    def links(self, features: Iterable[str], most: int = 40) -> Links:
        """Pair features with their labels, and count those past the limit."""
        names = list(features)
        rest = [("", f"and {len(names) - most:,} more")] if len(names) > most else []
        return (*((name, self.label(name)) for name in names[:most]), *rest)

    @cached_property
    def standing(self) -> pd.Series:
        """Where each feature stands, in the words that every table and view uses."""
        marginal = self.table("marginal")
        passes = marginal["q_value"] <= self.summary.fdr
        words = np.where(passes, "Associated", "No clear association")
        standing = dict(zip(marginal["feature"], words.tolist(), strict=True))
        for row in self.table("shortlist").itertuples():
            text = f"Stand-in for {self.label(row.feature)}"
            standing |= dict.fromkeys(row.stand_ins, text)
            standing |= dict.fromkeys(self.in_other_layers(row), f"{text}, from another assay")
            standing[row.feature] = f"Shortlist, no. {row.rank}"
        return pd.Series(standing, dtype=object)

    def in_other_layers(self, row: Any) -> list[str]:
        """Pick the stand-ins of a shortlisted feature that another assay measures."""
        names = row.stand_ins if self.layers else ()
        return [name for name in names if layer_and_feature(name)[0] != row.layer]

    def short(self, cohort: str) -> str:
        """Give one of the study's cohorts the name that the page shows."""
        return short_names(self.summary.cohort).get(cohort, cohort)

    def config_of(self, name: str) -> dict[str, Any]:
        """Return the study's config, with the keys of a cohort or a layer in place."""
        config = self.provenance["config"]
        if len(layers := config.get("layers") or {}) == 1:
            [name] = layers
        return config | (layers or config.get("cohorts") or {}).get(name, {})

    def summary_of(self, name: str) -> CohortSummary:
        """Describe one of several cohorts or layers as a study of its own."""
        whole = self.summary.cohort
        own = (whole.cohorts or whole.layers)[name]
        alone = {"cohorts": {}, "layers": {}, "normalised": own.processing.n_reference > 0}
        return whole.model_copy(update=dict(own) | alone)

    @cached_property
    def cohort_of(self) -> pd.Series:
        """Each sample's cohort, in a study of several."""
        return self.table("samples").set_index("sample")["cohort"]

    @cached_property
    def has_one_outcome_unit(self) -> bool:
        """Cohorts may declare different units, or the reading may have noted that they differ."""
        cohort = self.summary.cohort
        units = {self.config_of(name)["outcome"].get("unit") for name in cohort.cohorts}
        is_noted = any("units seem to differ" in text for text in cohort.notes + cohort.warnings)
        return len(units - {None}) < 2 and not is_noted

    @property
    def outcome_unit(self) -> str | None:
        return self.provenance["config"].get("outcome", {}).get("unit")

    @property
    def outcome_axis(self) -> str:
        return self.outcome_axis_of("")

    def outcome_axis_of(self, cohort: str) -> str:
        """Name the time or the continuous outcome, with its unit or else with its column."""
        outcome = self.config_of(cohort).get("outcome", {})
        unit, times = outcome.get("unit"), outcome.get("time")
        if self.summary.cohort.outcome == "continuous":
            return (outcome.get("column") or "Outcome") + (f" ({unit})" if unit else "")
        return f"Time ({unit})" if unit else f"Time, in the unit of “{(times or ['time'])[0]}”"


class UnwrittenResults(StudyResults):
    """Results that are still in memory, which is enough to sum them up."""

    def __init__(self, results: Results) -> None:
        self.summary, self.provenance = results.summary, results.provenance.model_dump()
        self._tables = {name: self._as_shown(table) for name, table in results.tables.items()}


class _LayerResults(StudyResults):
    """The rows of one layer. Its features keep the names that they have in the whole study."""

    def __init__(self, whole: StudyResults, layer: str) -> None:
        self._whole, self._layer, self.labels = whole, layer, whole.labels
        self.summary = whole.summary.model_copy(update={"cohort": whole.summary_of(layer)})
        self.provenance = whole.provenance | {"config": whole.config_of(layer)}

    def table(self, name: str) -> pd.DataFrame:
        table = self._whole.table(name)
        return table[table["layer"] == self._layer].reset_index(drop=True)


def _read(path: Path) -> pd.DataFrame:
    """A format gains tables and columns over time. Those that a study lacks are empty."""
    table = pd.read_parquet(path) if path.exists() else as_stored(pd.DataFrame(), path.stem)
    return table.reindex(columns=list(COLUMNS.get(path.stem, table)))


def _strongest_first(table: pd.DataFrame) -> pd.DataFrame:
    ascending = {"rank": True, "selected": False, "q_value": True, "p_value": True, "score": False}
    keys = [key for key in ascending if key in table]
    if not keys:
        return table
    order = [ascending[key] for key in keys]
    return table.sort_values(keys, ascending=order, kind="stable", ignore_index=True)
