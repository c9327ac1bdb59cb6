# Select features and groups. The `train_` rules are for methods that train networks.


rule select_final:
    input:
        all_checked,
        unpack(step_inputs),
    output:
        final="results/{study}/steps/{key}/cpu/{method}/final.json",
        receipt="results/{study}/steps/{key}/cpu/{method}/final.read.json",
        arrays="results/{study}/steps/{key}/cpu/{method}/arrays.npz",
    log:
        "logs/{study}/{method}/final.{key}.log",
    priority: 1
    conda:
        "../../envs/omicsieve.yaml"
    resources:
        large_fits=large_fit,
        mem_mb=memory(1500, 30),
        runtime=minutes(20, 0.3),
    params:
        job=step_job,
    script:
        "../scripts/run_stage.py"


use rule select_final as train_final with:
    output:
        final="results/{study}/steps/{key}/gpu/{method}/final.json",
        receipt="results/{study}/steps/{key}/gpu/{method}/final.read.json",
        arrays="results/{study}/steps/{key}/gpu/{method}/arrays.npz",
    resources:
        gpu=GPUS,
        mem_mb=memory(2500, 20),
        runtime=minutes(30, 1),


rule train_repetitions:
    input:
        all_checked,
        unpack(step_inputs),
    output:
        lists="results/{study}/steps/{key}/gpu/{method}/lists/{span}.parquet",
    log:
        "logs/{study}/{method}/repetitions-{span}.{key}.log",
    priority: 2
    conda:
        "../../envs/omicsieve.yaml"
    resources:
        gpu=GPUS,
        mem_mb=memory(2500, 20),
        runtime=minutes(30, 1),
    params:
        job=step_job,
    script:
        "../scripts/run_stage.py"


rule cluster_features:
    input:
        all_checked,
        unpack(step_inputs),
    output:
        clusters="results/{study}/steps/{key}/clusters.parquet",
    log:
        "logs/{study}/cluster_features.{key}.log",
    # The groups' calibration, which may be the longest job, waits for this.
    priority: 4
    conda:
        "../../envs/omicsieve.yaml"
    resources:
        mem_mb=memory(1500, 10),
        runtime=minutes(10, 0.1),
    params:
        job=step_job,
    script:
        "../scripts/run_stage.py"


rule select_groups:
    input:
        all_checked,
        unpack(step_inputs),
    output:
        groups="results/{study}/steps/{key}/groups.parquet",
    log:
        "logs/{study}/select_groups.{key}.log",
    priority: 1
    conda:
        "../../envs/omicsieve.yaml"
    resources:
        large_fits=large_fit,
        mem_mb=memory(1500, 30),
        runtime=minutes(20, 0.5),
    params:
        job=step_job,
    script:
        "../scripts/run_stage.py"
