"""With the real weights, from the Hugging Face Hub or from its client's cache."""

import numpy as np
import pytest
import torch
from huggingface_hub.errors import LocalEntryNotFoundError

from omicsieve.data.download.fetch import fetch, fill_mirror
from omicsieve.data.download.web import DownloadError
from omicsieve.select.deepfeature.method import DeepFeature
from omicsieve.select.deepfeature.networks import ResNetProbe
from omicsieve.select.deepfeature.resnet import ResNetStages
from tests.select.deepfeature.test_selection import planted, run

[WEIGHTS] = DeepFeature(architecture="resnet").downloads()


@pytest.fixture(scope="module")
def mirror(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mirror")
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("OMICSIEVE_OFFLINE")
        try:
            fill_mirror([WEIGHTS], folder)
        except DownloadError as error:
            # The client's name for a server that does not answer.
            if not isinstance(error.__cause__, LocalEntryNotFoundError):
                raise
            pytest.skip("the Hugging Face Hub cannot be reached")
    return folder


@pytest.fixture
def weights(mirror, monkeypatch, tmp_path):
    """As on a cluster: offline, with a filled mirror."""
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(mirror))
    monkeypatch.setenv("OMICSIEVE_CACHE", str(tmp_path))
    return fetch(WEIGHTS)


# From timm 1.0.27: create_model("resnet18.a1_in1k", pretrained=True, features_only=True).
@pytest.mark.parametrize(
    ("depth", "shape", "mean", "sd", "corner"),
    [
        (1, (64, 13, 13), 2.33754, 2.68169, 2.59077),
        (2, (128, 7, 7), 1.43945, 1.94155, 1.46567),
        (3, (256, 4, 4), 1.23388, 1.61339, 1.47347),
        (4, (512, 2, 2), 0.11934, 0.55040, 0.15137),
    ],
)
def test_each_stage_gives_what_timm_gives(weights, depth, shape, mean, sd, corner):
    stages = ResNetStages(depth).eval().requires_grad_(False)
    stages.load(weights)
    image = np.sin(np.arange(3 * 50 * 50) ** 2 / 1000).reshape(1, 3, 50, 50)
    [found] = stages(torch.from_numpy(image).float())
    assert found.shape == shape
    summary = [found.mean(), found.std(), found[:, 0, -1].mean()]
    np.testing.assert_allclose(summary, [mean, sd, corner], atol=1e-4)


@pytest.mark.slow
def test_each_class_finds_its_module_and_the_filters_stay_as_published(weights):
    x, y, owners = planted(n_genes=100)
    found = run(x, y, architecture="resnet")
    for label, listed in enumerate(found.class_lists):
        assert listed[owners == label].mean() >= 0.5 > listed[owners < 0].mean()

    model, published = found.stages[0].models[0], ResNetStages(1)
    published.load(weights)
    trained = model.classifiers[0].network.features
    torch.testing.assert_close([*trained.parameters()], [*published.parameters()], atol=0, rtol=0)
    # No sample's score depends on the others.
    values = x.to_numpy()
    np.testing.assert_allclose(model.logits(values[:1]), model.logits(values)[:1], rtol=1e-4)


@pytest.mark.parametrize(("side", "cells"), [(4, 4), (39, 20), (65, 17), (155, 20), (227, 15)])
def test_the_map_keeps_its_size_and_each_cell_is_centred_on_its_genes(side, cells):
    network = ResNetProbe(2, side).requires_grad_(False)
    # Equal weights favour no direction.
    for weights in [network.weights, *network.features.parameters()]:
        weights.fill_(0.01)
    lit = torch.zeros(2, 1, side, side)
    step, cell = network.reach // cells, cells // 2
    lit[1, 0, cell * step : (cell + 1) * step, cell * step : (cell + 1) * step] = 1e6
    dark, bright = network(lit)[:, 0]
    assert bright.shape == (cells, cells)
    response = (bright - dark).sum(dim=0).numpy()
    assert abs(np.average(np.arange(cells), weights=response) - cell) < 0.3
