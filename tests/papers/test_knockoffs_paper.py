from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from pydantic import ValidationError

from benchmarks.outcomes import factor_matrix, plant, standardise, training_set
from omicsieve.app.config.papers import PaperSettings
from omicsieve.papers.knockoffs import data, experiments, measures, published
from omicsieve.papers.knockoffs.paper import KnockoffPaper
from omicsieve.papers.paper import Run
from omicsieve.papers.report import write_paper_report
from omicsieve.papers.rerun import by_experiment, task_table
from omicsieve.select.problem import Problem

CONFIG = Path(__file__).parents[2] / "config/papers/knockoffs.yaml"
RUN = Run(1, "cpu", "quick")


def shipped():
    return yaml.safe_load(CONFIG.read_bytes())["paper"]


def small_paper(outcomes_per_job=2):
    def experiment(outcomes, *methods, repetitions=2, **others):
        return {"outcomes": outcomes, "methods": methods, "repetitions": repetitions, **others}

    return KnockoffPaper(
        methods={name: shipped()["methods"][name] for name in ("MVR", "LSCIP", "Lasso", "Wilcoxon")}
        | {"KOPI": {"name": "kopi", "sampler": "ci", "draws": 2}},
        experiments={
            "samplers": experiment("linear", "MVR", "LSCIP"),
            "statistics": experiment("linear", "LSCIP"),
            "interactions": experiment("pairs", "LSCIP"),
            "aggregation": experiment("baselines", "KOPI"),
            "baselines": experiment("baselines", "Lasso", "Oracle lasso", "Wilcoxon"),
            "cohorts": experiment("linear", "LSCIP", cohorts=["crukpap", "scanb"]),
            "real": experiment("real", "KOPI", repetitions=1),
        },
        stability={"methods": ["Lasso", "KOPI"], "repetitions": 2, "folds": 2},
        outcomes_per_job=outcomes_per_job,
    )


def tables_of(paper):
    return by_experiment((task, task_table(paper, task, RUN)) for task in paper.tasks())


@pytest.fixture
def small_matrices(monkeypatch):
    x, genes = factor_matrix(120, 24, np.random.default_rng(0)), np.arange(24).astype(str)
    coefficients = np.array([np.roll(np.arange(24) < 10, shift) for shift in (0, 7)], dtype=float)
    cases = np.arange(120) % 2
    monkeypatch.setattr(experiments, "load_matrix", lambda name: data.Matrix(name, x, genes, cases))
    monkeypatch.setattr(data, "_authors_coefficients", lambda kind: coefficients)


@pytest.mark.slow
def test_a_small_rerun_makes_every_figure_and_table_however_it_is_packed(small_matrices, tmp_path):
    tables = tables_of(small_paper())
    pd.testing.assert_frame_equal(tables["lists"], tables_of(small_paper(1))["lists"])
    write_paper_report(small_paper(), tables, RUN, tmp_path)
    figures = {path.name.split("_")[0] for path in (tmp_path / "figures").iterdir()}
    assert figures >= {f"figure{number}" for number in range(1, 6)}
    saved = {path.stem for path in (tmp_path / "tables").iterdir()}
    assert saved == {*small_paper().experiments, "stability", "lists", "folds"}
    comparison = pd.read_parquet(tmp_path / "comparison.parquet").set_index("item")
    lasso = tables["lists"].query("method == 'Lasso'")
    power = np.mean([np.isin(run.causal, run.features) for run in lasso.itertuples()])
    row = comparison.loc["Baselines: Lasso: power"]
    assert (row["published"], row["ours"]) == pytest.approx((0.759, power))
    # Two folds do not measure what the paper's hundred do.
    assert set(comparison.filter(like="Stability:", axis="index")["data"]) == {"stand_in"}


@pytest.mark.parametrize("scale", ["full", "quick"])
def test_each_scale_runs_the_default_and_every_method_with_a_published_figure(scale):
    paper = PaperSettings.model_validate(shipped()).at(scale)
    for experiment, method, _ in published.POWER_AND_FDP:
        assert method in paper.experiments[experiment].methods
    for block in (*paper.experiments.values(), paper.stability):
        assert "Default" in block.methods
    assert len({task.name for task in paper.tasks()}) == len(paper.tasks())


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("samplers", {"methods": ["LSCIPP"]}, "LSCIP"),
        ("samplers", {"repetitions": 101}, "100"),
        ("real", {"cohorts": ["scanb"]}, "has no outcome"),
    ],
)
def test_an_experiment_that_cannot_run_is_refused(name, change, message):
    block = shipped()
    block["experiments"][name] |= change
    with pytest.raises(ValidationError, match=message):
        PaperSettings.model_validate(block)


def test_power_fdp_and_difficulty_of_known_lists():
    labels = {"experiment": "e", "cohort": "c", "method": "m", "guarantee": "approximate"}
    lists = pd.DataFrame(
        {
            "repetition": [0, 1],
            "features": [["a", "b", "x"], []],
            "q_values": [[0.1, 0.2, 0.5], []],
            "causal": [["a", "b"]] * 2,
        }
    ).assign(**labels, causal_correlation=0.0)
    points = measures.curves(lists, [0.1, 0.5])
    assert points["power"].tolist() == [0.5, 1, 0, 0]
    assert points["fdp"].tolist() == pytest.approx([0, 1 / 3, 0, 0])
    rated = measures.difficulty(lists)
    assert rated["power_0.3"].tolist() == pytest.approx([(10 * 0.5 + 30) / 50, 0])
    assert rated["difficulty"].tolist() == ["easy", "hard"]
    folds = lists.assign(repetition=0, fold=[0, 1])
    genes = measures.frequencies(folds, 0.2).set_index("feature")
    assert genes["frequency"].to_dict() == {"a": 0.5, "b": 0.5}


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("tfff", "tttf", (0.5, 0.25)), ("tf", "tttfffff", (0.4, 0.04)), ("tf", "ttff", (0.5, 0))],
)
def test_the_true_share_has_its_error_over_outcomes(first, second, expected):
    rows = [(number, gene == "t") for number, own in enumerate([first, second]) for gene in own]
    genes = pd.DataFrame(rows, columns=["repetition", "causal"])
    assert measures.true_share(genes) == pytest.approx(expected)


def test_the_oracle_stops_at_the_first_list_without_a_false_gene():
    rng = np.random.default_rng(0)
    x = standardise(rng.standard_normal((400, 50)))
    outcome, causal = plant(x, "linear", rng)
    found = experiments.oracle_lasso(Problem(training_set(x), outcome, 0), causal)
    assert np.flatnonzero(found.q_values < 1).tolist() == [np.abs(outcome.values @ x).argmax()]


@pytest.mark.parametrize("kind", ["baselines", "pairs"])
@pytest.mark.slow
def test_outcomes_on_the_authors_matrix(kind, shared_data, monkeypatch, tmp_path):
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(shared_data))
    monkeypatch.chdir(tmp_path)
    matrix = data.load_matrix("crukpap")
    assert (matrix.x.shape, matrix.cases.sum()) == ((369, 749), 199)
    assert set(published.REAL_GENES["crukpap"]) <= set(matrix.genes)
    made = [data.make_outcome(matrix, kind, number, 1) for number in range(100)]
    assert {len(set(causal)) for _, causal in made} == {10}
    assert len({tuple(causal) for _, causal in made}) == 100
    assert np.mean([outcome.values.mean() for outcome, _ in made]) == pytest.approx(0.5, abs=0.02)
