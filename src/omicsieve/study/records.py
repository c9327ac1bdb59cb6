"""What one step of a study hands to a later one."""

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict

from omicsieve.core.terms import Guarantee
from omicsieve.data.download.sources import Download

Tables = dict[str, pd.DataFrame]
Arrays = dict[str, np.ndarray]


class NameTables(BaseModel):
    tables: list[Download]
    """The tables of gene names that reading a study would download."""


class Ranking(BaseModel):
    features: list[str]
    """The study's features that the screening cohort also has, best first."""
    notes: list[str]


class GeneSets(BaseModel):
    libraries: dict[str, dict[str, list[str]]] = {}
    """Each library's sets, as lists of the study's features."""
    notes: list[str] = []

    def pooled(self) -> dict[str, list[str]]:
        """Put all sets in one family of tests, under keys that `labelled` takes apart."""
        return {
            f"{name}\n{library}": members
            for library, sets in self.libraries.items()
            for name, members in sets.items()
        }

    @staticmethod
    def labelled(table: pd.DataFrame) -> pd.DataFrame:
        parts = table["gene_set"].astype("string").str.split("\n", n=1)
        return table.assign(gene_set=parts.str[0], library=parts.str[1])


class FinalList(BaseModel):
    """A method's result on all samples, with one score and q-value per preprocessed feature."""

    model_config = ConfigDict(ser_json_inf_nan="constants")

    scores: list[float]
    q_values: list[float]
    guarantee: Guarantee
    n_tested: int
    n_screened: int
    copies: int
    notes: list[str]
