"""Describing a job to the workflow, and running it."""

import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import BaseModel, validate_call

from omicsieve.app.jobs.checksums import measure
from omicsieve.app.jobs.logs import BUG, FAULT_MARK, log_to
from omicsieve.core.errors import InputError, outside_fault
from omicsieve.core.files import write_json
from omicsieve.data.download.sources import Download, Hgnc, Mgi
from omicsieve.data.genes.nomenclature import without_downloads
from omicsieve.data.read.input_file import InputFile
from omicsieve.study.provenance import InputChecksum, Receipt


class Expected(BaseModel):
    """An input, with the checksum that went into its job's key."""

    source: InputFile | Download
    sha256: str | None

    @property
    def name(self) -> str:
        return self.source.path.name if isinstance(self.source, InputFile) else self.source.title

    def verify(self) -> None:
        if measure(self.source).sha256 != self.sha256:
            raise InputError(
                f"{self.name} has changed since this run began, or this machine cannot read it. "
                "Run the same command again."
            )


class Job(BaseModel):
    stage: str
    """A module of this package that has a `run`."""
    settings: dict[str, Any] = {}
    reads: list[Expected] = []

    def run(self, receipt: str | None = None, **files: Any) -> None:
        """Call the stage with its settings and files, converted by its annotations."""
        stage = validate_call(import_module(f"{__package__}.{self.stage}").run)
        for one in self.reads:
            one.verify()
        with without_downloads() as use:
            stage(**self.settings, **files)
        for one in self.reads:
            one.verify()
        if receipt is not None:
            unused = {Hgnc(), Mgi()}.difference(use.read)
            read = [one for one in self.reads if one.source not in unused]
            checksums = [InputChecksum(name=one.name, sha256=str(one.sha256)) for one in read]
            write_json(Receipt(inputs=checksums), Path(receipt))


def run_job(description: str, files: Mapping[str, Any], log: str, title: str) -> None:
    """Run a job. A fault becomes a message, and ends the process."""
    with log_to(Path(log), title) as logger:
        try:
            Job.model_validate_json(description).run(**files)
        except Exception as error:
            if fault := outside_fault(error):
                logger.error("%s%s", FAULT_MARK, fault)
            else:
                logger.exception(BUG)
            sys.exit(1)
