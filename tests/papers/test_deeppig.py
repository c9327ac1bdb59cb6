import subprocess
import sys
from hashlib import sha1

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score

from omicsieve.app.config.load import load_config
from omicsieve.core.errors import InputError
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.download import fetch as fetching
from omicsieve.data.download.catalogue import catalogue
from omicsieve.data.download.sources import Catalogued
from omicsieve.files import project_file
from omicsieve.papers.deeppig import data, real
from omicsieve.papers.deeppig.generator import simulate
from omicsieve.papers.deeppig.paper import DeepPIGPaper
from omicsieve.papers.deeppig.published import ALL, PIG, PINK, RANDOM
from omicsieve.papers.deeppig.real_findings import selection_ratios
from omicsieve.papers.deeppig.simulation import recovery
from omicsieve.papers.paper import Run
from omicsieve.papers.report import write_paper_report
from omicsieve.papers.rerun import by_experiment, task_table
from omicsieve.predict import models

RUN = Run(1, "cpu", "quick")
CONFIG = project_file("config/papers/deeppig.yaml")
BRIEF = {"sampler": "gaussian", "epochs": 3}
METHODS = {
    PIG: {"name": "deeppig_published", **BRIEF},
    PINK: {"name": "deeppink_published", **BRIEF},
    "Regression": {"name": "linear_regression", "top": 3},
}
SIMULATION = {
    "samples": 64,
    "features": 12,
    "true_features": 3,
    "amplitudes": [3, 25],
    "repetitions": 2,
    "per_job": 2,
    "methods": METHODS,
}
ANALYSIS = {"keep": 12, "repetitions": 2, "per_job": 2, "methods": METHODS}


def paper_of(**blocks):
    return DeepPIGPaper.model_validate({"fdr": 0.2, **blocks})


def tables_of(paper):
    return by_experiment((task, task_table(paper, task, RUN)) for task in paper.tasks())


@pytest.fixture
def mirror(shared_data, monkeypatch, tmp_path):
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(shared_data))
    monkeypatch.setenv("OMICSIEVE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def own_files(monkeypatch, tmp_path):
    """Small files in the authors' layout. Only the second gene tells the classes apart."""
    rng, labels = np.random.default_rng(0), np.arange(80) % 2
    values = pd.DataFrame(rng.standard_normal((80, 15))).add_prefix("G")
    values["G1"] += 6 * labels
    values.assign(label=labels).to_csv(tmp_path / "deeppig-mouse-cells", index=False)
    values.T.to_csv(tmp_path / "deeppig-kidney", sep="\t", header=False, index=False)
    (tmp_path / "deeppig-kidney-genes").write_text("\n".join(["G0", "ENSG1", *values.columns[2:]]))
    patients = pd.DataFrame({"time": 5 + 30 * labels + 40 * rng.random(80), "status": 1})
    patients.assign(LTS=labels).to_csv(tmp_path / "deeppig-kidney-patients", sep="\t", index=False)
    header = "symbol\tensembl_gene_id\tentrez_id\tprev_symbol\talias_symbol"
    (tmp_path / "hgnc-2018").write_text(f"{header}\nHGF\tENSG1\t\t\t\n")
    monkeypatch.setattr(data, "fetch", lambda file: tmp_path / file.name)
    return tmp_path


@pytest.mark.parametrize("model", ["linear", "logistic"])
def test_the_generator_has_unit_columns_three_factors_and_unit_noise(model):
    drawn = simulate(model, 1000, 200, 10, np.random.default_rng(0))
    np.testing.assert_allclose(np.linalg.norm(drawn.x, axis=0), 1)
    assert np.abs(drawn.signs).sum() == 10
    spectrum = np.linalg.svd(drawn.x - drawn.x.mean(axis=0), compute_uv=False)
    # Unit columns of pure noise have no singular value above 1 + sqrt(features / samples).
    assert np.sum(spectrum > 1.05 * (1 + 0.2**0.5)) == 3
    signal = 7 * drawn.x @ drawn.signs
    noise = drawn.outcome("linear", 7).values - signal
    assert noise.std() == pytest.approx(1, abs=0.07)
    expected = np.sin(signal) * np.exp(signal) + noise
    np.testing.assert_allclose(drawn.outcome("nonlinear", 7).values, expected)


def test_power_and_false_discoveries_have_their_known_answers():
    is_true = np.arange(10) < 4
    found = recovery(np.isin(np.arange(10), [0, 1, 9]), is_true)
    assert found == pytest.approx({"selected": 3, "power": 1 / 2, "fdp": 1 / 3, "f1": 4 / 7})
    assert recovery(np.zeros(10, bool), is_true)["fdp"] == 0


def test_a_selection_ratio_leaves_out_empty_lists():
    lists = [["b", "a"], ["b"], []]
    runs = pd.DataFrame({"dataset": "d", "method": "m", "features": lists, "selected": [2, 1, 0]})
    ratios = selection_ratios(runs)[["feature", "ratio", "rank"]]
    assert ratios.to_numpy().tolist() == [["b", 1, 1], ["a", 0.5, 2]]


@pytest.mark.slow
def test_a_small_rerun_makes_every_figure_and_table(own_files):
    ablations = {"rewind": [0.9], "l1": [0.01]}
    trained = {"methods": METHODS | {PIG: METHODS[PIG] | {"epochs": 40, "rate": 0.02}}}
    datasets = {"kidney": ANALYSIS | trained, "mouse-cells": ANALYSIS}
    paper = paper_of(simulation=SIMULATION | {"ablations": ablations}, datasets=datasets)
    tables = tables_of(paper)
    write_paper_report(paper, tables, RUN, own_files)

    figures = {path.stem.removeprefix("figure").strip("_") for path in own_files.glob("figures/*")}
    expected = {"1", "2", "s1", "s2", "s3", "s4a", "s4b", "s5", "kaplan"}
    assert {name.split("_")[0] for name in figures} == expected
    saved = {path.stem: pd.read_parquet(path) for path in own_files.glob("tables/*")}
    assert sum(name.startswith("table") for name in saved) == 6
    assert all(map(len, saved.values()))
    assert set(pd.read_parquet(own_files / "comparison.parquet")["data"]) == {"stand_in"}

    strong = saved["by_amplitude"].query("method == 'Regression' and link == 'linear'")
    assert list(strong.loc[strong["amplitude"] == 25, "power"]) == [1, 1]
    assert (tables["simulation"].query("shuffled and method == 'Regression'")["fdp"] == 1).all()
    top = saved["table_s1_s6_frequencies"].query("method == 'Regression' and ratio == 1")
    assert {"HGF", "G1"} <= set(top["feature"])
    assert saved["table3_cox"].set_index("feature").loc["HGF", "hazard_ratio"] < 0.6
    lists = tables["real"].query("not shuffled").set_index(["method", "dataset", "repetition"])
    lists = lists.sort_index()
    assert lists.loc[RANDOM, "selected"].equals(lists.loc[PIG, "selected"])
    assert (lists.loc[ALL, "forest_auc"] > 0.9).all()
    assert lists["dnn_error"].isna().equals(lists["selected"] == 0)


@pytest.mark.slow
def test_the_packing_of_repetitions_changes_no_result(own_files):
    def rows(per_job):
        change = {"per_job": per_job, "methods": {PIG: METHODS[PIG]}}
        paper = paper_of(simulation=SIMULATION | change, datasets={"kidney": ANALYSIS | change})
        return [
            sorted(table.to_csv(index=False).split("\n")) for table in tables_of(paper).values()
        ]

    assert rows(1) == rows(2)


def test_test_cells_neither_screen_nor_scale(own_files):
    cells = data.load_data(paper_of(datasets={"mouse-cells": ANALYSIS}), "mouse-cells")
    before = real.Split.of(cells, 5, 0, seed=0)
    assert (len(before.holdout.train_x), len(before.holdout.test_x)) == (32, 8)
    n_test_only = 0
    for cell in range(len(cells.values)):
        values = cells.values.copy()
        values.loc[cell] = 1000
        after = real.Split.of(data.Data(values, cells.outcome, False), 5, 0, seed=0).holdout
        is_same = np.array_equal(after.train_x, before.holdout.train_x)
        n_test_only += is_same and not np.array_equal(after.test_x, before.holdout.test_x)
    assert n_test_only == 8


def test_precision_agrees_with_scikit_learn(own_files, monkeypatch):
    kidney = data.load_data(paper_of(datasets={"kidney": ANALYSIS}), "kidney")
    split, guesses = real.Split.of(kidney, 12, 0, 0), np.random.default_rng(0).random(16) ** 0.5
    for model in real.MODELS:
        monkeypatch.setitem(models.MODELS, model, lambda *_: guesses)
    scores = real._test_scores([real.Listed(split, "m", np.arange(2))])
    expected = precision_score(split.holdout.test_outcome.values, guesses > 0.5)
    assert scores.loc[0, "dnn_precision"] == pytest.approx(expected)


def test_a_matrix_that_does_not_match_its_patients_is_refused(own_files):
    (own_files / "deeppig-kidney").write_text("1\t2\n3\t4\n")
    with pytest.raises(InputError, match="expected 12 genes by 80 patients, but found 2 by 2"):
        data.load_data(paper_of(datasets={"kidney": ANALYSIS}), "kidney")


def test_the_authors_matrices_are_checked_by_their_git_checksum(tmp_path, monkeypatch):
    (path := tmp_path / "matrix").write_bytes(b"1\t2\n")
    monkeypatch.setattr(fetching.Store, "get", lambda *_: path)
    with pytest.raises(InputError, match="published git checksum"):
        fetching.fetch(Catalogued(name="deeppig-liver"))
    right = {"git_blob": sha1(b"blob 4\x001\t2\n").hexdigest()}
    entry = catalogue()["deeppig-liver"].model_copy(update=right)
    monkeypatch.setitem(catalogue(), "deeppig-liver", entry)
    assert fetching.fetch(Catalogued(name="deeppig-liver")) == path


@pytest.mark.parametrize(
    ("blocks", "message"),
    [
        ({}, "nothing to run"),
        ({"datasets": {"microbiome": ANALYSIS | {"stand_in": True}}}, "has no stand-in"),
        ({"simulation": SIMULATION | {"true_features": 13}}, "must not be more"),
        ({"simulation": SIMULATION | {"methods": {"W": "wilcoxon"}}}, 'not "continuous"'),
        ({"simulation": SIMULATION | {"methods": {"S": "stg"}, "ablations": {"l1": [0]}}}, "need"),
    ],
)
def test_settings_that_cannot_run_are_refused(blocks, message):
    with pytest.raises(ValueError, match=message):
        paper_of(**blocks)


@pytest.mark.slow
def test_the_full_scale_passes_a_dry_run(tmp_path):
    command = [sys.executable, "-m", "snakemake", "--dry-run", "--configfile", str(CONFIG)]
    command += ["--snakefile", str(project_file("Snakefile"))]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "simulation_logistic_99-99" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("name", "after", "before", "counts"),
    [("kidney", 48, 24, (222, 82)), ("liver", 36, 36, (91, 104)), ("pancreas", 18, 18, (66, 66))],
)
@pytest.mark.slow
def test_the_survival_cuts_give_the_published_classes(mirror, name, after, before, counts):
    cuts = {"after": after, "before": before}
    outcome = {"type": "survival", "time": "time", "event": "status", "long_term": cuts}
    matrix = {"source": "catalogue", "name": f"deeppig-{name}-patients"}
    settings = {"matrix": matrix, "outcome": outcome, "include": "LTS"}
    cohort = load_cohort(CohortInput.model_validate(settings))
    assert cohort.outcome.class_counts() == {"long_term": counts[0], "short_term": counts[1]}
    np.testing.assert_array_equal(cohort.outcome.values, cohort.values[:, 0])


def test_our_screen_of_the_microbiome_gives_the_authors_ranking(mirror, shared_data):
    folder = shared_data / "crc-microbiome"
    species = pd.read_csv(folder / "microbiome_data_common.csv", nrows=0).columns
    theirs = species[pd.read_csv(folder / "screen_top250.csv")["x"][:30] - 1]
    loaded = data.load_data(load_config(CONFIG).paper.at("full"), "microbiome")
    assert list(loaded.values) == list(theirs)
    assert loaded.outcome.class_counts() == {"0": 93, "1": 91}


@pytest.mark.slow
def test_the_quick_scale_needs_only_the_mirror(mirror):
    paper = load_config(CONFIG).paper.at("quick")
    assert all(map(fetching.on_hand, paper.downloads()))
    sizes = {name: len(data.load_data(paper, name).outcome) for name in paper.datasets}
    assert list(sizes.values()) == [176, 175, 96, 184, 632, 570]


def test_the_config_for_two_cores_is_a_part_of_the_full_one():
    full = load_config(CONFIG)
    part = load_config(CONFIG.with_stem("deeppig-two-cores"))
    ours, theirs = part.paper.at("full"), full.paper.at("full")
    assert (part.seed, ours.fdr) == (full.seed, theirs.fdr)
    assert ours.datasets["microbiome"] == theirs.datasets["microbiome"]
    assert set(ours.simulation.amplitudes) < set(theirs.simulation.amplitudes)
    assert ours.simulation.methods == {
        name: theirs.simulation.methods[name] for name in ours.simulation.methods
    }
    for size in ("samples", "features", "true_features"):
        assert getattr(ours.simulation, size) == getattr(theirs.simulation, size)
