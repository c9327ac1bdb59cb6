"""Train one method's networks on the training rows of some repetitions."""

from pathlib import Path

from omicsieve.app.jobs.files import read_dataset
from omicsieve.core.files import write_parquet
from omicsieve.core.terms import Device
from omicsieve.select.choice import MethodChoice
from omicsieve.select.repeated import select_repetitions
from omicsieve.select.settings import FitSettings


def run(
    method: MethodChoice,
    fit: FitSettings,
    device: Device,
    span: tuple[int, int],
    cohort: Path,
    lists: Path,
    ranking: Path | None = None,
    network: Path | None = None,
) -> None:
    dataset = read_dataset(cohort, fit, ranking, network)
    numbers = dataset.numbers(range(*span))
    found = select_repetitions(method.method(), dataset, numbers, device)
    write_parquet(found.assign(method=method.label), lists)
