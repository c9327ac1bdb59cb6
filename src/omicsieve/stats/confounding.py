"""Telling the user which covariates predict the outcome."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.special import chdtrc

from omicsieve.core.errors import quoted
from omicsieve.core.outcome import Outcome
from omicsieve.stats.adjust import covariate_basis, residualise
from omicsieve.stats.covariates import CovariateCoder

_ALPHA = 0.05
_SMALLEST_LEVEL = 5
_REMEDY = "Add samples that break this link, or remove a covariate that cannot affect the features."


def covariate_associations(sheet: pd.DataFrame, outcome: Outcome) -> list[str]:
    """Return a warning for each covariate that predicts the outcome or is confounded with it."""
    sentences = []
    any_confounded = False
    for name in sheet:
        basis = _basis(sheet[[name]])
        if target := _determined(basis, outcome) or _separated(sheet[name], outcome):
            any_confounded = True
            sentences.append(
                f'The covariate "{name}" is fully confounded with {target}. No analysis can tell '
                f"their effects apart, so expect no findings for it. {_REMEDY}"
            )
            continue
        share, p_value = share_explained(basis, outcome)
        if p_value * sheet.shape[1] <= _ALPHA:
            shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
            sentences.append(
                f'The covariate "{name}" predicts the outcome: it explains {share:.0%} of its '
                f"variation ({shown}).{_one_class_levels(sheet[name], outcome)} The tests adjust "
                "for it, at some cost in power. A model may still predict well by recognising it."
            )
    if (
        sheet.shape[1] > 1
        and not any_confounded
        and (target := _determined(_basis(sheet), outcome))
    ):
        sentences.append(
            f"Together, the covariates {quoted(sheet.columns)} are fully confounded with {target}, "
            f"so expect no findings for it. {_REMEDY}"
        )
    return sentences


def are_related(columns: np.ndarray, outcome: Outcome) -> bool:
    return bool(share_explained(covariate_basis(columns), outcome)[1] < _ALPHA)


def indicators(codes: np.ndarray | pd.Series) -> np.ndarray:
    return pd.get_dummies(np.asarray(codes), dtype=float).to_numpy()


def _basis(sheet: pd.DataFrame) -> np.ndarray:
    return covariate_basis(CovariateCoder.fit(sheet).transform(sheet))


def _determined(basis: np.ndarray, outcome: Outcome) -> str:
    """Name what the covariates reproduce exactly, if anything."""
    exact = ~residualise(outcome.responses(), basis).any(axis=0)
    if exact.all():
        return "the outcome"
    return f"the class {quoted(np.array(outcome.labels)[exact])}" if exact.any() else ""


def _separated(column: pd.Series, outcome: Outcome) -> str:
    """Name the outcome if a numeric covariate's ranges in its two classes do not meet."""
    if len(outcome.labels) != 2 or not is_numeric_dtype(column) or column.isna().any():
        return ""
    ranges = column.astype(float).groupby(outcome.values).agg(["min", "max"])
    return "the outcome" if ranges["min"].max() > ranges["max"].min() else ""


def share_explained(basis: np.ndarray, outcome: Outcome) -> tuple[float, float]:
    """Return adjusted R², and the p-value of Pillai's trace: for two factors, Pearson's test."""
    responses = covariate_basis(outcome.responses())
    n_samples, n_terms, n_responses = len(basis), basis.shape[1] - 1, responses.shape[1] - 1
    if n_terms * n_responses == 0 or n_terms == n_samples - 1:
        return 0.0, 1.0
    # Both bases hold the intercept, which adds 1.
    trace = max(np.sum((basis.T @ responses) ** 2) - 1, 0.0)
    share = 1 - (1 - trace / n_responses) * (n_samples - 1) / (n_samples - 1 - n_terms)
    return share, chdtrc(n_terms * n_responses, n_samples * trace)


def _one_class_levels(column: pd.Series, outcome: Outcome) -> str:
    if not outcome.has_classes or is_numeric_dtype(column):
        return ""
    classes = pd.Series(outcome.values).groupby(column.to_numpy()).agg(["nunique", "size"])
    pure = classes.index[(classes["nunique"] == 1) & (classes["size"] >= _SMALLEST_LEVEL)]
    if pure.empty:
        return ""
    return f" Only one class occurs in {quoted(pure)}, so those samples add little to the tests."
