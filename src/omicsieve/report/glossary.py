"""The one name, meaning and number format of each quantity, for page, workbook and terminal."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from omicsieve.core.layer_names import layer_and_feature
from omicsieve.core.terms import Scale
from omicsieve.report.number_formats import (
    chance,
    p_value,
    q_value,
    share,
    three_digits,
    two_decimals,
    whole,
)
from omicsieve.report.wording import class_name, independent_noun, joined, layers_of, metric_name
from omicsieve.study.summary import CohortSummary


class Term(NamedTuple):
    name: str
    meaning: str
    format: Callable[[Any], str] = str

    def text(self, value: Any) -> str:
        return "" if pd.isna(value) else self.format(value)

    def texts(self, values: Iterable[Any]) -> list[str]:
        return list(map(self.text, values))


def _yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"


def _bounds(prefix: str, of: str, format: Callable[[float], str]) -> dict[str, Term]:
    return {
        f"{prefix}_{end}": Term(
            f"95% {end}", f"The {side} end of the 95% interval of {of}.", format
        )
        for end, side in (("low", "lower"), ("high", "upper"))
    }


def _q_value(name: str, passing: str) -> Term:
    return Term(name, f"The smallest false discovery rate at which {passing}.", q_value)


# By stored column, or by "table.column" where a column means something else in one table.
_TERMS = {
    "feature": Term("Feature", "The feature, as the input names it."),
    "layer": Term("Layer", "The layer that it belongs to, or was measured in."),
    "groups.layer": Term("Lead's layer", "The layer of the lead."),
    "modules.layer": Term("Lead's layer", "The layer of the lead."),
    "layers": Term("Layers", "The layer of each member, in the same order."),
    "stand_in_layers": Term("Stand-ins' layers", "The layer of each stand-in, in the same order."),
    "layers.method": Term(
        "Model",
        "All features of the layer alone, of all layers (with_layer) or of the others "
        "(without_layer). The gain is the difference of the last two.",
    ),
    "layers.cohort": Term("Samples", "“held_out” for splits of this study, or “validation”."),
    "with_covariates": Term("With covariates", "Whether the model includes them.", _yes_or_no),
    "symbol": Term("Name", "Its gene symbol or readable name, where one is known."),
    "rank": Term("Rank", "Its place on the shortlist, by p-value.", whole),
    "direction": Term("Direction", "Which way it goes with the outcome."),
    "contrast": Term("Comparison", "What the effect compares."),
    "evidence": Term(
        "Evidence",
        "“associated” means linked to the outcome, and “needed” that it also adds to all other "
        "features together.",
    ),
    "replication_chance": Term(
        "Chance to replicate",
        "The chance of the same direction and p < 0.05 in a new cohort of this size and kind.",
        chance,
    ),
    "stand_ins": Term(
        "Stand-ins", "Features that follow it closely, and could be measured instead."
    ),
    "needs_outliers": Term(
        "Rests on outliers", "It fails without the outlying samples.", _yes_or_no
    ),
    "explained_by": Term("May only follow", "A column of the sample sheet that could explain it."),
    "from_prior": Term(
        "From a prior",
        "The data give no finite hazard ratio, so its size comes from a prior: do not quote it.",
        _yes_or_no,
    ),
    "test": Term("Test", "The test that ran."),
    "statistic": Term("Statistic", "The partial correlation, on the scale of z.", three_digits),
    "p_value": Term("p-value", "The p-value, before any allowance for the many tests.", p_value),
    "within_p_value": Term("p-value within clouds", "The same within clouds of samples.", p_value),
    "q_value": _q_value("q-value", "it passes"),
    "marginal.q_value": _q_value("q-value alone", "the feature passes when tested alone"),
    "shortlist.q_value": _q_value("Shortlist q-value", "it is listed"),
    "selection.q_value": _q_value("Selection q-value", "the method selects it; 1 if none does"),
    "groups.q_value": _q_value("Group q-value", "the group is selected"),
    "modules.q_value": _q_value("Module q-value", "the module passes"),
    "enrichment.q_value": _q_value("Set q-value", "the gene set passes"),
    "cox.q_value": _q_value("Cox q-value", "the feature passes in a Cox model of its own"),
    "guarantee": Term("Guarantee", "What the list promises about its false discoveries."),
    "method": Term("Method", "The method, or the model or control that was measured."),
    "selected": Term(
        "Selected", "Whether the method lists it. This is not the shortlist.", _yes_or_no
    ),
    "score": Term("Score", "The method's measure of importance.", three_digits),
    "frequency": Term("Frequency", "The share of splits in which the method selects it.", share),
    "group": Term("Group", "Its group of correlated features."),
    "group_frequency": Term("Group frequency", "The same for it or any near copy.", share),
    "resolution": Term("Resolution", "How closely members correlate; “combined” is the list."),
    "features": Term("Members", "The features that it holds, or that lead a gene set."),
    "lead_feature": Term("Lead", "The member that stands for it best."),
    "lead_symbol": Term("Lead's name", "The lead's gene symbol or readable name."),
    "lead_guarantee": Term("Lead's guarantee", "What the choice of the lead promises."),
    "module": Term("Module", "A set of features that rise and fall together."),
    "name": Term("Resembles", "The gene set that the module overlaps most."),
    "share": Term("Share", "Its part of what all modules explain of the outcome.", share),
    "hazard_ratio": Term("Hazard ratio", "Per standard deviation of the feature.", two_decimals),
    "descriptive": Term("Descriptive", "It was tested on the samples that chose it.", _yes_or_no),
    "analysis": Term("Analysis", "Along the ranking of all features, or within a method's list."),
    "library": Term("Library", "The collection that the gene set is from."),
    "gene_set": Term("Gene set", "The gene set's name."),
    "set_size": Term("Size", "How many of the set's features were tested.", whole),
    "overlap": Term("Overlap", "How many of them lead the ranking, or are in the list.", whole),
    "enrichment.effect": Term(
        "Effect",
        "Along the ranking, the set's shift in z. In a list, its overlap over that expected.",
        two_decimals,
    ),
    "scenario": Term("Scenario", "The kind of outcome that was simulated on this matrix."),
    "runs": Term("Runs", "How many outcomes were simulated.", whole),
    "fdr": Term("False discovery rate", "The mean share of a list that was false.", share),
    "fdr_standard_error": Term("Standard error", "That of the false discovery rate.", share),
    "lists": Term("Runs with a list", "How many runs selected anything.", whole),
    "false_share": Term("False share of those", "The false share in those runs alone.", share),
    "power": Term("Power", "The share of the true features that was found.", share),
    "verdict": Term("Verdict", "Whether the false discovery rate held on this matrix."),
    "sample": Term("Sample", "The sample, as the input names it."),
    "outcome": Term("Outcome", "The sample's class, value or event."),
    "cloud": Term("Cloud", "The separate cloud of samples, such as a hidden batch, that it is in."),
    "position": Term("Position", "Its place along the main split between clouds.", two_decimals),
    "distance": Term(
        "Distance", "Times as far as usual from the others of its kind.", two_decimals
    ),
    "outlier": Term("Outlier", "Whether it lies far from the rest.", _yes_or_no),
    "loadings": Term("Loadings", "The members' correlations with the module."),
    "modules.effect": Term("Effect", "The standardised effect of its score.", two_decimals),
    "row": Term("Row", "The row of its pixel.", whole),
    "column": Term("Column", "The column of its pixel.", whole),
    "classes": Term("Classes", "The classes for which the method lists it."),
    "shares_pixel_with": Term("Shares its pixel with", "The network cannot tell these apart."),
    "term": Term("Term", "The intercept, a feature, the panel's score or a covariate."),
    "label": Term("Class", "The class whose sum the term belongs to."),
    "weight": Term("Weight", "What the preprocessed value is multiplied by.", three_digits),
    "mean": Term("Mean", "The value's mean in this study.", three_digits),
    "sd": Term("SD", "The value's standard deviation in this study.", three_digits),
    "low": Term("Lowest", "A lower value is first raised to this.", three_digits),
    "high": Term("Highest", "A higher value is first lowered to this.", three_digits),
    "fill": Term("Fill", "What a missing value is replaced by.", three_digits),
    "performance.cohort": Term(
        "Samples", "“held_out” for splits of this study, or the validation cohort."
    ),
    "performance.method": Term(
        "Features",
        "The panel, a panel of another size, the whole profile, a method's list, or a control: "
        "random features, the covariates alone, or “all” screened features.",
    ),
    "model": Term("Model", "A linear model, a random forest or a neural network (dnn)."),
    "n_features": Term("Size", "How many features the model uses, on average.", three_digits),
    "metric": Term(
        "Measure",
        "AUC and concordance are 0.5 by chance and 1 at best. ppv and npv are the predictive "
        "values, time_auc is the AUC at a time, brier and rmse are errors, and r2 is R².",
    ),
    "time": Term("Time", "The time that the measure is for.", three_digits),
    "value": Term("Value", "The measure's value.", two_decimals),
    "n_samples": Term("Samples", "How many samples it rests on.", whole),
    "observed": Term("Observed", "The sample's class, or whether its event was seen."),
    "observed_value": Term("Observed value", "Its time, or its continuous outcome.", three_digits),
    "predictions.score": Term(
        "Score",
        "The panel's probability, log relative hazard or predicted value, in the first split that "
        "held the sample out.",
        three_digits,
    ),
    "predicted": Term("Predicted", "The class that the panel calls."),
    "risk_group": Term("Risk group", "The third of the training scores that its score falls in."),
    "probabilities": Term("Probabilities", "The panel's probability of each class."),
    "whole_profile_score": Term("Whole profile's score", "That of all features.", three_digits),
    "mean_score": Term(
        "Mean score", "The mean over its splits. An AUC from it flatters the panel.", three_digits
    ),
    "n_splits": Term("Splits", "How many splits held the sample out.", whole),
    "cohort": Term("Cohort", "The cohort that it is from."),
    "held_out_cohort": Term("Held-out cohort", "The cohort that the model was built without."),
    "cohort_name": Term("Cohort", "The one cohort that the row is about, if any."),
    "unit": Term("Unit", "What the value is that the weight multiplies."),
    "trained_on": Term("Trained on", "The one cohort that the model was built on."),
    "tested_on": Term("Tested on", "The cohort that it was tested on."),
    "shortlist_validation.replicated": Term(
        "Replicated", "It passes in this validation cohort, in the same direction.", _yes_or_no
    ),
    "shortlist_validation.q_value": _q_value("Validation q-value", "it passes in this cohort"),
    "n_cohorts": Term("Cohorts", "How many cohorts measured the feature.", whole),
    "standard_error": Term("Standard error", "That of the effect.", two_decimals),
    "random_effect": Term(
        "Mean over cohorts", "The random-effects mean of the cohorts' effects.", two_decimals
    ),
    **_bounds("random", "the mean over cohorts", two_decimals),
    "random_p_value": Term("p-value over cohorts", "That of the mean over cohorts.", p_value),
    "between_variance": Term("τ²", "The variance of the cohorts' true effects.", three_digits),
    "heterogeneity": Term(
        "I²", "How much the cohorts disagree beyond chance, from 0 to 100%.", share
    ),
    "replicated": Term(
        "Across cohorts", "“replicated” if it holds in at least two, in one direction.", _yes_or_no
    ),
    "replicated_p_value": Term(
        "Replication p-value", "For holding in two cohorts or more, with one sign.", p_value
    ),
    "replicated_q_value": _q_value("Replication q-value", "it holds in two cohorts or more"),
}
_WITH_COHORTS = {
    "frequency": Term(
        "Frequency", "The share of leave-one-cohort-out fits in which the method selects it.", share
    ),
    "cloud": Term("Cloud", "Its separate cloud of samples. The numbers restart in each cohort."),
    "performance.cohort": Term(
        "Samples", "“held_out” for this study's cohorts, each left out in turn, or “validation”."
    ),
    "predictions.score": Term(
        "Score",
        "The panel's probability, log relative hazard or predicted value. Each cohort is scored by "
        "another model, so compare scores only within one.",
        three_digits,
    ),
}
UNCLEAR = "No clear direction"
_DAMPED = "Damped log2 difference"
_DIFFERENCES = {
    "as_is": ("Difference", "in the matrix's own units: a log2 fold change, if those are log2"),
    "methylation": ("M-value change", "in M-values, the log2 odds of methylation"),
    "counts": (
        "Damped log2 fold change",
        "close to the log2 fold change above 20 reads, but smaller at low counts",
    ),
    "single_cell": (_DAMPED, "in log2(count + 1). Zeros make it far smaller than a fold change"),
    "proportions": (_DAMPED, "in a damped log2. Zeros make it far smaller than a fold change"),
}
_IN_LAYER = {
    "Difference": "in the matrix's own units",
    "M-value change": "a change in M-values",
    "log2 fold change": "a log2 fold change",
    "Damped log2 fold change": "a damped log2 fold change, which is smaller at low counts",
    _DAMPED: "a damped log2 difference, which can be far smaller than a fold change",
}
_MOST_NAMED = 3


def _difference_words(cohort: CohortSummary) -> tuple[str, str]:
    """Only a plain log gives a fold change. One that stays finite at zero shrinks it."""
    if not (layers := layers_of(cohort)):
        each = [cohort.processing, *(one.processing for one in cohort.cohorts.values())]
        return _on_scale(cohort.scale, any(one and one.offset for one in each))
    holders: dict[tuple[str, str], list[str]] = {}
    for name, one in cohort.layers.items():
        holders.setdefault(_on_scale(one.scale, bool(one.processing.offset)), []).append(name)
    if [layers] == list(holders.values()):
        return next(iter(holders))
    units = (f"For {joined(own)}, it is {_IN_LAYER[words[0]]}" for words, own in holders.items())
    return "Difference", ". ".join(["in its layer's unit", *units])


def _on_scale(scale: Scale | None, has_offset: bool) -> tuple[str, str]:
    if scale == "intensities" and has_offset:
        return _DAMPED, "in a damped log2. Near the background, it is smaller than a fold change"
    return _DIFFERENCES.get(scale or "", ("log2 fold change", "in log2 units"))


def is_damped(cohort: CohortSummary) -> bool:
    return _difference_words(cohort)[0].startswith("Damped")


class Glossary:
    """`change` is the effect in the unit that readers see. `with_changes` adds its columns."""

    def __init__(self, cohort: CohortSummary, marginal: pd.DataFrame, clouds: str = "") -> None:
        """`clouds` names those that the tests allow for."""
        self.cohort, self.metric = cohort, metric_name(cohort)
        self.is_ratio = cohort.outcome == "survival"
        # Cohorts are compared in standard deviations, the one unit that they surely share.
        self.has_differences = bool(marginal["difference"].notna().any()) and not cohort.cohorts
        self.lacks_unit = bool(cohort.cohorts) and cohort.scale == "as_is"
        """Whether the cohorts' values may be in different units."""
        self._opposed = marginal[marginal["effect"] * marginal["difference"] < 0]
        allowed = [*cohort.covariates, *filter(None, [clouds])]
        self._adjusted = f", adjusted for {joined(allowed, _MOST_NAMED)}" * bool(allowed)
        # A matrix's own units may be of any size.
        largest = marginal["difference"].abs().max()
        if layers_of(cohort):
            layers = [layer_and_feature(name)[0] for name in marginal["feature"]]
            largest = marginal["difference"].abs().groupby(np.array(layers)).max().min()
        self._style = three_digits if largest < 0.3 else two_decimals
        self.sides = ("the rest", "its class")
        if len(cohort.classes) == 2 and not self.is_ratio:
            control, case = map(class_name, cohort.classes)
            self.sides = (control, case)
        self._terms = _TERMS | self._effect_terms() | self._class_terms()
        if cohort.cohorts:
            self._terms |= _WITH_COHORTS

    def term(self, column: str, table: str = "") -> Term:
        """Raises KeyError for a column that has no entry."""
        return self._terms.get(f"{table}.{column}") or self._terms[column]

    def with_changes(self, table: pd.DataFrame) -> pd.DataFrame:
        """Add `change` and `expected`, with `_low` and `_high` where the table has intervals."""
        sources = {
            "change": "effect",
            "change_low": "ci_low",
            "change_high": "ci_high",
            "expected": "shrunk_effect",
            "expected_low": "shrunk_low",
            "expected_high": "shrunk_high",
        }
        sizes = pd.DataFrame({new: table[old] for new, old in sources.items() if old in table})
        if self.is_ratio:
            sizes = np.exp(sizes)
        elif self.has_differences and "difference" in table:
            sizes["expected"] *= table["difference"] / table["effect"]
            sizes[["change", "change_low", "change_high"]] = table.filter(regex="^difference")
        elif self.has_differences:
            sizes = sizes.mul(table["shrunk_difference"] / table["shrunk_effect"], axis=0)
        if self.has_differences:
            sizes.loc[self.is_opposed(table)] = np.nan
        return table.assign(**sizes)

    def is_opposed(self, table: pd.DataFrame) -> pd.Series:
        """Find the features whose observed values go against the effect, which counts gaps too.

        Their difference would contradict their direction, so it is not shown.
        """
        return table["feature"].isin(self._opposed["feature"])

    def with_intervals(self, table: pd.DataFrame, column: str) -> list[str]:
        """Write `change` or `expected` as "0.67 (0.57 to 0.79)"."""
        parts = (self.term(column).texts(table[column + end]) for end in ("", "_low", "_high"))
        return [f"{a} ({b} to {c})" if b and c else a for a, b, c in zip(*parts, strict=True)]

    @property
    def change_axis(self) -> str:
        if self.is_ratio:
            return "Hazard ratio per standard deviation"
        if not self.has_differences:
            return f"{self.term('change').name} (standard deviations)"
        return self.term("change").name + " (the matrix's units)" * (self.cohort.scale == "as_is")

    @property
    def directions(self) -> tuple[str, str]:
        """Say what a positive and a negative effect mean."""
        return {
            "survival": ("Higher risk if high", "Lower risk if high"),
            "continuous": ("Rises with outcome", "Falls with outcome"),
        }.get(self.cohort.outcome, (f"Higher in {self.sides[1]}", f"Lower in {self.sides[1]}"))

    def direction_words(self, table: pd.DataFrame) -> pd.Series:
        """Put each row's `effect` and `contrast` in words. Without an effect, there are none."""
        higher, lower = self.directions
        if len(self.cohort.classes) > 2:
            names = self._compared_classes(table)
            higher, lower = "Higher in " + names, "Lower in " + names
        words = pd.Series("", table.index, dtype=object)
        words = words.mask(table["effect"] > 0, higher).mask(table["effect"] <= 0, lower)
        if self.has_differences and "feature" in table:
            return words.mask(self.is_opposed(table), table["feature"].map(self._detection_words()))
        return words

    def _compared_classes(self, table: pd.DataFrame) -> pd.Series:
        if len(self.cohort.classes) <= 2:
            return pd.Series(self.sides[1], table.index, dtype=object)
        classes = table["contrast"].fillna("").astype(str).str.removesuffix(" vs rest")
        return classes.map(class_name).astype(object)

    def _detection_words(self) -> dict[str, str]:
        """Where the gaps outweigh the observed values, the direction is that of detection."""
        names = self._compared_classes(self._opposed)
        return {
            row.feature: f"Detected {'more' if row.effect > 0 else 'less'} in {name} "
            f"({share(row.class_detected)} vs {share(row.rest_detected)})"
            if row.effect * (row.class_detected - row.rest_detected) > 0
            else UNCLEAR
            for row, name in zip(self._opposed.itertuples(), names, strict=True)
        }

    def _effect_terms(self) -> dict[str, Term]:
        adjusted, has_cohorts = self._adjusted, bool(self.cohort.cohorts)
        compared = f"The mean in {self.sides[1]} minus that in {self.sides[0]}"
        effect = {
            "survival": "The log hazard ratio per standard deviation of the feature",
            "continuous": "Standard deviations that the feature moves for one of the outcome's",
        }.get(self.cohort.outcome, f"{compared}, in standard deviations")
        if has_cohorts:
            effect += f"{',' * (not self.cohort.classes)} within a cohort"
        (name, unit), style = _difference_words(self.cohort), self._style
        typical = ", at the cohorts' typical standard deviation" * has_cohorts
        difference = Term(name, f"{compared}{adjusted}{typical}, {unit}.", style)
        name = "Log hazard ratio" if self.is_ratio else "Standardised effect"
        standardised = Term(name, f"{effect}{adjusted}.", two_decimals)
        change = difference if self.has_differences else standardised
        if self.is_ratio:
            meaning = "The risk is multiplied by this for each standard deviation of the feature"
            change = Term("Hazard ratio", f"{meaning}{adjusted}.", two_decimals)
        shrunk = "to expect in new samples, allowing for luck in these."
        if has_cohorts:
            shrunk = (
                "to expect in an average new cohort, allowing for luck. It is no effect if the "
                "mean over cohorts goes the other way."
            )
        gaps = " It leaves out gaps, which the effect counts, so their signs can differ."
        noun = independent_noun(self.cohort)
        return {
            "change": change,
            **_bounds("change", "the observed size", change.format),
            "expected": Term("Expected", f"The size {shrunk}", change.format),
            **_bounds("expected", "the size to expect", change.format),
            "effect": standardised,
            **_bounds("ci", "the value before it", two_decimals),
            "shrunk_effect": Term(f"Expected {name.lower()}", f"The effect {shrunk}", two_decimals),
            **_bounds("shrunk", "the effect to expect", two_decimals),
            "difference": difference,
            "marginal.difference": difference._replace(
                meaning=difference.meaning + gaps * bool(len(self._opposed))
            ),
            **_bounds("difference", "the difference", style),
            "shrunk_difference": Term("Expected difference", f"The difference {shrunk}", style),
            "samples_needed": Term(
                f"{noun.capitalize()}s needed",
                f"How many {noun}s give a validation study 80% power for the feature.",
                whole,
            ),
        }

    def _class_terms(self) -> dict[str, Term]:
        terms, title = {}, "Unadjusted mean" if self._adjusted else "Mean"
        for side, name in zip(("rest", "class"), self.sides, strict=True):
            mean = f"The mean of the observed values in {name}."
            seen = f"The share of samples in {name} in which the feature is seen."
            terms[f"{side}_mean"] = Term(f"{title} in {name}", mean, three_digits)
            terms[f"{side}_detected"] = Term(f"Detected in {name}", seen, share)
        return terms
