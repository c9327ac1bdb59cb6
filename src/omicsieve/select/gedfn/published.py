"""GEDFN as in the script of Kong and Yu (2018). Its score mostly counts a feature's links."""

from typing import Literal

from pydantic import Field

from omicsieve.select.gedfn.method import GEDFN
from omicsieve.select.problem import Problem


class PublishedGEDFN(GEDFN):
    score: Literal["published", "published_leaving"] = "published"
    """The graph weights that enter the feature's hidden unit, or those that leave the feature."""
    fits: int = Field(default=1, ge=1, le=100)
    """Networks whose scores are averaged."""
    rate: float = Field(default=1e-4, gt=0, le=0.1)
    """Adam's learning rate."""
    stop_loss: float = Field(default=0.1, ge=0, allow_inf_nan=False)
    """Training ends at this mean loss. For survival, it is a share of the first epoch's."""

    def _batch(self, smallest: int, problem: Problem) -> int:
        """The authors' batches do not grow with the cohort."""
        return min(len(problem.outcome), smallest)
