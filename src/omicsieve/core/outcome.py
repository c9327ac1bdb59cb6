"""The outcome of a study, in the one form that every stage takes."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd

from omicsieve.core.errors import InputError, did_you_mean, quoted

OutcomeType = Literal["binary", "multiclass", "continuous", "survival"]


@dataclass(frozen=True, eq=False)
class Outcome:
    """Class codes, numbers or survival times, one per row.

    Class codes index `labels`. For a binary outcome, code 1 is the positive class.
    """

    type: OutcomeType
    values: np.ndarray
    events: np.ndarray | None = None
    labels: tuple[str, ...] = ()
    cohorts: np.ndarray | None = None
    """Each row's cohort as a code, where outcomes may only be compared within one."""

    def __len__(self) -> int:
        return len(self.values)

    @property
    def has_classes(self) -> bool:
        return self.type in ("binary", "multiclass")

    def take(self, rows: np.ndarray) -> Self:
        events = None if self.events is None else self.events[rows]
        cohorts = None if self.cohorts is None else self.cohorts[rows]
        return replace(self, values=self.values[rows], events=events, cohorts=cohorts)

    def cohort_rows(self) -> list[np.ndarray]:
        if self.cohorts is None:
            return [np.arange(len(self))]
        return [np.flatnonzero(self.cohorts == code) for code in np.unique(self.cohorts)]

    def class_counts(self) -> dict[str, int]:
        """Count the classes, or the events and censored times. Empty for a continuous outcome."""
        if self.events is not None:
            return {"event": int(self.events.sum()), "censored": int((~self.events).sum())}
        return {label: int(np.sum(self.values == code)) for code, label in enumerate(self.labels)}

    def strata(self) -> np.ndarray:
        """Return the codes by which splits and folds are stratified."""
        if self.events is not None:
            return self.events.astype(np.int64)
        return self.values if self.has_classes else np.zeros(len(self), dtype=np.int64)

    def responses(self) -> np.ndarray:
        """Return numeric columns to regress on: indicators, values or martingale residuals."""
        if self.events is not None:
            residuals = np.empty((len(self), 1))
            for rows in self.cohort_rows():
                residuals[rows, 0] = _martingale_residuals(self.values[rows], self.events[rows])
            return residuals
        if self.type == "multiclass":
            return np.eye(len(self.labels))[self.values]
        return self.values.astype(np.float64)[:, None]


def _martingale_residuals(times: np.ndarray, events: np.ndarray) -> np.ndarray:
    """Events minus the Nelson-Aalen cumulative hazard: large for an early event."""
    _, position, n_leaving = np.unique(times, return_inverse=True, return_counts=True)
    at_risk = np.cumsum(n_leaving[::-1])[::-1]
    hazard = np.cumsum(np.bincount(position, weights=events) / at_risk)
    return events - hazard[position]


def as_outcome(y: Any, type: str) -> Outcome:
    """Convert the `y` of the Python interface. The larger of two labels is positive."""
    if type not in get_args(OutcomeType):
        raise InputError(f'Unknown outcome "{type}". {did_you_mean(type, get_args(OutcomeType))}')
    if y is None:
        raise InputError("Selection requires y to be passed, but the target y is None.")
    if type == "survival":
        return _survival_outcome(y)
    column = np.asarray(y)
    if column.dtype.names:
        raise InputError(f'y has the fields {quoted(column.dtype.names)}. Use outcome="survival".')
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1:
        raise InputError(f"y has shape {column.shape}. A {type} outcome needs one column.")
    if n_missing := int(pd.isna(column).sum()):
        raise InputError(f"y has {n_missing} missing values. Drop those samples.")
    labels, codes = np.unique(column, return_inverse=True)
    if len(labels) < 2:
        raise InputError(f"y has the single value {quoted(labels)}. It needs at least two.")
    if type == "continuous":
        return Outcome("continuous", _finite_numbers(column, "y"))
    if type == "binary" and len(labels) > 2:
        raise InputError(
            f"y has {len(labels)} labels ({quoted(labels)}), but a binary outcome has two. "
            'Spell each label one way, or use outcome="multiclass" or outcome="continuous".'
        )
    names = tuple(str(label) for label in labels)
    return Outcome("binary" if type == "binary" else "multiclass", codes, labels=names)


def _survival_outcome(y: Any) -> Outcome:
    time, event = _survival_fields(y)
    times = _finite_numbers(np.asarray(y[time]), f'y["{time}"]')
    events = _finite_numbers(np.asarray(y[event]), f'y["{event}"]')
    if (times < 0).any():
        raise InputError(f'y["{time}"] has negative values. Drop or correct those samples.')
    if not np.isin(events, (0, 1)).all() or not events.any():
        raise InputError(f'y["{event}"] must be 1 for an event and 0 otherwise, with some events.')
    return Outcome("survival", times, events=events.astype(bool))


def survival_columns(y: Any) -> pd.DataFrame:
    time, event = _survival_fields(y)
    return pd.DataFrame({"time": y[time], "event": y[event]})


def _survival_fields(y: Any) -> tuple[str, str]:
    """Name the time and the event, in a DataFrame or in scikit-survival's structured array."""
    if isinstance(y, pd.DataFrame) and {"time", "event"} <= set(y.columns):
        return "time", "event"
    fields: tuple[str, ...] = (
        (y.dtype.names or ()) if isinstance(y, np.ndarray) and y.ndim == 1 else ()
    )
    if len(fields) == 2 and y.dtype[0].kind == "b":
        event, time = fields
        return time, event
    raise InputError(
        'A survival y must be a DataFrame with the columns "time" and "event", or a structured '
        "array of two fields: first the event, as a boolean, and then the time."
    )


def _finite_numbers(column: np.ndarray, name: str) -> np.ndarray:
    numbers = pd.to_numeric(pd.Series(column), errors="coerce").to_numpy(dtype=np.float64)
    if not (finite := np.isfinite(numbers)).all():
        raise InputError(f"{name} must hold finite numbers, but has {quoted(column[~finite])}.")
    return numbers
