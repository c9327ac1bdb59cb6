"""Checking a config."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from omicsieve.app.config.config import Config
from omicsieve.app.config.yaml_file import read_yaml
from omicsieve.core.errors import InputError, did_you_mean
from omicsieve.core.messages import plain_faults
from omicsieve.data.read.input_file import InputFile
from omicsieve.files import project_file


def load_config(path: Path) -> Config:
    return parse_config(read_yaml(path), path)


def parse_config(given: Mapping[str, Any], path: Path) -> Config:
    """Validate settings that came from the file at `path`, and see that their files exist."""
    try:
        config = Config.model_validate(dict(given), context={"folder": path.absolute().parent})
    except ValidationError as error:
        raise InputError(f"{path}: {plain_faults(error)}") from None
    for name, study in config.studies.items():
        for source in study.all_inputs():
            if isinstance(source, InputFile) and not source.path.exists():
                raise InputError(f"{path}: study {name}: {_missing_file(source.path)}")
    _require_workflow_paths([project_file("Snakefile").parent, *config.user_files()])
    return config


def _require_workflow_paths(paths: list[Path]) -> None:
    """Snakemake takes braces for wildcards, and has no way to escape them."""
    for path in paths:
        if set(str(path)) & set("{}"):
            raise InputError(
                f"{path}: the workflow cannot use a path with {{ or }} in it. "
                "Rename or move the file or folder."
            )


def workflow_config(given: Mapping[str, Any], files: list[Path], demo: Path) -> Config:
    """Validate what Snakemake merged from `--configfile` and `--config`, or else the demo."""
    contents = {file: read_yaml(file) for file in files}
    if not files and not {"studies", "paper"} & set(given):
        return parse_config(read_yaml(demo) | dict(given), demo)
    with_work = [file for file, own in contents.items() if {"studies", "paper"} & set(own)]
    return parse_config(given, (with_work or files or [Path("config")])[-1])


def _missing_file(path: Path) -> str:
    neighbours = [file.name for file in path.parent.glob("[!.]*")]
    is_near = get_close_matches(path.name.casefold(), map(str.casefold, neighbours))
    suggestion = f" {did_you_mean(path.name, neighbours)}" if is_near else ""
    return f"{path} does not exist. Relative paths start from the config's folder.{suggestion}"
