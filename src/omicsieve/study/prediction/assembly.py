"""Freezing a study's panel and whole profile, and gathering the evidence on them."""

from dataclasses import dataclass

import pandas as pd

from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.predict.evidence.judge import subjects_by_class
from omicsieve.predict.evidence.sizes import smallest_good_size
from omicsieve.predict.formula import formula, joint_formula, size_factor_rule, value_unit
from omicsieve.predict.freezing import fit_prepared, freeze, study_sizes
from omicsieve.predict.frozen import FrozenPanel
from omicsieve.predict.held_out import within_clouds
from omicsieve.predict.joint import fit_joint
from omicsieve.predict.names import PANEL, method_sizes
from omicsieve.predict.reading import Reading
from omicsieve.predict.validation import admit
from omicsieve.select.dataset import Prepared
from omicsieve.study.prediction.evidence import Evidence, with_all_columns
from omicsieve.study.prediction.held_out import held_out_evidence
from omicsieve.study.prediction.validation import validation_evidence
from omicsieve.study.prediction_records import CohortName, PanelSummary
from omicsieve.study.records import Tables
from omicsieve.study.settings import Study
from omicsieve.study.tables import joined


@dataclass(frozen=True, eq=False)
class Predicted:
    panel: FrozenPanel
    whole_profile: FrozenPanel
    tables: Tables
    summary: PanelSummary
    notes: list[str]


def predicted(
    study: Study,
    prepared: Prepared,
    validation_cohorts: dict[str, Cohort],
    evaluation: pd.DataFrame,
    held_out: pd.DataFrame,
) -> Predicted:
    """`held_out` has the panels' score of each sample in each repetition."""
    validation = next(iter(validation_cohorts.values()), None)
    size, stated, reading = study.panel_size, study.prediction, Reading.of(study)
    models = fit_prepared(prepared, study_sizes(prepared, size) if validation else [size, "all"])
    frozen = {own: freeze(prepared, model, own, stated) for own, model in models.items()}
    panel, whole_profile = frozen[size], frozen["all"]
    panel.reading = whole_profile.reading = reading
    ours = theirs = Evidence()
    train, good_size, cloud_share, cloud_auc = prepared.train, None, 0.0, None
    if len(held_out):
        ours = held_out_evidence(train, panel.decision, evaluation, held_out)
        good_size = smallest_good_size(evaluation, ours.tables["performance"])
        cloud_share, cloud_auc = _within_clouds(evaluation, held_out)
    admitted, notes = admit(panel, validation) if validation else (None, [])
    if admitted:
        panels = {name: frozen[own] for name, own in method_sizes(size, frozen).items()}
        panels, left_out = admitted.scorable(panels, panel)
        notes += left_out
        theirs = validation_evidence(prepared, models[size], panels, admitted)
    if late := sorted(set(stated.times) - set(panel.decision.times)):
        listed = ", ".join(f"{time:g}" for time in late)
        notes.append(f"Follow-up ends too early to give the chance of survival to {listed}.")
    found: dict[CohortName, Evidence] = {"held_out": ours, "validation": theirs}
    summary = PanelSummary(
        features=panel.names,
        guarantee=panel.guarantee,
        rule=panel.rule,
        size=size,
        unit=value_unit(panel),
        size_factor=size_factor_rule(panel),
        fewest_subjects=subjects_by_class(train.outcome, subject_codes(train)).min(),
        smallest_good_size=good_size,
        within_clouds=cloud_share,
        auc_within_clouds=cloud_auc,
        threshold=panel.decision.threshold if panel.outcome == "binary" else None,
        stated=stated,
        times=panel.decision.times,
        proportional_hazards={
            name: own.proportional_hazards
            for name, own in found.items()
            if own.proportional_hazards is not None
        },
        restandardised=bool(admitted and admitted.restandardise),
    )
    formulas = [formula(panel)]
    if train.covariates.shape[1]:
        formulas.append(joint_formula(panel, fit_joint(prepared, models[size]), prepared.coder))
    tables = _tables(ours, theirs) | {"formula": joined(formulas)}
    return Predicted(panel, whole_profile, tables, summary, notes)


def _within_clouds(evaluation: pd.DataFrame, held_out: pd.DataFrame) -> tuple[float, float | None]:
    """Return the share of repetitions that found clouds, and the panel's mean AUC in them."""
    found = within_clouds(held_out)
    rows = evaluation[(evaluation["method"] == PANEL) & (evaluation["metric"] == "auc")]
    auc = rows.loc[rows["repetition"].isin(found.index[found]), "value"].mean()
    return float(found.mean()), None if pd.isna(auc) else float(auc)


def _tables(ours: Evidence, theirs: Evidence) -> Tables:
    tables = {
        name: joined(own.tables[name] for own in (ours, theirs) if own.tables)
        for name in ("performance", "curves", "confusion")
    }
    for name, own in {"predictions": ours, "validation_predictions": theirs}.items():
        tables[name] = with_all_columns(own.samples, name)
    tables["validation"] = pd.DataFrame()
    if theirs.tables:
        rows = theirs.tables["performance"]
        rows = rows[(rows["method"] == PANEL) & rows["time"].isna()]
        tables["validation"] = rows.assign(n_samples=len(theirs.samples))
    return tables
