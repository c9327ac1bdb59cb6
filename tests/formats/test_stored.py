"""Results of every released format still open. The samples are simulated, and are never remade."""

import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import omicsieve
from omicsieve.report.results import StudyResults
from omicsieve.report.study import write_study_report
from omicsieve.study.tables import COLUMNS, FORMAT_VERSION

pytestmark = pytest.mark.parametrize("name", [*map(str, range(1, FORMAT_VERSION + 1)), "2-layers"])


@pytest.fixture
def stored(name, tmp_path):
    return shutil.copytree(Path(__file__).parent / name, tmp_path / "stored")


def test_tables_carry_their_version_and_keep_their_columns(stored, name):
    paths = [path for path in stored.glob("*.parquet") if path.stem != "panel_values"]
    assert len(paths) >= 11
    for path in paths:
        schema, columns = pq.read_schema(path), COLUMNS[path.stem]
        assert schema.metadata[b"omicsieve_format"] == name.partition("-")[0].encode()
        opened = StudyResults(stored).table(path.stem)
        assert set(schema.names) <= set(columns) == set(opened)
        assert len(opened) == pq.read_metadata(path).num_rows


@pytest.mark.slow
def test_the_report_is_built_again_from_the_tables(stored, name):
    write_study_report(stored)
    finding = {"1": "5 of 32 features", "2": "5 make the shortlist", "2-layers": "4 of 20 features"}
    assert finding[name] in (stored / "report.html").read_text()


def test_the_panel_gives_the_scores_that_it_gave(stored):
    samples = {
        path.stem.removeprefix("new_"): pd.read_csv(path, sep="\t", index_col=0)
        for path in sorted(stored.glob("new_*.tsv"), reverse=True)
    } or pd.read_csv(stored / "new.tsv", sep="\t", index_col=0).T
    expected = pd.read_csv(stored / "scores.tsv", sep="\t", dtype={"predicted": str})
    pd.testing.assert_frame_equal(
        omicsieve.load_panel(stored).predict(samples), expected, atol=1e-6
    )
