"""The `omicsieve` command. Each subcommand loads its libraries only when it runs."""

import logging
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from omicsieve.core.errors import outside_fault

_CLOSED = "The output was closed before its end, so the rest was not written."
_LIBRARY_BYTES = 512 * 2**20


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="omicsieve", description="Find biomarkers, with false discovery rate control."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    init = command("init", "Look at a matrix and its sample sheet, and write a commented config.")
    init.add_argument("matrix", type=Path)
    init.add_argument("samples", type=Path, nargs="?", help="omit if the matrix holds the outcome")
    init.add_argument(
        "-o", "--output", type=Path, default=Path("config.yaml"), help="default: config.yaml"
    )

    check = command("check", "Read and validate a config and its files, and say what was read.")
    check.add_argument("config", type=Path)
    check.add_argument("--json", dest="as_json", action="store_true", help="print only the counts")

    run = command("run", "Run the workflow. Other options go to Snakemake.")
    run.add_argument("config", type=Path)
    run.add_argument("-c", "--cores", help="how many cores to use (default: all)")

    predict = command("predict", "Score new samples with a study's frozen panel.")
    predict.add_argument("study", type=Path, help="a results folder, or its panel.json")
    predict.add_argument(
        "matrices",
        nargs="+",
        metavar="matrix",
        help="new samples, on the scale of the study's. With layers: rna=new.tsv protein=new.csv",
    )
    predict.add_argument("-o", "--output", type=Path, help="a .tsv, .csv or .parquet file to write")
    predict.add_argument(
        "--whole-profile", action="store_true", help="use the study's model on all features"
    )
    predict.add_argument(
        "--times", type=float, nargs="+", metavar="TIME", help="when to give the chance of survival"
    )
    # With layers, these may be repeated, as in --sheet rna=counts --sheet protein=npx.
    predict.add_argument("--object", action="append", help="which object of an R data file")
    predict.add_argument("--sheet", action="append", help="which sheet of a workbook")
    predict.add_argument("--layer", action="append", help="which assay (default: the study's)")
    predict.add_argument("--taxonomy", action="append", help="the features' lineages, if apart")
    predict.add_argument("--decimal", choices=[".", ","], metavar="MARK", help='"." or ","')
    predict.add_argument(
        "--sample-column",
        action="append",
        metavar="NAME",
        help="which column names the rows, if several could",
    )
    predict.add_argument(
        "--ignore", action="append", default=[], metavar="NAME", help="a row or column to leave out"
    )
    predict.add_argument(
        "--restandardise",
        action="store_true",
        help="standardise a whole cohort from another platform by its own means",
    )
    predict.add_argument(
        "--cohort", metavar="NAME", help="which of a study's cohorts the samples were measured like"
    )

    fetch = command("fetch", "Fill a mirror with a config's downloads, for use without internet.")
    fetch.add_argument("config", type=Path)
    fetch.add_argument("--to", dest="folder", type=Path, required=True, metavar="DIR")
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    parser = _parser()
    known, extra = parser.parse_known_args(argv)
    arguments = vars(known)
    name = arguments.pop("command")
    if name == "run":
        arguments["options"] = extra
    elif extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("omicsieve").setLevel(logging.INFO)
    try:
        _heed_memory_cap()
        import_module(f"omicsieve.app.commands.{name}").main(**arguments)
        sys.stdout.flush()
    except Exception as error:
        fault = _CLOSED if isinstance(error, BrokenPipeError) else outside_fault(error)
        if fault is None:
            raise
        _drop_unwritable_output()
        sys.exit(f"Error: {fault}")


def _heed_memory_cap() -> None:
    """OpenBLAS hangs as it loads if it cannot have its buffers, of which each thread takes one."""
    if sys.platform == "linux":
        import resource

        if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
            if cap < _LIBRARY_BYTES:
                raise MemoryError


def _drop_unwritable_output() -> None:
    """Python flushes once more as it exits, and would print that failure too."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
