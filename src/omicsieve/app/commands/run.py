"""The launcher of the packaged workflow, behind both `omicsieve run` and `./run`."""

import logging
import os
import signal
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from omicsieve.app.config.extras import executor_options
from omicsieve.app.jobs.process import collect_seldom
from omicsieve.app.jobs.workers import WORKERS
from omicsieve.core.errors import InputError
from omicsieve.files import project_file

_SLURM_PROFILE = Path("profiles/slurm")


def main(config: Path, cores: str | None, options: list[str]) -> None:
    from omicsieve.app.config.yaml_file import read_yaml

    read_yaml(config)
    wants_slurm = "slurm" in " ".join(executor_options(options))
    if wants_slurm and not find_spec("snakemake_executor_plugin_slurm"):
        raise InputError(
            'Running on SLURM needs the "slurm" extra. '
            "Run: pip install snakemake-executor-plugin-slurm"
        )
    chosen_cores = ["--cores", cores] if cores else []
    launch([*options, *chosen_cores, "--configfile", str(config.absolute())])


def launch(options: list[str]) -> None:
    # The jobs' libraries load while Snakemake loads here.
    WORKERS.load_ahead()
    collect_seldom()
    # Snakemake's records also reach the root logger, which would print every one of them.
    logging.root.handlers.clear()
    sys.argv = snakemake_command(options)
    try:
        import_module("snakemake.cli").main()
    except KeyboardInterrupt:
        # Snakemake answers Ctrl-C itself only once its jobs have started.
        sys.exit(128 + signal.SIGINT)


def snakemake_command(options: list[str]) -> list[str]:
    command = ["snakemake", "-s", str(project_file("Snakefile"))]
    elsewhere = executor_options(options) or os.environ.get("SNAKEMAKE_PROFILE")
    if not elsewhere and not any(
        one.startswith(("-c", "--cores", "-j", "--jobs")) for one in options
    ):
        command += ["--cores", "all"]
    return command + [_with_packaged_profile(option) for option in options]


def _with_packaged_profile(option: str) -> str:
    """Let `profiles/slurm` mean the package's profile in any folder that lacks its own."""
    flag, equals, value = option.rpartition("=")
    if Path(value) != _SLURM_PROFILE or _SLURM_PROFILE.exists():
        return option
    return f"{flag}{equals}{project_file(value)}"


if __name__ == "__main__":
    launch(sys.argv[1:])
