import pytest

from omicsieve.predict import repetitions


@pytest.fixture
def only_linear_controls(monkeypatch):
    evaluate = repetitions.score_holdout
    monkeypatch.setattr(
        repetitions, "score_holdout", lambda holdout, _: evaluate(holdout, ["linear"])
    )


@pytest.fixture
def few_resamples(monkeypatch):
    for module in ("validation", "held_out_cohorts", "layers"):
        monkeypatch.setattr(f"omicsieve.study.prediction.{module}.RESAMPLES", 30)
