"""What each layer gives to the lists and to prediction."""

from collections import Counter

import pandas as pd

from omicsieve.core.layer_names import layer_and_feature
from omicsieve.predict.names import LAYER_ALONE, WITH_LAYER, WITHOUT_LAYER
from omicsieve.report.layer_answer import GAIN, layer_measures, the_rest
from omicsieve.report.number_formats import share
from omicsieve.report.page import Section
from omicsieve.report.performance import Performance, with_interval
from omicsieve.report.plots.layers import alone_and_gain
from omicsieve.report.results import StudyResults
from omicsieve.report.table import Table, make_table
from omicsieve.report.wording import capitalised

_MODELS = {LAYER_ALONE: "Alone", WITHOUT_LAYER: "Without it", WITH_LAYER: "With it", GAIN: "Gain"}


def section(results: StudyResults) -> Section | None:
    if not results.layers:
        return None
    found = Performance(results)
    text = (
        f"A layer adds something if the interval of its gain over {the_rest(found)} is above "
        "zero. Otherwise the interval's upper end is the most that it could add. A layer can do "
        "well alone and add nothing, because another carries the same signal: then either could "
        "be left out, but not both."
    )
    return Section(
        "layers",
        "What each layer adds",
        [text],
        plots=[*alone_and_gain(found)],
        tables=[_performance(found), _contents(found)],
    )


def _performance(found: Performance) -> Table:
    groups = layer_measures(found).groupby(["layer", "cohort"], sort=False)
    rows = [
        {
            "Layer": layer,
            "Tested on": found.sources[cohort],
            "Samples": f"{own['n_samples'].max():,}",
            **{_MODELS[row.method]: with_interval(row, "z.2f") for row in own.itertuples()},
        }
        for (layer, cohort), own in groups
    ]
    frame = pd.DataFrame(rows, columns=["Layer", "Tested on", "Samples", *_MODELS.values()])
    note = (
        "These are models of all features, not the panel, on the samples that have the layer. "
        f"“Without it” uses {the_rest(found)}, where measured, and “With it” adds this layer. "
        "Ranges are 95% intervals."
    )
    title = f"{capitalised(found.metric)} on unseen samples"
    return make_table("layer-gains", title, frame, note)


def _contents(found: Performance) -> Table:
    in_panel = Counter(layer_and_feature(name)[0] for name in found.panel.features)
    rows = [
        {
            "Layer": name,
            "Samples": f"{own.summary.cohort.n_samples:,}",
            "Features": f"{own.summary.cohort.n_features:,}",
            "Tested": f"{len(own.table('marginal')):,}",
            "Associated": f"{len(own.hits('marginal')):,}",
            "On the shortlist": f"{len(own.table('shortlist')):,}",
            "In the panel": f"{in_panel[name]:,}",
            "Weight": share(found.panel.layer_weights[name]),
        }
        for name, own in found.results.by_layer.items()
    ]
    note = "Weight: the share of the layer's score in the model of all features."
    return make_table("layers", "The layers", pd.DataFrame(rows), note)
