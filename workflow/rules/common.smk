# The validated config, and the functions that tell rules their files and settings.
# `omicsieve.app.jobs.plan` gives each job a key, which is a folder in the paths of its outputs.

import gc
import os
import shutil
import sys
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from uuid import uuid4

from omicsieve.app.jobs.process import collect_seldom
from omicsieve.app.jobs.workers import WORKERS

# As a module, omicsieve leaves the process and the terminal to the workflow that uses it.
IS_OUR_RUN = (
    workflow.is_main_process
    and workflow.modifier.is_main_snakefile()
    and not workflow.output_settings.dryrun
)
if IS_OUR_RUN:
    # The jobs' libraries load while those below load here.
    WORKERS.load_ahead()
    collect_seldom()

from omicsieve.app.config.load import workflow_config
from omicsieve.select.choice import NAME_PATTERN
from omicsieve.core.errors import InputError
from omicsieve.app.jobs import index
from omicsieve.app.jobs.checksums import STATE
from omicsieve.app.jobs.checksums import digest
from omicsieve.app.jobs.checksums import recall
from omicsieve.app.jobs.checksums import remember
from omicsieve.app.jobs.gpus import local_gpus
from omicsieve.app.jobs.job import Job
from omicsieve.app.jobs.logs import FAULT_MARK
from omicsieve.app.jobs.plan import Plan
from omicsieve.app.jobs.plan import paper_folder
from omicsieve.app.jobs.publish import CONTENTS
from omicsieve.app.jobs.workspace import claim_folders
from omicsieve.app.jobs.workspace import require_cluster_paths
from omicsieve.app.jobs.workspace import shield_python_path
from omicsieve.app.terminal.watcher import Watcher
from omicsieve.app.terminal.watcher import clear_bar

# In a module, Snakemake puts a prefix before the paths that rules name. Paths on disk need it too.
PREFIX = Path(workflow.modifier.path_modifier.modify("results")).parent
# Markers that hold for this run only.
THIS_RUN = f"{STATE}/runs/{uuid4().hex}"
OUTDATED = f"{THIS_RUN}/outdated"
COLLECTED = (
    "shortlist.parquet",
    "selection.parquet",
    "groups.parquet",
    "marginal.parquet",
    "replication.parquet",
    "modules.parquet",
    "splits.parquet",
    "samples.parquet",
    "cox.parquet",
    "evaluation.parquet",
    "calibration.parquet",
    "enrichment.parquet",
    "kaplan_meier.parquet",
    "validation.parquet",
    "validation_predictions.parquet",
    "shortlist_validation.parquet",
    "transfer.parquet",
    "layers.parquet",
    "predictions.parquet",
    "performance.parquet",
    "curves.parquet",
    "confusion.parquet",
    "formula.parquet",
    "whole_profile.json",
    "overview.parquet",
    "panel_values.parquet",
    "feature_values.npz",
    "panel.json",
    "provenance.json",
)
# What must be settled, in this order, before the content of every input is known.
ROUNDS = ("downloads", "surveys", "name_tables")
SETTLED = set()
# A cluster's job reads this file again, without the `gpu` limit that it was submitted under.
# There it asks for nothing, and so takes what its allocation holds.
GPUS = 0 if workflow.remote_exec else 1
LARGE_COHORT_MB = 64
ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parents[1]


@contextmanager
def plain_faults():
    try:
        yield
    except InputError as error:
        clear_bar()
        print(f"{FAULT_MARK}{error}", file=sys.stderr, flush=True)
        # Snakemake prints a traceback for any exception, SystemExit included.
        os._exit(1)


shield_python_path()
with plain_faults():
    SETTINGS = workflow_config(
        config,
        files=[Path(file) for file in workflow.configfiles],
        demo=ROOT / "config/config.yaml",
    )

STUDY_FOLDERS = [f"results/{name}" for name in SETTINGS.studies]
PAPER_FOLDERS = [paper_folder(SETTINGS)] if SETTINGS.paper else []
PAPER_PAGES = [f"{folder}/report.html" for folder in PAPER_FOLDERS]


wildcard_constraints:
    study=NAME_PATTERN,
    method=NAME_PATTERN,
    key=r"[^/]+",
    span=r"\d+-\d+",


def is_local():
    return workflow.local_exec and not workflow.remote_exec


def limit_local_jobs():
    """This must wait until the executor is known, and come before the first job is scheduled."""
    if not is_local():
        return
    if SETTINGS.device != "cpu" and "gpu" not in workflow.global_resources:
        if gpus := local_gpus():
            workflow.register_resource("gpu", len(gpus))
    if "large_fits" not in workflow.global_resources:
        cores = workflow.resource_settings.cores or 1
        workflow.register_resource("large_fits", (cores + 1) // 2)


@cache
def plan_after(rounds):
    """A cluster's job takes the checksums that the run found, and so gets the same keys."""
    limit_local_jobs()
    with plain_faults():
        return Plan(
            SETTINGS, cache(recall if workflow.remote_exec else remember), PREFIX
        )


def for_rule(file):
    return str(file) if os.path.isabs(file) else os.path.relpath(file, PREFIX)


def round_marker(round):
    return f"{THIS_RUN}/{round}.settled"


def settled_rounds():
    """The last words of a run need its plan after the markers are gone."""
    SETTLED.update(one for one in ROUNDS if (PREFIX / round_marker(one)).exists())
    return tuple(one for one in ROUNDS if one in SETTLED)


def plan():
    return plan_after(settled_rounds())


def downloads(round):
    missing = (
        plan().missing_downloads if round == "downloads" else plan().missing_name_tables
    )
    return {download.key: download for download in missing()}


def awaited(round):
    if round == "surveys":
        return [
            for_rule(one.outputs["tables"])
            for one in plan().surveys
            if not one.is_done()
        ]
    return [f"{THIS_RUN}/{round}/{key}" for key in downloads(round)]


def open_rounds():
    return [one for one in ROUNDS if one not in settled_rounds() and awaited(one)]


def job(stage, **settings):
    return Job(stage=stage, settings=settings).model_dump_json()


def download_job(wildcards):
    """A table that only the names call for is one that a study may be able to do without."""
    download = downloads(wildcards.round)[wildcards.key]
    return job("download", download=download, required=wildcards.round == "downloads")


def step_of(wildcards):
    with plain_faults():
        if wildcards.key not in plan().steps:
            raise InputError(
                "The config, an input or omicsieve itself has changed since this run began. "
                "Run the same command again."
            )
    return plan().steps[wildcards.key]


def step_job(wildcards):
    return step_of(wildcards).job.model_dump_json()


def needed(step, files):
    """Keys alone decide what runs: neither an input's date, nor that it is made again."""
    files = [files] if isinstance(files, str) else files
    options = workflow.dag_settings
    forced = options.forceall or options.forcerun or options.forcetargets
    # Snakemake reruns a finished job even for an ancient input, if that one is missing.
    if step.is_done() and not forced:
        files = filter(os.path.exists, files)
    return [ancient(for_rule(file)) for file in files]


def step_inputs(wildcards):
    step = step_of(wildcards)
    inputs = {}
    for name, files in step.inputs.items():
        if isinstance(files, list):
            inputs[name] = needed(step, files)
        elif found := needed(step, files):
            inputs[name] = found[0]
    return inputs


def user_files(wildcards):
    return needed(step_of(wildcards), step_of(wildcards).user_files())


def receipts(wildcards=None):
    return [for_rule(step.outputs["receipt"]) for step in plan().checks]


def all_checked(wildcards):
    marker = str(PREFIX / STATE / "checked" / digest(receipts()))
    return [] if workflow.remote_exec else needed(step_of(wildcards), marker)


def rerun_unless(is_current):
    """Results have fixed names, so their existence does not show that they are current."""
    if is_current and not open_rounds():
        return []
    # A missing input alone reruns nothing, but one from a forced job does.
    workflow.dag.forcefiles.add(str(PREFIX / OUTDATED))
    return [OUTDATED]


def finished_results(folder):
    """A dry run shows all jobs, as far as the downloads that are on hand can tell."""
    rounds = open_rounds()
    if rounds and not workflow.dryrun:
        checkpoints.settle_inputs.get(round=rounds[0])
    page = plan().publications[folder].source / "report.html"
    return [for_rule(page), *(file for round in rounds for file in awaited(round))]


def published_files(folder):
    """Which figures there are depends on the results, so the list of contents names them."""
    if folder in PAPER_FOLDERS:
        names = ["comparison.parquet", "provenance.json"]
    else:
        methods = SETTINGS.studies[Path(folder).name].methods
        arrays = [f"methods/{choice.label}.npz" for choice in methods]
        names = [*COLLECTED, *arrays, "summary.json", "tables.xlsx"]
    return [f"{folder}/{name}" for name in [*names, "report.html"]]


def reports():
    return [*PAPER_PAGES, "results/report.html"] if SETTINGS.studies else PAPER_PAGES


def size_mb(wildcards, input):
    return input.size_mb + step_of(wildcards).download_bytes / 2**20


def memory(base_mb, times_input):
    """Ask for a base plus a multiple of the input's size, and for more on each retry."""

    def mem_mb(wildcards, input, attempt):
        return int((base_mb + times_input * size_mb(wildcards, input)) * attempt)

    return mem_mb


def large_fit(wildcards, input):
    """Fits on all samples take the most memory, so half of the cores are left to repetitions."""
    return int(input.size_mb > LARGE_COHORT_MB)


def minutes(base, per_mb):
    def runtime(wildcards, input, attempt):
        return int((base + per_mb * size_mb(wildcards, input)) * attempt)

    return runtime


def start_run():
    with plain_faults():
        if workflow.non_local_exec:
            require_cluster_paths([ROOT, *SETTINGS.user_files()], Path.cwd())
        claim_folders([PREFIX / folder for folder in STUDY_FOLDERS + PAPER_FOLDERS])
    for one in workflow.dag.needrun_jobs():
        if one.rule.name == "run_repetitions" and workflow.dag.reason(one).forced:
            step_of(one.wildcards).forget_pieces()
    if is_local():
        # This limit spares a cluster's queue. Its timer would hold the end up for a second.
        workflow.scheduler.job_rate_limiter = None
    # A job in a container or an environment of its own must stay there.
    if is_local() and not workflow.deployment_settings.deployment_method:
        WORKERS.serve()
    else:
        WORKERS.end()


def end_run():
    shutil.rmtree(PREFIX / THIS_RUN, ignore_errors=True)
    # Python would walk every object of the libraries as it exits.
    gc.freeze()


def watch_run():
    if IS_OUR_RUN:
        Watcher(
            workflow,
            list(SETTINGS.studies),
            [Path(folder) for folder in PAPER_FOLDERS],
            lambda folder: plan().publications[str(folder)].is_current(),
        ).attach()
