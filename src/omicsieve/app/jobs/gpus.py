"""One local job a GPU. Nothing here imports torch, which takes seconds."""

import os
import shutil
import subprocess
from contextlib import ExitStack, suppress

_held_locks = ExitStack()


def local_gpus() -> list[str]:
    """Name the GPUs that this process may use, as CUDA_VISIBLE_DEVICES does."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in visible.split(",") if name not in ("", "-1", "NoDevFiles")]
    # A SLURM job that was given no GPU may still see those of other jobs.
    if "SLURM_JOB_ID" in os.environ or not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    listed = subprocess.run(query, capture_output=True, text=True)
    return listed.stdout.split() if listed.returncode == 0 else []


def claim_gpu() -> bool:
    """Hide every GPU but a free one from this process, and hold that one until it ends.

    Return whether there is any GPU, free or not.
    """
    if not (names := local_gpus()):
        return False
    from filelock import FileLock, Timeout

    from omicsieve.app.jobs.checksums import STATE, digest

    for name in names:
        with suppress(Timeout):
            _held_locks.enter_context(FileLock(STATE / "gpus" / digest(name), timeout=0))
            os.environ["CUDA_VISIBLE_DEVICES"] = name
            break
    return True
