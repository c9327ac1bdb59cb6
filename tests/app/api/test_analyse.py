"""`analyse`: what it takes, and what it gives back."""

import json

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from omicsieve import InputError, analyse, load_panel
from omicsieve.predict.names import SIZED
from tests.app.workflow.support import MARKERS, simulate

X, SHEET = simulate(80, 35)
Y = (SHEET["status"] == "case").astype(int)
LEAST = {"methods": [], "groups": False, "repetitions": 0, "calibrate": False}


def marginal(*arguments, **keys):
    return analyse(*arguments, **LEAST | keys).marginal


def test_without_methods_it_does_what_is_left(tmp_path):
    result = analyse(X, Y, **LEAST)
    assert set(result.marginal["feature"][:4]) == set(MARKERS) <= set(result.panel.names)
    assert result.selection.empty
    assert result.evaluation.empty
    assert "The shortlist is " in repr(result)
    assert len(repr(result).splitlines()) < 8
    (tmp_path / "notes.txt").write_text("mine")
    result.write(tmp_path)
    assert MARKERS[0] in (tmp_path / "report.html").read_text()
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert load_panel(tmp_path).names == result.panel.names
    assert json.loads((tmp_path / "provenance.json").read_text())["inputs"][0]["name"] == "X"


@pytest.mark.slow
def test_a_panel_is_evaluated_and_groups_are_selected_without_methods(tmp_path):
    result = analyse(X, Y, methods=[], repetitions=2)
    assert set(result.evaluation["method"]) == {"all", "panel", "random_panel", *SIZED}
    assert len(result.groups)
    result.write(tmp_path)


def test_every_way_to_give_the_outcome_agrees():
    expected = marginal(X, Y)
    named = SHEET["status"].map({"case": "yes", "control": "no"})
    for found in (
        marginal(X, Y.to_numpy()),
        marginal(X, list(Y == 1)),
        marginal(X, named),
        marginal(X, pd.Categorical(SHEET["status"], ["control", "case"], ordered=True)),
        marginal(X.assign(ill=named), "ill"),
        marginal(X, "ill", samples=Y.to_frame("ill")[::-1]),
        marginal(X, SHEET["status"], outcome={"type": "binary", "positive": "case"}),
    ):
        pd.testing.assert_frame_equal(*(one.drop(columns="contrast") for one in (found, expected)))


def test_rows_without_names_may_come_in_any_order():
    forwards, backwards = (
        marginal(X[::step].reset_index(drop=True), Y.to_numpy()[::step]) for step in (1, -1)
    )
    pd.testing.assert_frame_equal(forwards, backwards, check_exact=True)


@pytest.mark.parametrize("kind", [np.array, csr_array])
def test_anndata_gives_what_its_table_gives(kind):
    counts = (np.exp(X) * 100).round()
    cells = anndata.AnnData(X, SHEET, layers={"counts": kind(counts.to_numpy())})
    outcome = {"type": "binary", "positive": "case"}
    result = analyse(cells, "status", outcome=outcome, layer="counts", covariates=["age"], **LEAST)
    assert result.summary.cohort.scale == "counts"
    expected = marginal(counts, Y, covariates=SHEET[["age"]])
    np.testing.assert_allclose(result.marginal["p_value"], expected["p_value"], rtol=1e-4)


def test_survival_as_a_table_or_a_structured_array():
    table = SHEET[["months", "died"]].set_axis(["time", "event"], axis=1)
    records = np.rec.fromarrays([table["event"] == 1, table["time"]], names="dead,days")
    found = [analyse(X, y, outcome="survival", **LEAST).cox for y in (table, records)]
    pd.testing.assert_frame_equal(*found)
    assert len(found[0]) == 35


def test_a_covariates_dtype_is_its_type_and_subjects_count_once():
    pool = pd.DataFrame({"pool": np.arange(80) % 3}, X.index)
    with pytest.raises(InputError, match=r'labels or amounts.*astype\("category"\)'):
        analyse(X, Y, covariates=pool, **LEAST)
    subjects = np.argsort(np.argsort(Y.to_numpy(), kind="stable")) // 2
    result = analyse(X, Y, covariates=pool.astype("category"), subject=subjects, **LEAST)
    assert 'Covariate "pool" is read as 3 categories.' in result.summary.cohort.notes
    assert result.summary.cohort.n_subjects == 40
    named = analyse(X, Y, samples=pool.astype("category"), covariates=["pool"], **LEAST)
    assert 'Covariate "pool" is read as 3 categories.' in named.summary.cohort.notes
    with pytest.raises(InputError, match="Give a DataFrame"):
        named.panel.predict(X.to_numpy())


@pytest.mark.parametrize(
    ("arguments", "keys", "message"),
    [
        ((X, Y.sort_values()), {}, "different orders"),
        ((X.T, Y), {}, r"pass X\.T"),
        ((X.to_numpy(), Y), {}, "must be a DataFrame"),
        ((X.astype({"G007": str}), Y), {}, '"G007" as text'),
        ((X.assign(G007=["<LOD"] * 50 + [*range(30)]), Y), {}, 'such as "<LOD"'),
        ((X, Y), {"repetitons": 3}, 'Did you mean "repetitions"'),
        ((X, Y), {"outcome": "binery"}, 'Did you mean "binary"'),
        ((X, Y), {"seed": 3}, "random_state"),
        ((X, SHEET["grade"]), {}, "positive"),
        ((X,), {}, 'needs "column"'),
    ],
)
def test_bad_arguments(arguments, keys, message):
    with pytest.raises(InputError, match=message):
        analyse(*arguments, **LEAST | keys)


def test_taxa_are_summed_to_a_rank():
    names = [f"Bacteria;Phylum{number % 7};Class{number}" for number in range(35)]
    counts = pd.DataFrame(np.random.default_rng(0).poisson(30, X.shape), X.index, names)
    found = marginal(counts, Y, rank="phylum")["feature"]
    assert set(found) == {f"Bacteria;Phylum{number}" for number in range(7)}


def test_input_beyond_the_limits_is_refused_and_the_advice_works(monkeypatch):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 120)), X.index).add_prefix("g")
    monkeypatch.setattr("omicsieve.data.read.limits.MAX_ANALYSED", 100)
    with pytest.raises(InputError, match="X: too large for a study, at 80 samples by 120 features"):
        marginal(wide, Y)
    assert len(marginal(wide, Y, preprocess={"most_variable": 100})) == 100
    monkeypatch.setattr("omicsieve.data.read.limits.MAX_VALUES", 9000)
    for given in (wide, anndata.AnnData(csr_array(wide.to_numpy()), SHEET)):
        with pytest.raises(InputError, match="X: too large, at 80 × 120"):
            marginal(given, Y)
