"""Errors in the outcome's unit are reported only where the cohorts share one."""

import pytest

from tests.predict.several import analysed, site


@pytest.mark.parametrize(("names", "expected"), [("ac", {"r2", "rmse"}), ("ab", set())])
def test_r2_and_rmse_need_one_unit(tmp_path, names, expected):
    result = analysed([site(name) for name in names], "continuous", repetitions=2)
    for table in (result.evaluation, result.performance, result.transfer):
        assert set(table["metric"]) & {"auc", "r2", "rmse"} == {"auc", *expected}
    result.write(tmp_path / "results")
