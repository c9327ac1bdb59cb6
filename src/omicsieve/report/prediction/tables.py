"""The tables of the prediction section."""

from collections.abc import Iterator

import pandas as pd

from omicsieve.predict.decision import RISK_GROUPS
from omicsieve.predict.names import GAIN, PANEL, WITH_COVARIATES
from omicsieve.report.listings import listing
from omicsieve.report.performance import Performance, with_interval
from omicsieve.report.table import Table, make_table
from omicsieve.report.wording import MODELS, capitalised, class_name, counted, fit_noun, percent

_MOST_TERMS, _MOST_COLUMNS = 20, 4
_METRICS = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "average_precision": "Average precision",
    "error": "Error rate",
    "balanced_accuracy": "Balanced accuracy",
    "brier": "Brier score",
    "calibration_slope": "Calibration slope",
    "r2": "R²",
    "rmse": "RMSE",
}


def metrics(found: Performance) -> Iterator[Table]:
    """Many validation cohorts go on in further tables, so that each fits on paper."""
    names = {"auc": capitalised(found.metric), **_METRICS}
    columns, unit = {}, found.results.outcome_unit
    for (cohort, method), title in found.series.items():
        rows = {name: found.get(method, metric, cohort) for metric, name in names.items()}
        for row in found.rows(cohort, method, "time_auc").itertuples():
            if row.time in found.panel.times:
                rows[f"AUC at {row.time:g} {unit}" if unit else f"AUC at time {row.time:g}"] = row
        if method == PANEL:
            rows[f"Gain in {found.metric} over the covariates"] = found.get(GAIN, cohort=cohort)
        columns[title] = {
            name: with_interval(row, ".3g" if row.metric == "rmse" else "z.2f")
            for name, row in rows.items()
            if row
        }
    order = list(dict.fromkeys(name for own in columns.values() for name in own))
    frame = pd.DataFrame(columns, index=order)
    notes = ["Ranges are 95% intervals."] if found.metrics["ci_low"].notna().any() else []
    if found.panel.held_out_cohorts:
        notes.append("The study's own measures are means over its held-out cohorts.")
    if found.panel.threshold is not None:
        stated = found.panel.stated.prevalence
        share = f"a prevalence of {percent(stated)}" if stated else "each cohort's own prevalence"
        notes.append(f"Predictive values and precision are for {share}.")
        notes.append("A calibration slope under 1 means that the probabilities are too extreme.")
        notes.append("The Brier score is the squared error of the probabilities; 0 is perfect.")
    if found.cohort.outcome == "multiclass":
        notes.append(
            "The Brier score is half the squared error of the probabilities, summed over the "
            "classes, so it runs from 0, which is perfect, to 1. scikit-learn's is twice as large."
        )
    for start in range(0, len(columns), _MOST_COLUMNS):
        part = frame.iloc[:, start : start + _MOST_COLUMNS].reset_index(names="Measure")
        if start:
            yield make_table(f"metrics-{start}", "Performance, continued", part)
        else:
            yield make_table("metrics", "Performance on unseen samples", part, " ".join(notes))


def risk_groups(found: Performance) -> Table:
    parts = {found.sources[str(key)]: own for key, own in found.table("curves").groupby("cohort")}
    if found.panel.held_out_cohorts:
        parts.pop(found.sources["held_out"], None)
        if found.results.has_one_outcome_unit:
            each = found.of_held_out("curves").groupby("cohort_name")
            parts = {found.results.short(str(name)): own for name, own in each} | parts
    rows = []
    for title, curves in parts.items():
        for label in RISK_GROUPS:
            own = curves[(curves["method"] == PANEL) & (curves["label"] == label)]
            steps = own[own["curve"] == "risk_groups"].rename(columns={"y": "value"})
            for point in own[own["curve"] == "predicted_survival"].itertuples():
                is_followed = point.x <= steps["x"].max() or steps["value"].iloc[-1] == 0
                seen = with_interval(steps[steps["x"] <= point.x].iloc[-1]) if is_followed else ""
                size = int(steps["n"].max())
                rows.append((title, label, size, f"{point.x:g}", f"{point.y:.2f}", seen))
    headers = [
        "Samples",
        "Risk group",
        "Size",
        found.results.outcome_axis,
        "Predicted survival",
        "Observed survival",
    ]
    note = "Predicted and observed agree if the chances are calibrated. Intervals are 95%."
    return make_table(
        "risk-groups", "Survival by risk group", pd.DataFrame(rows, columns=headers), note
    )


def members(found: Performance) -> pd.DataFrame:
    """Return the formula. Of a panel of 0.1.0, only the names are stored in the tables."""
    if len(formula := found.formula()):
        return formula
    features = found.panel.features
    symbols = [found.results.symbols.get(feature, "") for feature in features]
    return pd.DataFrame({"feature": features, "symbol": symbols}).reindex(columns=formula.columns)


def panel(found: Performance) -> Table:
    table = members(found)
    is_feature = table["term"] != "intercept"
    links = listing(found.results, "formula", table, "feature standing").set_axis(table.index)
    frame = links.where(is_feature, axis=0).fillna({"Feature": table["feature"]})
    frame["Class"] = table["label"].map(class_name, na_action="ignore")
    frame["Weight"] = table["weight"].map("{:.4g}".format, na_action="ignore")
    frame["Weight per SD"] = table["weight"] * table["sd"]
    frame["Mean"], frame["SD"] = table["mean"], table["sd"]
    if found.cohort.cohorts:  # Its values are standard scores already.
        frame = frame.drop(columns=["Weight per SD", "Mean", "SD"])
    note = (
        "Features are chosen to predict together, so being here guarantees nothing about one of "
        "them. The workbook also has the limits within which each value is held."
    )
    note = "" if found.panel.size is None else note
    title = "The whole profile" if found.is_whole_profile else "The panel"
    return make_table("panel", title, frame, note, max_bytes=200_000)


def joint(found: Performance) -> Table:
    table = found.formula(WITH_COVARIATES)
    frame = pd.DataFrame({"Term": table["feature"], "Class": table["label"].map(class_name)})
    frame["Weight"] = table["weight"].map("{:.4g}".format)
    frame["If missing"] = table["fill"]
    note = "A term in brackets is 1 where it is true, and otherwise 0."
    return make_table("joint", "The panel with the covariates", frame, note)


def formula_text(found: Performance) -> list[str]:
    table = found.formula()
    if table.empty:
        return []
    score = {
        "binary": f"the log odds of {found.positive}" if found.cohort.classes else "",
        "multiclass": "each class's score, whose softmax is its probability,",
        "survival": "the log relative hazard",
        "continuous": "the predicted outcome",
    }[found.cohort.outcome]
    text = [f"Its formula: {score} is {_total(found, table)}. Each value is {found.panel.unit}."]
    if found.cohort.cohorts:
        text.append(
            "The workbook's sheet “panel_in_cohort” has the same formula in each cohort's own unit."
        )
    if found.results.layers:
        text.append(
            "That is for a sample with all of the panel's layers. For one that lacks some, "
            "panel.json has another formula, which may use other features."
        )
    if found.panel.size_factor:
        own = "layers[name]." * bool(found.results.layers)
        text.append(
            f"A sample's size factor is {found.panel.size_factor}. So an assay of the panel must "
            "measure those features too. panel.json lists them with their levels under "
            f"“reference”, and in Python the panel's “{own}size_factors” gives each sample's."
        )
    if len(both := found.formula(WITH_COVARIATES)):
        text.append(
            f"With the covariates, {score} is {_total(found, both)}. The panel score is the sum in "
            "the panel's own formula. This is the model whose gain is reported, and “omicsieve "
            "predict” does not apply it."
        )
    return text


def _total(found: Performance, table: pd.DataFrame) -> str:
    intercept, *terms = table.head(_MOST_TERMS + 2).itertuples()
    if len(terms) > _MOST_TERMS or found.cohort.outcome == "multiclass":
        return "the intercept plus each weight times its value, from the table below"
    return f"{intercept.weight:z.4g}".replace("-", "−") + "".join(
        f" {'−' if row.weight < 0 else '+'} {abs(row.weight):.4g} × "
        + (found.results.label(row.feature) if row.term == "feature" else row.feature)
        for row in terms
    )


def lists(found: Performance) -> Table:
    table = found.lists
    columns = {
        "List": table["list"],
        "Model": table["model"].map(MODELS),
        capitalised(found.metric): list(map(with_interval, table.itertuples())),
        "Features": table["n_features"].map("{:,.0f}".format, na_action="ignore"),
        "Empty": table["n_empty"],
    }
    note = (
        f"Means over {counted(found.results.summary.repetitions, fit_noun(found.cohort))}. Empty "
        "counts those that selected nothing."
    ) + " Ranges are 95% intervals." * any(table["ci_low"].notna())
    return make_table("performance", "Each list beside the controls", pd.DataFrame(columns), note)
