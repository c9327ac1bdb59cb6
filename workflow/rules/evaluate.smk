# Repetitions with their held-out performance, and calibration on planted outcomes.


rule run_repetitions:
    input:
        all_checked,
        unpack(step_inputs),
    output:
        lists="results/{study}/steps/{key}/pack/lists/{span}.parquet",
        scores="results/{study}/steps/{key}/pack/scores/{span}.parquet",
        held_out="results/{study}/steps/{key}/pack/held_out/{span}.parquet",
    log:
        "logs/{study}/run_repetitions-{span}.{key}.log",
    conda:
        "../../envs/omicsieve.yaml"
    resources:
        mem_mb=memory(1500, 30),
        runtime=minutes(30, 1),
    params:
        job=step_job,
    script:
        "../scripts/run_stage.py"


rule evaluate_method:
    input:
        all_checked,
        unpack(step_inputs),
    output:
        scores="results/{study}/steps/{key}/scores/methods/{method}/{span}.parquet",
    log:
        "logs/{study}/{method}/evaluation-{span}.{key}.log",
    priority: 1
    conda:
        "../../envs/omicsieve.yaml"
    resources:
        mem_mb=memory(2000, 10),
        runtime=minutes(20, 0.3),
    params:
        job=step_job,
    script:
        "../scripts/run_stage.py"


rule calibrate:
    input:
        all_checked,
        unpack(step_inputs),
    output:
        runs="results/{study}/steps/{key}/cpu/{method}/calibration.parquet",
    log:
        "logs/{study}/{method}/calibration.{key}.log",
    # The longest jobs go first, so that no core waits for one at the end.
    priority: 3
    conda:
        "../../envs/omicsieve.yaml"
    resources:
        large_fits=large_fit,
        mem_mb=memory(1500, 30),
        runtime=minutes(30, 1),
    params:
        job=step_job,
    script:
        "../scripts/run_stage.py"


use rule calibrate as train_calibration with:
    output:
        runs="results/{study}/steps/{key}/gpu/{method}/calibration.parquet",
    resources:
        gpu=GPUS,
        mem_mb=memory(2500, 20),
        runtime=minutes(30, 1),


use rule calibrate as calibrate_groups with:
    output:
        runs="results/{study}/steps/{key}/group_calibration.parquet",
    log:
        "logs/{study}/calibrate_groups.{key}.log",
