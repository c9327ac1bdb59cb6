"""The columns of every result table. An empty table keeps them."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from omicsieve.core.files import atomic_path
from omicsieve.study.prediction_records import PREDICTION_COLUMNS

FORMAT_VERSION = 2

_TEXT, _NUMBER, _COUNT, _FLAG = pa.string(), pa.float64(), pa.int64(), pa.bool_()
_NAMES = pa.list_(pa.string())
_NUMBERS, _COUNTS = pa.list_(_NUMBER), pa.list_(_COUNT)
_INTERVAL = {"ci_low": _NUMBER, "ci_high": _NUMBER}
_TEST = {"p_value": _NUMBER, "q_value": _NUMBER, "guarantee": _TEXT}
_OVER_COHORTS = {
    "n_cohorts": _COUNT,
    "random_effect": _NUMBER,
    "random_low": _NUMBER,
    "random_high": _NUMBER,
    "random_p_value": _NUMBER,
    "between_variance": _NUMBER,
    "heterogeneity": _NUMBER,
    "replicated_p_value": _NUMBER,
    "replicated_q_value": _NUMBER,
}

COLUMNS: dict[str, dict[str, pa.DataType]] = {
    "shortlist": {
        "rank": _COUNT,
        "layer": _TEXT,
        "feature": _TEXT,
        "symbol": _TEXT,
        "direction": _TEXT,
        "contrast": _TEXT,
        "evidence": _TEXT,
        "effect": _NUMBER,
        "shrunk_effect": _NUMBER,
        "shrunk_low": _NUMBER,
        "shrunk_high": _NUMBER,
        "shrunk_difference": _NUMBER,
        "replication_chance": _NUMBER,
        "samples_needed": _NUMBER,
        "module": _TEXT,
        "stand_ins": _NAMES,
        "stand_in_layers": _NAMES,
        "needs_outliers": _FLAG,
        "explained_by": _TEXT,
        **_TEST,
        "from_prior": _FLAG,
        "replicated": _FLAG,
        "replicated_q_value": _NUMBER,
        "heterogeneity": _NUMBER,
        "n_cohorts": _COUNT,
    },
    "selection": {
        "method": _TEXT,
        "layer": _TEXT,
        "feature": _TEXT,
        "symbol": _TEXT,
        "selected": _FLAG,
        "score": _NUMBER,
        "q_value": _NUMBER,
        "frequency": _NUMBER,
        "effect": _NUMBER,
        "group": _TEXT,
        "group_frequency": _NUMBER,
        "guarantee": _TEXT,
    },
    "groups": {
        "method": _TEXT,
        "resolution": _TEXT,
        "group": _TEXT,
        "features": _NAMES,
        "layers": _NAMES,
        "layer": _TEXT,
        "lead_feature": _TEXT,
        "stand_ins": _NAMES,
        "stand_in_layers": _NAMES,
        "lead_guarantee": _TEXT,
        "selected": _FLAG,
        "score": _NUMBER,
        "q_value": _NUMBER,
        "guarantee": _TEXT,
    },
    "marginal": {
        "layer": _TEXT,
        "feature": _TEXT,
        "symbol": _TEXT,
        "effect": _NUMBER,
        **_INTERVAL,
        "shrunk_effect": _NUMBER,
        "difference": _NUMBER,
        "difference_low": _NUMBER,
        "difference_high": _NUMBER,
        "contrast": _TEXT,
        "class_mean": _NUMBER,
        "rest_mean": _NUMBER,
        "class_detected": _NUMBER,
        "rest_detected": _NUMBER,
        "statistic": _NUMBER,
        "test": _TEXT,
        "within_p_value": _NUMBER,
        **_TEST,
        "from_prior": _FLAG,
        **_OVER_COHORTS,
    },
    "replication": {
        "feature": _TEXT,
        "cohort": _TEXT,
        "n_samples": _COUNT,
        "effect": _NUMBER,
        "standard_error": _NUMBER,
        **_INTERVAL,
        "p_value": _NUMBER,
    },
    "modules": {
        "module": _TEXT,
        "name": _TEXT,
        "features": _NAMES,
        "layers": _NAMES,
        "loadings": _NUMBERS,
        "layer": _TEXT,
        "lead_feature": _TEXT,
        "direction": _TEXT,
        "contrast": _TEXT,
        "effect": _NUMBER,
        "share": _NUMBER,
        "statistic": _NUMBER,
        **_TEST,
    },
    "splits": {
        "handling": _TEXT,
        "sizes": _COUNTS,
        "outcomes": _NAMES,
        "differs_in_outcome": _FLAG,
        "separation": _NUMBER,
        "variance_share": _NUMBER,
        "markers": _NAMES,
        "columns": _NAMES,
        "n_controls": _COUNT,
        "n_controls_following": _COUNT,
        "depth_follows": _FLAG,
        "smallest_cloud": _NAMES,
        "cohort": _TEXT,
        "layer": _TEXT,
    },
    "samples": {
        "sample": _TEXT,
        "outcome": _TEXT,
        "cloud": _COUNT,
        "position": _NUMBER,
        "distance": _NUMBER,
        "outlier": _FLAG,
        "cohort": _TEXT,
        "layer": _TEXT,
    },
    "evaluation": {
        "method": _TEXT,
        "model": _TEXT,
        "repetition": _COUNT,
        "held_out_cohort": _TEXT,
        "layer": _TEXT,
        "n_features": _COUNT,
        "metric": _TEXT,
        "value": _NUMBER,
    },
    "cox": {
        "layer": _TEXT,
        "feature": _TEXT,
        "symbol": _TEXT,
        "hazard_ratio": _NUMBER,
        **_INTERVAL,
        "p_value": _NUMBER,
        "q_value": _NUMBER,
        "descriptive": _FLAG,
        "from_prior": _FLAG,
    },
    "kaplan_meier": {
        "layer": _TEXT,
        "feature": _TEXT,
        "level": _TEXT,
        "time": _NUMBER,
        "survival": _NUMBER,
        **_INTERVAL,
        "at_risk": _COUNT,
    },
    "enrichment": {
        "analysis": _TEXT,
        "method": _TEXT,
        "library": _TEXT,
        "layer": _TEXT,
        "gene_set": _TEXT,
        "set_size": _COUNT,
        "overlap": _COUNT,
        "effect": _NUMBER,
        "contrast": _TEXT,
        "features": _NAMES,
        "layers": _NAMES,
        **_TEST,
    },
    "calibration": {
        "method": _TEXT,
        "scenario": _TEXT,
        "run": _COUNT,
        "n_causal": _COUNT,
        "n_selected": _COUNT,
        "n_false": _COUNT,
        "fdp": _NUMBER,
        "power": _NUMBER,
    },
    **PREDICTION_COLUMNS,
    "overview": {
        "sample": _TEXT,
        "pc1": _NUMBER,
        "pc2": _NUMBER,
        "outcome": _TEXT,
        "batch": _TEXT,
        "layer": _TEXT,
    },
}
_ONLY_WITH_COHORTS = {*_OVER_COHORTS, "replicated", "cohort", "held_out_cohort"}
_ONLY_WITH_LAYERS = {"layer", "layers", "stand_in_layers"}
_IN_FORMAT_1 = (
    "selection",
    "groups",
    "marginal",
    "modules",
    "evaluation",
    "cox",
    "kaplan_meier",
    "enrichment",
    "calibration",
    "validation",
    "overview",
)


def joined(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Stack the parts of a table, of which any or all may be empty."""
    parts = list(tables)
    filled = [table for table in parts if len(table)] or parts[:1] or [pd.DataFrame()]
    return pd.concat(filled, ignore_index=True)


def as_stored(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return the table as reading its file would."""
    return _typed(frame, name).to_pandas()


def read_format_1(path: Path) -> pd.DataFrame:
    """Read a table with today's columns. What format 1 lacks is empty, or false."""
    if path.stem not in COLUMNS:
        return pd.read_parquet(path)
    if path.stem not in _IN_FORMAT_1:
        return as_stored(pd.DataFrame(), path.stem)
    table = pq.read_table(path)
    for name, kind in COLUMNS[path.stem].items():
        if name not in table.column_names:
            blank = pa.scalar(False if kind == _FLAG else None, kind)
            table = table.append_column(name, pa.repeat(blank, len(table)))
    return table.to_pandas()


def write_table(frame: pd.DataFrame, name: str, path: Path) -> None:
    with atomic_path(path) as scratch:
        pq.write_table(_typed(frame, name), scratch)


def _typed(frame: pd.DataFrame, name: str) -> pa.Table:
    """Keep the table's own columns, with their types and the format version."""
    schema = pa.schema(COLUMNS[name], metadata={"omicsieve_format": str(FORMAT_VERSION)})
    if frame.empty:
        return schema.empty_table()
    absent = (_ONLY_WITH_COHORTS | _ONLY_WITH_LAYERS).intersection(schema.names).difference(frame)
    frame = frame.assign(**dict.fromkeys(absent))
    table = pa.Table.from_pandas(frame[schema.names], schema, preserve_index=False)
    return table.replace_schema_metadata(schema.metadata)
