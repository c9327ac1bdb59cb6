import pytest

from omicsieve.predict import repetitions


@pytest.fixture
def only_linear_controls(monkeypatch):
    evaluate = repetitions.evaluate_holdouts
    monkeypatch.setattr(
        repetitions,
        "evaluate_holdouts",
        lambda holdouts, **keys: evaluate(holdouts, **keys | {"models": ["linear"]}),
    )


@pytest.fixture
def few_resamples(monkeypatch):
    for module in ("validation", "held_out_cohorts"):
        monkeypatch.setattr(f"omicsieve.study.prediction.{module}._RESAMPLES", 30)
