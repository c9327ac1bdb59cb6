"""What a study asks of its panel."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from omicsieve.core.outcome import OutcomeType
from omicsieve.core.settings import Settings


def checked_size(size: Any) -> Any:
    is_count = str(size).removesuffix(".0").isdecimal() and float(size) >= 1
    if size != "all" and not is_count:
        raise ValueError(f'{size!r} is no size. Give a positive number of features, or "all".')
    return int(float(size)) if is_count else size


Size = int | Literal["all"]
PanelSize = Annotated[Size, BeforeValidator(checked_size)]
_Times = Annotated[
    tuple[Annotated[float, Field(gt=0, allow_inf_nan=False)], ...],
    BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
]
_OUTCOMES = {"sensitivity": "binary", "prevalence": "binary", "times": "survival"}


class Prediction(Settings):
    sensitivity: float | None = Field(
        default=None,
        gt=0,
        lt=1,
        description="The share of cases that the threshold should catch. Without it, the "
        "threshold weighs sensitivity and specificity alike.",
    )
    prevalence: float | None = Field(
        default=None,
        gt=0,
        lt=1,
        description="The share of cases where the panel will be used, for predictive values, net "
        "benefit and `risk`. Without it, the cohort's own.",
    )
    times: _Times = Field(
        default=(),
        description="When to give the chance of survival, in the outcome's unit. Without it, up "
        "to three round times.",
    )

    def require_outcome(self, outcome: OutcomeType) -> None:
        for key, needed in _OUTCOMES.items():
            if getattr(self, key) and outcome != needed:
                raise ValueError(
                    f"`{key}` is for a {needed} outcome, but this one is {outcome}. Remove it."
                )
