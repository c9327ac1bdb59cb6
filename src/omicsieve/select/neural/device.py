"""Where networks train, and how much they may hold there."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import torch

from omicsieve.core.errors import InputError
from omicsieve.core.terms import Device

_HOST_BYTES = 128 * 2**20
_SLURM_GPU_GRANTS = ("CUDA_VISIBLE_DEVICES", "SLURM_JOB_GPUS", "SLURM_STEP_GPUS")


def resolve_device(device: Device) -> torch.device:
    if device == "cpu" or (device == "auto" and not (_may_use_gpu() and torch.cuda.is_available())):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise InputError(
            'The device is "cuda", but torch finds no GPU. Use "auto" or "cpu", or run on a '
            "machine with a GPU and a CUDA build of torch."
        )
    try:
        _run_kernel()
    except Exception as error:  # Its class depends on the driver and on the build of torch.
        reason = str(error).strip().partition("\n")[0]
        if device == "cuda":
            raise InputError(
                f'The device is "cuda", but torch cannot compute on this GPU ({reason}). '
                'Use "auto" or "cpu", or install a build of torch that supports the card.'
            ) from error
        _warn_once(f"torch cannot compute on this GPU ({reason}), so networks train on the CPU.")
        return torch.device("cpu")
    return torch.device("cuda")


def _run_kernel() -> None:
    """torch also finds a card that its build has no code for. Reading the result waits for it."""
    ones = torch.ones(2, 2, device="cuda")
    (ones @ ones).sum().item()


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)


def _may_use_gpu() -> bool:
    """On some clusters, a job that was given no GPU still sees those of other jobs."""
    return "SLURM_JOB_ID" not in os.environ or any(map(os.environ.get, _SLURM_GPU_GRANTS))


def chunk_bytes(device: Device) -> int:
    """How much data to gather for one round of training. A GPU needs more to keep it busy."""
    return _HOST_BYTES * (3 if resolve_device(device).type == "cuda" else 1)


@contextmanager
def one_thread() -> Iterator[None]:
    """Threads would split sums in a way that depends on the cores and on the stack."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def exact_convolutions() -> Iterator[None]:
    """By default cuDNN rounds its inputs to 10 bits, and may add in an order that varies."""
    cudnn = torch.backends.cudnn
    wanted: list[tuple[object, str, object]] = [
        (cudnn, "benchmark", False),
        (cudnn, "deterministic", True),
    ]
    # Once a user has set the newer switch, reading the older one fails, as `cudnn.flags` would.
    if conv := getattr(cudnn, "conv", None):
        wanted.append((conv, "fp32_precision", "ieee"))
    else:
        wanted.append((cudnn, "allow_tf32", False))
    with ExitStack() as restore:
        for owner, name, value in wanted:
            restore.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield
