"""What a result was made from."""

import platform
from collections.abc import Iterable
from hashlib import file_digest
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from omicsieve.study.tables import FORMAT_VERSION

_LIBRARIES = ("snakemake", "numpy", "scipy", "pandas", "numba", "torch", "pyarrow")


class InputChecksum(BaseModel, frozen=True):
    name: str
    sha256: str


class Receipt(BaseModel):
    """What one job read."""

    inputs: list[InputChecksum]


class Provenance(BaseModel):
    format_version: int = FORMAT_VERSION
    omicsieve: str
    seed: int
    config: dict[str, Any]
    versions: dict[str, str]
    inputs: list[InputChecksum]


def provenance(seed: int, config: dict[str, Any], inputs: Iterable[InputChecksum]) -> Provenance:
    return Provenance(
        omicsieve=version("omicsieve"),
        seed=seed,
        config=config,
        versions=library_versions(),
        inputs=list(dict.fromkeys(inputs)),
    )


def library_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES}


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
