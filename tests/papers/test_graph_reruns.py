import networkx as nx
import numpy as np
import pandas as pd
import pytest

from omicsieve.app.config.load import load_config
from omicsieve.files import project_file
from omicsieve.papers.edgecount import data
from omicsieve.papers.edgecount.experiments import OURS, PUBLISHED, WELCH
from omicsieve.papers.edgecount.paper import EdgeCountPaper
from omicsieve.papers.gedfn.paper import GEDFNPaper
from omicsieve.papers.gedfn.rivals import rewired
from omicsieve.papers.paper import Run
from omicsieve.papers.report import write_paper_report
from omicsieve.papers.rerun import by_experiment, task_table

RUN = Run(seed=1, device="cpu", scale="quick")


@pytest.fixture
def rerun(shared_data, tmp_path, monkeypatch):
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(shared_data))

    def tables_of(paper):
        tables = by_experiment((task, task_table(paper, task, RUN)) for task in paper.tasks())
        write_paper_report(paper, tables, RUN, tmp_path)
        return tables, pd.read_parquet(tmp_path / "comparison.parquet")

    return tables_of


@pytest.mark.parametrize("name", ["gedfn", "edgecount"])
def test_the_quick_scale_is_a_smaller_set_of_jobs(name):
    settings = load_config(project_file(f"config/papers/{name}.yaml")).paper
    quick, full = ([task.name for task in settings.at(own).tasks()] for own in ("quick", "full"))
    assert len(set(quick)) == len(quick) < len(full) == len(set(full))


def test_rewiring_keeps_degrees_and_few_edges():
    graph = nx.barabasi_albert_graph(300, 1, seed=0)
    other = nx.from_scipy_sparse_array(rewired(nx.to_scipy_sparse_array(graph), 0))
    assert not nx.number_of_selfloops(other)
    assert dict(other.degree) == dict(graph.degree)
    assert nx.intersection(graph, other).number_of_edges() < 30


def test_dependent_features_are_correlated_and_bounded():
    root = data.correlation_root(20, rng := np.random.default_rng(0))
    x = data.draw_features(20_000, 20, root, rng)
    assert np.abs(x).max() == 1.5
    assert np.corrcoef(x.T) == pytest.approx(root @ root.T, abs=0.04)


@pytest.mark.slow
def test_the_edge_count_paper_reruns(rerun):
    sizes = {"samples": [200], "features": 30, "repetitions": 2, "repetitions_per_job": 1}
    cohorts = ["colon", "cervical", "prostate"]
    tables, comparison = rerun(EdgeCountPaper(**sizes, cohorts=cohorts, shuffles=1))
    genes = tables["genes"]
    assert genes["cohort"].value_counts()[cohorts].tolist() == [2000, 714, 2000]
    # An independent implementation of the same steps gave these counts.
    listed = (genes.loc[genes["cohort"] == "colon", [PUBLISHED, WELCH, OURS]] <= 0.1).sum()
    assert listed.tolist() == pytest.approx([100, 488, 129], rel=0.15)
    assert len(comparison) == 9
    assert comparison["ours"].notna().all()


@pytest.mark.slow
def test_the_gedfn_paper_reruns(rerun):
    sizes = {"samples": 60, "features": 40, "repetitions": 1, "repetitions_per_job": 1}
    paper = GEDFNPaper(
        notebook=sizes | {"causal": 5, "epochs": 3, "unpenalised": 1},
        rivals=sizes | {"causal": [5], "singletons": [0], "links": ["sigmoid"], "trees": 5},
        example_splits=1,
    )
    tables, comparison = rerun(paper)
    assert tables["rivals"]["auc"].notna().sum() == 9
    assert tables["rivals"]["pr_auc"].between(0, 1).all()
    assert comparison["data"].tolist() == ["stand_in"] * 4 + ["exact"] * 5
    assert comparison.set_index("item").loc["Example: mean score", "ours"] == pytest.approx(
        5.13, abs=0.15
    )
