"""The words that methods, models and results share."""

from typing import Literal

Guarantee = Literal["conditional_fdr", "marginal_fdr", "approximate", "ranking"]
Effort = Literal["full", "quick"]
Device = Literal["auto", "cpu", "cuda"]
Scale = Literal["counts", "single_cell", "proportions", "intensities", "methylation", "as_is"]
NAME_ORDER = "the order of the samples' names"
"""It stands beside the columns of sample information, since names often follow the batches."""
A_SPLIT = "a split in the samples"
