"""Freezing a study's panel and whole profile, and gathering the evidence on them."""

from dataclasses import dataclass

import pandas as pd

from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.predict.evidence.judge import subjects_by_class
from omicsieve.predict.evidence.sizes import smallest_good_size
from omicsieve.predict.fitting import Model
from omicsieve.predict.formula import formula, joint_formula, size_factor_rule, value_unit
from omicsieve.predict.freezing import fit_prepared, freeze, study_sizes
from omicsieve.predict.frozen import FrozenPanel
from omicsieve.predict.held_out import within_clouds
from omicsieve.predict.joint import fit_joint
from omicsieve.predict.layered_panel import LayeredPanel
from omicsieve.predict.layered_validation import AdmittedLayers, admit_layers
from omicsieve.predict.matching import Naming
from omicsieve.predict.names import PANEL, WHOLE_PROFILE, method_sizes
from omicsieve.predict.reading import Reading
from omicsieve.predict.stacking import Stacked
from omicsieve.predict.validation import admit
from omicsieve.select.dataset import Prepared
from omicsieve.select.pooled import Cohorts
from omicsieve.study.other_cohorts import independent_cohorts
from omicsieve.study.prediction.evidence import Evidence, together, with_all_columns
from omicsieve.study.prediction.held_out import held_out_evidence
from omicsieve.study.prediction.held_out_cohorts import cohort_evidence
from omicsieve.study.prediction.layers import held_out_layers, validated_layers
from omicsieve.study.prediction.shortlist_validation import shortlist_validation
from omicsieve.study.prediction.transfer import transfer
from omicsieve.study.prediction.validation import validation_evidence
from omicsieve.study.prediction_records import CohortName, PanelSummary, ValidationSummary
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
    shortlist: pd.DataFrame,
) -> Predicted:
    """`held_out` has the panels' score of each sample in each repetition."""
    validation, notes = independent_cohorts(validation_cohorts)
    size, stated, dataset = study.panel_size, study.prediction, prepared.dataset
    models = fit_prepared(prepared, study_sizes(prepared, size) if validation else [size, "all"])
    frozen = {own: freeze(prepared, model, own, stated) for own, model in models.items()}
    panel, whole_profile = frozen[size], frozen["all"]
    for one in (panel, whole_profile):
        _set_reading(one, study, prepared)
    ours, transferred, of_layers = Evidence(), pd.DataFrame(), []
    if len(held_out) and len(prepared.layers) > 1:
        of_layers.append(held_out_layers(prepared, evaluation))
        evaluation = evaluation[evaluation["layer"].isna()]
    train, good_size, cloud_share, cloud_auc = prepared.train, None, 0.0, None
    if len(held_out):
        if isinstance(dataset, Cohorts):
            ours = cohort_evidence(train, panel.decision, evaluation, held_out, prepared.seed)
            transferred = transfer(dataset, size, stated)
        else:
            ours = held_out_evidence(train, panel.decision, evaluation, held_out)
        performance = ours.tables["performance"]
        good_size = smallest_good_size(evaluation, performance[performance["cohort_name"].isna()])
        cloud_share, cloud_auc = _within_clouds(evaluation, held_out)
    panels = {name: frozen[own] for name, own in method_sizes(size, frozen).items()}
    each, validated = [], dict.fromkeys(validation_cohorts, ValidationSummary())
    for name, cohort in validation.items():
        own, validated[name], own_notes = _validated(prepared, models[size], panels, name, cohort)
        each.append(own)
        of_layers += [own.tables.pop("layers")] if own.tables else []
        notes += [f'In "{name}": {note}' if len(validated) > 1 else note for note in own_notes]
    theirs = together(each)
    replicated, untested = shortlist_validation(prepared, validation, shortlist, study.fdr)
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
        restandardised=any(own.restandardised for own in validated.values()),
        held_out_cohorts=train.source_names if len(held_out) else [],
        validation=validated,
        layer_weights=_layer_weights(prepared, models["all"]),
    )
    formulas = [formula(panel)]
    if train.covariates.shape[1]:
        formulas.append(joint_formula(panel, fit_joint(prepared, models[size]), prepared.coder))
    tables = _tables(ours, theirs) | {
        "formula": with_all_columns(joined(formulas), "formula"),
        "transfer": transferred,
        "layers": joined(of_layers),
        "shortlist_validation": replicated,
    }
    return Predicted(panel, whole_profile, tables, summary, notes + untested)


def _set_reading(panel: FrozenPanel, study: Study, prepared: Prepared) -> None:
    """Tell a panel how to read new samples. Several cohorts need not name their features alike."""
    panel.reading = Reading.of(study)
    if isinstance(panel, LayeredPanel):
        for name, own in panel.layers.items():
            own.reading = Reading.of(study, name)
    if panel.cohorts:
        panel.naming = Naming.of(prepared.dataset.cohort.layer, study.genes)
        for one in prepared.members:
            own = panel.cohorts[one.name]
            own.reading, own.naming = (
                panel.reading,
                Naming.of(one.prepared.train.layer, study.genes),
            )


def _validated(
    prepared: Prepared, model: Model, panels: dict[str, FrozenPanel], name: str, cohort: Cohort
) -> tuple[Evidence, ValidationSummary, list[str]]:
    main = panels[PANEL]
    admitted, notes = (
        admit_layers(main, cohort) if isinstance(main, LayeredPanel) else admit(main, cohort)
    )
    if admitted is None:
        return Evidence(), ValidationSummary(), notes
    panels, left_out = admitted.scorable(panels, main)
    found = validation_evidence(prepared, model, panels, admitted, name)
    found.tables["layers"] = pd.DataFrame()
    if isinstance(profile := panels.get(WHOLE_PROFILE), LayeredPanel):
        assert isinstance(model, Stacked) and isinstance(admitted, AdmittedLayers)
        found.tables["layers"] = validated_layers(prepared, model.stack, profile, admitted, name)
    summary = ValidationSummary(
        n_samples=len(admitted.samples),
        restandardised=admitted.restandardise,
        proportional_hazards=found.proportional_hazards,
    )
    return found, summary, notes + left_out


def _layer_weights(prepared: Prepared, model: Model) -> dict[str, float]:
    if not isinstance(model, Stacked):
        return {}
    weights = model.stack.weights(model.size, model.among)
    return dict(zip(prepared.train.layer_names, weights / weights.sum(), strict=True))


def _within_clouds(evaluation: pd.DataFrame, held_out: pd.DataFrame) -> tuple[float, float | None]:
    """Return the share of repetitions that found clouds, and the panel's mean AUC in them."""
    found = within_clouds(held_out)
    rows = evaluation[(evaluation["method"] == PANEL) & (evaluation["metric"] == "auc")]
    auc = rows.loc[rows["repetition"].isin(found.index[found]), "value"].mean()
    return float(found.mean()), None if pd.isna(auc) else float(auc)


def _tables(ours: Evidence, theirs: Evidence) -> Tables:
    tables = dict.fromkeys(["performance", "curves", "confusion", "validation"], pd.DataFrame())
    tables |= together([ours, theirs]).tables
    for name, own in {"predictions": ours, "validation_predictions": theirs}.items():
        tables[name] = with_all_columns(own.samples, name)
    if theirs.tables:
        rows = theirs.tables["performance"]
        rows = rows[(rows["method"] == PANEL) & rows["time"].isna()]
        sizes = theirs.samples["cohort_name"].value_counts()
        tables["validation"] = rows.assign(n_samples=rows["cohort_name"].map(sizes))
    return tables
