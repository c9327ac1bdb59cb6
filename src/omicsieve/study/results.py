"""A finished study, and its files."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from omicsieve.core.files import write_arrays, write_json, write_parquet
from omicsieve.study.provenance import Provenance
from omicsieve.study.records import Arrays, Tables
from omicsieve.study.summary import StudySummary
from omicsieve.study.tables import write_table

if TYPE_CHECKING:
    from omicsieve.predict.frozen import FrozenPanel


@dataclass(frozen=True, eq=False)
class Results:
    tables: Tables
    """Every table of `COLUMNS`, as its file holds it."""
    panel: "FrozenPanel"
    whole_profile: "FrozenPanel"
    panel_values: pd.DataFrame
    arrays: dict[str, Arrays]
    """What each method leaves for its own pictures."""
    summary: StudySummary
    provenance: Provenance
    feature_values: Arrays = field(default_factory=dict)

    def save(self, folder: Path) -> None:
        for name, table in self.tables.items():
            write_table(table, name, folder / f"{name}.parquet")
        (folder / "methods").mkdir(exist_ok=True)
        for label, arrays in self.arrays.items():
            write_arrays(arrays, folder / "methods" / f"{label}.npz")
        self.panel.save(folder / "panel.json")
        self.whole_profile.save(folder / "whole_profile.json")
        write_parquet(self.panel_values, folder / "panel_values.parquet")
        write_arrays(self.feature_values, folder / "feature_values.npz")
        write_json(self.provenance, folder / "provenance.json")
        write_json(self.summary, folder / "summary.json")
