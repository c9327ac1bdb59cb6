"""Measuring a method's FDR and power on the user's own matrix, with outcomes of known cause."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import betaincinv

from omicsieve.core.outcome import Outcome
from omicsieve.core.progress import with_progress
from omicsieve.core.seeds import child_rng, child_seed
from omicsieve.core.terms import Device, Guarantee
from omicsieve.select.distinct import select_each
from omicsieve.select.method import Method
from omicsieve.select.problem import Problem

Scenario = Literal["sparse", "module", "shuffled"]
SCENARIOS: tuple[Scenario, ...] = ("sparse", "module", "shuffled")
Verdict = Literal["passed", "failed", "inconclusive", "unchecked"]

_RUNS_PER_ROUND = 20
_ROUNDS_TO_CLEAR, _ROUNDS = 3, 5
_CAUSAL: dict[Scenario, int] = {"sparse": 10, "module": 20}
# The share of the planted score's variance that the causal features explain.
_SIGNAL_SHARE = 0.85
_STANDARD_ERRORS = 2.0
_PLAINLY_WRONG = 2 * _STANDARD_ERRORS
# A pass rules out this multiple of the level, with this confidence.
_RULED_OUT, _CONFIDENCE = 2, 0.95
# A method that lists next to nothing makes no mistakes, whatever its knockoffs are worth.
_LEAST_POWER = 0.1


class ScenarioSummary(BaseModel):
    scenario: Scenario
    runs: int
    fdr: float
    fdr_standard_error: float
    power: float | None
    lists: int | None = None
    """How many runs listed anything."""
    false_share: float | None = None
    """The mean share of false entries in those lists. The FDR counts an empty list as 0."""


class Listed(NamedTuple):
    """What a procedure made of one outcome. It lists entries: features, or groups of them."""

    q_values: np.ndarray
    entries: np.ndarray
    """Each feature's position in `q_values`."""
    promise: Guarantee


Lister = Callable[[Iterable[Problem]], Iterable[Listed]]


def plant(
    scenario: Scenario, x: np.ndarray, outcome: Outcome, rng: np.random.Generator
) -> tuple[Outcome, np.ndarray]:
    """Deal the real outcome's values out by a planted score, and return the causal features.

    Class sizes, censoring and the shape of a continuous outcome therefore stay as they are,
    and so does each cohort's share of them.
    """
    if scenario == "shuffled":
        dealt = np.empty(len(outcome), dtype=np.int64)
        for rows in outcome.cohort_rows():
            dealt[rows] = rng.permutation(rows)
        return outcome.take(dealt), np.empty(0, dtype=np.int64)
    n_causal = max(1, min(_CAUSAL[scenario], x.shape[1] // 5))
    if scenario == "sparse":
        causal = rng.choice(x.shape[1], n_causal, replace=False)
        weights = rng.choice([-1.0, 1.0], n_causal)
    else:
        correlations = x[:, rng.integers(x.shape[1])] @ x
        causal = np.argsort(-np.abs(correlations), kind="stable")[:n_causal]
        weights = np.sign(correlations[causal])
    signal = x[:, causal] @ weights
    noise = rng.standard_normal(len(x)) * signal.std() * np.sqrt(1 / _SIGNAL_SHARE - 1)
    cohorts = np.zeros(len(x)) if outcome.cohorts is None else outcome.cohorts
    by_value, by_score = (np.lexsort((key, cohorts)) for key in (outcome.values, signal + noise))
    return outcome.take(by_value[np.argsort(by_score)]), causal


def calibrate(method: Method, real: Problem, *, fdr: float, device: Device) -> pd.DataFrame:
    """Run the method on planted outcomes. Only its search is shorter than the final list's."""

    def lists(problems: Iterable[Problem]) -> Iterator[Listed]:
        for found in select_each(method, problems, effort="quick", device=device):
            yield Listed(found.q_values, np.arange(len(found.q_values)), found.guarantee)

    return measure_lists(lists, real, fdr)


def measure_lists(lister: Lister, real: Problem, fdr: float) -> pd.DataFrame:
    """Return one row per planted outcome. A scenario gets more runs while it is in doubt."""
    rounds: list[pd.DataFrame] = []
    pending = list(SCENARIOS)
    while pending and len(rounds) < _ROUNDS:
        first = len(rounds) * _RUNS_PER_ROUND
        runs = [(name, first + run) for name in pending for run in range(_RUNS_PER_ROUND)]
        rounds.append(_measure(lister, real, runs, fdr))
        promise = rounds[0]["promise"].iloc[0]
        measured = summarise(pd.concat(rounds), promise)
        if promise == "ranking" or _worst_excess(measured, fdr) > _PLAINLY_WRONG:
            break
        could_pass = _has_power(measured) and len(rounds) < _ROUNDS_TO_CLEAR
        pending = [
            one.scenario
            for one in measured
            if one.scenario in pending
            and (_excess([one], fdr) > 1 or (could_pass and not _is_cleared(one, fdr)))
        ]
    return pd.concat(rounds, ignore_index=True)


def _measure(
    lister: Lister, real: Problem, runs: list[tuple[Scenario, int]], fdr: float
) -> pd.DataFrame:
    truths = []

    def problems() -> Iterator[Problem]:
        for scenario, run in with_progress(runs, "calibration outcome"):
            seed = child_seed(real.seed, scenario, run)
            outcome, causal = plant(
                scenario, real.training.x, real.outcome, child_rng(seed, "plant")
            )
            truths.append(causal)
            yield replace(real, outcome=outcome, seed=seed)

    rows = []
    for (scenario, run), found, causal in zip(runs, list(lister(problems())), truths, strict=True):
        chosen, true = np.flatnonzero(found.q_values <= fdr), found.entries[causal]
        n_false = len(np.setdiff1d(chosen, true))
        rows.append(
            {
                "scenario": scenario,
                "run": run,
                "promise": found.promise,
                "n_causal": len(causal),
                "n_selected": len(chosen),
                "n_false": n_false,
                "fdp": n_false / max(len(chosen), 1),
                "power": np.isin(true, chosen).mean() if len(causal) else np.nan,
            }
        )
    return pd.DataFrame(rows)


def summarise(runs: pd.DataFrame, promise: Guarantee) -> list[ScenarioSummary]:
    """Summarise the scenarios that test the promise.

    A feature that only follows a planted one is a true hit for a marginal method.
    """
    return [
        ScenarioSummary(
            scenario=scenario,
            runs=len(own),
            fdr=own["fdp"].mean(),
            fdr_standard_error=own["fdp"].sem(),
            power=None if scenario == "shuffled" else own["power"].mean(),
            lists=(n_lists := int((own["n_selected"] > 0).sum())),
            false_share=own["fdp"].sum() / n_lists if n_lists else None,
        )
        for scenario in (SCENARIOS[-1:] if promise == "marginal_fdr" else SCENARIOS)
        if len(own := runs[runs["scenario"] == scenario])
    ]


def verdict(scenarios: list[ScenarioSummary], fdr: float) -> Verdict:
    """Fail on evidence of an FDR above the level, and pass on evidence against twice the level."""
    if not scenarios:
        return "unchecked"
    if _worst_excess(scenarios, fdr) > _STANDARD_ERRORS:
        return "failed"
    is_sure = _has_power(scenarios) and all(_is_cleared(one, fdr) for one in scenarios)
    return "passed" if is_sure else "inconclusive"


def why_inconclusive(scenarios: list[ScenarioSummary], fdr: float) -> str:
    if not _has_power(scenarios):
        return "Too few planted features were found to put the error rate to the test."
    return f"The runs cannot rule out {_RULED_OUT * fdr:.0%} false discoveries."


def _has_power(scenarios: list[ScenarioSummary]) -> bool:
    powers = [one.power for one in scenarios if one.power is not None]
    return not powers or max(powers) >= _LEAST_POWER


def _is_cleared(measured: ScenarioSummary, fdr: float) -> bool:
    return fdr_upper_bound(measured) <= _RULED_OUT * fdr


def fdr_upper_bound(measured: ScenarioSummary) -> float:
    """Bound the mean of shares by Gaffke's (2005) method, with a beta law of the same moments.

    It adds one wholly false list to the runs, so a few clean runs never look certain. For shares
    that are all 0 or 1, it is the bound of Clopper and Pearson.
    """
    n = measured.runs
    squares = n * (n - 1) * measured.fdr_standard_error**2 + n * measured.fdr**2
    mean = (n * measured.fdr + 1) / (n + 1)
    variance = ((squares + 1) / (n + 1) - mean**2) / (n + 2)
    if variance <= 0:
        return 1.0
    size = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * size, (1 - mean) * size, _CONFIDENCE))


def _worst_excess(scenarios: list[ScenarioSummary], fdr: float) -> float:
    """Also pool the planted scenarios, since wrong knockoffs raise the FDR of both."""
    planted = [one for one in scenarios if one.scenario != "shuffled"]
    return max(_excess(own, fdr) for own in [planted, *([one] for one in scenarios)] if own)


def _excess(scenarios: list[ScenarioSummary], fdr: float) -> float:
    """Return by how many standard errors the scenarios' mean FDR exceeds the level."""
    error = np.linalg.norm([one.fdr_standard_error for one in scenarios])
    return sum(one.fdr - fdr for one in scenarios) / max(float(error), 1e-9)
