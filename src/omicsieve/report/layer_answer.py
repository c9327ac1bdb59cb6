"""Does an assay add anything? The answer for the first screen and the terminal."""

from typing import Any

import pandas as pd

from omicsieve.predict.names import LAYER_ALONE, WITH_LAYER
from omicsieve.report.page import Answer
from omicsieve.report.performance import Performance, with_interval
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import capitalised, in_cohort, joined

GAIN = "gain"
_QUESTION, _SECTION = "What each layer adds", "layers"
_AS_GOOD = 0.02


def layer_measures(found: Performance) -> pd.DataFrame:
    """Return each layer's rows together, with the held-out ones first."""
    table = found.table("layers").dropna(subset="value")
    return table.sort_values(["layer", "cohort"], kind="stable")


def the_rest(found: Performance, cohort: str = "held_out") -> str:
    table = found.table("layers")
    own = table[table["cohort"] == cohort]
    given = own["with_covariates"].any()
    if given and cohort != "held_out" and own["layer"].nunique() == 1:
        return "the covariates"
    others = "the other layer" + "s" * (len(found.results.layers) > 2)
    return others + " and the covariates" * bool(given)


def _lacked(found: Performance, cohort: str) -> str:
    """A gain is over less, and so larger, in a validation cohort that lacks some of the rest."""
    table = found.table("layers")
    own = table[table["cohort"] == cohort]
    lacked = [name for name in found.results.layers if name not in set(own["layer"])]
    if found.cohort.covariates and not own["with_covariates"].any():
        lacked.append("the covariates")
    return f", which lacks {joined(lacked)}" if lacked and cohort != "held_out" else ""


def layer_answer(results: StudyResults) -> list[Answer]:
    """Judge by the held-out samples, and let a validation cohort object."""
    if not results.layers:
        return []
    found = Performance(results)
    table = layer_measures(found).dropna(subset="ci_low")
    gains = table[table["method"] == GAIN].sort_values("value", ascending=False, kind="stable")
    if gains.empty:
        detail = "That takes several splits of enough samples, or a validation cohort."
        return [Answer(_QUESTION, "It is not known what each layer adds", [detail], _SECTION)]
    first, *later = (cohort for cohort in found.sources if cohort in set(gains["cohort"]))
    places = {key: f"v{title[1:]}{_lacked(found, key)}" for key, title in found.sources.items()}
    each = {key: joined(map(_adds, own.itertuples())) for key, own in gains.groupby("cohort")}
    own = table[table["cohort"] == first]
    scores = (
        f"{row.layer} {row.value:.2f}" for row in own.itertuples() if row.method == LAYER_ALONE
    )
    has_gaps = first == "held_out" and found.cohort.n_complete not in (None, found.cohort.n_samples)
    rest = the_rest(found, first) + ", where measured" * has_gaps
    verdict = f"To the {found.metric} of {rest}, {each[first]}"
    details = [f"{capitalised(found.metric)} alone: {joined(scores)}."]
    if shared := _shared_signal(own):
        verdict, details = shared, [*details, f"{verdict}."]
    if first != "held_out":
        verdict = in_cohort(places[first], verdict)
    comparable = [first, *(cohort for cohort in later if not _lacked(found, cohort))]
    adding = gains[(gains["ci_low"] > 0) & gains["cohort"].isin(comparable)]
    is_new = ~adding["layer"].isin(adding.loc[adding["cohort"] == first, "layer"])
    if names := list(adding.loc[is_new, "layer"].unique()):
        verdict += f". But in validation, {joined(names)} {'does' if len(names) == 1 else 'do'} add"
    if unknown := [name for name in results.layers if name not in set(gains["layer"])]:
        details.append(f"It is not known what {joined(unknown)} may add: too little was measured.")
    details += [f"In {places[cohort]}, {each[cohort]}." for cohort in later]
    return [Answer(_QUESTION, verdict, details, _SECTION)]


def _shared_signal(table: pd.DataFrame) -> str:
    """Take the rows of one cohort. Layers that add nothing may each do well by themselves."""
    gains, alone, whole = (
        table[table["method"] == method].set_index("layer")
        for method in (GAIN, LAYER_ALONE, WITH_LAYER)
    )
    spare = gains.index[gains["ci_low"] <= 0].intersection(alone.index[alone["ci_low"] > 0.5])
    # Gains that are large but uncertain are no sign of a shared signal.
    if len(spare) < 2 or gains.loc[spare, "value"].min() >= _AS_GOOD:
        return ""
    # Of three layers, any one may be spared where two may not.
    shortfall = (whole["value"] - alone["value"])[spare].min()
    advice = "would do" if len(gains) == 2 or shortfall < _AS_GOOD else "could be left out"
    text = f"The {joined(spare)} layers seem to carry the same signal, so one {advice}"
    if adding := list(gains.index[gains["ci_low"] > 0]):
        text += f", while {joined(adding)} add{'s' * (len(adding) == 1)} to the rest"
    return text


def _adds(gain: Any) -> str:
    if gain.ci_low > 0:
        return f"{gain.layer} adds {with_interval(gain, '.2f' if gain.ci_low >= 0.005 else '.3f')}"
    if gain.ci_high <= 0:
        return f"{gain.layer} adds nothing"
    return f"{gain.layer} could add at most {min(max(gain.ci_high, 0.01), 1):.2f}"
