"""How much each feature matters to a fitted network."""

import numpy as np
import torch

from omicsieve.select.gedfn.network import GraphNetwork, Wiring
from omicsieve.select.neural.device import one_thread
from omicsieve.select.neural.network import Weights

_LARGEST_DEGREE = 50


def weight_changes(wiring: Wiring | None, start: Weights, end: Weights) -> np.ndarray:
    """The mean distance that training moved a feature's weights, added over two layers.

    A mean does not grow with the degree, and a change does not hold the random start.
    """
    dense = np.abs(end["hidden0"] - start["hidden0"]).mean(axis=0, dtype=np.float64)
    if wiring is None:
        return dense
    leaving = np.bincount(wiring.sources, np.abs(end["graph"] - start["graph"]))
    return leaving / wiring.degrees + dense[: wiring.size]


def connection_weights(wiring: Wiring, weights: Weights, *, leaving: bool = False) -> np.ndarray:
    """The published score: the summed sizes of a feature's weights in the first two layers.

    The authors' script takes the weights entering the feature's hidden unit, not those `leaving`
    its input.
    """
    ends = wiring.sources if leaving else wiring.units
    first = np.bincount(ends, np.abs(weights["graph"]))
    second = np.abs(weights["hidden0"][:, : wiring.size]).sum(axis=0, dtype=np.float64)
    return np.minimum(1, _LARGEST_DEGREE / wiring.degrees) * first + second


def sensitivities(network: GraphNetwork, weights: Weights, inputs: np.ndarray) -> np.ndarray:
    """The mean squared slope of a dense network's outputs along each input, over the rows."""
    tensors = {name: torch.as_tensor(array) for name, array in weights.items()}
    # With a bias for each row, its gradient holds each row's slopes along the first hidden units.
    tensors["hidden0_bias"] = biases = tensors["hidden0_bias"].repeat(len(inputs), 1)
    with one_thread(), torch.enable_grad():
        biases.requires_grad_()
        outputs = network.forward(tensors, torch.as_tensor(inputs)).sum(dim=0)
        contrasts = outputs - outputs.mean() if len(outputs) > 1 else outputs
        each = [torch.autograd.grad(one, biases, retain_graph=True)[0] for one in contrasts]
        slopes, first = torch.cat(each).double(), tensors["hidden0"].double()
        return (first * (slopes.T @ slopes @ first)).sum(dim=0).numpy() / len(inputs)
