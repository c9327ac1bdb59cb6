"""Run the stage that the rule names, on the rule's named inputs and outputs."""

import signal
from pathlib import Path

# Ctrl-C ends the job without a traceback, even while the libraries below load.
if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)

from omicsieve.app.jobs.gpus import claim_gpu
from omicsieve.app.jobs.job import run_job

if snakemake.resources.get("gpu"):
    claim_gpu()
names = [value for name, value in snakemake.wildcards.items() if name != "key"]
run_job(
    snakemake.params.job,
    files=dict(snakemake.input.items()) | dict(snakemake.output.items()),
    log=Path(snakemake.log[0]),
    title=" ".join([*names, snakemake.rule]),
)
