"""Print the config reference: `python docs/config_reference.py > docs/config.md`."""

import json
from collections.abc import Collection, Iterator
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from omicsieve.core.settings import Settings

INTRODUCTION = """\
# Config reference

A config is one YAML file. Each study needs only `matrix` and `outcome`. Unknown keys are errors,
and relative paths start from the config's folder. `omicsieve check my.yaml` validates it.

`methods`, `fdr`, `repetitions`, `calibrate` and `groups` may also stand at the top level, where
they override every study. So `--config repetitions=10 calibrate=false` makes a quick trial.

[Inputs](inputs.md) explains files, and [Downloads](downloads.md) the `source` blocks.
This page is made from the schema by `docs/config_reference.py`.
"""


def choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return [f"`{value}`" for value in get_args(annotation)]
    if int in get_args(annotation):
        return []
    return [choice for part in get_args(annotation) for choice in choices(part)]


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if isinstance(value, BaseModel) or value in (None, (), {}):
        return ""
    return "`" + json.dumps(value).replace('"', "") + "`"


def section(title: str, model: type[BaseModel], skip: Collection[str] = ()) -> Iterator[str]:
    yield f"{title}\n\n| Key | Default | Meaning |\n|---|---|---|"
    for key, field in model.model_fields.items():
        if key not in skip:
            listed = ", ".join(choices(field.annotation))
            meaning = f"{field.description or ''} {f'One of {listed}.' if listed else ''}"
            yield f"| `{key}` | {default(field)} | {' '.join(meaning.split())} |"
    yield ""


def lines() -> Iterator[str]:
    # Reading docstrings slows every import, so it is switched on only here, before the models load.
    Settings.model_config["use_attribute_docstrings"] = True
    from omicsieve.app.config.config import Config
    from omicsieve.data.cohort import settings as inputs
    from omicsieve.data.genes.settings import Annotation, GeneNames
    from omicsieve.data.preprocess import settings as preprocessing
    from omicsieve.data.read.input_file import InputFile, LongColumns
    from omicsieve.select.registry import METHODS, method_class
    from omicsieve.study import settings as study

    yield INTRODUCTION
    yield from section("## Top level", Config)
    yield from section("## A study", study.Study, skip=inputs.CohortInput.model_fields)
    cohort = "## A cohort\n\nA study, its `screen.cohort` and its `validation` all take these keys."
    yield from section(cohort, inputs.CohortInput)
    inherited = study.ValidationCohort.model_fields.keys() - {"name"}
    yield from section("### A `validation` cohort also takes", study.ValidationCohort, inherited)
    yield from section("### `outcome`", inputs.OutcomeInput)
    yield from section("### `outcome.long_term`", inputs.LongTerm)
    yield from section("### A covariate block", inputs.Covariate)
    yield from section("### A file block", InputFile)
    yield from section("### `long` in a file block", LongColumns)
    yield from section("### `genes`", GeneNames)
    yield from section("### `genes.annotation`", Annotation)
    yield from section("## `preprocess`", preprocessing.Preprocessing)
    yield from section("## `prediction`", study.Prediction)
    yield from section("## `screen`", study.Screen)
    yield "## Method settings\n\n[Choosing a method](methods.md) lists every method.\n"
    for name in METHODS:
        if (method := method_class(name)).model_fields:
            yield from section(f"### `{name}`", method)


if __name__ == "__main__":
    print("\n".join(lines()).rstrip())
