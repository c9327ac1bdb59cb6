import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit
from scipy.stats import sem, spearmanr
from sklearn.metrics import average_precision_score

from omicsieve import make_selector
from omicsieve.papers.gedfn import rivals
from omicsieve.papers.gedfn.experiments import hold_out
from omicsieve.papers.gedfn.simulate import draw_outcome, simulate
from omicsieve.select.gedfn.evidence import Evidence, _hat_entries
from omicsieve.select.gedfn.neighbourhoods import posterior_log_odds
from omicsieve.select.gedfn.network import GraphNetwork, Wiring
from omicsieve.select.gedfn.scores import sensitivities


def wiring_of(graph):
    return Wiring(nx.to_scipy_sparse_array(graph, sorted(graph)))


def chances(statistics, wiring, overlap=0.0):
    evidence = Evidence(statistics, np.full(len(wiring.sources), overlap), 1)
    return expit(posterior_log_odds(evidence, wiring))


def around_hubs(rng, singletons=0):
    drawn = simulate(300, 1000, 20, rng, singletons=singletons, modules=True)
    return drawn.x, drawn.y, drawn.links, drawn.causal


def on_a_ring(rng):
    """Neighbours do not correlate, and there are no hubs."""
    x, causal = rng.normal(size=(300, 1000)), np.r_[100:110, 500:510]
    links = nx.to_scipy_sparse_array(nx.watts_strogatz_graph(1000, 6, 0.1, seed=0))
    return x, draw_outcome(x[:, causal], "sigmoid", rng), links, causal


def pr_aucs(draw):
    rows = []
    for seed in range(10):
        x, y, links, causal = draw(np.random.default_rng(seed))
        data, is_causal = hold_out(x, y, seed), np.isin(np.arange(x.shape[1]), causal)
        graphs = {"true": links, "rewired": rivals.rewired(links, seed), "none": None}
        fits = [rivals.gated_network(name, data, own) for name, own in graphs.items()]
        fits.append(rivals.dense_network(data))
        rows.append({fit.method: average_precision_score(is_causal, fit.scores) for fit in fits})
    return pd.DataFrame(rows)


@pytest.mark.slow
@pytest.mark.parametrize("draw", [around_hubs, on_a_ring])
def test_the_true_graph_helps_to_find_modules_and_a_wrong_one_costs_little(draw):
    runs = pr_aucs(draw)
    for rival in ("rewired", "none", rivals.DENSE):
        gains = runs["true"] - runs[rival]
        assert gains.mean() > 2 * sem(gains)
    assert runs["rewired"].mean() > 0.85 * runs["none"].mean()


@pytest.mark.slow
def test_the_graph_costs_little_where_true_features_stand_alone():
    means = pr_aucs(lambda rng: around_hubs(rng, singletons=1)).mean()
    assert means["true"] > 0.8 * means["none"]


@pytest.mark.slow
def test_hubs_do_not_lead_when_nothing_matters():
    follows, at_the_top = [], []
    for seed in range(10):
        x, y, links, _ = around_hubs(rng := np.random.default_rng(seed))
        scores = rivals.gated_network("", hold_out(x, rng.permutation(y), seed), links).scores
        degrees = np.diff(links.indptr)
        follows.append(spearmanr(scores, degrees).statistic)
        at_the_top.append(degrees[np.argsort(-scores)[:20]].mean() / degrees.mean())
    assert abs(np.mean(follows)) < 0.05
    assert np.mean(at_the_top) < 1.3


def test_evidence_around_a_feature_raises_its_chance_and_that_of_no_stranger():
    statistics, wiring = np.ones(400), wiring_of(nx.cycle_graph(400))
    before = chances(statistics, wiring)
    statistics[[9, 11]] = 16
    after = chances(statistics, wiring)
    assert after[10] > 5 * before[10]
    assert after[20:] == pytest.approx(before[20:])


def test_a_features_own_evidence_does_not_come_back_through_the_graph():
    statistics = np.append(9.0, np.ones(399))
    linked, alone = (wiring_of(graph) for graph in (nx.cycle_graph(400), nx.empty_graph(400)))
    assert chances(statistics, linked)[0] == pytest.approx(chances(statistics, alone)[0])


def test_the_echo_of_one_feature_in_its_neighbours_is_no_module():
    statistics, wiring = np.ones(400), wiring_of(nx.cycle_graph(400))
    statistics[9:12] = 13, 25, 13
    assert chances(statistics, wiring, 0.5)[8] < 0.5 * chances(statistics, wiring)[8]


@pytest.mark.parametrize("n", [10, 50])
def test_the_hat_matrix_is_the_same_from_either_side(n):
    z = np.random.default_rng(0).standard_normal((n, 20), dtype=np.float32)
    wiring = wiring_of(nx.cycle_graph(20))
    hat = z.T @ np.linalg.solve(z @ z.T + 0.3 * np.eye(n), z)
    assert _hat_entries(z, wiring) == pytest.approx(hat[wiring.sources, wiring.units], abs=1e-4)


def test_sensitivities_are_the_mean_squared_slopes_of_the_class_contrasts():
    network, rng = GraphNetwork(None), np.random.default_rng(0)
    weights, x = network.start(5, 3, rng), rng.standard_normal((7, 5), dtype=np.float32)
    tensors = {name: torch.tensor(array) for name, array in weights.items()}
    slopes = torch.func.jacrev(lambda rows: network.forward(tensors, rows).sum(0))(torch.tensor(x))
    expected = (slopes - slopes.mean(0)).square().sum(0).mean(0).numpy()
    assert sensitivities(network, weights, x) == pytest.approx(expected, rel=1e-3)


@pytest.mark.slow
def test_a_feature_that_only_tracks_a_covariate_gives_way():
    rng = np.random.default_rng(0)
    x, age = rng.normal(size=(200, 100)), rng.normal(size=200)
    x[:, 0] = age + 0.5 * x[:, 0]
    y, graph = 2 * age + x[:, 50] + 0.5 * rng.normal(size=200), nx.cycle_graph(100)

    def scores(covariates):
        selector = make_selector("gedfn", outcome="continuous", effort="quick", epochs=30)
        return selector.fit(x, y, covariates, network=graph).table_["score"]

    assert scores(None).idxmax() == 0
    adjusted = scores(pd.DataFrame({"age": age}))
    assert adjusted[0] < 0.1 * adjusted[50]


@pytest.mark.slow
def test_effects_without_a_linear_part_are_found():
    x = np.random.default_rng(0).normal(size=(600, 40))
    y = x[:, 5] ** 2 + x[:, 25] ** 2 > 1.4
    selector = make_selector("gedfn", top=2, effort="quick", epochs=30)
    assert set(selector.fit(x, y, network=nx.cycle_graph(40)).get_feature_names_out()) == {
        "x5",
        "x25",
    }
