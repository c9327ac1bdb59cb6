"""The section on prediction."""

from omicsieve.predict.names import WITH_COVARIATES
from omicsieve.report.page import Section
from omicsieve.report.performance import Performance
from omicsieve.report.plots.samples import heat_map
from omicsieve.report.prediction import class_plots, plots, survival_plots, tables
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import percent, sentence

PLOT_NAMES = (
    *("performance", "panel_size", "time_auc"),
    *("roc", "precision_recall", "probabilities", "decision_curve"),
    *("roc_validation", "precision_recall_validation", "probabilities_validation"),
    *("confusion", "risk_groups", "predicted"),
    *("confusion_validation", "risk_groups_validation", "predicted_validation"),
)
_HAZARD_LEVEL = 0.05


def section(results: StudyResults) -> Section:
    found = Performance(results)
    text = (
        "The panel is the set of features to take to new samples, with a linear model that "
        f"“omicsieve predict” applies. Its rule: {sentence(found.panel.rule)}"
    )
    if len(found.formula(WITH_COVARIATES)):
        text += (
            " It was chosen to add to the covariates, so its score alone may predict poorly, or "
            "even worse than chance. To get its gain, use the formula with the covariates."
        )
    return Section(
        "prediction",
        "Prediction",
        [text, *tables.formula_text(found)],
        notes=[*_cautions(found), *_threshold(found), *_hazards(found)],
        plots=[
            *plots.sizes(found),
            *class_plots.class_plots(found),
            *survival_plots.risk_groups(found),
            *survival_plots.time_auc(found),
            *plots.predicted(found),
            *plots.lists(found),
            *heat_map(results),
        ],
        tables=[
            tables.metrics(found),
            tables.risk_groups(found),
            tables.panel(found),
            tables.joint(found),
            tables.lists(found),
        ],
    )


def _cautions(found: Performance) -> list[str]:
    notes = []
    if found.is_too_small:
        notes.append(
            f"With a {found.few}, the panel cannot be tested on the study's "
            "own samples, and its weights are rough. Test it on another cohort before any use."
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
        notes.append(
            "The validation cohort was standardised on its own values. That keeps the order of "
            "its scores meaningful, but not their calibration."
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
        reason += " Each split chose its own threshold in that way, without the held-out samples."
    return [
        f"A sample is called “{found.positive}” from a probability of {found.panel.threshold:.3g}. "
        + reason
    ]


def _hazards(found: Performance) -> list[str]:
    notes = []
    for cohort, p_value in found.panel.proportional_hazards.items():
        verdict = "there is no clear sign that the score's hazard ratio changes with time"
        if p_value < _HAZARD_LEVEL:
            verdict = (
                "the score's hazard ratio changes with time, so trust the observed curves over "
                "the predicted chances"
            )
        samples = "held-out" if cohort == "held_out" else cohort
        notes.append(
            f"Proportional hazards: in the {samples} samples, {verdict} (p = {p_value:.2g})."
        )
    return notes
