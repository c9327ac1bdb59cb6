"""The short summary that a run ends with."""

from pathlib import Path
from textwrap import shorten

from omicsieve.report import sample_findings, shortlist
from omicsieve.report.answers import calibration, finding, signal
from omicsieve.report.directions import by_direction
from omicsieve.report.prediction_answer import prediction
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import counted, sentence

_WIDTH = 98


def findings(results: Path, studies: list[str], other_files: list[str]) -> str:
    """Sum up each finished study in a few lines, and give the path of every report."""
    lines = []
    for study in studies:
        if (report := results / study / "report.html").exists():
            first, *rest = summary_lines(StudyResults(report.parent))
            lines += ["", f"{study}: {first}"]
            lines += [f"  {shorten(text, _WIDTH, placeholder=' …')}" for text in rest]
            lines.append(f"  Report: {report.absolute()}")
    pages = [Path(file) for file in other_files if file.endswith(".html")]
    pages += [results / "report.html"] if len(studies) > 1 else []
    return "\n".join(lines + [f"\nOpen {page.absolute()}" for page in pages if page.exists()])


def summary_lines(results: StudyResults) -> list[str]:
    lines = [finding(results), *by_direction(results, results.table("shortlist"))[:2]]
    found = [*shortlist.answers(results)[1:], *sample_findings.answers(results)]
    lines += [sentence(one.verdict) for one in found or [signal(results)]]
    checks = [calibration(results)] if results.summary.methods else []
    lines.append(" ".join(sentence(one.verdict) for one in [*checks, prediction(results)]))
    if warnings := results.summary.cohort.warnings:
        lines.append(f"The report has {counted(len(warnings), 'warning')}. {warnings[0]}")
    return lines
