"""The report of one study: its sections, in the order of a reader's questions."""

import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from omicsieve.report.feature_view.packing import feature_data
from omicsieve.report.methods_text import left_to_the_author, methods_paragraphs
from omicsieve.report.page import Attachment, Page, Section, all_plots, render, write_page
from omicsieve.report.plots.canvas import plot_style
from omicsieve.report.prediction import section as prediction
from omicsieve.report.references import cited_in
from omicsieve.report.results import StudyResults
from omicsieve.report.sections import data, first_screen, layers, replication, signals
from omicsieve.report.sheets import workbook_sheets
from omicsieve.report.table import make_table
from omicsieve.report.wording import cohort_line, plain
from omicsieve.report.workbook import write_workbook

# A rebuild removes outdated figures by these names, and leaves the user's own files alone.
PLOT_NAMES = (
    *("forest", "volcano", "kaplan_meier", "preranked", "overrepresentation"),
    *("scores", "frequency", "agreement", "groups", "gene_map", "sample_image", "class_regions"),
    *prediction.PLOT_NAMES,
    *("heat_map", "split", "samples_by_outcome", "samples_by_batch", "calibration"),
    *("samples_by_cohort", "layers_alone", "layers_gain"),
)
_NUMBERED = re.compile(rf"({'|'.join(PLOT_NAMES)})_(shortlist|cohort|layer|validation)_\d+")
# The page must stay small enough to mail.
_MOST_BYTES = 7_900_000
_FEWEST_ROWS = 100


def write_study_report(folder: Path) -> None:
    """Write `report.html`, `figures/` and `tables.xlsx` from the results in a study's folder."""
    results = StudyResults(folder)
    with plot_style():
        builders = (
            replication.section,
            signals.section,
            prediction.section,
            layers.section,
            data.section,
            _methods,
        )
        sections = [section for build in builders if (section := build(results))]
    plots = list(all_plots(sections))
    page = Page(
        title=results.summary.study,
        subtitle=_subtitle(results),
        sections=sections,
        finding=first_screen.finding(results),
        warnings=list(map(plain, results.summary.cohort.warnings)),
        answers=first_screen.answers(results),
        lead=first_screen.lead_table(results),
        features=feature_data(results, plots),
    )
    workbook = _workbook(results, room=(_MOST_BYTES - len(render(page).encode())) * 3 // 4)
    numbered = filter(_NUMBERED.fullmatch, (path.stem for path in folder.glob("figures/*.svg")))
    for outdated in {*PLOT_NAMES, *numbered} - {plot.name for plot in plots}:
        (folder / "figures" / f"{outdated}.svg").unlink(missing_ok=True)
    write_page(replace(page, workbook=workbook), folder / "report.html")


def _subtitle(results: StudyResults) -> str:
    line = cohort_line(results.summary.cohort)
    return line.replace("continuous outcome", f"continuous outcome: {results.outcome_axis}", 1)


def _workbook(results: StudyResults, room: int) -> Attachment:
    """Write the whole workbook. The page gets a copy, with fewer rows if it would not fit."""

    def written(sheets: dict[str, pd.DataFrame], path: Path) -> bytes:
        write_workbook(sheets, path, results.glossary)
        return path.read_bytes()

    sheets, text = workbook_sheets(results), "Excel workbook"
    content, n_rows = (
        written(sheets, results.folder / "tables.xlsx"),
        max(map(len, sheets.values())),
    )
    with TemporaryDirectory() as scratch:
        while len(content) > room and n_rows > _FEWEST_ROWS:
            n_rows = max(_FEWEST_ROWS, int(0.9 * n_rows * room / len(content)) // 100 * 100)
            shorter = {name: sheet.head(n_rows) for name, sheet in sheets.items()}
            content = written(shorter, Path(scratch) / "tables.xlsx")
            text = f"Excel workbook (first {n_rows:,} rows)"
    return Attachment(text, content)


def _methods(results: StudyResults) -> Section:
    paragraphs = methods_paragraphs(results)
    inputs = pd.DataFrame(results.provenance["inputs"], columns=["name", "sha256"])
    table = make_table("inputs", "Inputs", inputs.set_axis(["Input", "SHA-256"], axis=1))
    details = [
        Section(
            "to-add", "What only you can add to a manuscript", notes=left_to_the_author(results)
        ),
        Section("inputs", "Checksums of the inputs", tables=[table]),
    ]
    return Section(
        "methods", "Methods", paragraphs, references=cited_in(paragraphs), details=details
    )
