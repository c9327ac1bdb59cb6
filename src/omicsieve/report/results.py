"""A finished study, read for the report."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from omicsieve.core.files import read_json
from omicsieve.report.glossary import Glossary
from omicsieve.study.results import Results
from omicsieve.study.summary import MethodSummary, StudySummary
from omicsieve.study.tables import read_format_1


class StudyResults:
    """Each table is read on first use, with its strongest evidence first."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.summary = read_json(StudySummary, folder / "summary.json")
        self._tables: dict[str, pd.DataFrame] = {}

    @property
    def has_shortlist(self) -> bool:
        """Whether one was made, even an empty one. Results of format 1 have none."""
        return self.summary.shortlist_size is not None

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            path = self.folder / f"{name}.parquet"
            table = pd.read_parquet(path) if self.has_shortlist else read_format_1(path)
            self._tables[name] = _strongest_first(table)
        return self._tables[name]

    def from_prior(self, name: str) -> set[str]:
        """Return the features whose effect in `cox` or `marginal` has no finite estimate."""
        table = self.table(name)
        return set(table.loc[table["from_prior"], "feature"])

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return json.loads((self.folder / "provenance.json").read_bytes())

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary(self.summary.cohort, self.table("marginal"))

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
        named = pd.concat(
            [self.table(name)[["feature", "symbol"]] for name in ("marginal", "selection")]
        ).dropna()
        named = named[named["symbol"] != ""]
        return dict(zip(named["feature"], named["symbol"], strict=True))

    @cached_property
    def _labels(self) -> dict[str, str]:
        is_shared = pd.Series(list(self.symbols.values()), dtype=object).duplicated(keep=False)
        return {
            feature: f"{symbol} ({feature})" if shared and symbol != feature else symbol
            for (feature, symbol), shared in zip(self.symbols.items(), is_shared, strict=True)
        }

    def label(self, feature: str) -> str:
        """Return the symbol if one is known, with the identifier if others share that symbol."""
        return self._labels.get(feature, feature)


class UnwrittenResults(StudyResults):
    """Results that are still in memory, which is enough to sum them up."""

    def __init__(self, results: Results) -> None:
        self.summary, self.provenance = results.summary, results.provenance.model_dump()
        self._tables = {name: _strongest_first(table) for name, table in results.tables.items()}


def _strongest_first(table: pd.DataFrame) -> pd.DataFrame:
    ascending = {"rank": True, "selected": False, "q_value": True, "p_value": True, "score": False}
    keys = [key for key in ascending if key in table]
    if not keys:
        return table
    order = [ascending[key] for key in keys]
    return table.sort_values(keys, ascending=order, kind="stable", ignore_index=True)
