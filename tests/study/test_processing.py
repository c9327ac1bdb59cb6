"""The counts for the methods text are those of the cohort."""

import numpy as np
import pytest
from lifelines import KaplanMeierFitter

from omicsieve import analyse
from tests.app.workflow.support import SURVIVAL, simulate


def test_filters_gaps_and_follow_up_are_counted():
    x, sheet = simulate()
    x["G010"], x.iloc[0, 5] = 1.0, np.nan
    sheet = sheet.assign(months=np.ceil(sheet["months"]), age=sheet["age"].mask(x["G000"] > 2))
    quick = {"methods": [], "groups": False, "repetitions": 0, "covariates": ["age"]}
    found = analyse(x, samples=sheet, outcome=SURVIVAL, **quick).summary.cohort.processing
    assert (found.dropped, found.n_gaps, found.n_low_gaps) == ({"constant": 1}, 1, 0)
    assert found.missing_covariates == {"age": (x["G000"] > 2).sum()}
    reverse = KaplanMeierFitter().fit(sheet["months"], 1 - sheet["died"])
    assert found.median_follow_up == pytest.approx(reverse.median_survival_time_)
