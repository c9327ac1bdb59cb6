"""What only a study of several layers does."""

from collections.abc import Callable, Iterable

from omicsieve.report.layer_answer import layer_measures, the_rest
from omicsieve.report.performance import Performance
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import in_cohort, the_layers

SHARED_FDR = (
    "The layers shared that rate through data-driven weights on their p-values: a layer's share "
    "grew with the number of its distinct features that had p ≤ 2/m, among its m features, beyond "
    "the two expected by chance."
)
SHORTLIST = "The clusters could span layers, and the p-values were the weighted ones."
MODULES = (
    "Modules were learned across the layers, and each was tested alone on the samples that had "
    "all of its layers."
)
WEIGHTS = (
    "Each layer's model was fitted alone, on the samples that had the layer. The models were "
    "weighed by non-negative least squares on their out-of-fold scores (Breiman, 1996), and a "
    "layer was faded out if it was clearly worse than another and hardly better than chance."
)
PANEL = (
    "That selection ran in each layer, and each place in the panel went to the layer whose next "
    "feature added most, given its weight."
)
LACKING = "A sample that lacked a layer was scored by the model of the layers that it had."


def in_layers(results: StudyResults, *steps: Callable[[StudyResults], Iterable[str]]) -> list[str]:
    """Describe each layer, and name none where a sentence holds for all."""
    holders: dict[str, list[str]] = {}
    for step in steps:
        for name, own in results.by_layer.items():
            for text in step(own):
                holders.setdefault(text, []).append(name)
    return [
        text if len(names) == len(results.by_layer) else in_cohort(the_layers(names), text)
        for text, names in holders.items()
    ]


def gains(found: Performance) -> list[str]:
    if not found.results.layers or layer_measures(found).empty:
        return []
    return [
        f"A layer's gain was the paired difference in {found.metric} when all its features were "
        f"added to {the_rest(found)}, on the unseen samples that had it."
    ]
