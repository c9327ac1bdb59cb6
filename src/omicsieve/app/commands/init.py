"""`omicsieve init`: look at the user's files, and write a commented config for them."""

import re
import shlex
from pathlib import Path
from textwrap import wrap
from typing import Any

from omicsieve.app.config.load import parse_config
from omicsieve.core.errors import InputError
from omicsieve.data.cohort.candidates import Suggestions, suggest
from omicsieve.data.cohort.questions import Question, inline
from omicsieve.data.read.input_file import InputFile
from omicsieve.report.wording import cohort_line
from omicsieve.study.inputs import read_study_cohort

_INDENT = "    "
_OPTIONS = """\
    fdr: 0.1                  # The share of false discoveries that a list may hold, on average.
    repetitions: 100          # Splits for held-out performance. Fewer make a quick trial.
    methods: [knockoffs]      # The first gives the main list.
    # duplicates: sum         # For features of the same name: sum, mean or highest.
    # gene_sets: [sets.gmt]   # For enrichment.
"""
_EXAMPLES = {
    "subject": "patient        # The column that says whose samples they are, if some share one.",
    "cohort_column": "site     # If the matrix holds several cohorts, to see what replicates.",
    "where": "{tissue: [lung]} # Keep only these samples.",
}
_REASONS = {
    "where": "The other samples look like quality controls or blanks.",
    "subject": "Samples with the same value here seem to come from one subject.",
    "ignore": "These look like information on the samples. List any feature under `include`.",
    "preprocess": "The values fit more than one assay.",
    "missing": "These look like codes for a missing value.",
}


def main(matrix: Path, samples: Path | None, output: Path) -> None:
    if output.exists() or output.is_symlink():
        raise InputError(f"{output} exists already. Name another file with --output.")
    sheet = InputFile(path=samples.absolute()) if samples else None
    suggested = suggest(InputFile(path=matrix.absolute()), sheet)
    if not suggested.outcomes:
        raise InputError(
            f"{(samples or matrix).name}: no column could be an outcome. Give a sample sheet with "
            "a column of classes, numbers or survival times: omicsieve init MATRIX SAMPLES"
        )
    files = {"matrix": matrix, "samples": samples}
    study: dict[str, Any] = {key: _path(path, output) for key, path in files.items() if path}
    if suggested.long:
        study["matrix"] = {"path": study["matrix"], "long": suggested.long}
    study["outcome"] = suggested.outcomes[0].outcome
    study |= {"where": suggested.where} if suggested.where else {}
    fault = None
    try:
        found = _settle(study, output)
    except InputError as error:
        fault = f"{output} was written, but needs a change before it runs. {error}"
        found = [f"To settle before it runs: {error}"]
    text = _config(_study_name(matrix), study, suggested)
    _write(f"{_comments(['What omicsieve init found:', *found])}\n\n{text}", output)
    print(
        "Possible outcomes:",
        *(f"  {inline(one.outcome)}  {_plain(one.values)}" for one in suggested.outcomes),
        sep="\n",
    )
    print("The config takes the first, which is a guess from the names. Check it.")
    for key in filter(study.__contains__, _REASONS):
        print(f"Also a guess: {key}: {inline(study[key])}. {_REASONS[key]}")
    print()
    if fault:
        raise InputError(fault)
    print(_plain(found[0]))
    print(f"Wrote {output}. Run it with: omicsieve run {shlex.quote(str(output))}")


def _settle(study: dict[str, Any], output: Path) -> list[str]:
    """Read the study as `check` does, and add to it the likely answer to each question."""
    while True:
        [parsed] = parse_config({"studies": {"study": study}}, output).studies.values()
        try:
            _, read = read_study_cohort(
                parsed.cohort_input(), parsed.preprocess, for_matching=False
            )
        except Question as question:
            answers = {
                key: study.get(key, {}) | guess if isinstance(guess, dict) else guess
                for key, guess in question.guess.items()
            }
            if study == study | answers:
                raise
            study |= answers
        else:
            return [cohort_line(read), *(f"- {note}" for note in (*read.warnings, *read.notes))]


def _config(name: str, study: dict[str, Any], suggested: Suggestions) -> str:
    chosen, *others = suggested.outcomes
    lines = ["seed: 1", "studies:", f"  {inline(name)}:"]
    if suggested.long:
        lines.append(f"{_INDENT}# CHECK: The roles of this long table's columns are a guess.")
    lines += [
        f"{_INDENT}{key}: {inline(study[key])}" for key in ("matrix", "samples") if key in study
    ]
    guessed = (
        "The outcome and its positive class are" if "positive" in chosen.outcome else "This is"
    )
    lines += [
        "",
        _comments([f"CHECK: {guessed} a guess from the names.", chosen.values], _INDENT),
        f"{_INDENT}outcome: {inline(study['outcome'])}",
    ]
    if others:
        lines += ["", f"{_INDENT}# To take another, comment out the line above and uncomment one:"]
    for other in others:
        lines += [
            f"{_INDENT}# outcome: {inline(other.outcome)}",
            _comments([other.values], _INDENT, "#   "),
        ]
    for key in filter(study.__contains__, _REASONS):
        lines += ["", f"{_INDENT}# CHECK: {_REASONS[key]}", f"{_INDENT}{key}: {inline(study[key])}"]
    lines += [
        "",
        f"{_INDENT}# Columns to adjust for, such as a batch. Keep a few, and check their types.",
        f"{_INDENT}# covariates: {inline(suggested.covariates or ['age', 'sex'])}",
        "",
    ]
    examples = [f"{_INDENT}# {key}: {text}" for key, text in _EXAMPLES.items() if key not in study]
    return "\n".join([*lines, _OPTIONS + "\n".join(examples), ""])


def _study_name(matrix: Path) -> str:
    name = re.sub(r"[^\w+-]+", "_", matrix.resolve().name.partition(".")[0]).strip("_+-")[:60]
    return "study" if name.casefold() in ("", "papers") else name


def _path(path: Path, output: Path) -> str:
    """A file beside the config is named from there, so that the folder can move."""
    path, folder = path.resolve(), output.absolute().parent.resolve()
    short = path.relative_to(folder) if path.is_relative_to(folder) else path
    return str(path if str(short).startswith("~") else short)


def _plain(text: str) -> str:
    """A line break in a user's label would end a comment."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _comments(texts: list[str], indent: str = "", mark: str = "# ") -> str:
    width = 100 - len(indent + mark)
    return "\n".join(indent + mark + line for text in texts for line in wrap(_plain(text), width))


def _write(text: str, output: Path) -> None:
    try:
        with output.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"{output}: {error.strerror}. Name another file with --output.") from None
