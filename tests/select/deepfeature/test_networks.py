from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from omicsieve.core.outcome import as_outcome
from omicsieve.select.deepfeature import training
from omicsieve.select.deepfeature.activation import accumulate
from omicsieve.select.deepfeature.camera import Camera
from omicsieve.select.deepfeature.gene_map import GeneMap
from omicsieve.select.deepfeature.networks import CompactNet, SqueezeNet
from omicsieve.select.deepfeature.training import Schedule, has_learned, train_classifier
from omicsieve.select.deepfeature.tuning import tune

CPU = torch.device("cpu")
SCHEDULE = Schedule(0.03, 0.9, 0.0, batch=20, epochs=10)


def task(architecture, side=4):
    outcome = as_outcome(np.arange(40) % 2, "binary")
    values = np.random.default_rng(0).random((40, 16), dtype=np.float32) / 2
    values[:, :8] += outcome.values[:, None] / 2
    gene_map = GeneMap(np.array(list(np.ndindex(4, 4))), side)
    return values, outcome, Camera.fit(values, gene_map, architecture)


@pytest.mark.parametrize(("n_classes", "count"), [(10, 727_626), (1000, 1_235_496)])
def test_squeezenet_has_its_known_number_of_parameters(n_classes, count):
    assert sum(weights.numel() for weights in SqueezeNet(n_classes).parameters()) == count


@pytest.mark.parametrize(("side", "cells"), [(227, 14), (224, 13), (64, 7), (32, 7), (11, 11)])
def test_the_map_has_its_known_size_and_stays_useful_on_small_images(side, cells):
    with torch.no_grad():
        assert SqueezeNet(3, side)(torch.zeros(1, 1, side, side)).shape == (1, 3, cells, cells)


@pytest.mark.parametrize(("architecture", "rate"), [("compact", 0.03), ("squeezenet", 1e-3)])
def test_a_network_learns_and_each_logit_is_the_mean_of_its_map(architecture, rate):
    values, outcome, camera = task(architecture)
    classifier = train_classifier(values, outcome, camera, replace(SCHEDULE, rate=rate), 0, CPU)
    logits, maps = classifier.logits(values), torch.cat(list(classifier.maps(values))).numpy()
    np.testing.assert_allclose(logits, maps.mean(axis=(2, 3)), rtol=1e-5)
    assert np.mean(logits.argmax(axis=1) == outcome.values) > 0.9


def test_a_dead_class_or_a_flat_guess_has_not_learned():
    outcome = as_outcome([0, 0, 1, 1, 2, 2], "multiclass")
    good = 5 * np.eye(3)[outcome.values]
    assert has_learned(good, outcome)
    assert not has_learned(good * [1, 1, 0], outcome)
    assert not has_learned(np.ones((6, 3)), outcome)


def test_a_network_that_died_is_restarted(monkeypatch):
    new_network, made = training._new_network, []

    def first_is_dead(*arguments):
        made.append(new_network(*arguments))
        torch.nn.init.constant_(made[0].classifier.bias, -1e3)
        return made[-1]

    monkeypatch.setattr(training, "_new_network", first_is_dead)
    values, outcome, camera = task("compact")
    classifier = train_classifier(values, outcome, camera, SCHEDULE, 0, CPU)
    assert classifier.restarts == 1 and has_learned(classifier.logits(values), outcome)


def test_fine_tuning_starts_from_a_file_in_torchvisions_layout(tmp_path, monkeypatch):
    stored = SqueezeNet(1000).state_dict()
    assert stored["features.12.expand3x3.weight"].shape == (256, 64, 3, 3)
    stored["classifier.1.weight"] = stored.pop("classifier.weight")
    torch.save(stored, tmp_path / "weights.pth")
    monkeypatch.setattr("omicsieve.data.download.fetch.fetch", lambda _: tmp_path / "weights.pth")
    schedule = replace(SCHEDULE, rate=1e-7, epochs=1)
    classifier = train_classifier(*task("imagenet"), schedule, 0, CPU, attempts=1)
    for name, weights in classifier.network.features.state_dict().items():
        torch.testing.assert_close(weights, stored[f"features.{name}"], atol=1e-4, rtol=0)


@pytest.mark.skipif(not hasattr(torch.backends.cudnn, "conv"), reason="needs a newer torch")
@pytest.mark.parametrize("precision", ["tf32", "ieee"])
def test_convolutions_are_exact_and_the_users_switches_come_back(monkeypatch, request, precision):
    cudnn, forward, seen = torch.backends.cudnn, CompactNet.forward, set()
    monkeypatch.setattr(cudnn, "benchmark", True)
    # monkeypatch cannot undo a switch that is no real attribute.
    request.addfinalizer(partial(setattr, cudnn.conv, "fp32_precision", cudnn.conv.fp32_precision))
    cudnn.conv.fp32_precision = precision

    def switches():
        return cudnn.benchmark, cudnn.deterministic, cudnn.conv.fp32_precision

    monkeypatch.setattr(CompactNet, "forward", lambda *own: seen.add(switches()) or forward(*own))
    train_classifier(*task("compact"), replace(SCHEDULE, epochs=1), 0, CPU, attempts=1)
    assert seen == {(False, True, "ieee")}
    assert switches() == (True, False, precision)


def test_a_class_has_the_union_or_the_mean_of_its_samples_regions():
    maps = np.zeros((4, 2, 2))
    maps[:3, 0, 0] = maps[0, 1, 1] = maps[3, 0, 1] = 1
    outcome = as_outcome([0, 0, 0, 1], "binary")
    union, mean = (accumulate(maps, outcome, 2, how) > 0.6 for how in ("union", "mean"))
    assert union.tolist() == [[[1, 0], [0, 1]], [[0, 1], [0, 0]]]
    assert mean.tolist() == [[[1, 0], [0, 0]], [[0, 1], [0, 0]]]


def test_tuning_finds_a_better_rate_and_repeats_with_its_seed():
    pytest.importorskip("optuna")

    def error(schedule):
        return abs(np.log10(schedule.rate) + 4)

    tuned = tune(error, SCHEDULE, trials=20, seed=0)
    assert error(tuned) < 0.5 and tuned == tune(error, SCHEDULE, trials=20, seed=0)
