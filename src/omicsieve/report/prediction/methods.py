"""The sentences on prediction in a manuscript's methods, and what they cite."""

from omicsieve.predict.names import COVARIATES, GAIN, PANEL
from omicsieve.report.performance import Performance
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import MODELS, counted, joined, percent, sentence

REFERENCES = {
    "Grambsch and Therneau, 1994": "Grambsch PM, Therneau TM (1994). Proportional hazards tests "
    "and diagnostics based on weighted residuals. Biometrika 81, 515–526.",
    "Nadeau and Bengio, 2003": "Nadeau C, Bengio Y (2003). Inference for the generalization "
    "error. Machine Learning 52, 239–281.",
    "Paul et al., 2008": "Paul D, Bair E, Hastie T, Tibshirani R (2008). “Preconditioning” for "
    "feature selection and regression in high-dimensional problems. Annals of Statistics 36, "
    "1595–1618.",
    "Uno et al., 2007": "Uno H, Cai T, Tian L, Wei LJ (2007). Evaluating prediction rules for "
    "t-year survivors with censored regression models. Journal of the American Statistical "
    "Association 102, 527–537.",
    "Vickers and Elkin, 2006": "Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel "
    "method for evaluating prediction models. Medical Decision Making 26, 565–574.",
}
_CONTROLS = {
    "random_panel": "a random panel of the same size",
    "random": "a random list of the same size",
    COVARIATES: "the covariates alone",
}
_LINKS = {
    "binary": "logistic regression",
    "multiclass": "multinomial regression",
    "survival": "Cox regression",
    "continuous": "linear regression",
}


def prediction_sentences(results: StudyResults) -> list[str]:
    found = Performance(results)
    sentences = [*_model(found), *_splits(found), *_measures(found)]
    if found.get(PANEL, cohort="validation"):
        own = ", which was standardised on its own values," * found.panel.restandardised
        sentences.append(
            f"The frozen panel was then scored on a validation cohort{own} with intervals from "
            "1,000 bootstrap samples of its subjects."
        )
    return sentences


def _model(found: Performance) -> list[str]:
    panel = found.panel
    if panel.size is None:
        return [f"The panel was built by this rule: {sentence(panel.rule)}"]
    adjusted = ", adjusted for the covariates," * bool(found.cohort.covariates)
    target = "Prentice-Wilcoxon scores" if found.cohort.outcome == "survival" else "the outcome"
    sentences = [
        f"A model on all features{adjusted} blended three ridge regressions and an elastic net "
        f"of {target}, which were weighed and averaged over five inner folds."
    ]
    if not found.is_whole_profile:
        sentences.append(
            f"A panel of {counted(len(panel.features), 'feature')} was chosen by ridge-penalised "
            "forward selection toward that model's score (after Paul et al., 2008)."
        )
    sentences.append(
        f"Scores were calibrated by {_LINKS[found.cohort.outcome]} on the inner folds."
    )
    if panel.stated.sensitivity:
        level = percent(panel.stated.sensitivity)
        limit = found.supported_sensitivity and f", though {found.supported_sensitivity}"
        sentences.append(f"The threshold was set there too, for a sensitivity of {level}{limit}.")
    elif panel.threshold is not None:
        sentences.append("The threshold was the share of cases in training.")
    elif found.cohort.outcome == "survival":
        sentences.append("Risk groups were cut at the tertiles of those folds' scores.")
    return sentences


def _splits(found: Performance) -> list[str]:
    if (table := found.lists).empty:
        return []
    models = [f"a {name}" for key, name in MODELS.items() if key in set(table["model"])]
    names = _CONTROLS | {"all": found.all_features}
    controls = [name for key, name in names.items() if key in set(table["method"])]
    by_subject = "" if found.cohort.n_subjects is None else " of the subjects"
    sentences = [
        "Preprocessing, selection and these steps were repeated on the training part of "
        f"{counted(found.results.summary.repetitions, 'random 80/20 split')}{by_subject}, and the "
        f"held-out {found.metric} of {joined(models)} was compared with that of "
        f"{joined(controls)}. A split that selected nothing was scored 0.5."
    ]
    if table["ci_low"].notna().any():
        sentences.append(
            "The 95% intervals allow for the overlap of the splits (Nadeau and Bengio, 2003), "
            f"with the overlap term multiplied by 1 + 4(1 − {found.metric}), up to 1.8."
        )
    if found.get(GAIN):
        sentences.append("The gain over the covariates was the difference within each split.")
    if found.panel.within_clouds:
        sentences.append(
            "Where the training samples fell into separate clouds, models were fitted within the "
            "clouds, with a penalty on the score's shift between them at a given outcome, and the "
            f"{found.metric} compared only samples of one cloud."
        )
    return sentences


def _measures(found: Performance) -> list[str]:
    stated = found.panel.stated.prevalence
    share = f"a prevalence of {percent(stated)}" if stated else "the cohort's prevalence"
    sentences = {
        f"Predictive values and net benefit (Vickers and Elkin, 2006) are for {share}.": (
            found.table("curves")["curve"].eq("decision").any()
        ),
        "The time-dependent AUC was weighted for censoring (Uno et al., 2007).": (
            found.metrics["metric"].eq("time_auc").any()
        ),
        "Proportional hazards were checked by Schoenfeld residuals (Grambsch and Therneau, "
        "1994).": found.panel.proportional_hazards,
    }
    return [text for text, applies in sentences.items() if applies]
