"""Reading new samples, checking their scale, and writing their scores."""

import io
import os
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
import rdata
from scipy.sparse import csr_array

from omicsieve.app.cli import main
from omicsieve.core.errors import InputError
from omicsieve.predict.freezing import frozen_panel
from omicsieve.predict.layered_panel import read_panel
from omicsieve.predict.new_samples import read_new_samples
from omicsieve.predict.reading import Reading
from omicsieve.predict.validation import admit
from tests.data.cohort.studies import GENES, VALUES
from tests.study.cohorts import cohort, dataset

STORED = Path(__file__).parents[2] / "formats" / "1"
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("n_samples", [1, 2, 12])
@pytest.mark.parametrize("transposed", [False, True])
def test_new_samples_in_either_orientation(tmp_path, n_samples, transposed):
    expected = VALUES[:n_samples]
    table = expected.assign(status="unknown")
    (table.T if transposed else table).to_csv(tmp_path / "new.tsv", sep="\t")
    found = read_new_samples(tmp_path / "new.tsv", ["EGFR", "TP53", "ABSENT"], Reading())
    pd.testing.assert_frame_equal(found, expected, check_names=False)


def test_a_new_sample_without_a_name_keeps_its_first_feature(tmp_path):
    (tmp_path / "new.csv").write_text("7157,25\n3,4.5\n")
    assert read_new_samples(tmp_path / "new.csv", ["7157", "25"], Reading()).to_dict("index") == {
        "row 1": {"7157": 3, "25": 4.5}
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,A,B\nS1,1,2\n", "no row or column is named like"),
        ("id,EGFR,TP53\nS1,1,high\n", '"TP53" of sample "S1" is "high"'),
        ("id,EGFR,TP53\nS1,1,2\nS1,3,4\nS2,5,6\n", 'duplicate sample names: "S1"'),
    ],
)
def test_bad_new_samples(tmp_path, text, message):
    (tmp_path / "new.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_new_samples(tmp_path / "new.csv", GENES, Reading())


def test_new_cells_come_from_the_layer_that_the_study_used(tmp_path):
    cells = anndata.AnnData(VALUES, layers={"counts": csr_array(np.ones((12, 5)))})
    cells.write_h5ad(tmp_path / "new.h5ad")
    reading = Reading(layer="counts")
    assert (read_new_samples(tmp_path / "new.h5ad", GENES, reading) == 1).all(axis=None)


def simulated(kind, seed, n):
    """Sixty features at different levels, with the first three higher in every other row."""
    rng = np.random.default_rng(seed)
    logs = np.random.default_rng(0).uniform(5, 11, 60) + rng.normal(0, 0.6, (n, 60))
    logs[1::2, :3] += 1.5
    values = {
        "logs": logs,
        "centred": logs - np.random.default_rng(0).uniform(5, 11, 60),
        "fractions": 1 / (1 + 2 ** (8 - logs)),
        "intensities": 2**logs,
        "counts": rng.poisson(2**logs * rng.lognormal(0, 0.4, (n, 1))).astype(float),
        "proportions": 2**logs / (2**logs).sum(axis=1, keepdims=True),
    }[kind]
    names = pd.Index([f"N{row}" for row in range(n)], name="id")
    return pd.DataFrame(values, names, [f"G{column:04d}" for column in range(60)])


@cache
def panel_of(kind):
    prepared = dataset(simulated(kind, 1, 80).to_numpy(), np.arange(80) % 2).whole()
    return frozen_panel(prepared, 3)


@pytest.fixture
def new():
    return simulated("logs", 2, 6)


@pytest.fixture
def predict(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    panel_of("logs").save("panel.json")

    def run(table, *options):
        if isinstance(table, pd.DataFrame):
            table.to_csv("new.csv", index=table.index.name is not None or bool(table.columns.name))
        main(["predict", ".", table if isinstance(table, str) else "new.csv", *options])
        text = capsys.readouterr().out
        as_written = {"dtype": {"sample": str}, "keep_default_na": False, "na_values": ""}
        return text and pd.read_csv(io.StringIO(text), sep="\t", **as_written)

    return run


def assert_scored(found, table, names=None):
    assert list(found["sample"]) == list(table.index if names is None else names)
    np.testing.assert_allclose(found["score"], panel_of("logs").predict(table)["score"], rtol=1e-5)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    "names",
    [
        ["Case", "RT", "Mass", "Total", "S1", "S2"],
        ["mean", "Length", "id", "Description", "NA", "age"],
        ["007", "07", "7", "1e5", "1.10", "1.1"],
        ["1", "2", "3", "4", "5", "6"],
    ],
)
def test_every_sample_gets_a_row_whatever_its_name(predict, new, names, transposed):
    new.index = pd.Index(names, name="MRN")
    assert_scored(predict(new.T if transposed else new), new)


@pytest.mark.parametrize("n", [1, 6])
@pytest.mark.parametrize("place", [0, 30, 60])
@pytest.mark.parametrize("header", ["MRN", "tube"])
def test_numeric_names_are_kept_under_any_header(predict, new, header, place, n):
    names = ["0048213", "91002", "530", "77", "0012", "600114"][:n]
    table = new[:n].reset_index(drop=True)
    table.insert(place, header, names)
    assert_scored(predict(table), new[:n], names)


def test_a_table_without_names_keeps_every_feature(predict, new):
    table = new.iloc[:, ::-1].round().reset_index(drop=True)
    assert_scored(predict(table), table, [f"row {row}" for row in range(1, 7)])


def test_two_columns_that_could_name_the_samples_need_a_choice(predict, new):
    table = new.reset_index()
    table.insert(0, "age", [61, 48, 55, 70, 39, 66])
    with pytest.raises(SystemExit, match=r'any of "age", "id"\. Choose one with --sample-column'):
        predict(table)
    assert_scored(predict(table, "--sample-column", "id"), new)


def test_sides_that_both_look_like_features_need_a_choice(tmp_path):
    numbers = ["1", "2", "3"]
    table = pd.DataFrame(np.arange(9.0).reshape(3, 3) + 0.5, numbers, numbers)
    table.to_csv(tmp_path / "new.csv", index_label="n")
    with pytest.raises(InputError, match="both its rows and its columns"):
        read_new_samples(tmp_path / "new.csv", numbers, Reading())
    found = read_new_samples(tmp_path / "new.csv", numbers, Reading(), sample_column="n")
    pd.testing.assert_frame_equal(found, table, check_names=False)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("sample", ["N0", "N3", "N5"])
@pytest.mark.parametrize(
    ("word", "n_words"), [("n.d.", 50), ("n.d.", 60), ("<LOD", 60), ("too dilute", 59)]
)
def test_a_sample_of_words_stops_until_it_is_left_out(
    predict, new, word, n_words, sample, transposed
):
    table = new.astype(object)
    table.loc[sample, table.columns[:n_words]] = word
    table = table.T if transposed else table
    with pytest.raises(SystemExit, match=f'of sample "{sample}" is "{word}"'):
        predict(table)
    assert_scored(predict(table, "--ignore", sample), new.drop(sample))


@pytest.mark.parametrize("transposed", [False, True])
def test_an_empty_sample_stops(predict, new, transposed):
    new.loc["N5"] = np.nan
    with pytest.raises(SystemExit, match='"N5": it has no value'):
        predict(new.T if transposed else new)


def test_the_note_on_empty_cells_does_not_promise_the_median(predict, new, caplog):
    new.loc["N5", panel_of("logs").names[0]] = np.nan
    assert_scored(predict(new), new)
    assert "filled as in training: with the median, or with a low value" in caplog.text


def test_text_beside_the_values_is_no_sample_and_no_feature(predict, new):
    assert_scored(predict(new.assign(status=["ill", "well"] * 3, age=50)), new)
    by_gene = new.T.assign(description=[f"kinase {n}" for n in range(60)])
    by_gene.insert(0, "type", "protein_coding")
    by_gene.insert(0, "chromosome", ["1", "X", "17"] * 20)
    with pytest.raises(SystemExit, match='If "chromosome" is not a sample'):
        predict(by_gene)
    assert_scored(predict(by_gene, "--ignore", "chromosome"), new)
    by_gene.drop(columns="chromosome").reset_index(names="gene").to_csv("numbered.csv")
    assert_scored(predict("numbered.csv"), new)


def test_a_sheet_an_object_and_a_decimal_mark_can_be_named(predict, new):
    other = simulated("logs", 3, 6)
    with pd.ExcelWriter("new.xlsx") as book:
        other.to_excel(book, sheet_name="batch 1")
        new.to_excel(book, sheet_name="batch 2")
    with pytest.raises(SystemExit, match="Name one, as --sheet 'batch 1'"):
        predict("new.xlsx")
    assert_scored(predict("new.xlsx", "--sheet", "batch 2"), new)
    rdata.write_rda("new.rda", {"first": other.reset_index(), "second": new.reset_index()})
    with pytest.raises(SystemExit, match="Name one, as --object first"):
        predict("new.rda")
    assert_scored(predict("new.rda", "--object", "second"), new)
    new.to_csv("new.tsv", sep="\t", decimal=",", float_format="%.3f")
    with pytest.raises(SystemExit, match="or --decimal ,"):
        predict("new.tsv")
    assert_scored(predict("new.tsv", "--decimal", ","), new.round(3))


def test_a_layer_can_be_named(predict, new):
    anndata.AnnData(2**new, layers={"logged": new}).write_h5ad("new.h5ad")
    assert_scored(predict("new.h5ad", "--layer", "logged"), new)


CHANGES = {
    "zero": lambda x: 0 * x,
    "unlogged": lambda x: 2**x,
    "logged": lambda x: np.log2(1 + x),
    "percent": lambda x: 100 * x,
    "standardised": lambda x: (x - x.mean()) / x.std(),
}
SLIPS = [
    *(("logs", change) for change in ("zero", "unlogged", "logged", "standardised")),
    *(("centred", change) for change in ("zero", "unlogged")),
    *(("fractions", change) for change in ("zero", "percent")),
    *(("intensities", change) for change in ("zero", "logged")),
    *(("counts", change) for change in ("zero", "logged", "standardised")),
    *(("proportions", change) for change in ("zero", "standardised")),
]


@pytest.mark.parametrize("restandardise", [False, True])
@pytest.mark.parametrize(("kind", "change"), SLIPS)
def test_one_sample_on_another_scale_is_named(kind, change, restandardise):
    table = simulated(kind, 2, 20)
    assert len(panel_of(kind).predict(table, restandardise=restandardise)) == 20
    table.loc["N7"] = CHANGES[change](table.loc["N7"])
    with pytest.raises(InputError, match=r'^sample "N7": [^"]*$'):
        panel_of(kind).predict(table, restandardise=restandardise)


@pytest.mark.parametrize("n_features", [3, 60])
def test_a_zero_and_an_unlogged_sample_are_both_named(predict, new, n_features):
    new.loc["N1"], new.loc["N4"] = 0, 2 ** new.loc["N4"]
    with pytest.raises(SystemExit, match=r'"N1": every value is zero; sample "N4": its values'):
        predict(new.iloc[:, :n_features])


@pytest.mark.parametrize("change", ["zero", "logged"])
def test_a_panel_without_landmarks_checks_each_sample_too(change):
    table = pd.read_csv(STORED / "new.tsv", sep="\t", index_col=0).T.astype(float)
    table.loc["VS002"] = CHANGES[change](table.loc["VS002"])
    with pytest.raises(InputError, match=r'^sample "VS002": [^"]*$'):
        read_panel(STORED).predict(table)


def test_extreme_markers_and_depths_are_scored(new):
    new.iloc[0, :3] += 10
    assert panel_of("logs").predict(new[:1])["score"][0] > 0.99
    for kind, factor in (("counts", 50), ("proportions", 100)):
        table = simulated(kind, 2, 4)
        scores = [panel_of(kind).predict(one)["score"] for one in (table, table * factor)]
        np.testing.assert_allclose(*scores, rtol=1e-4)


def test_a_patient_without_mutations_is_scored():
    mutated = (np.random.default_rng(0).random((80, 60)) < 0.1).astype(float)
    panel = frozen_panel(dataset(mutated, np.arange(80) % 2).whole(), 3)
    assert len(panel.predict(0 * simulated("logs", 2, 1))) == 1


@pytest.mark.parametrize("shift", [0, 20])
@pytest.mark.parametrize("change", ["zero", "unlogged"])
def test_validation_leaves_out_and_names_a_sample_on_another_scale(change, shift):
    values = simulated("logs", 2, 30).to_numpy() + shift
    values[7] = CHANGES[change](values[7])
    whole = cohort(values, np.arange(30) % 2)
    clean = replace(whole.take(np.delete(np.arange(30), 7)), notes=())
    panel = panel_of("logs")
    (kept, notes), (expected, usual) = (admit(panel, one) for one in (whole, clean))
    np.testing.assert_array_equal(kept.scored(panel).outputs, expected.scored(panel).outputs)
    assert notes[0].startswith('Left out of the validation, sample "S0007": ')
    assert len(notes) - 1 == len(usual) == bool(shift)


@pytest.mark.parametrize(("widest", "restandardised"), [(1.53, False), (1.95, True)])
def test_validation_keeps_the_tail_of_a_shifted_cohort(widest, restandardised):
    values = simulated("logs", 2, 40).to_numpy(copy=True)
    values[:, 3:] *= np.linspace(1, widest, 40)[:, None]
    panel = panel_of("logs")
    whole = cohort(values, np.arange(40) % 2)
    assert panel.sample_faults(pd.DataFrame(values, columns=whole.features), False).notna().any()
    admitted, notes = admit(panel, whole)
    assert len(admitted.samples) == 40
    assert len(notes) == restandardised


@pytest.mark.parametrize("restandardise", [False, True])
@pytest.mark.parametrize(("kind", "change"), [("logs", "unlogged"), ("fractions", "percent")])
def test_a_batch_that_is_half_on_another_scale_stops(kind, change, restandardise):
    table = simulated(kind, 2, 20)
    table.iloc[10:] = CHANGES[change](table.iloc[10:])
    with pytest.raises(InputError, match='"N10"'):
        panel_of(kind).predict(table, restandardise=restandardise)


@pytest.mark.parametrize("name", ["out.tsv", "out.csv", "out.parquet"])
def test_its_own_output_is_overwritten(predict, new, name):
    predict(new.rename({"N0": "=1,2", "N1": "007", "N2": "NA"}), "-o", name)
    predict(new[:2], "-o", name)
    read = pd.read_parquet if name == "out.parquet" else pd.read_csv
    assert len(read(name)) == 2


def _edited_output(run, path):
    run("-o", path)
    Path(path).write_text(Path(path).read_text().replace("\n", ",checked\n"))


def _linked_output(run, path):
    run("-o", "earlier.csv")
    Path(path).symlink_to("earlier.csv")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("new.csv", lambda run, path: run()),
        ("scores.csv", lambda _, path: Path(path).write_text("sample,status\nS1,ill\n")),
        ("scores.tsv", lambda _, path: Path(path).write_text("sample\tscore\nS1\t0.25\n")),
        ("cox.parquet", lambda _, path: shutil.copy(STORED / "cox.parquet", path)),
        ("s.parquet", lambda _, path: pd.DataFrame({"sample": [1], "score": 2}).to_parquet(path)),
        ("damaged.parquet", lambda _, path: Path(path).write_bytes(b"\xff\x00")),
        ("edited.csv", _edited_output),
        ("link.csv", _linked_output),
    ],
)
def test_no_other_file_is_overwritten(predict, new, name, make):
    make(lambda *options: predict(new, *options), name)
    before = os.lstat(name).st_ino, Path(name).read_bytes()
    with pytest.raises(SystemExit, match="so it is not overwritten"):
        predict(new, "-o", name)
    assert (os.lstat(name).st_ino, Path(name).read_bytes()) == before


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("folder.csv", "is a folder"),
        (".", "is a folder"),
        ("panel.json/scores.csv", "cannot be written"),
        (f"{'long' * 70}.parquet", "cannot be written"),
    ],
    ids=["folder", "here", "under a file", "long name"],
)
def test_an_output_that_cannot_be_written_gives_a_message(predict, new, name, message):
    Path("folder.csv").mkdir()
    with pytest.raises(SystemExit, match=message):
        predict(new, "-o", name)
