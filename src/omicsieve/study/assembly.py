"""The last step: from what the others found to a study's tables, its panel and its summary."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from omicsieve.core.errors import quoted
from omicsieve.select.dataset import Prepared
from omicsieve.stats.group_names import NEAR_COPIES, group_names
from omicsieve.stats.marginal import effect_unit
from omicsieve.study.checked import Inputs
from omicsieve.study.feature_values import feature_values
from omicsieve.study.interpretation import enrichment_table, survival_curves
from omicsieve.study.layer_columns import with_layers
from omicsieve.study.lists import MethodResult, group_check
from omicsieve.study.overview import panel_values
from omicsieve.study.prediction.assembly import predicted
from omicsieve.study.provenance import Provenance
from omicsieve.study.records import Tables
from omicsieve.study.results import Results
from omicsieve.study.settings import Study
from omicsieve.study.shortlist import with_evidence
from omicsieve.study.summary import CalibrationSummary, StudySummary
from omicsieve.study.tables import as_stored, joined


@dataclass(frozen=True, eq=False)
class Findings:
    clusters: pd.DataFrame
    """Empty if no list needs them."""
    associations: Tables
    methods: list[MethodResult]
    """In the order of the study's settings."""
    groups: pd.DataFrame
    group_calibration: pd.DataFrame
    scores: pd.DataFrame
    held_out: pd.DataFrame
    """The panels' score of each sample in each repetition."""


def assemble(
    name: str, study: Study, inputs: Inputs, found: Findings, provenance: Provenance
) -> Results:
    prepared = inputs.dataset(study.fit_settings(provenance.seed)).whole()
    methods, repetitions = found.methods, len(prepared.dataset.numbers(range(study.repetitions)))
    evaluation = _in_order(found.scores)
    tested = found.associations
    prediction = predicted(
        study, prepared, inputs.validation, evaluation, found.held_out, tested["shortlist"]
    )
    panel = prediction.panel
    features = _features(prepared, tested["marginal"], found.clusters) if methods else None
    check = group_check(found.group_calibration, study.fdr)
    tables = tested | {
        "shortlist": with_evidence(tested["shortlist"], prepared.features, methods),
        "selection": joined(one.table(features, repetitions) for one in methods),
        "groups": _groups(found.groups, study.fdr, check),
        "evaluation": evaluation,
        "calibration": joined([*(one.calibration for one in methods), found.group_calibration]),
        "enrichment": enrichment_table(prepared, methods, inputs.gene_sets, tested["enrichment"]),
        "kaplan_meier": survival_curves(prepared, tested["shortlist"], tested["cox"]),
        **prediction.tables,
    }
    tables = {key: as_stored(table, key) for key, table in tables.items()}
    n_associated = int((tables["marginal"]["q_value"] <= study.fdr).sum())
    n_groups = int(tables["groups"]["selected"].sum())
    summary = StudySummary(
        study=name,
        fdr=study.fdr,
        repetitions=repetitions,
        shortlist_size=study.shortlist_size,
        cohort=inputs.summary,
        effect_unit=effect_unit(prepared.units.outcome, prepared.units.design == "contrasts"),
        methods=[one.summary(n_associated, n_groups) for one in methods],
        group_calibration=check,
        panel=prediction.summary,
        notes=[*_screen_notes(prepared, inputs), *inputs.gene_sets.notes, *prediction.notes],
    )
    values = panel_values(prepared, np.searchsorted(prepared.features, panel.names))
    arrays = {one.label: one.arrays for one in methods}
    views = feature_values(prepared, tables, np.asarray(panel.names))
    if layers := inputs.cohort.layer_names:
        tables = {key: as_stored(with_layers(table, layers), key) for key, table in tables.items()}
    whole_profile = prediction.whole_profile
    return Results(tables, panel, whole_profile, values, arrays, summary, provenance, views)


def _features(prepared: Prepared, marginal: pd.DataFrame, clusters: pd.DataFrame) -> pd.DataFrame:
    table = marginal.set_index("feature").loc[prepared.features, ["symbol", "effect"]].reset_index()
    labels = clusters[NEAR_COPIES].to_numpy()
    return table.assign(group=group_names(NEAR_COPIES, prepared.features, labels))


def _groups(table: pd.DataFrame, fdr: float, check: CalibrationSummary | None) -> pd.DataFrame:
    if table.empty:
        return table
    table = table.assign(method="knockoffs", selected=table["q_value"] <= fdr)
    if check is not None and check.calibration == "failed":
        table["guarantee"] = "approximate"
    return table


def _in_order(evaluation: pd.DataFrame) -> pd.DataFrame:
    """Sort the rows, so that the table does not show how repetitions were packed into jobs."""
    keys = [
        key for key in ("method", "model", "repetition", "metric", "layer") if key in evaluation
    ]
    return evaluation if evaluation.empty else evaluation.sort_values(keys)


def _screen_notes(prepared: Prepared, inputs: Inputs) -> list[str]:
    notes = []
    if inputs.ranking is not None:
        notes += inputs.ranking.notes
        notes.append(
            f"Selection used the best {len(prepared.candidates):,} features of that screen, so "
            "its guarantee holds given those features only."
        )
    if n_partial := int(np.sum(prepared.n_cohorts < len(prepared.members))):
        notes.append(
            f"{n_partial:,} features are absent or too rare in some cohort. The shortlist covers "
            "them, but the selection methods and the groups use only those that all cohorts have."
        )
    if len(reference := prepared.features[prepared.reference_taxa]):
        notes.append(
            f"Shares of a whole determine each other, so the steady, abundant {quoted(reference)} "
            "serves as the reference, and only the marginal tests cover it."
        )
    return notes
