"""The panel, and how its performance was measured."""

from omicsieve.predict.names import COVARIATES, GAIN, PANEL, SIZED, WHOLE_PROFILE
from omicsieve.report.manuscript import layers
from omicsieve.report.manuscript.samples import quoted
from omicsieve.report.performance import Performance
from omicsieve.report.replication import validations
from omicsieve.report.results import StudyResults
from omicsieve.report.sample_findings import cloud_sizes
from omicsieve.report.wording import (
    MODELS,
    counted,
    fit_noun,
    independent_noun,
    joined,
    percent,
    sentence,
)

_CONTROLS = {
    WHOLE_PROFILE: "the model on all features",
    "random_panel": "a random panel of the same size",
    COVARIATES: "the covariates alone",
}
_LINKS = {
    "binary": "logistic regression",
    "multiclass": "multinomial regression",
    "survival": "Cox regression",
    "continuous": "linear regression",
}
_DISCRIMINATION = {
    "binary": "the area under the ROC curve (AUC)",
    "multiclass": "the area under the ROC curve (AUC), averaged over each class against the rest",
    "survival": "the concordance",
    "continuous": "the concordance",
}
_MEASURES = {
    "sensitivity": "sensitivity",
    "specificity": "specificity",
    "ppv": "the predictive values",
    "average_precision": "average precision",
    "error": "the error rate",
    "balanced_accuracy": "balanced accuracy",
    "brier": "the Brier score",
    "calibration_slope": "the calibration slope",
    "r2": "R²",
    "rmse": "the root mean squared error",
    "time_auc": "the time-dependent AUC, weighted for censoring (Uno et al., 2007)",
}
_STRATA = {"binary": "class", "multiclass": "class", "survival": "event status"}
_MOST_TRAINING_ROWS = 4000


def panel(results: StudyResults) -> list[str]:
    found = Performance(results)
    built, outcome = found.panel, found.cohort.outcome
    if built.size is None:
        return [f"The panel was built by this rule: {sentence(built.rule)}"]
    target = "Prentice-Wilcoxon scores of survival" if outcome == "survival" else "the outcome"
    features = "all features" + " of each layer" * bool(results.layers)
    sentences = [
        f"For prediction, a model on {features} blended three ridge regressions and an elastic "
        f"net (Zou and Hastie, 2005), fitted to {target} by least squares. Their penalties and "
        f"weights were set by inner cross-validation in five folds."
    ]
    if found.cohort.cohorts:
        sentences.append(
            "The model weighed values that were standardised within each cohort, with an intercept "
            "or a baseline for each."
        )
    if found.cohort.covariates:
        where = " each layer's fit" * bool(results.layers)
        sentences.append(
            f"The covariates entered{where} unpenalised, and were not part of the score."
        )
    sentences += [layers.WEIGHTS] * bool(results.layers)
    if not found.is_whole_profile:
        sentences.append(
            f"A linear panel of {counted(len(built.features), 'feature')} was chosen, "
            "independently of the shortlist, by ridge-penalised forward selection towards that "
            "model's score (Paul et al., 2008)."
        )
        sentences += [layers.PANEL] * bool(results.layers)
    sentences += [layers.LACKING] * bool(results.layers)
    sentences.append(f"The score was calibrated by {_LINKS[outcome]} on its out-of-fold values.")
    if built.stated.sensitivity:
        level = percent(built.stated.sensitivity)
        limit = found.supported_sensitivity and f", though {found.supported_sensitivity}"
        sentences.append(f"The threshold was set on those for a sensitivity of {level}{limit}.")
    elif built.threshold is not None:
        sentences.append(
            "A sample was called positive if its probability exceeded the share of positives in "
            "the training data."
        )
    elif outcome == "survival":
        sentences.append("Risk groups were cut at the tertiles of those values.")
    return sentences


def performance(results: StudyResults) -> list[str]:
    found = Performance(results)
    return [
        *_splits(found),
        *_lists(found),
        *_measures(found),
        *layers.gains(found),
        *_validation(found),
        *_shortlist_validation(results),
    ]


def _splits(found: Performance) -> list[str]:
    cohort, repetitions = found.cohort, found.results.summary.repetitions
    if not found.get(PANEL):
        why = f", since a {found.few} is too small" * bool(repetitions and found.is_too_small)
        return [f"Performance was not estimated by resampling{why}."]
    units = f"{independent_noun(cohort)}s"
    strata = f", stratified by {_STRATA[cohort.outcome]}" if cohort.outcome in _STRATA else ""
    cap = ", or 4,000 of its samples" * (0.8 * cohort.n_samples > _MOST_TRAINING_ROWS)
    itself = WHOLE_PROFILE if found.is_whole_profile else None
    controls = [name for one, name in _CONTROLS.items() if one != itself and found.get(one)]
    design = (
        f"Performance was estimated in {counted(repetitions, 'random split')} of the {units} into "
        f"80% for training and 20% for testing{strata}. Preprocessing, selection, fitting and "
        f"calibration were repeated on each training part{cap}."
    )
    if cohorts := found.panel.held_out_cohorts:
        smallest = min(one.n_samples for one in cohort.cohorts.values())
        is_capped = cohort.n_samples - smallest > _MOST_TRAINING_ROWS
        design = (
            f"Performance was estimated by leaving out each of the {len(cohorts)} cohorts in turn. "
            "Selection, fitting and calibration were repeated on the others"
            f"{', or 4,000 of their samples' * is_capped}. The held-out cohort was normalised and "
            "standardised on its own values, without its outcomes, and a feature that it lacked "
            "counted as average."
        )
    sentences = [
        design,
        f"Discrimination was measured by {_DISCRIMINATION[cohort.outcome]}"
        f"{f', and compared with that of {joined(controls)}' * bool(controls)}.",
    ]
    sizes = [f"{size}" for method, size in SIZED.items() if size != "all" and found.get(method)]
    if len(sizes) > 1:
        sentences.append(f"Panels of {joined(sizes)} features were measured in the same way.")
    if cohorts:
        return [*sentences, *_over_cohorts(found)]
    if repetitions > 1:
        sentences.append(
            "The 95% confidence intervals allowed for the overlap of the splits (Nadeau and "
            f"Bengio, 2003), with the overlap term multiplied by 1 + 4(1 − {found.metric}), up to "
            "1.8."
        )
    if found.get(GAIN):
        sentences.append(
            "The gain over the covariates was the difference, within each split, between models "
            "of the covariates with and without the panel's score."
        )
    if found.panel.within_clouds:
        sentences.append(
            f"In the splits whose training samples fell into clouds ("
            f"{percent(found.panel.within_clouds)}), models were fitted within the clouds, with a "
            f"penalty on the score's shift between them, and the {found.metric} compared only "
            "samples of one cloud."
        )
        sentences += [
            f"That did not apply to the clouds of {cloud_sizes(found.results, split)}."
            for split in found.crossed_splits
        ]
    return sentences


def _over_cohorts(found: Performance) -> list[str]:
    sentences = {
        "We report the unweighted mean over the held-out cohorts. Its 95% confidence interval took "
        "the cohorts as the units, with a t quantile, and allowed for their shared training data; "
        "a usual spread between cohorts counted as one more cohort.": True,
        "The gain over the covariates was the difference, within each held-out cohort, between "
        "models of the covariates with and without the panel's score.": found.get(GAIN),
        f"Where a held-out cohort fell into clouds, the {found.metric} compared only samples of "
        "one cloud.": found.panel.within_clouds,
        "Models were also trained on each cohort alone, and tested on each of the others.": len(
            found.results.table("transfer")
        ),
    }
    return [text for text, applies in sentences.items() if applies]


def _lists(found: Performance) -> list[str]:
    labels = [one.method for one in found.results.summary.methods]
    rows = found.metrics[found.metrics["method"].isin(labels)]
    if rows.empty:
        return []
    models = [f"a {name}" for key, name in MODELS.items() if key in set(rows["model"])]
    return [
        f"Each selection method was also rerun in every {fit_noun(found.cohort)}, and its list "
        f"tested with {joined(models)}; an empty list was scored 0.5."
    ]


def _measures(found: Performance) -> list[str]:
    stated, metrics = found.panel.stated.prevalence, set(found.metrics["metric"])
    share = f"a prevalence of {percent(stated)}" if stated else "each cohort's own prevalence"
    measures = [name for metric, name in _MEASURES.items() if metric in metrics]
    sentences = {
        f"We also computed {joined(measures)}.": measures,
        f"Predictive values and net benefit (Vickers and Elkin, 2006) refer to {share}.": (
            found.table("curves")["curve"].eq("decision").any()
        ),
        "The score's proportional hazards were checked with Schoenfeld residuals (Grambsch and "
        "Therneau, 1994).": found.panel.proportional_hazards,
    }
    return [text for text, applies in sentences.items() if applies]


def _validation(found: Performance) -> list[str]:
    if not found.get(PANEL, cohort="validation"):
        return ["The panel was not validated in an independent cohort."]
    cohorts = found.results.table("validation").reindex(columns=["cohort_name", "n_samples"])
    sizes = [
        f"{size:,} samples" + (f" ({name})" if isinstance(name, str) else "")
        for name, size in cohorts.drop_duplicates().itertuples(index=False)
    ]
    which = "a validation cohort" if len(sizes) == 1 else "validation cohorts"
    sentences = [
        f"The final panel, fitted on all samples, was applied without refitting to {which} of "
        f"{joined(sizes)}, with 95% intervals from 1,000 bootstrap samples of the subjects."
    ]
    if found.panel.restandardised:
        names = [name for name, one in found.panel.validation.items() if one.restandardised]
        own = f"The validation data{f' of {quoted(names)}' * (len(sizes) > 1)}"
        sentences.append(f"{own} were standardised on their own values, without their outcomes.")
    return sentences


def _shortlist_validation(results: StudyResults) -> list[str]:
    if not (names := list(validations(results))):
        return []
    where = f"each of {joined(names)}" if len(names) > 1 else names[0]
    return [
        f"The shortlisted features were also tested in {where}, which was preprocessed alone. One "
        "counted as replicated there if it had the same direction and passed the "
        f"Benjamini-Hochberg procedure over the shortlist, at {percent(results.summary.fdr)}."
    ]
