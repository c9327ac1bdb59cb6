"""Run the stage that the rule names, on the rule's named inputs and outputs."""

import gc
import sys

from omicsieve.app.jobs.process import collect_seldom, end_quietly_on_interrupt, end_with_parent
from omicsieve.app.jobs.workers import hand_over

end_quietly_on_interrupt()
end_with_parent()
collect_seldom()
names = [value for name, value in snakemake.wildcards.items() if name != "key"]
job = {
    "description": snakemake.params.job,
    "files": dict(snakemake.input.items()) | dict(snakemake.output.items()),
    "log": snakemake.log[0],
    "title": " ".join([*names, snakemake.rule]),
}
# A process cannot change its GPU or its threads once the libraries are loaded.
stays_here = snakemake.threads > 1
if snakemake.resources.get("gpu"):
    from omicsieve.app.jobs.gpus import claim_gpu

    stays_here |= claim_gpu()
if stays_here or (has_succeeded := hand_over(**job)) is None:
    from omicsieve.app.jobs.job import run_job

    run_job(**job)
elif not has_succeeded:
    sys.exit(1)
gc.freeze()
