"""What each layer predicts alone, and what it adds to the others and the covariates."""

from collections.abc import Iterator

import numpy as np

from omicsieve.data.cohort.cohort import Cohort
from omicsieve.predict.evidence.scored import Scored
from omicsieve.predict.joint import fit_joint, new_covariates
from omicsieve.predict.names import LAYER_ALONE, WITH_LAYER, WITHOUT_LAYER
from omicsieve.predict.stacking import Among, Stack
from omicsieve.select.dataset import Prepared


def layer_scores(
    prepared: Prepared,
    stack: Stack,
    x: np.ndarray,
    cohort: Cohort,
    strata: np.ndarray,
    rows: np.ndarray | slice = slice(None),
) -> Iterator[tuple[str, dict[str, Scored]]]:
    """Score the samples of `cohort` that have each layer, with three whole profiles.

    `x` has NaN for the layers that they lack, and `rows` are those that trained the stack.
    """

    def outputs(among: Among, with_covariates: bool = True) -> np.ndarray:
        model = stack.stacked("all", among)
        if not with_covariates or cohort.covariates.columns.empty:
            return model.outputs(x)
        coded = new_covariates(prepared, cohort.covariates)
        return fit_joint(prepared, model, rows).outputs(np.hstack([model.outputs(x), coded]))

    everyone, with_all = np.arange(len(x)), outputs(stack.everything)
    for at, layer in enumerate(prepared.layers):
        if (has := ~np.isnan(x[:, layer.columns[0]])).any():
            found = {
                LAYER_ALONE: outputs((at,), with_covariates=False),
                WITH_LAYER: with_all,
                WITHOUT_LAYER: outputs(tuple(k for k in stack.everything if k != at)),
            }
            yield (
                layer.name,
                {
                    method: Scored(cohort.outcome, everyone, own, 0 * everyone, strata).take(has)
                    for method, own in found.items()
                },
            )
