"""From a network's names to a matrix of links between a cohort's features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array, issparse, triu

from omicsieve.core.errors import InputError
from omicsieve.data.genes.matching import NoMatch, match_features
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.read.network import Edges, table_edges
from omicsieve.data.read.table import names_array, text_frame


def link_features(
    edges: Edges, features: np.ndarray, symbols: np.ndarray, genes: GeneNames, source: str
) -> tuple[csr_array, list[str]]:
    """Return symmetric links with an empty diagonal, and notes on the names that matched.

    A gene with several features, such as probes, gives its links to each of them.
    """
    codes, names = pd.factorize(edges.ends.ravel())
    match = match_features(names, features, symbols, genes, source=source)
    columns = {feature: column for column, feature in enumerate(features)}
    pairs = [
        (row, columns[feature])
        for row, name in enumerate(names)
        for feature in match.features.get(name, ())
    ]
    stands_for = _marked(np.array(pairs), (len(names), len(features)))
    ends = codes.reshape(-1, 2)
    between_names = _marked(ends[ends[:, 0] != ends[:, 1]], (len(names), len(names)))
    directed = stands_for.T @ between_names @ stands_for
    upper = triu(directed + directed.T, k=1)
    if not upper.nnz:
        raise NoMatch(
            f"{source}: no edge joins two features of the matrix. {edges.reading} "
            "Check that these are the two ends, and that the network is of the same species."
        )
    return csr_array(upper + upper.T), [f"{source}: {edges.reading}", *match.notes]


def _marked(places: np.ndarray, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(places), dtype=bool), tuple(places.T)), shape)


def coverage(links: csr_array, what: str = "features") -> str:
    n_linked, n_features = np.count_nonzero(np.diff(links.indptr)), links.shape[0]
    text = (
        f"The network covers {n_linked:,} of the {n_features:,} {what} "
        f"({n_linked / n_features:.0%}), with {links.nnz // 2:,} links between them."
    )
    if n_linked < n_features:
        text += f" The other {n_features - n_linked:,} are fitted without neighbours."
    return text


def as_links(network: Any, features: Sequence[Any], *, is_named: bool) -> csr_array:
    """Convert the `network` of the Python interface. Without names, nodes are column numbers."""
    if network is None:
        raise InputError("This method needs a network. Call fit(X, y, network=graph).")
    names = names_array(features)
    if issparse(network) or (
        isinstance(network, np.ndarray) and network.shape == (len(names),) * 2
    ):
        if network.shape != (len(names),) * 2:
            raise InputError(
                f"network has shape {network.shape}, but X has {len(names)} features. "
                "Give one row and column per feature, or a table of edges."
            )
        ends = names[np.column_stack(coo_array(network).nonzero())]
        edges = Edges(ends, "It is an adjacency matrix.")
    elif isinstance(network, pd.DataFrame):
        is_adjacency = set(network.index) == set(network.columns) and len(network) > 3
        table = network.reset_index() if is_adjacency else network
        edges = table_edges("network", text_frame(table), has_header=True)
    elif hasattr(network, "edges") or isinstance(network, list | tuple | np.ndarray):
        pairs = list(network.edges() if hasattr(network, "edges") else network)
        if any(np.ndim(pair) != 1 or len(pair) < 2 for pair in pairs[:1]):
            raise InputError("network must list pairs of features, one for each edge.")
        ends = names_array([end for pair in pairs for end in pair[:2]]).reshape(-1, 2)
        edges = Edges(ends, "Its nodes were taken as the names of features.")
    else:
        raise InputError(
            f"network is a {type(network).__name__}. Give a networkx graph, a table of edges or "
            "an adjacency matrix."
        )
    if not len(edges.ends):
        raise InputError("network has no edges. Give the links between the features of X.")
    aliases = np.full(len(names), "") if is_named else np.arange(len(names)).astype(str)
    return link_features(edges, names, aliases, GeneNames(hgnc=False), "network")[0]
