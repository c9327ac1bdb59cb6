"""Public cohorts with their real outcomes, read as a study reads them."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.settings import CohortInput

_PUBLIC = Path(__file__).parents[1] / "tests/data/cohort/public_data.yaml"
_SURVIVAL = {"type": "survival", "time": "time", "event": "event"}
_TISSUE = {"type": "binary", "column": "sample_type", "positive": "tumour"}

SEVEN = ("crukpap", "aegis", "crc-microbiome", "alon-colon", "chop", "DBCD", "DLBCL")
OTHERS = (
    "LUAD",
    "PRAD",
    "crc-yu",
    "crc-mmuphin",
    "tcga-paad",
    "tcga-survival",
    "tep-platelets",
    "witten-cervical",
    "lapointe-prostate",
    "gastric-nmr",
    "coad-methylation",
    "tb-107991",
    "stabl-labor-proteomics",
    "stabl-ssi-proteomics",
    "diablo-train-mrna",
    "ibd-franzosa-metabolome",
    "ibd-franzosa-species",
    "hmp2-ibd",
    "hiv",
    "sex-hapmap",
    "format-gct",
)


@cache
def _public() -> dict[str, dict[str, Any]]:
    return yaml.safe_load(_PUBLIC.read_text())


def study_keys(name: str) -> dict[str, Any]:
    """Return a study's keys, with paths that start in the data folder."""
    if name in ("chop", "DBCD", "DLBCL"):
        return {"matrix": {"source": "survset", "name": name}, "outcome": _SURVIVAL}
    if name not in _public():
        matrix = f"tcga-pancancer/{name}.RData"
        return {"matrix": matrix, "outcome": _TISSUE, "subject": "patient"}
    keys = {key: own for key, own in _public()[name].items() if key in CohortInput.model_fields}
    if name.startswith("stabl-labor"):
        keys |= {"samples": [keys["samples"], "stabl-labor/ID.csv"], "subject": "Id"}
    return keys


def real_cohort(data: Path, name: str) -> Cohort:
    """`name` is one of `SEVEN` or `OTHERS`, any entry of the tests' list, or a TCGA cancer."""
    return load_cohort(CohortInput.model_validate(study_keys(name), context={"folder": data}))
