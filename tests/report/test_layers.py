"""What a report says of a study's layers."""

from pathlib import Path

import pandas as pd
import pytest

import omicsieve
from omicsieve.report.layer_answer import layer_answer
from omicsieve.report.methods_text import methods_paragraphs
from omicsieve.report.results import StudyResults
from omicsieve.report.terminal import summary_lines
from omicsieve.study.tables import as_stored
from tests.report import simulated

STORED = Path(__file__).parents[1] / "formats" / "2"
GOOD, USELESS = (0.8, 0.7, 0.9), (0.5, 0.4, 0.6)
CLEAR, TINY, UNSURE = (0.1, 0.05, 0.15), (0.0, -0.03, 0.03), (0.08, -0.01, 0.17)


def verdict(layers, whole=0.8, validation=None):
    """Each layer has its performance alone and its gain."""
    results = StudyResults(STORED)
    results.summary.cohort.layers = dict.fromkeys(layers)
    results.summary.cohort.covariates = []
    results.summary.panel.validation = {}
    rows = [
        (layer, cohort, None, method, False, 100, "auc", *numbers)
        for cohort, each in {"held_out": layers, "validation": validation or {}}.items()
        for layer, (alone, gain) in each.items()
        for method, numbers in (("layer_alone", alone), ("gain", gain), ("with_layer", [whole] * 3))
    ]
    columns = as_stored(pd.DataFrame(), "layers").columns
    results._tables["layers"] = pd.DataFrame(rows, columns=columns)
    return layer_answer(results)[0].verdict


def test_a_layer_adds_only_if_its_interval_is_above_zero():
    assert verdict({"a": (USELESS, TINY), "b": (GOOD, CLEAR)}) == (
        "To the concordance of the other layer, b adds 0.10 (0.05 to 0.15) and a could add at "
        "most 0.03"
    )


@pytest.mark.parametrize(
    ("third", "whole", "ending"),
    [
        ({}, 0.8, "would do"),
        ({"c": (USELESS, TINY)}, 0.8, "would do"),
        ({"c": (GOOD, CLEAR)}, 0.9, "could be left out, while c adds to the rest"),
    ],
)
def test_good_layers_that_add_nothing_carry_the_same_signal(third, whole, ending):
    text = verdict({"a": (GOOD, TINY), "b": (GOOD, TINY)} | third, whole)
    assert text == f"The a and b layers seem to carry the same signal, so one {ending}"


@pytest.mark.parametrize("each", [(GOOD, UNSURE), (USELESS, TINY)])
def test_uncertain_gains_and_useless_layers_show_no_shared_signal(each):
    assert verdict({"a": each, "b": each}).count("could add at most") == 2


def test_a_validation_cohort_can_object():
    layers = {"a": (GOOD, TINY), "b": (GOOD, TINY)}
    text = verdict(layers, validation=layers | {"b": (GOOD, CLEAR)})
    assert text.endswith("one would do. But in validation, b does add")


def test_a_validation_cohort_that_lacks_a_layer_cannot_object():
    layers = dict.fromkeys("abc", (GOOD, TINY))
    assert "But" not in verdict(layers, validation=dict.fromkeys("ab", (GOOD, CLEAR)))


def test_one_named_layer_reads_like_a_matrix(tmp_path):
    X, level, _ = simulated._draw("g{}")
    y, texts = pd.Series(1 * (level > 0), X.index), []
    for name, given in {"matrix": X, "layer": {"rna": X}}.items():
        omicsieve.analyse(given, y, **simulated._QUICK | {"repetitions": 0}).write(tmp_path / name)
        results = StudyResults(tmp_path / name)
        texts.append([*summary_lines(results), *methods_paragraphs(results)])
    assert texts[0] == texts[1]
