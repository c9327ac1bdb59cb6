"""The page that links all studies of a results folder."""

from pathlib import Path
from urllib.parse import quote

from omicsieve.report.page import Answer, Link, Page, Section, write_page
from omicsieve.report.results import StudyResults
from omicsieve.report.sections import first_screen
from omicsieve.report.wording import cohort_line, joined, plain


def write_index(results_folder: Path, studies: list[str]) -> None:
    """Write `report.html`, with each study's main answers and a link to its own report."""
    sections = [_section(results_folder / study, number) for number, study in enumerate(studies, 1)]
    subtitle = "1 study" if len(studies) == 1 else f"{len(studies)} studies"
    write_page(Page("Results", subtitle, sections), results_folder / "report.html")


def _section(folder: Path, number: int) -> Section:
    has_report = (folder / "report.html").exists()
    link = Link("Open the report", f"{quote(folder.name)}/report.html") if has_report else None
    try:
        paragraphs, answers = _summed_up(StudyResults(folder))
    except (OSError, ValueError):
        # Another config's study may be half written or damaged, which must not stop this run.
        paragraphs, answers = ["These results are incomplete. Run their config again."], []
    return Section(f"study-{number}", folder.name, paragraphs, answers, link=link)


def _summed_up(results: StudyResults) -> tuple[list[str], list[Answer]]:
    cohort = results.summary.cohort
    names = joined(map(results.label, results.table("shortlist")["feature"]), 8)
    found = Answer(
        "What was found", first_screen.finding(results), [names] * bool(names), "summary"
    )
    paragraphs = [cohort_line(cohort), *(f"Warning: {plain(text)}" for text in cohort.warnings)]
    return paragraphs, [found, *first_screen.answers(results)]
