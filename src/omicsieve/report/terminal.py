"""A study's results as lines for a terminal, in the page's own words and numbers."""

import pandas as pd
from rich.cells import cell_len, set_cell_size

from omicsieve.report import sample_findings
from omicsieve.report.feature_names import feature_labels
from omicsieve.report.glossary import Glossary
from omicsieve.report.headline import result_sentence, shortlist_rows, trust_sentence
from omicsieve.report.layer_answer import layer_answer
from omicsieve.report.prediction_answer import performance_sentence
from omicsieve.report.replication import validation_sentence
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import cohort_names, counted, joined, layers_of, sentence
from omicsieve.study.layer_columns import with_qualified_names
from omicsieve.study.summary import CohortSummary

SMALLEST_TABLE = 6
_WIDEST_CELL = 40
_GAP = "  "


def printable(text: str) -> str:
    """Spell out the signs in a user's text that a terminal would obey."""
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


def shortlist_lines(
    study: str,
    shortlist: pd.DataFrame,
    marginal: pd.DataFrame,
    cohort: CohortSummary,
    room: int,
    width: int,
) -> list[str]:
    """Return at most `room` lines: a table, or only the leaders."""
    # A step's tables name a feature with its layer, and the finished ones give that a column.
    if layers_of(cohort) and marginal["layer"].notna().any():
        shortlist, marginal = (
            with_qualified_names(one, layers_of(cohort)) for one in (shortlist, marginal)
        )
    if room < SMALLEST_TABLE or shortlist.empty:
        return [f"{study}: {_leaders(shortlist, marginal, cohort)}"][:room]
    glossary, rows = Glossary(cohort, marginal), shortlist_rows(shortlist, marginal, cohort)
    evidence, *spare = (
        glossary.term(column, "shortlist").name
        for column in ("evidence", "expected", "q_value", "direction")
    )
    rows = rows.head(room - 3)
    # The methods may yet raise the evidence, but its doubts are settled.
    doubts = ["", *(text.partition("; ")[2] for text in rows.pop(evidence))]
    while max(map(cell_len, lines := _aligned(rows))) > width and spare:
        rows = rows.drop(columns=spare.pop(0))
    part = f" (the first {len(rows)} of {len(shortlist):,})" * (len(rows) < len(shortlist))
    table = (f"{line}{_GAP}{doubt}".rstrip() for line, doubt in zip(lines, doubts, strict=True))
    return ["", f"{study}: the shortlist{part}", *table]


def _aligned(rows: pd.DataFrame) -> list[str]:
    """The first two columns hold words, and the others numbers."""
    columns = []
    for place, (name, texts) in enumerate(rows.items()):
        cells = [_cut(printable(text)) for text in (name, *texts)]
        size = max(map(cell_len, cells))
        columns.append([set_cell_size(c, size) if place < 2 else c.rjust(size) for c in cells])
    return [_GAP + _GAP.join(row) for row in zip(*columns, strict=True)]


def _cut(text: str) -> str:
    return text if cell_len(text) <= _WIDEST_CELL else f"{set_cell_size(text, _WIDEST_CELL - 1)}…"


def _leaders(shortlist: pd.DataFrame, marginal: pd.DataFrame, cohort: CohortSummary) -> str:
    if shortlist.empty:
        return "No feature makes the shortlist."
    labels = feature_labels(marginal, cohort)
    return f"The shortlist is {joined((labels.get(one, one) for one in shortlist['feature']), 5)}."


def summary_lines(results: StudyResults, *, with_leaders: bool = True) -> list[str]:
    """The most important come first, so that the rest can be cut."""
    summary, shortlist, marginal = results.summary, *map(results.table, ("shortlist", "marginal"))
    lines = [
        result_sentence(shortlist, marginal, summary),
        " ".join(map(sentence, cohort_names(summary.cohort))),
        _leaders(shortlist, marginal, summary.cohort) if with_leaders and len(shortlist) else "",
        trust_sentence(shortlist, summary.fdr),
        validation_sentence(results),
        performance_sentence(results),
        *(" ".join([sentence(one.verdict), *one.details]) for one in layer_answer(results)),
        " ".join(sentence(one.verdict) for one in sample_findings.in_brief(results)),
    ]
    if warnings := summary.cohort.warnings:
        lines.append(f"The report has {counted(len(warnings), 'warning')}. {warnings[0]}")
    if failed := [f"“{one.method}”" for one in summary.calibrations if one.calibration == "failed"]:
        lines.append(f"The error rate of {joined(failed)} did not hold on this matrix.")
    return list(filter(None, lines))
