# The shortlist, features one at a time, Cox models, modules and enrichment, and the joined tables.


rule test_associations:
    input:
        all_checked,
        unpack(step_inputs),
    output:
        shortlist="results/{study}/steps/{key}/shortlist.parquet",
        marginal="results/{study}/steps/{key}/marginal.parquet",
        replication="results/{study}/steps/{key}/replication.parquet",
        cox="results/{study}/steps/{key}/cox.parquet",
        modules="results/{study}/steps/{key}/modules.parquet",
        splits="results/{study}/steps/{key}/splits.parquet",
        samples="results/{study}/steps/{key}/samples.parquet",
        overview="results/{study}/steps/{key}/overview.parquet",
        enrichment="results/{study}/steps/{key}/enrichment.parquet",
    log:
        "logs/{study}/test_associations.{key}.log",
    # The terminal prints the shortlist while the long jobs run.
    priority: 5
    conda:
        "../../envs/omicsieve.yaml"
    resources:
        mem_mb=memory(1500, 15),
        runtime=minutes(15, 0.1),
    params:
        job=step_job,
    script:
        "../scripts/run_stage.py"


rule collect:
    input:
        lambda w: step_inputs(w)["parts"],
    output:
        multiext("results/{study}/steps/{key}/finished/", *COLLECTED),
        directory("results/{study}/steps/{key}/finished/methods"),
        summary="results/{study}/steps/{key}/finished/summary.json",
    log:
        "logs/{study}/collect.{key}.log",
    conda:
        "../../envs/omicsieve.yaml"
    resources:
        mem_mb=memory(1500, 10),
        runtime=minutes(15, 0.05),
    params:
        job=step_job,
    script:
        "../scripts/run_stage.py"
