"""The section on prediction."""

import re
import shlex

from omicsieve.predict.names import PANEL, WITH_COVARIATES
from omicsieve.report.page import Section
from omicsieve.report.performance import Performance
from omicsieve.report.plots.samples import heat_map
from omicsieve.report.prediction import class_plots, cohorts, plots, survival_plots, tables
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import counted, fit_noun, joined, percent, sentence

PLOT_NAMES = (
    *("performance", "performance_by_cohort", "panel_size", "time_auc"),
    *("roc", "precision_recall", "probabilities", "decision_curve"),
    *("roc_validation", "precision_recall_validation", "probabilities_validation"),
    *("confusion", "risk_groups", "predicted"),
    *("confusion_validation", "risk_groups_validation", "predicted_validation"),
)
_MAIN_PLOTS = re.compile(
    r"(performance_by_cohort|roc|confusion|risk_groups|predicted|panel_size)(_validation.*)?"
)
_HAZARD_LEVEL = 0.05


def section(results: StudyResults) -> Section:
    found = Performance(results)
    text = (
        "The panel is a model to take to new samples, with “omicsieve predict”. Its features are "
        "chosen to work together, so they need not be the shortlist's."
    )
    if found.get(PANEL) and found.panel.held_out_cohorts:
        text += (
            f" It was measured on each of the {len(found.panel.held_out_cohorts)} cohorts in turn, "
            "made anew from the others. The held-out cohort was standardised on its own values, "
            "without its outcomes, so these figures are for whole cohorts, not for single samples."
        )
    elif found.get(PANEL):
        text += (
            f" It was measured in {counted(results.summary.repetitions, 'random split')}, each "
            "time made anew without the samples held out to test it."
        )
    if len(found.formula(WITH_COVARIATES)):
        text += (
            " It was chosen to add to the covariates, so its score alone may predict poorly, or "
            "even worse than chance. To get its gain, use the formula with the covariates."
        )
    drawn = [
        *cohorts.by_cohort(found),
        *class_plots.class_plots(found),
        *survival_plots.risk_groups(found),
        *plots.predicted(found),
        *plots.sizes(found),
        *survival_plots.time_auc(found),
    ]
    main = [plot for plot in drawn if _MAIN_PLOTS.fullmatch(plot.name)]
    details = [
        Section("transfer", "From one cohort to another", tables=[*cohorts.transfer(found)]),
        Section(
            "panel",
            "The panel's features and formula",
            [f"Its rule: {sentence(found.panel.rule)}", *tables.formula_text(found)],
            plots=[*heat_map(results)],
            tables=[tables.panel(found), tables.joint(found)],
        ),
        Section(
            "more-measures",
            "More measures of the panel",
            notes=_hazards(found),
            plots=[plot for plot in drawn if plot not in main],
            tables=[tables.risk_groups(found)],
        ),
        Section(
            "controls",
            "Other lists and models, beside the controls",
            plots=[*plots.lists(found)],
            tables=[tables.lists(found)],
        ),
    ]
    return Section(
        "prediction",
        "How well they predict",
        [text, *_commands(found)],
        notes=[*_cautions(found), *_threshold(found)],
        plots=main,
        tables=[*tables.metrics(found), cohorts.shortlist_in_validation(results)],
        details=details,
    )


def _commands(found: Performance) -> list[str]:
    """The plain command stops for a panel of several cohorts or layers."""
    tables = [f"{layer}=new_{layer}.tsv" for layer in found.results.layers]
    command = shlex.join(
        ["omicsieve", "predict", f"results/{found.results.summary.study}", *(tables or ["new.tsv"])]
    )
    if tables:
        return [
            f"To score new samples, run “{command}”. Leave out a layer that you did not measure: "
            "a sample is scored by the panel of the layers that it has."
        ]
    if not found.cohort.cohorts:
        return []
    return [
        f"To score a whole new cohort, run “{command} --restandardise”. For samples that were "
        "measured like one of this study's cohorts, even a single one, put "
        f"“--cohort {shlex.quote(next(iter(found.cohort.cohorts)))}” or another's name in place of "
        "that option."
    ]


def _cautions(found: Performance) -> list[str]:
    notes = []
    if found.is_too_small:
        notes.append(
            f"With a {found.few}, the panel cannot be tested on the study's "
            "own samples, and its weights are rough. Test it on another cohort before any use."
        )
    elif found.panel.within_clouds and found.panel.held_out_cohorts:
        notes.append(
            f"Where a held-out cohort falls into separate clouds, its {found.metric} compares only "
            "samples of one cloud."
        )
    elif share := found.panel.within_clouds:
        where = "In every split" if share == 1 else f"In {percent(share)} of the splits"
        notes.append(
            f"{where}, the training samples fell into separate clouds. There, the held-out "
            f"{found.metric} compares only samples of one cloud, and the weights are chosen so "
            "that, at a given outcome, the score moves little with the cloud. Samples are scored "
            "as new ones will be, so the other measures hold for this mix of clouds. A new batch "
            "may still shift the scores."
        )
    if found.cloud_caution:
        notes.append(found.cloud_caution)
    if found.panel.restandardised:
        names = [name for name, one in found.panel.validation.items() if one.restandardised]
        which = f"The validation cohort {joined(names)}".strip()
        which = f"Each of the validation cohorts {joined(names)}" if len(names) > 1 else which
        notes.append(
            f"{which} was standardised on its own values. That keeps the order of its scores "
            "meaningful, but not their calibration."
        )
    if not found.results.has_one_outcome_unit:
        notes.append(
            "The cohorts' outcomes are in different units, so measures that need one unit are not "
            "shown. Convert them to one unit before you use a predicted time or value."
        )
    return notes


def _threshold(found: Performance) -> list[str]:
    if found.panel.threshold is None:
        return []
    reason = (
        "That is the share of cases in training, which weighs sensitivity and specificity alike."
    )
    if sensitivity := found.panel.stated.sensitivity:
        reason = f"That aims at a sensitivity of {percent(sensitivity)}."
    if sensitivity and found.supported_sensitivity:
        reason = (
            f"A sensitivity of {percent(sensitivity)} was asked for, but "
            f"{found.supported_sensitivity}. So the threshold is the lowest case's score, or the "
            "share of cases in training if that is lower."
        )
    if len(found.lists):
        reason += (
            f" Each {fit_noun(found.cohort)} chose its own threshold in that way, without the "
            "held-out samples."
        )
    return [
        f"A sample is called “{found.positive}” from a probability of {found.panel.threshold:.3g}. "
        + reason
    ]


def _hazards(found: Performance) -> list[str]:
    tests = {
        f"{'held-out' if cohort == 'held_out' else cohort} samples": p_value
        for cohort, p_value in found.panel.proportional_hazards.items()
        if cohort == "held_out" or not found.panel.validation
    }
    for name, one in found.panel.validation.items():
        if one.proportional_hazards is not None:
            tests[f"validation samples of {name}"] = one.proportional_hazards
    notes = []
    for samples, p_value in tests.items():
        verdict = "there is no clear sign that the score's hazard ratio changes with time"
        if p_value < _HAZARD_LEVEL:
            verdict = (
                "the score's hazard ratio changes with time, so trust the observed curves over "
                "the predicted chances"
            )
        notes.append(f"Proportional hazards: in the {samples}, {verdict} (p = {p_value:.2g}).")
    return notes
