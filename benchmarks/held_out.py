"""CPU seconds of a study without its selection methods: python -m benchmarks.held_out 500x20000

A few repetitions are timed, and scaled to 100. Each is preprocessed, and scores the panels, the
controls, a list of twelve features and a random one. The other steps run once in a study.
"""

import argparse
import resource
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.stage_cases import BINARY, Data
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.report.study import write_study_report
from omicsieve.study.assembly import Findings, assemble
from omicsieve.study.associations import associations
from omicsieve.study.checked import Inputs
from omicsieve.study.evaluation import repeat
from omicsieve.study.inputs import describe_cohort
from omicsieve.study.prediction_records import ListScoring
from omicsieve.study.provenance import provenance
from omicsieve.study.records import GeneSets
from omicsieve.study.settings import Study

OUTCOMES = {
    "binary": BINARY,
    "continuous": {"type": "continuous", "column": "log_time"},
    "survival": {"type": "survival", "time": "time", "event": "event"},
}


def timed_steps(keys: dict, folder: Path, count: int) -> dict[str, float]:
    study, seconds = Study.model_validate(keys | {"methods": [], "groups": False}), {}

    def timed(name, function, *arguments, **keywords):
        start = process_time()
        result = function(*arguments, **keywords)
        seconds[name] = process_time() - start
        return result

    cohort = timed("reading", load_study_cohort, study, for_matching=False)
    summary = timed("checks", describe_cohort, cohort, study, study.preprocess)
    inputs, none = Inputs(cohort, summary, GeneSets()), pd.DataFrame()
    dataset = inputs.dataset(study.fit_settings(1))
    tables = timed(
        "shortlist",
        lambda: associations(dataset.whole(), GeneSets(), study.shortlist_size, study.fdr),
    )
    lists = pd.DataFrame(
        [(number, feature, 0.0) for number in range(count) for feature in cohort.features[:12]],
        columns=["repetition", "feature", "q_value"],
    )
    listed = ListScoring(label="list", fdr=study.fdr, with_random=True), lists
    held = timed("100 repetitions", repeat, dataset, range(count), [listed], study.panel_scoring())
    seconds["100 repetitions"] *= 100 / count
    found = Findings(none, tables, [], none, none, held.controls, held.held_out)
    origin = provenance(1, study.model_dump(mode="json"), [])
    (folder / "figures").mkdir(exist_ok=True)
    timed("assembly", lambda: assemble("study", study, inputs, found, origin).save(folder))
    timed("report", write_study_report, folder)
    return seconds


def written(size: str, folder: Path) -> dict:
    folder.mkdir(exist_ok=True)
    data = Data(*map(int, size.split("x")), folder)
    data.sheet["log_time"] = data.sheet["time"].transform("log")
    return data.write("tsv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="+", help="samples x features")
    parser.add_argument("--outcomes", nargs="+", default=list(OUTCOMES), choices=OUTCOMES)
    parser.add_argument("--repetitions", type=int, default=3)
    options = parser.parse_args()
    with TemporaryDirectory() as root, threadpool_limits(1):
        folder = Path(root)
        small = written("60x1100", folder / "small")
        for size in options.sizes:
            keys = written(size, folder / size)
            for name in options.outcomes:
                outcome = {"outcome": OUTCOMES[name]}
                timed_steps(small | outcome, folder, 2)  # Imports and compiles.
                seconds = timed_steps(keys | outcome, folder, options.repetitions)
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
                steps = ", ".join(f"{step} {own:.2f}" for step, own in seconds.items())
                print(f"{size}, {name}: {steps}; {peak:.1f} GB at most so far", flush=True)


if __name__ == "__main__":
    main()
