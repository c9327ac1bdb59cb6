"""Calibration and panels from Python."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from omicsieve.app.api.frames import as_arrays
from omicsieve.app.api.selector import Selector
from omicsieve.core.errors import InputError
from omicsieve.core.messages import plain_faults
from omicsieve.data.cohort.cohort import Cohort, Layer
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.predict.freezing import frozen_panel
from omicsieve.predict.frozen import FrozenPanel
from omicsieve.predict.layered_panel import read_panel
from omicsieve.predict.settings import Prediction, Size, checked_size
from omicsieve.select import calibration
from omicsieve.select.dataset import Dataset
from omicsieve.select.distinct import FEWEST_ROWS, is_testable
from omicsieve.select.settings import FitSettings

_ONLY_STANDARDISE = Preprocessing(scale="as_is", clip_outliers=False)


def calibrate(
    selector: Selector, X: Any, y: Any, covariates: pd.DataFrame | None = None, network: Any = None
) -> pd.DataFrame:
    """Measure a selector's FDR and power on outcomes planted in X, one row per scenario."""
    with threadpool_limits(1):
        *_, problem = selector._pose(X, y, covariates, network)
        if not is_testable(problem.training):
            raise InputError(f"X needs {FEWEST_ROWS} rows more than there are covariates.")
        method = selector._checked_choice().method()
        runs = calibration.calibrate(method, problem, fdr=selector.fdr, device=selector.device)
    scenarios = calibration.summarise(runs, runs["promise"].iloc[0])
    table = pd.DataFrame([scenario.model_dump() for scenario in scenarios])
    return table.assign(verdict=calibration.verdict(scenarios, selector.fdr))


def make_panel(
    selector: Selector,
    X: Any,
    y: Any,
    covariates: pd.DataFrame | None = None,
    *,
    size: Size = 10,
    **prediction: Any,
) -> FrozenPanel:
    """Choose `size` features to predict `y` beyond the covariates, or fit "all" of them.

    The selector need not be fitted: it gives only the type of outcome and the seed. Other
    keywords are those of a study's `prediction` block.
    """
    arrays = as_arrays(X, y, selector.outcome, covariates)
    try:
        size, settings = checked_size(size), Prediction(**prediction)
        settings.require_outcome(arrays.outcome.type)
    except ValidationError as error:
        raise InputError(plain_faults(error)) from None
    except ValueError as error:
        raise InputError(str(error)) from None
    names = arrays.features.astype(str).to_numpy(dtype=str)
    by_name = np.argsort(names)
    cohort = Cohort(
        samples=np.arange(len(arrays.values)).astype(str),
        layers=(Layer(names[by_name], arrays.values[:, by_name], np.full(len(names), "")),),
        outcome=arrays.outcome,
        covariates=pd.DataFrame(arrays.covariates),
    )
    fit = FitSettings(seed=selector._seed(), preprocess=_ONLY_STANDARDISE, within_clouds=False)
    with threadpool_limits(1):
        return frozen_panel(Dataset(cohort, fit).whole(), size, settings)


def load_panel(path: str | Path) -> FrozenPanel:
    """Open a panel's file, or the panel in a study's results folder."""
    return read_panel(Path(path))
