"""Does an assay add anything? The answer for the first screen and the terminal."""

from typing import Any

import pandas as pd

from omicsieve.predict.names import LAYER_ALONE, WITH_LAYER
from omicsieve.report.page import Answer
from omicsieve.report.performance import Performance, with_interval
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import capitalised, joined

GAIN = "gain"
_QUESTION, _SECTION = "What each layer adds", "layers"
_AS_GOOD = 0.02


def layer_measures(found: Performance) -> pd.DataFrame:
    """Return each layer's rows together, with the held-out ones first."""
    table = found.table("layers").dropna(subset="value")
    return table.sort_values(["layer", "cohort"], kind="stable")


def the_rest(found: Performance, cohort: str = "held_out") -> str:
    table = found.table("layers")
    given = table.loc[table["cohort"] == cohort, "with_covariates"].any()
    others = "the other layer" + "s" * (len(found.results.layers) > 2)
    return others + " and the covariates" * bool(given)


def layer_answer(results: StudyResults) -> list[Answer]:
    if not results.layers:
        return []
    found = Performance(results)
    table = layer_measures(found)
    judged = table[table["ci_low"].notna()]
    if not len(gains := judged[judged["method"] == GAIN]):
        detail = "That takes several splits of the samples, or a validation cohort."
        return [Answer(_QUESTION, "It is not known what each layer adds", [detail], _SECTION)]
    first, *later = (cohort for cohort in found.sources if cohort in set(gains["cohort"]))
    verdict = _verdict(found, judged[judged["cohort"] == first])
    if first != "held_out":
        verdict = f"In {_place(found, first)}: {verdict}"
    adding = gains[gains["ci_low"] > 0]
    known = set(adding.loc[adding["cohort"] == first, "layer"])
    for cohort in later:
        rows = adding[(adding["cohort"] == cohort) & ~adding["layer"].isin(known)]
        if len(rows):
            verdict += f". But in {_place(found, cohort)}, {joined(map(_adds, rows.itertuples()))}"
    alone = table[(table["cohort"] == first) & (table["method"] == LAYER_ALONE)]
    scores = joined(f"{row.layer} {row.value:.2f}" for row in alone.itertuples())
    details = [f"{capitalised(found.metric)} alone: {scores}."]
    for cohort in later:
        rows = gains[gains["cohort"] == cohort]
        if (rows["layer"].isin(known) | (rows["ci_low"] <= 0)).all():
            details.append(f"In {_place(found, cohort)}, {joined(map(_adds, rows.itertuples()))}.")
    return [Answer(_QUESTION, verdict, details, _SECTION)]


def _place(found: Performance, cohort: str) -> str:
    return f"v{found.sources[cohort][1:]}"


def _verdict(found: Performance, table: pd.DataFrame) -> str:
    """Take the rows of one cohort. A layer that adds nothing may still do well by itself."""
    gains, alone, whole = (
        table[table["method"] == method] for method in (GAIN, LAYER_ALONE, WITH_LAYER)
    )
    rest = the_rest(found, table["cohort"].iloc[0])
    each = joined(map(_adds, gains.sort_values("ci_low", ascending=False).itertuples()))
    good = alone[alone["ci_low"] > 0.5]
    if (gains["ci_low"] > 0).any() or len(good) < 2:
        return f"To the {found.metric} of {rest}, {each}"
    # Of three layers, any one may be spared where two may not.
    is_one_enough = len(gains) == 2 or good["value"].max() >= whole["value"].max() - _AS_GOOD
    return (
        f"The {joined(good['layer'])} layers each predict alone, and seem to carry the same "
        f"signal, so one {'would do' if is_one_enough else 'could be left out'}: to the "
        f"{found.metric} of {rest}, {each}"
    )


def _adds(gain: Any) -> str:
    if gain.ci_low > 0:
        return f"{gain.layer} adds {with_interval(gain, '.2f' if gain.ci_low >= 0.005 else '.3f')}"
    if gain.ci_high <= 0:
        return f"{gain.layer} adds nothing"
    return f"{gain.layer} could add at most {max(gain.ci_high, 0.01):.2f}"
