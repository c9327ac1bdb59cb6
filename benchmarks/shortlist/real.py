"""What the real outcomes show: lists, false lists, honest effects and steady modules."""

import numpy as np
import pandas as pd

from benchmarks.shortlist.studies import (
    listed_modules,
    prepare,
    some_subjects,
    tables,
    with_shuffled_copy,
    with_shuffled_outcome,
)
from omicsieve.data.cohort.cohort import Cohort

_SAME_MODULE = 0.5


def lists(cohort: Cohort, runs: int, rng: np.random.Generator) -> dict[str, float]:
    prepared = prepare(cohort)
    scale = prepared.dataset.scale
    whole = tables(cohort, scale)
    modules = listed_modules(whole)
    records = []
    for _ in range(runs):
        mixed = tables(with_shuffled_copy(cohort, prepared.x, rng), "as_is")["shortlist"]
        null = tables(with_shuffled_outcome(cohort, rng), scale)
        again = listed_modules(tables(cohort.take(some_subjects(cohort, 0.9, rng)), scale))
        overlaps = [max((len(a & b) / len(a | b) for b in again), default=0) for a in modules]
        records.append(
            {
                "fdp": mixed["feature"].str.startswith("null").sum() / max(len(mixed), 1),
                "null_list": len(null["shortlist"]) > 0,
                "null_module": len(listed_modules(null)) > 0,
                "found_again": pd.Series(overlaps, dtype=float).ge(_SAME_MODULE).mean(),
            }
        )
    sizes = {"shortlist": len(whole["shortlist"]), "modules": len(modules)}
    return sizes | pd.DataFrame(records).mean().to_dict()


def effects(cohort: Cohort, runs: int, rng: np.random.Generator) -> dict[str, float]:
    """Compare what each half's shortlist claims with what the other half shows."""
    scale, records = prepare(cohort).dataset.scale, []
    for _ in range(runs):
        is_first = some_subjects(cohort, 0.5, rng)
        halves = [tables(cohort.take(rows), scale) for rows in (is_first, ~is_first)]
        for own, other in (halves, halves[::-1]):
            pairs = own["shortlist"].merge(
                other["marginal"], on=["feature", "contrast"], suffixes=("", "_seen")
            )
            sign = np.sign(pairs["effect"])
            seen = pairs["effect_seen"] * sign
            claims = {
                "raw": pairs["effect"] * sign,
                "claimed": pairs["shrunk_effect"] * sign,
                "seen": seen,
                "chance": pairs["replication_chance"],
                "replicated": (seen > 0) & (pairs["p_value_seen"] < 0.05),
            }
            records.append(pd.DataFrame(claims))
    pairs = pd.concat(records).astype(float)
    return {"features": len(pairs)} | pairs.mean().to_dict()
