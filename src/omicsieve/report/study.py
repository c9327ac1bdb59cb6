"""The report of one study: which evidence goes in which section."""

from pathlib import Path

from omicsieve.report import listings, sample_findings, shortlist
from omicsieve.report.answers import (
    answers,
    calibration,
    finding,
    group_calibration,
    list_finding,
    method_answers,
)
from omicsieve.report.deepfeature import section as deepfeature
from omicsieve.report.methods_text import methods_paragraphs
from omicsieve.report.page import Link, Page, Section, write_page
from omicsieve.report.plots import associations, checks, samples, selection
from omicsieve.report.plots.canvas import plot_style
from omicsieve.report.prediction import section as prediction
from omicsieve.report.prediction import tables as prediction_tables
from omicsieve.report.references import cited_in
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import cohort_line, counted, percent, sentence
from omicsieve.report.workbook import write_workbook

# A rebuild removes outdated figures by these names, and leaves the user's own files alone.
PLOT_NAMES = (
    "shortlist",
    "split",
    "scores",
    "list_size",
    "frequency",
    "agreement",
    "groups",
    "volcano",
    "forest",
    "kaplan_meier",
    "overrepresentation",
    "preranked",
    *prediction.PLOT_NAMES,
    "heat_map",
    "calibration",
    "samples_by_outcome",
    "samples_by_batch",
    "gene_map",
    "sample_image",
    "class_regions",
)


def write_study_report(folder: Path) -> None:
    """Write `report.html`, `figures/` and `tables.xlsx` from the results in a study's folder."""
    results = StudyResults(folder)
    builders = [_shortlist, _modules, _associations, _survival, _enrichment, prediction.section]
    builders += [_features, _groups, deepfeature.section, _calibration, _samples, _methods]
    with plot_style():
        sections = [section for build in builders if (section := build(results))]
    sheets = listings.workbook_sheets(results) | deepfeature.workbook_sheets(results)
    sheets |= prediction_tables.workbook_sheets(results)
    write_workbook(sheets, folder / "tables.xlsx", results.glossary)
    page = Page(
        title=results.summary.study,
        subtitle=cohort_line(results.summary.cohort),
        sections=sections,
        finding=finding(results),
        warnings=results.summary.cohort.warnings,
        answers=answers(results),
        links=[Link("Excel workbook", "tables.xlsx")],
    )
    drawn = {plot.name for section in sections for plot in section.plots}
    for outdated in set(PLOT_NAMES) - drawn:
        (folder / "figures" / f"{outdated}.svg").unlink(missing_ok=True)
    write_page(page, folder / "report.html")


def _passing(number: int, noun: str, results: StudyResults) -> str:
    verb = "pass" if number > 1 else "passes"
    subject = counted(number, noun) if number else f"No {noun}"
    return f"{subject} {verb} at {percent(results.summary.fdr)}."


def _shortlist(results: StudyResults) -> Section | None:
    if results.table("shortlist").empty:
        return None
    return Section(
        "shortlist",
        "Shortlist",
        [shortlist.evidence_note(results)],
        tables=[listings.shortlist(results), listings.other_hits(results)],
    )


def _modules(results: StudyResults) -> Section | None:
    if results.table("modules").empty:
        return None
    text = f"What are the signals? {_passing(len(results.hits('modules')), 'module', results)}"
    return Section("modules", "Modules", [text], tables=[listings.modules(results)])


def _features(results: StudyResults) -> Section | None:
    if not results.summary.methods:
        return None
    notes = []
    for method in results.summary.methods:
        count = counted(method.n_selected, "feature") if method.n_selected else "nothing"
        facts = [f"{method.method}: {count} selected."]
        if method.n_screened < method.n_tested:
            facts.append(f"A screen kept {method.n_screened:,} of {method.n_tested:,} features.")
        if method is not results.main and method.explanation:
            facts.append(method.explanation)
        facts += map(sentence, method.notes)
        if len(facts) > 1 or len(results.summary.methods) > 1:
            notes.append(" ".join(facts))
    question = (
        "Which features are needed, even when the others are known? This is the strictest test."
    )
    if results.main.guarantee == "marginal_fdr":
        question = f"Which features are associated with the outcome, by “{results.main.method}”?"
    elif results.main.guarantee == "ranking":
        question = f"Which features does “{results.main.method}” rank highest?"
    return Section(
        "features",
        "Selection",
        [question, list_finding(results)] if results.has_shortlist else [question],
        answers=method_answers(results) if results.has_shortlist else [],
        notes=notes,
        plots=[
            *selection.scores(results),
            *selection.list_sizes(results),
            *selection.frequencies(results),
            *selection.agreement(results),
        ],
        tables=[listings.selection(results)],
    )


def _groups(results: StudyResults) -> Section | None:
    if results.table("groups").empty:
        return None
    text = (
        "When several features carry one signal, none is needed by itself, but their group is. "
        "The list holds groups whose members correlate at about 0.3 or more. Tests of finer "
        "groups, down to near copies at r ≈ 0.9, show where in each the signal lies."
    )
    found = results.table("groups")["selected"].any()
    return Section(
        "groups",
        "Groups",
        [text if found else f"{text} {_passing(0, 'group', results)}", *group_calibration(results)],
        plots=[*selection.groups_by_resolution(results)],
        tables=[listings.groups(results)],
    )


def _associations(results: StudyResults) -> Section:
    text = (
        "Which features differ with the outcome, each tested alone? A hit here may only follow "
        f"another feature. {_passing(len(results.hits('marginal')), 'feature', results)}"
    )
    if sample_findings.is_within_clouds(results):
        text += " The tests hold within the clouds of samples."
    return Section(
        "associations",
        "One at a time",
        [text],
        plots=[
            *associations.shortlist(results),
            *associations.volcano(results),
            *associations.effects(results),
        ],
        tables=[listings.marginal(results)],
    )


def _survival(results: StudyResults) -> Section | None:
    if results.table("cox").empty:
        return None
    text = (
        "The leading features were chosen on these same samples, so their Cox p-values are "
        "descriptive. Only another cohort can confirm them."
    )
    return Section(
        "survival",
        "Survival",
        [text],
        plots=[*associations.kaplan_meier(results), *associations.hazard_ratios(results)],
        tables=[listings.cox(results)],
    )


def _enrichment(results: StudyResults) -> Section | None:
    if results.table("enrichment").empty:
        return None
    passing = _passing(results.hits("enrichment")["gene_set"].nunique(), "gene set", results)
    return Section(
        "enrichment",
        "Enrichment",
        [f"Which known biology do the results point to? {passing}"],
        plots=[*associations.preranked(results), *associations.overrepresentation(results)],
        tables=[listings.enrichment(results)],
    )


def _calibration(results: StudyResults) -> Section | None:
    if not results.summary.methods:
        return None
    answer = calibration(results)
    text = (
        "Calibration invents outcomes on this matrix, so that the true features are known, and "
        "counts the method's mistakes."
    )
    return Section(
        "calibration",
        "Calibration",
        [" ".join([text, sentence(answer.verdict), *answer.details])],
        plots=[*checks.calibration(results)],
        tables=[listings.calibration(results)],
    )


def _samples(results: StudyResults) -> Section:
    return Section(
        "samples",
        "Samples",
        notes=[*results.summary.cohort.notes, *results.summary.notes],
        plots=[*samples.split(results), *samples.overview(results)],
        tables=[listings.outliers(results), listings.left_out(results)],
    )


def _methods(results: StudyResults) -> Section:
    paragraphs = methods_paragraphs(results)
    return Section(
        "methods",
        "Methods",
        paragraphs,
        references=cited_in(paragraphs),
        tables=[listings.inputs(results)],
    )
