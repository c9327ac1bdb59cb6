"""Simulated panels of each format and scale, with the scores that their release gave."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omicsieve
from omicsieve.predict.frozen import PANEL_FORMAT

FOLDER = Path(__file__).parent / "panels"
SCALES = ["counts", "single_cell", "proportions", "intensities", "as_is"]
STORED = [(version, scale) for version in range(1, PANEL_FORMAT + 1) for scale in SCALES]


@pytest.mark.parametrize(("version", "scale"), [*STORED, (2, "methylation")])
def test_a_panel_gives_the_scores_that_it_gave_also_when_saved_again(version, scale, tmp_path):
    samples = pd.read_csv(FOLDER / f"{version}/{scale}.tsv", sep="\t", index_col=0)
    expected = samples.pop("score")
    panel = omicsieve.load_panel(FOLDER / f"{version}/{scale}.json")
    panel.save(tmp_path / "panel.json")
    for one in (panel, omicsieve.load_panel(tmp_path)):
        np.testing.assert_allclose(one.predict(samples)["score"], expected, atol=1e-6)


@pytest.mark.parametrize("outcome", ["binary", "survival"])
def test_a_panel_gives_the_calls_and_chances_that_it_gave(outcome):
    table = pd.read_csv(FOLDER / f"2/{outcome}.tsv", sep="\t", index_col=0)
    samples, expected = table.loc[:, :"G5"], table.loc[:, "score":].reset_index()
    scored = omicsieve.load_panel(FOLDER / f"2/{outcome}.json").predict(samples)
    pd.testing.assert_frame_equal(scored, expected, atol=1e-6)
