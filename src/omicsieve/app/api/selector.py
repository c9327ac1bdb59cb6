"""Every selection method as a scikit-learn feature selector."""

from contextlib import suppress
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from omicsieve.app.api.frames import as_arrays, name_order
from omicsieve.core.errors import InputError, did_you_mean
from omicsieve.core.seeds import child_seed
from omicsieve.core.terms import Device, Effort
from omicsieve.data.links import as_links
from omicsieve.select.choice import MethodChoice, choose_method
from omicsieve.select.distinct import Distinct, select_each
from omicsieve.select.problem import Problem
from omicsieve.select.registry import METHODS, method_class
from omicsieve.stats.clusters import near_copies
from omicsieve.stats.group_names import NEAR_COPIES, group_names


class Selector(SelectorMixin, BaseEstimator):
    """Select features at a false discovery rate.

    `outcome` is "binary", "multiclass", "continuous" or "survival". `keep` sets the size of a
    symmetric screen. Other keywords are the method's settings, as in a config.

    After `fit`, `table_` has one row per feature, `guarantee_` says what the list guarantees,
    and `notes_` says what the method did.
    """

    def __init__(
        self,
        method: str = "knockoffs",
        *,
        outcome: str = "binary",
        fdr: float = 0.1,
        random_state: int | np.random.RandomState | None = 0,
        keep: int | None = None,
        effort: Effort = "full",
        device: Device = "auto",
        **settings: Any,
    ) -> None:
        self.method = method
        self.outcome = outcome
        self.fdr = fdr
        self.random_state = random_state
        self.keep = keep
        self.effort = effort
        self.device = device
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters and the given settings; with `deep`, the other settings too.

        `clone` does not ask for those, so a default still follows the method and the sampler.
        """
        params = super().get_params(deep) | self._settings
        if deep:
            # As in scikit-learn, a bad value is for `fit` to refuse.
            with suppress(InputError):
                return dict(self._choice().method()) | params
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters and settings. A new method keeps the earlier settings that it has too."""
        own = super().get_params(deep=False)
        settings = {key: value for key, value in params.items() if key not in own}
        method, kept = str(params.get("method", self.method)), self._settings
        # An unknown method is a bad value, and so is left for `fit`.
        if method in METHODS:
            known = method_class(method).model_fields
            if unknown := sorted(settings.keys() - known):
                suggestion = did_you_mean(unknown[0], [*known, *own])
                raise InputError(f'"{method}" has no setting "{unknown[0]}". {suggestion}')
            if method != self.method:
                kept = {key: value for key, value in kept.items() if key in known}
        self._settings = kept | settings
        return super().set_params(**{key: params[key] for key in params.keys() & own})

    def fit(
        self, X: Any, y: Any, covariates: pd.DataFrame | None = None, network: Any = None
    ) -> Self:
        """Fit on preprocessed values, samples by features. They are only standardised here.

        `network` is a networkx graph, a table of edges or an adjacency matrix, for "gedfn".
        """
        # One thread makes the sums, and so the list, the same on any number of cores.
        with threadpool_limits(1):
            columns, distinct, problem = self._pose(X, y, covariates, network)
            validate_data(self, X, skip_check_array=True)
            method = self._checked_choice().method()
            (found,) = select_each(method, [problem], effort=self.effort, device=self.device)
            x = distinct.training.x
            labels = near_copies(x) if x.shape[1] else np.empty(0, dtype=np.int64)
        by_name = name_order(columns)
        found = distinct.expand(found)
        features = columns[by_name]
        table = pd.DataFrame(
            {
                "feature": features,
                "selected": found.q_values <= self.fdr,
                "score": found.scores,
                "q_value": found.q_values,
                "group": group_names(
                    NEAR_COPIES, features, np.append(labels, -1)[distinct.columns]
                ),
                "guarantee": found.guarantee,
            }
        )
        self.table_ = table.iloc[np.argsort(by_name)].reset_index(drop=True)
        self.guarantee_ = found.guarantee
        self.notes_ = list(found.notes)
        return self

    def _pose(
        self, X: Any, y: Any, covariates: pd.DataFrame | None, network: Any
    ) -> tuple[pd.Index, Distinct, Problem]:
        """Return the columns of X, and the problem on those columns sorted by name."""
        choice = self._checked_choice()
        arrays = as_arrays(X, y, self.outcome, covariates)
        choice.require_support(arrays.outcome.type)
        seed = self._seed()
        by_name = name_order(arrays.features)
        links = None
        if choice.method().needs_network:
            is_named = isinstance(X, pd.DataFrame)
            links = as_links(network, arrays.features, is_named=is_named)[by_name][:, by_name]
        values = arrays.given.take(by_name, axis=1).astype(np.float64, copy=False)
        distinct = Distinct.of(values, arrays.covariates, child_seed(seed, "model"), network=links)
        problem = Problem(distinct.training, arrays.outcome, child_seed(seed, "list"), self.keep)
        return arrays.features, distinct, problem

    def _checked_choice(self) -> MethodChoice:
        if not 0 < self.fdr < 1:
            raise InputError(f"fdr is {self.fdr}. Give a share between 0 and 1, such as 0.1.")
        if self.keep is not None and self.keep < 1:
            raise InputError(f"keep is {self.keep}. Give a positive number of features, or None.")
        if self.effort not in ("full", "quick"):
            raise InputError(f'effort is "{self.effort}". Choose "full" or "quick".')
        return self._choice()

    def _choice(self) -> MethodChoice:
        return choose_method({"name": self.method, **self._settings})

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.table_["selected"].to_numpy()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self.outcome in ("binary", "multiclass"):
            tags.classifier_tags = ClassifierTags(multi_class=self.outcome == "multiclass")
        return tags


def make_selector(method: str = "knockoffs", **parameters: Any) -> Selector:
    """Return a `Selector`, and refuse bad parameters now instead of at `fit`."""
    selector = Selector(method, **parameters)
    selector._checked_choice()
    return selector
