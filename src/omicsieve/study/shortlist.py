"""The shortlist: a study's one answer, with what each feature is likely to show again."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from omicsieve.stats.effects import ALPHA
from omicsieve.stats.focused import alike_from, focused_list
from omicsieve.stats.marginal import standard_errors
from omicsieve.stats.shrinkage import Posterior
from omicsieve.study.comparison import Comparison
from omicsieve.study.lists import MethodResult
from omicsieve.study.modules import higher_or_lower
from omicsieve.study.single_features import weighted_p_values

_MOST_STAND_INS = 10
_FEWEST_PER_CLASS = 3


def effect_posterior(marginal: pd.DataFrame, layers: list[np.ndarray]) -> Posterior:
    """An effect within clouds is judged by its own p-value, not by the one across them."""
    p_values = marginal["within_p_value"].fillna(marginal["p_value"])
    t = marginal["effect"] / standard_errors(marginal)
    return Posterior.fit(p_values.to_numpy(), t.to_numpy(), layers)


def shortlist_table(
    comparison: Comparison,
    marginal: pd.DataFrame,
    posterior: Posterior,
    modules: pd.DataFrame,
    size: int,
    fdr: float,
) -> pd.DataFrame:
    """`marginal` has its strongest feature first, and each feature's position as its index."""
    p_values, ranking = weighted_p_values(marginal.sort_index()), marginal.index.to_numpy()
    listed, q_values = focused_list(comparison.adjusted, p_values.to_numpy(), ranking, size, fdr)
    table, posterior = marginal.loc[listed], posterior.take(listed)
    low, high = posterior.interval(table["effect"].to_numpy(), standard_errors(table).to_numpy())
    factors = posterior.factors * kept_across_cohorts(table)
    if "replicated_q_value" in table:
        # What only one cohort has is taken to vary between cohorts as the other features do.
        variances = table["between_variance"].fillna(table["between_variance"].mean()).fillna(0)
        table = table.assign(
            replicated=table["replicated_q_value"] <= fdr, between_variance=variances
        )
        posterior = _in_a_new_cohort(table, posterior)
        low, high = _over_cohorts(table, posterior, low, high)
    n_tested = np.array(
        [Comparison.of(one.prepared).n_independent for one in comparison.prepared.layers]
    )
    module_of = modules.explode("features").set_index("features")["module"]
    return table.assign(
        rank=np.arange(1, len(table) + 1),
        evidence="associated",
        direction=higher_or_lower(table["effect"]),
        q_value=q_values,
        shrunk_low=low,
        shrunk_high=high,
        shrunk_difference=table["difference"] * factors,
        replication_chance=posterior.replication_chance(),
        samples_needed=np.maximum(
            posterior.samples_needed(n_tested[comparison.layer_of(listed)]),
            _fewest_samples(comparison),
        ),
        module=table["feature"].map(module_of).fillna(""),
        stand_ins=_stand_ins(comparison, listed, marginal.index[marginal["q_value"] <= fdr]),
    )


def kept_across_cohorts(table: pd.DataFrame) -> np.ndarray | float:
    """The pooled effect follows the largest cohort, but a new cohort's follows their mean."""
    return np.maximum(_carried(table), 0) if "random_effect" in table else 1.0


def _carried(table: pd.DataFrame) -> np.ndarray:
    return (table["random_effect"] / table["effect"]).fillna(1).clip(-1, 1).to_numpy()


def _in_a_new_cohort(table: pd.DataFrame, posterior: Posterior) -> Posterior:
    """A new cohort strays from the mean effect, and so does the mean of the study's own."""
    variances = table["between_variance"] * (1 + 1 / table["n_cohorts"])
    between = (variances / table["effect"] ** 2).to_numpy() * posterior.z**2
    return replace(posterior, carried=_carried(table), between_cohorts=between)


def _over_cohorts(
    table: pd.DataFrame, posterior: Posterior, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Move the pooled effect's interval to the cohorts' mean, and add that mean's own error."""
    pooled, centre = table["effect"].to_numpy() * posterior.factors, table["shrunk_effect"]
    added = ndtri(ALPHA / 2) ** 2 * table["between_variance"] / table["n_cohorts"]
    below, above = (np.sqrt((bound - pooled) ** 2 + added) for bound in (low, high))
    return (centre - below).to_numpy(), (centre + above).to_numpy()


def _stand_ins(comparison: Comparison, listed: np.ndarray, hits: pd.Index) -> list[list[str]]:
    """Name the hits that are alike with each listed feature, and with no other more, best first."""
    x, others = comparison.adjusted, hits[~hits.isin(listed)].to_numpy()
    if not len(listed):
        return []
    alike = np.abs(x[:, listed].T @ x)[:, others] / len(x)
    closest = np.where(alike.max(axis=0) >= alike_from(len(x)), alike.round(5).argmax(axis=0), -1)
    names = pd.Series(comparison.prepared.features[others])
    # Each layer has its own places, so that a large one cannot hide another assay.
    shown = names.groupby([closest, comparison.layer_of(others)]).head(_MOST_STAND_INS)
    return [list(shown[closest[shown.index] == row]) for row in range(len(listed))]


def _fewest_samples(comparison: Comparison) -> float:
    """A validation study needs a few of the rarest class, however strong the effect."""
    counts = comparison.cells.outcome.class_counts()
    counts.pop("censored", None)
    return np.ceil(
        _FEWEST_PER_CLASS * comparison.n_independent / min(counts.values(), default=np.inf)
    )


def with_evidence(
    shortlist: pd.DataFrame, features: np.ndarray, methods: list[MethodResult]
) -> pd.DataFrame:
    """Mark what the main method also selects. Adding its other hits would void both guarantees."""
    if not methods or methods[0].guarantee != "conditional_fdr":
        return shortlist
    is_needed = shortlist["feature"].isin(features[methods[0].selected])
    return shortlist.assign(evidence=shortlist["evidence"].mask(is_needed, "needed"))
