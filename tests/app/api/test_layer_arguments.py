"""Several layers in `analyse`, and in `omicsieve predict`."""

from functools import cache

import anndata
import pandas as pd
import pytest

from omicsieve import InputError, analyse
from omicsieve.app.cli import main
from tests.app.workflow.support import simulate

X, SHEET = simulate(80, 30)
Y = (SHEET["status"] == "case").astype(int)
RNA, PROTEIN = X.iloc[:, ::2], X.iloc[:, 1::2]
LEAST = {"methods": [], "groups": False, "repetitions": 0, "calibrate": False}


def marginal(*arguments, **keys):
    return analyse(*arguments, **LEAST | keys).marginal


@cache
def with_gaps():
    return analyse({"rna": RNA[5:], "protein": PROTEIN[:-5]}, Y, **LEAST)


def test_one_layer_gives_what_its_table_gives():
    keys = {"covariates": SHEET[["age"]].astype(float)}
    found, expected = marginal({"rna": X}, Y, **keys), marginal(X, Y, **keys)
    pd.testing.assert_frame_equal(found, expected.assign(layer="rna"), check_exact=True)


def test_samples_are_matched_by_name_however_the_layers_are_given():
    rna, protein = RNA[5:], PROTEIN[:-5]
    cells = anndata.AnnData(protein * 0, Y.to_frame("status")[:-5], layers={"own": protein})
    sheet = Y.to_frame("status")
    for found in (
        marginal({"protein": protein[::-1], "rna": rna}, Y.sample(frac=1, random_state=0)),
        marginal(y=Y, layers={"rna": {"matrix": rna}, "protein": {"matrix": protein}}),
        marginal({"rna": rna, "protein": protein}, "status", samples=sheet),
        marginal({"rna": rna, "protein": cells}, Y, layers={"protein": {"layer": "own"}}),
    ):
        pd.testing.assert_frame_equal(found, with_gaps().marginal, check_exact=True)


def test_rows_without_names_are_paired_by_position_in_any_order():
    forwards, backwards = (
        marginal(
            {
                "rna": RNA[::step].reset_index(drop=True),
                "p": PROTEIN[::step].reset_index(drop=True),
            },
            Y.to_numpy()[::step],
        )
        for step in (1, -1)
    )
    pd.testing.assert_frame_equal(forwards, backwards, check_exact=True)
    named = marginal({"rna": RNA, "p": PROTEIN}, Y)
    assert list(forwards["effect"]) == pytest.approx(list(named["effect"]), abs=1e-5)


@pytest.mark.parametrize(
    ("protein", "y", "keys", "message"),
    [
        (PROTEIN[::-1], Y.to_numpy(), {}, "y has no sample names"),
        (PROTEIN.reset_index(drop=True), Y, {}, "the samples have no names"),
        (PROTEIN, Y, {"layers": {"proteins": {}}}, 'Did you mean "protein"'),
        (PROTEIN, Y, {"layer": "counts"}, "for each"),
        (PROTEIN.to_numpy(), Y, {}, 'layer "protein": X must be a DataFrame'),
    ],
)
def test_arguments_that_cannot_be_matched_stop(protein, y, keys, message):
    with pytest.raises(InputError, match=message):
        marginal({"rna": RNA, "protein": protein}, y, **keys)


def test_the_checksum_covers_every_layer():
    def checksum(**changed):
        result = analyse({"rna": RNA, "protein": PROTEIN} | changed, Y, **LEAST)
        return result._results.provenance.inputs[0].sha256

    assert len({checksum(), checksum(rna=RNA + 1), checksum(protein=PROTEIN + 1)}) == 3


def test_predict_joins_the_files_of_any_layers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    panel = with_gaps().panel
    (tmp_path / "panel.json").write_text(panel.model_dump_json())
    RNA[:6].T.to_csv("rna.tsv", sep="\t")
    with pd.ExcelWriter("book.xlsx") as book:
        RNA[:6].to_excel(book, sheet_name="a")
        PROTEIN[3:9][::-1].rename(index=str.lower).to_excel(book, sheet_name="b")
    files = ["rna=rna.tsv", "protein=book.xlsx", "--sheet", "protein=b"]
    for _ in range(2):  # It may replace its own output.
        main(["predict", ".", *files, "-o", "scores.tsv"])
    found = pd.read_csv("scores.tsv", sep="\t", index_col=0).rename(index=str.upper).sort_index()
    expected = panel.predict({"rna": RNA[:6], "protein": PROTEIN[3:9]})
    assert list(found["layers"]) == ["rna"] * 3 + ["protein+rna"] * 3 + ["protein"] * 3
    assert list(found["score"]) == pytest.approx(list(expected["score"]))
    for files in (["rna.tsv"], ["rna=rna.tsv", "rna=rna.tsv"], ["dna=rna.tsv"]):
        with pytest.raises(SystemExit, match='has the layers "protein", "rna"'):
            main(["predict", ".", *files])


def test_predict_takes_a_plain_or_a_named_path_for_one_layer(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "panel.json").write_text(analyse({"rna": X}, Y, **LEAST).panel.model_dump_json())
    X[:3].to_csv("a=b.csv")
    main(["predict", ".", "a=b.csv"])
    plain = capsys.readouterr().out
    main(["predict", ".", "rna=a=b.csv"])
    assert capsys.readouterr().out == plain
    assert plain.count("\n") == 4
