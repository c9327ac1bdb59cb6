from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/read.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/interpret.smk"
include: "workflow/rules/papers.smk"
include: "workflow/rules/report.smk"


watch_run()


rule all:
    default_target: True
    input:
        reports(),


onstart:
    start_run()


onsuccess:
    end_run()


onerror:
    end_run()
