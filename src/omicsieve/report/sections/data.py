"""Whether the data are sound: hidden batches, outliers, and what was read and left out."""

import pandas as pd

from omicsieve.report import sample_findings
from omicsieve.report.listings import listing, meanings
from omicsieve.report.page import Section
from omicsieve.report.plots import samples
from omicsieve.report.plots.layers import in_each_layer
from omicsieve.report.results import StudyResults
from omicsieve.report.sections import calibration
from omicsieve.report.table import Table, make_table
from omicsieve.report.wording import class_name, plain

_NOTHING_FOUND = (
    "The samples form no separate clouds, as a strong hidden batch would make them, and none lies "
    "far from the rest. A milder batch would not show, so declare those that you know."
)
_SCALES = {"as_is": "as supplied", "single_cell": "single-cell counts"}


def section(results: StudyResults) -> Section:
    cohort, found = results.summary.cohort, sample_findings.answers(results)
    far = results.table("samples").query("outlier").sort_values("distance", ascending=False)
    where = "layer" if results.layers else "cohort"
    outliers = listing(results, "samples", far, f"sample {where} outcome distance")
    left_out = pd.DataFrame(cohort.left_out.items(), columns=["Name", "Reason"])
    reading = Section(
        "reading",
        "How the data were read and prepared, and what was left out",
        notes=list(map(plain, [*cohort.notes, *results.summary.notes])),
        tables=[make_table("left-out", "Left out", left_out, max_bytes=100_000)],
    )
    note = meanings(results, "samples", "distance")
    table = make_table("outliers", "Outlying samples", outliers, note, 100_000)
    details = [Section("outliers", "The outlying samples", tables=[table]), reading]
    is_clean = results.has_shortlist and not found
    return Section(
        "data",
        "Whether the data are sound",
        [_NOTHING_FOUND] * is_clean,
        found,
        plots=[*in_each_layer(results, samples.overview, samples.split)],
        tables=[_cohorts(results)],
        details=list(filter(None, [*details, calibration.section(results)])),
    )


def _cohorts(results: StudyResults) -> Table:
    cohort = results.summary.cohort
    rows = [
        {
            "Cohort": name,
            "Samples": f"{one.n_samples:,}",
            "Outcomes": ", ".join(
                f"{class_name(label)}: {n:,}" for label, n in one.classes.items()
            ),
            "Scale": _SCALES.get(one.scale, one.scale),
            "Features": f"{one.n_features:,}",
            "After filters": f"{one.n_features - sum(one.processing.dropped.values()):,}",
        }
        for name, one in cohort.cohorts.items()
    ]
    rows += [
        {"Cohort": name, "Left out": plain(why)} for name, why in cohort.cohorts_left_out.items()
    ]
    note = "Each cohort is filtered, normalised and searched for clouds and outliers on its own."
    return make_table("cohorts", "The cohorts", pd.DataFrame(rows), note)
