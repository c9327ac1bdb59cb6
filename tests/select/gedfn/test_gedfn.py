import networkx as nx
import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import spearmanr

from omicsieve import make_selector
from omicsieve.core.errors import InputError
from omicsieve.core.outcome import as_outcome
from omicsieve.papers.gedfn.one_node import OneNode
from omicsieve.papers.gedfn.simulate import simulate
from omicsieve.select.gedfn.network import GraphNetwork, Wiring
from omicsieve.select.gedfn.published import PublishedGEDFN
from omicsieve.select.gedfn.scores import connection_weights
from omicsieve.select.problem import Problem, TrainingSet

TREE = nx.barabasi_albert_graph(40, 1, seed=0)
X = np.random.default_rng(0).standard_normal((160, 40), dtype=np.float32)
SIGNAL = X[:, [3, 17, 29]].sum(axis=1)


def links_of(graph):
    return nx.to_scipy_sparse_array(graph, sorted(graph))


def started(wiring):
    network = GraphNetwork(wiring)
    return network, network.start(wiring.size, 2, np.random.default_rng(0))


def tensors(weights):
    return {name: torch.tensor(array, requires_grad=True) for name, array in weights.items()}


def test_the_authors_example_has_its_known_size(shared_data):
    adjacency = np.loadtxt(shared_data / "gedfn-example/example_adjacency.txt")
    wiring = Wiring(links_of(nx.from_numpy_array(adjacency)))
    assert (len(wiring.sources), wiring.degrees.max()) == (2494, 26)
    assert np.sum(wiring.sources == wiring.units) == 500
    assert sum(array.size for array in started(wiring)[1].values()) == 36_132


def test_weights_start_as_published():
    weights = started(Wiring(links_of(nx.path_graph(500))))[1]
    assert np.abs(weights["hidden0"]).mean() == pytest.approx(0.0723, abs=0.001)
    assert np.abs(weights["graph"]).max() <= 0.2


def test_the_sparse_layer_and_its_gradient_are_those_of_the_masked_matrix():
    network, start = started(wiring := Wiring(links_of(TREE)))
    weights, x = tensors(start), torch.tensor(X)
    dense = torch.zeros(40, 40)
    dense[wiring.sources, wiring.units] = weights["graph"].detach()
    expected = (x @ dense.requires_grad_()).relu()
    found = network.graph_layer(weights, x)
    for units in (expected, found):
        units.square().sum().backward()
    torch.testing.assert_close(found, expected)
    torch.testing.assert_close(weights["graph"].grad, dense.grad[wiring.sources, wiring.units])


def test_a_feature_reaches_only_its_neighbours_before_and_after_training():
    problem = Problem(TrainingSet(X, X[:, :0], 0), as_outcome(SIGNAL > 0, "binary"), 0)
    fit = PublishedGEDFN(epochs=2).fit_layer(problem, links_of(TREE), "cpu")
    assert (fit.weights["graph"] != fit.start["graph"]).all()
    changed = X + 5 * (np.arange(40) == 7).astype(np.float32)
    for weights in map(tensors, (fit.start, fit.weights)):
        before, after = (fit.network.graph_layer(weights, torch.tensor(x)) for x in (X, changed))
        assert set(np.flatnonzero((before != after).any(dim=0))) == {7, *TREE[7]}


@pytest.mark.parametrize("leaving", [False, True])
def test_the_published_score_of_unit_weights_is_the_capped_degree_plus_64(leaving):
    wiring = Wiring(links_of(nx.star_graph(206)))
    ones = {name: np.ones_like(array) for name, array in started(wiring)[1].items()}
    assert connection_weights(wiring, ones, leaving=leaving) == pytest.approx([114] + [66] * 206)


def test_only_the_published_score_follows_degree_when_nothing_matters():
    rng = np.random.default_rng(1)
    graph, x = nx.barabasi_albert_graph(400, 3, seed=1), rng.normal(size=(64, 400))

    def follows_degree(score):
        selector = make_selector("gedfn", score=score, epochs=10, fits=1)
        scores = selector.fit(x, np.arange(64) % 2, network=graph).table_["score"]
        return spearmanr(scores, [graph.degree[node] for node in range(400)]).statistic

    assert abs(follows_degree("gates")) < 0.15
    assert abs(follows_degree("change")) < 0.15
    assert follows_degree("published") > 0.35


@pytest.mark.slow
@pytest.mark.parametrize("score", ["gates", "change"])
@pytest.mark.parametrize(
    ("outcome", "y"),
    [
        ("binary", SIGNAL > 0),
        ("multiclass", np.digitize(SIGNAL, [-0.8, 0.8])),
        ("continuous", SIGNAL),
        ("survival", pd.DataFrame({"time": np.exp(SIGNAL), "event": np.arange(160) % 4 > 0})),
    ],
)
def test_planted_features_lead_the_list(outcome, y, score):
    settings = {"score": score, "top": 5, "epochs": 15, "rate": 1e-3}
    selector = make_selector("gedfn", outcome=outcome, effort="quick", **settings)
    selector.fit(X, y, pd.DataFrame({"age": np.arange(160)}), network=TREE)
    assert {"x3", "x17", "x29"} < set(selector.get_feature_names_out())
    assert selector.guarantee_ == "ranking"


def test_training_stops_once_the_loss_is_low():
    problem = Problem(TrainingSet(X, X[:, :0], 0), as_outcome(SIGNAL > 0, "binary"), 0)
    assert 1 < PublishedGEDFN(rate=0.01).fit_layer(problem, links_of(TREE), "cpu").epochs < 20


def test_few_events_do_not_end_training_at_once():
    outcome = as_outcome(pd.DataFrame({"time": np.exp(SIGNAL), "event": X[:, 0] > 1.9}), "survival")
    problem = Problem(TrainingSet(X, X[:, :0], 0), outcome, 0)
    assert PublishedGEDFN(epochs=3).fit_layer(problem, links_of(TREE), "cpu").epochs == 3


def test_the_published_form_is_one_fit_by_the_published_score():
    own = make_selector("gedfn_published", epochs=2).fit(X, SIGNAL > 0, network=TREE)
    by_score = make_selector("gedfn", epochs=2, score="published", fits=1, rate=1e-4)
    assert own.table_.equals(by_score.fit(X, SIGNAL > 0, network=TREE).table_)
    assert own.guarantee_ == "ranking"


def test_the_published_form_keeps_batches_of_eight_in_a_large_cohort(monkeypatch):
    sizes, forward = [], GraphNetwork.forward

    def watched(network, weights, inputs, masks):
        sizes.append(len(inputs))
        return forward(network, weights, inputs, masks)

    monkeypatch.setattr(GraphNetwork, "forward", watched)
    x, y = np.tile(X, (4, 1)), np.tile(SIGNAL > 0, 4)
    problem = Problem(TrainingSet(x, x[:, :0], 0), as_outcome(y, "binary"), 0)
    PublishedGEDFN(epochs=1).fit_layer(problem, links_of(TREE), "cpu")
    assert sizes == [8] * 80


def test_every_form_of_network_and_order_of_columns_gives_one_result():
    frame = pd.DataFrame(X).add_prefix("g")
    graph = nx.relabel_nodes(TREE, lambda node: f"g{node}")

    def scores(X, network):
        selector = make_selector("gedfn", epochs=1, effort="quick")
        return selector.fit(X, SIGNAL > 0, network=network).table_.set_index("feature")["score"]

    expected = scores(frame, graph)
    for X_given, network in [
        (frame.iloc[:, ::-1], nx.DiGraph(list(graph.edges))),
        (frame, nx.to_pandas_edgelist(graph)),
        (frame, pd.DataFrame(graph.edges)),
        (frame, [*graph.edges, ("g1", "unknown"), ("g2", "g2")]),
        (frame, nx.to_pandas_adjacency(graph).iloc[::-1]),
        (frame, links_of(TREE)),
        (frame, links_of(TREE).toarray()),
    ]:
        assert scores(X_given, network).sort_index().equals(expected.sort_index())
    assert not scores(frame, list(graph.edges)[1:]).equals(expected)


def test_notes_give_the_coverage_and_a_screen_keeps_its_part_of_the_graph():
    selector = make_selector("gedfn", epochs=1).fit(X, SIGNAL > 0, network=nx.path_graph(10))
    assert "covers 10 of the 40 fitted features (25%), with 9 links" in selector.notes_[0]
    selector = make_selector("gedfn", epochs=1, keep=3).fit(X, SIGNAL > 0, network=TREE)
    assert np.flatnonzero(selector.table_["score"]).tolist() == [3, 17, 29]


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (None, "needs a network"),
        ("edges.tsv", "network is a str"),
        (nx.Graph(), "no edges"),
        (["x0", "x1"], "pairs of features"),
        ([("TP53", "MDM2")], "none of its names"),
        ([("x0", "MDM2")], "no edge joins two features"),
        (links_of(nx.path_graph(5)), "X has 40 features"),
    ],
)
def test_an_unusable_network_is_refused(network, message):
    with pytest.raises(InputError, match=message):
        make_selector("gedfn").fit(X, SIGNAL > 0, network=network)


@pytest.mark.slow
def test_the_one_node_model_finds_true_features_of_both_signs():
    drawn = simulate(2560, 60, 10, np.random.default_rng(2), singletons=1)
    weights = OneNode().fit(drawn.x, drawn.y, 300, 0, "cpu")
    assert sum(array.size for array in weights.values()) == 63
    slopes = weights["node"][0]
    assert np.isin(np.argsort(-np.abs(slopes))[:10], drawn.causal).sum() >= 9
    assert set(np.sign(slopes[drawn.causal])) == {-1, 1}
