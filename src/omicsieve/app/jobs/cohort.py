"""Read and check a study's matrix and outcome."""

import logging
from pathlib import Path

from omicsieve.core.files import write_json
from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.data.cohort.store import write_cohort
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.study.inputs import read_study_cohort


def run(
    inputs: StudyInput, preprocess: Preprocessing, for_matching: bool, cohort: Path, summary: Path
) -> None:
    found, described = read_study_cohort(inputs, preprocess, for_matching=for_matching)
    for sentence in (*described.notes, *described.warnings):
        logging.getLogger("omicsieve").info(sentence)
    write_cohort(found, cohort)
    write_json(described, summary)
