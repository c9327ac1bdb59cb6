"""How often `predict` refuses an honest held-out sample, and one put on another scale."""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.preprocess.matrices import dense
from omicsieve.predict.freezing import frozen_panel
from omicsieve.select.dataset import Dataset
from omicsieve.select.settings import FitSettings

STUDIES = Path(__file__).parents[1] / "tests/data/cohort/public_data.yaml"
SETS = """aegis alon-colon cellbench crc-microbiome crc-yu crukpap format-gct format-geo
format-metaphlan format-xena hmp2-ibd icgc-liri kang-ifnb lapointe-prostate pancreas-cohorts pbmc68k
tcga-paad tcga-pancancer tcga-survival tep-platelets witten-cervical"""
CHANGES = {
    "zero": lambda x: 0 * x,
    "logged": lambda x: np.sign(x) * np.log2(1 + x.abs()),
    "unlogged": lambda x: 2 ** x.clip(upper=100),
    "times 100": lambda x: 100 * x,
    "over 100": lambda x: x / 100,
}


def refusals(cohort: Cohort, splits: int) -> dict[str, object]:
    dataset, refused = Dataset(cohort, FitSettings()), []
    for split in range(splits):
        prepared = dataset.repetition(split)
        panel = frozen_panel(prepared, 10)
        held_out = pd.DataFrame(dense(prepared.test.values), columns=cohort.features)
        tables = {"honest": held_out, "honest, needed columns": held_out[panel.needed]}
        tables |= {name: change(held_out) for name, change in CHANGES.items()}
        faults = {name: panel.sample_faults(table, False) for name, table in tables.items()}
        faults["honest, restandardised"] = panel.sample_faults(held_out, True)
        refused.append(pd.DataFrame(faults).notna())
    table = pd.concat(refused)
    return {"scale": dataset.scale, "n": len(table), **table.sum()}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    studies, rows = yaml.safe_load(STUDIES.read_text()), {}
    for name in SETS.split():
        keys = {key: one for key, one in studies[name].items() if key not in ("shape", "counts")}
        settings = CohortInput.model_validate(keys, context={"folder": arguments.data})
        rows[name] = refusals(load_cohort(settings), arguments.splits)
    print(pd.DataFrame.from_dict(rows, orient="index").to_string())


if __name__ == "__main__":
    main()
