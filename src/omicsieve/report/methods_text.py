"""A methods section for a manuscript, and what its author must add."""

from omicsieve.report.manuscript import (
    associations,
    cohorts,
    prediction,
    samples,
    selection,
    values,
)
from omicsieve.report.results import StudyResults
from omicsieve.report.wording import joined

_LIBRARIES = {
    "python": "Python",
    "snakemake": "Snakemake",
    "numpy": "NumPy",
    "scipy": "SciPy",
    "numba": "Numba",
    "torch": "PyTorch",
    "pyarrow": "PyArrow",
}


def _software(results: StudyResults) -> list[str]:
    provenance = results.provenance
    # A matrix that came from memory has no file, and only the Python interface takes one.
    config = results.config_of(next(iter(results.layers), ""))
    is_workflow = config.get("matrix") != [] or bool(config.get("cohorts"))
    versions = (
        f"{_LIBRARIES.get(name, name)} {own}"
        for name, own in provenance["versions"].items()
        if is_workflow or name != "snakemake"
    )
    how = "a Snakemake workflow (Mölder et al., 2021)" if is_workflow else "called from Python"
    return [
        f"The analysis used omicsieve {provenance['omicsieve']}, {how}, with the random seed "
        f"{provenance['seed']}, and {joined(versions)}."
    ]


# Each step returns its sentences, or none where the study did without it.
_PARAGRAPHS = (
    (samples.samples,),
    (cohorts.matching, values.preprocessing, values.structure),
    (associations.single_features,),
    (cohorts.replication,),
    (associations.shortlist,),
    (associations.modules, associations.gene_sets),
    (selection.methods, selection.groups, selection.calibration),
    (prediction.panel,),
    (prediction.performance,),
    (_software,),
)


def methods_paragraphs(results: StudyResults) -> list[str]:
    paragraphs = ([text for step in steps for text in step(results)] for steps in _PARAGRAPHS)
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def left_to_the_author(results: StudyResults) -> list[str]:
    """List the items of the TRIPOD (2015) and REMARK checklists that no matrix can supply."""
    is_followed = len(results.table("cox")) > 0
    items = [
        "The aims, and which hypotheses and settings were fixed beforehand (TRIPOD 3; REMARK 1).",
        f"The design, setting and dates{', with the end of follow-up' * is_followed}; who was "
        "eligible, and how they were treated (TRIPOD 4, 5; REMARK 2, 3, 6).",
        "The specimens, the assay, any processing before this analysis, and whether the assay was "
        "blind to the outcome (TRIPOD 7; REMARK 4, 5).",
        "How the outcome was defined and assessed (TRIPOD 6; REMARK 7).",
        "Why the study has this size (TRIPOD 8; REMARK 9).",
        "The participants' characteristics, and any lost before the matrix was made "
        "(TRIPOD 13; REMARK 12, 13).",
        "Any other analyses of these data that you tried (REMARK 10).",
        "Where the data are available, and the funding (TRIPOD 21, 22).",
    ]
    if results.summary.cohort.cohorts:
        items.append("How the cohorts were found and chosen, and how they differ (TRIPOD 4, 5).")
    if len(results.table("validation")):
        items.append("How each validation cohort differs from this study (TRIPOD 12, 13c).")
    return items
