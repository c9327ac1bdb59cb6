"""The stored evidence on prediction, and its words."""

from functools import cached_property
from typing import Any

import pandas as pd

from omicsieve.predict.decision import highest_sensitivity
from omicsieve.predict.evidence.intervals import summarise_splits
from omicsieve.predict.names import COVARIATES, PANEL, WHOLE_PROFILE, WITH_COVARIATES
from omicsieve.report.results import StudyResults
from omicsieve.report.sample_findings import cloud_sizes, cohorts_of
from omicsieve.report.wording import MODELS, class_name, counted, metric_name, percent

CONTROLS = ("random_panel", COVARIATES, "random", "all")
_FEWEST_TO_MEASURE = 5
_TITLES = {PANEL: "Panel", WHOLE_PROFILE: "Whole profile"}


class Performance:
    """In its tables, `cohort` is `held_out`, `validation`, `validation_2` and so on."""

    def __init__(self, results: StudyResults) -> None:
        self.results, self.cohort = results, results.summary.cohort
        self.panel, self.metric = results.summary.panel, metric_name(self.cohort)
        sizes = [size for label, size in self.cohort.classes.items() if label != "censored"]
        self.smallest_class = min(sizes, default=self.cohort.n_samples)
        if self.panel.fewest_subjects is not None:
            self.smallest_class = min(self.smallest_class, self.panel.fewest_subjects)
        self.is_too_small = self.smallest_class < _FEWEST_TO_MEASURE
        self.is_whole_profile = self.panel.size == "all"
        scored = [name for name, one in self.panel.validation.items() if one.n_samples] or [""]
        self.validation = {
            "validation" + f"_{number}" * (number > 1): name
            for number, name in enumerate(scored, 1)
        }
        """The names of the validation cohorts. Older results have none."""

    @property
    def sources(self) -> dict[str, str]:
        """Give each `cohort` its title."""
        is_one = len(self.validation) == 1
        titles = {
            key: "Validation" + f" in {name}" * (not is_one)
            for key, name in self.validation.items()
        }
        return {"held_out": "Held out", **titles}

    def table(self, name: str) -> pd.DataFrame:
        """Return a table, without held-out rows that are too few to mean anything."""
        table = self.results.table(name)
        return table.iloc[:0] if name == "predictions" and self.is_too_small else self._shown(table)

    def _shown(self, table: pd.DataFrame) -> pd.DataFrame:
        """Of the held-out rows, keep those of the study as a whole."""
        if "cohort" not in table:
            return table
        names, is_validation = table["cohort_name"], table["cohort"] == "validation"
        keys = names.map({name: key for key, name in self.validation.items()}).where(is_validation)
        is_shown = names.isna() & (not self.is_too_small)
        if "time" in table and not self.results.has_one_outcome_unit:
            is_shown &= table["time"].isna() & (table["metric"] != "rmse")
        table = table.assign(cohort=table["cohort"].mask(keys.notna(), keys))
        return table[is_validation | is_shown]

    def of_held_out(self, name: str) -> pd.DataFrame:
        """Return the rows of the single held-out cohorts."""
        table = self.results.table(name)
        is_own = (table["cohort"] == "held_out") & table["cohort_name"].notna()
        return table[is_own & (not self.is_too_small)]

    def in_each_cohort(self, method: str, metric: str = "auc") -> pd.DataFrame:
        """Return one measure of a frozen model, by the name of the held-out cohort."""
        table = self.of_held_out("performance").dropna(subset="value")
        is_own = (table["method"] == method) & (table["metric"] == metric)
        return table[is_own & (table["model"] == "linear")].set_index("cohort_name")

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """The rows of `performance.parquet`, worked out again where results lack it."""
        if len(stored := self.table("performance")):
            return stored.dropna(subset="value")
        parts = []
        if len(evaluation := self.results.table("evaluation")):
            # R² must be pooled, and these results lack the samples' scores for that.
            summed = summarise_splits(evaluation[evaluation["metric"] != "r2"], self.smallest_class)
            parts.append(summed.assign(cohort="held_out"))
        if len(validation := self.results.table("validation")):
            parts.append(validation.assign(cohort="validation", method=PANEL, model="linear"))
        return self._shown(pd.concat(parts or [stored]).reindex(columns=stored.columns))

    def rows(self, cohort: str, method: str, metric: str) -> pd.DataFrame:
        """The linear model comes first, since it is the one that is frozen."""
        table = self.metrics
        is_own = (table["cohort"] == cohort) & (table["method"] == method)
        rows = table[is_own & (table["metric"] == metric)]
        return rows.sort_values("model", key=lambda own: own != "linear", kind="stable")

    def get(self, method: str, metric: str = "auc", cohort: str = "held_out") -> Any:
        """Return one row, or None."""
        return self._first_rows.get((cohort, method, metric))

    @cached_property
    def _first_rows(self) -> dict[tuple[Any, ...], Any]:
        rows = sorted(self.metrics.itertuples(), key=lambda row: row.model != "linear")
        return {(row.cohort, row.method, row.metric): row for row in reversed(rows)}

    @cached_property
    def series(self) -> dict[tuple[str, str], str]:
        """Name each cohort and frozen model that was measured."""
        found = {}
        for cohort, source in self.sources.items():
            where = "" if cohort == "held_out" else f", v{source[1:]}"
            # Two lines for each of several validation cohorts would crowd the plots.
            has_both = not self.is_whole_profile and not (where and len(self.validation) > 1)
            for method in (PANEL, WHOLE_PROFILE)[: 1 + has_both]:
                if self.get(method, cohort=cohort):
                    title = _TITLES[WHOLE_PROFILE if self.is_whole_profile else method]
                    found[cohort, method] = title + where
        return found

    @property
    def few(self) -> str:
        """Name what is too small."""
        if self.cohort.n_subjects is None:
            return f"class of {self.smallest_class}"
        whole = "class" if self.cohort.classes else "cohort"
        return f"{whole} of {counted(self.smallest_class, 'subject')}"

    def formula(self, method: str = PANEL) -> pd.DataFrame:
        table = self.table("formula")
        return table[table["method"] == method]

    @cached_property
    def supported_sensitivity(self) -> str:
        """Say so if the cases are too few for the sensitivity that was asked for."""
        if not (aim := self.panel.stated.sensitivity):
            return ""
        n_cases = list(self.cohort.classes.values())[-1]
        if aim <= (most := highest_sensitivity(n_cases)) + 1e-9:
            return ""
        return (
            f"{counted(n_cases, 'case')} can support at most {n_cases}/{n_cases + 1}, "
            f"or {percent(most)}"
        )

    @cached_property
    def cloud_caution(self) -> str:
        """Say where the held-out figures may include credit for telling clouds apart."""
        if not self.get(PANEL):
            return ""
        share, within = self.panel.within_clouds, self.panel.auc_within_clouds
        if self.panel.held_out_cohorts:
            where = cohorts_of(self.results, self.crossed_splits)
            return where and (
                f"In {where}, the {self.metric} may be credit for telling clusters of samples "
                "(clouds) apart."
            )
        if 0 < share < 1:
            there = "" if within is None else f", and there the {self.metric} is {within:.2f}"
            return (
                f"Only {percent(share)} of the splits found clusters of samples (clouds) and "
                f"compared within them{there}. The other splits may get credit for telling the "
                "clouds apart."
            )
        if self.crossed_splits:
            which = cloud_sizes(self.results, self.crossed_splits[0])
            return (
                f"Separate clusters (clouds) of {which} differ in outcome, and the "
                f"{self.metric} may be credit for telling the clouds apart."
            )
        return ""

    @cached_property
    def crossed_splits(self) -> list[Any]:
        """The splits into clouds that differ in outcome, and that the held-out figures ignore."""
        ignored = ["uneven", "off"]
        if not (self.panel.within_clouds or self.panel.held_out_cohorts):
            ignored.append("within")
        splits = self.results.table("splits")
        is_crossed = splits["differs_in_outcome"].eq(True) & splits["handling"].isin(ignored)
        return list(splits[is_crossed].itertuples())

    @property
    def positive(self) -> str:
        return class_name(list(self.cohort.classes)[-1])

    @cached_property
    def all_features(self) -> str:
        """Name the control that selects nothing away, but may follow a screen."""
        evaluation = self.results.table("evaluation")
        sizes = evaluation.loc[evaluation["method"] == "all", "n_features"]
        # A screen keeps the same number in every split, and the filters seldom do.
        is_screened = sizes.nunique() == 1 and sizes.max() < len(self.results.table("marginal"))
        return "all screened features" if is_screened else "all features"

    @cached_property
    def lists(self) -> pd.DataFrame:
        """The held-out AUC of each list of features under each model, with the controls last."""
        names = {
            **{
                method: name
                for (cohort, method), name in self.series.items()
                if cohort == "held_out"
            },
            WITH_COVARIATES: "Panel and covariates",
            **{one.method: f"{one.method} list" for one in self.results.summary.methods},
            "random_panel": "Random panel",
            COVARIATES: "Covariates alone",
            "random": "Random list",
            "all": self.all_features.capitalize(),
        }
        table = self.metrics.query("cohort == 'held_out' and metric == 'auc'")
        table = table[table["method"].isin(names)]
        sizes = self.results.table("evaluation").groupby(["method", "repetition"])["n_features"]
        # The covariates-only model has no features by design; that is not an empty list.
        n_empty = (sizes.max() == 0).groupby("method").sum().drop(COVARIATES, errors="ignore")
        orders = {"method": list(names), "model": list(MODELS)}
        return table.assign(
            list=table["method"].map(names),
            n_empty=n_empty.reindex(table["method"], fill_value=0).to_numpy(),
        ).sort_values(
            list(orders), key=lambda own: own.map(orders[own.name].index), ignore_index=True
        )


def with_interval(row: Any, style: str = ".2f", lead: str = "") -> str:
    """Write "0.81 (0.74 to 0.87)". One split gives no interval."""
    value, low, high = (format(own, style) for own in (row.value, row.ci_low, row.ci_high))
    return value if pd.isna(row.ci_low) else f"{value} ({lead}{low} to {high})"
