"""The SLURM profile, on the one-node cluster that .ci/with-slurm starts."""

import os
import re
import subprocess
import time
from pathlib import Path

import pytest
import yaml

from tests.app.cluster.support import COMMAND, ROOT, STUDY, write_served_study
from tests.app.workflow.support import assert_same_tables, omicsieve, write_study

GUIDE = ROOT / "docs" / "cluster.md"
QUICK_CHECKS = "--slurm-init-seconds-before-status-checks=2"
TRAINED = f"results/{STUDY}/steps/*/gpu/stg/final.json"
PROFILE = ["--profile", "profiles/slurm"]
GPU_RULES = {"train_final", "train_repetitions", "train_calibration"}

needs_slurm = pytest.mark.skipif(
    "OMICSIEVE_TEST_SLURM" not in os.environ,
    reason="needs a SLURM of its own: .ci/with-slurm ./run test",
)


def site_profile(folder, kind):
    """Save the guide's own example, so that the guide is what is tested."""
    (text,) = re.findall(rf"```yaml\n(# {kind}-site\.yaml\n.*?)```", GUIDE.read_text(), re.DOTALL)
    path = folder / "site.yaml"
    path.write_text(text.replace("a100", "fake"))
    return ["--profile", str(path)]


def submitted_jobs(folder):
    listing = subprocess.check_output(["scontrol", "--oneliner", "show", "jobs"], text=True)
    lines = [line for line in listing.splitlines() if f"WorkDir={folder} " in line]
    return [dict(re.findall(r"(\w+)=(\S+)", line)) for line in lines]


def planned_resources(folder, *options):
    """Return each rule's resources in a dry run of a study that uses every kind of GPU rule."""
    config = write_study(folder, methods=["stg"], calibrate=True)
    plan = omicsieve("run", config, "--dry-run", *options, folder=folder)
    found = re.findall(r"rule (\w+):\n(?:    .*\n)*?    resources: (.*)", plan)
    return {rule: dict(re.findall(r"(\w+)=([^,]+)", resources)) for rule, resources in found}


@needs_slurm
def test_a_study_with_a_gpu_job_and_a_retry_equals_a_local_run(undisturbed, server, tmp_path):
    folder = tmp_path / "Zoë's 数据 & (more)"
    config = write_served_study(folder, server)
    options = [*PROFILE, *site_profile(folder, "gpu"), QUICK_CHECKS]
    log = tmp_path / "run.log"
    with log.open("w") as file:
        run = subprocess.Popen([*COMMAND, "run", config, *options], cwd=folder, stderr=file)
    try:
        while not (first := submitted_jobs(folder)):
            assert run.poll() is None, log.read_text()
            time.sleep(0.2)
        subprocess.run(["scancel", first[0]["JobId"]], check=True)
        assert run.wait(timeout=900) == 0, log.read_text()[-4000:]
    finally:
        run.kill()

    assert_same_tables(folder / "results" / STUDY, undisturbed)
    cancelled, retried, *others = jobs = submitted_jobs(folder)
    assert (cancelled["JobState"], retried["JobState"]) == ("CANCELLED", "COMPLETED")
    assert cancelled["Comment"] == retried["Comment"]
    assert (cancelled["MinMemoryNode"], retried["MinMemoryNode"]) == ("3000M", "6000M")
    assert (cancelled["TimeLimit"], retried["TimeLimit"]) == ("00:20:00", "00:40:00")
    assert {job["JobState"] for job in others} == {"COMPLETED"}
    (with_gpu,) = [job for job in jobs if "TresPerJob" in job or job["Partition"] == "gpu"]
    assert with_gpu["Comment"].startswith("rule_train_final")
    assert with_gpu["TresPerJob"].endswith("gpu:fake:1")
    assert not any("download" in job["Comment"] for job in jobs)

    # The profile as it ships must train on the CPU, and alike.
    (trained,) = [file.relative_to(folder) for file in folder.glob(TRAINED)]
    (folder / trained).unlink()
    omicsieve("run", config, trained, *PROFILE, QUICK_CHECKS, "--retries=0", folder=folder)
    assert "TresPerJob" not in submitted_jobs(folder)[len(jobs)]
    assert (folder / trained).read_bytes() == (undisturbed.parents[1] / trained).read_bytes()


@pytest.mark.slow
def test_no_job_asks_for_a_gpu_unless_the_site_has_some(tmp_path):
    planned = planned_resources(tmp_path, *PROFILE)
    assert {rule for rule, asked in planned.items() if "gpu" in asked} == GPU_RULES
    assert {planned[rule]["gpu"] for rule in GPU_RULES} == {"0"}


@pytest.mark.slow
def test_a_gres_site_asks_by_gres_alone(tmp_path):
    planned = planned_resources(tmp_path, *PROFILE, *site_profile(tmp_path, "gres"))
    assert {rule for rule, asked in planned.items() if "gres" in asked} == GPU_RULES
    assert {planned[rule]["gpu"] for rule in GPU_RULES} == {"0"}


@pytest.mark.parametrize("kind", ["gpu", "gres"])
def test_the_guide_names_every_gpu_rule(tmp_path, kind):
    rules = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    blocks = re.findall(r"rule (?:\w+ as )?(\w+)(?: with)?:\n((?: .*\n)+)", rules)
    site = yaml.safe_load(Path(site_profile(tmp_path, kind)[1]).read_text())
    assert set(site["set-resources"]) == {name for name, body in blocks if "gpu=" in body}
