"""`omicsieve check`: read and validate, and run nothing."""

import json
from pathlib import Path
from textwrap import fill

from omicsieve.app.config.load import load_config
from omicsieve.core.errors import quoted
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.study.reading import read_inputs
from omicsieve.study.settings import Study
from omicsieve.study.summary import CohortSummary


def main(config: Path, as_json: bool) -> None:
    settings = load_config(config)
    summaries = {name: _check(study) for name, study in settings.studies.items()}
    if as_json:
        counts = {"n_samples", "n_features", "classes"}
        print(json.dumps({name: one.model_dump(include=counts) for name, one in summaries.items()}))
        return
    for name, summary in summaries.items():
        print(_described(name, summary), end="\n\n")
    print(f"{config} is ready to run.")


def _check(study: Study) -> CohortSummary:
    inputs, notes = read_inputs(study, load_study_cohort(study, for_matching=study.matches_names))
    return inputs.summary.model_copy(update={"notes": [*inputs.summary.notes, *notes]})


def _described(name: str, summary: CohortSummary) -> str:
    left_out: dict[str, list[str]] = {}
    for sample, reason in summary.left_out.items():
        left_out.setdefault(reason, []).append(sample)
    sentences = [
        *(
            f'{kind} "{part}": {one.n_samples:,} samples{_counted(one.classes)}, '
            f"{one.n_features:,} features, {one.scale}."
            for kind, parts in (("Cohort", summary.cohorts), ("Layer", summary.layers))
            for part, one in parts.items()
        ),
        *summary.notes,
        *(f"Warning: {warning}" for warning in summary.warnings),
        *(f"Left out {quoted(samples, 50)}: {reason}" for reason, samples in left_out.items()),
    ]
    heading = (
        f"{name}: {summary.n_samples:,} samples, {summary.n_features:,} features, "
        f"{summary.outcome} outcome{_counted(summary.classes)}"
    )
    items = (fill(text, 100, initial_indent="- ", subsequent_indent="  ") for text in sentences)
    return "\n".join([heading, *items])


def _counted(classes: dict[str, int]) -> str:
    listed = ", ".join(f"{label}: {count:,}" for label, count in classes.items())
    return f" ({listed})" if listed else ""
