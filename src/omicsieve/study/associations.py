"""The step that needs no method: the shortlist, and tests of features, modules and gene sets."""

import numpy as np
import pandas as pd

from omicsieve.data.cohort.subjects import Cells
from omicsieve.select.dataset import Prepared
from omicsieve.stats.adjust import bh_q_values, standardise
from omicsieve.stats.cox import as_hazards
from omicsieve.stats.enrichment import preranked
from omicsieve.stats.marginal import contrast_names
from omicsieve.study.comparison import Comparison
from omicsieve.study.doubts import with_doubts
from omicsieve.study.modules import module_table
from omicsieve.study.overview import overview_table
from omicsieve.study.records import GeneSets, Tables
from omicsieve.study.replication import replication_table, with_replication
from omicsieve.study.samples import sample_findings
from omicsieve.study.shortlist import effect_posterior, kept_across_cohorts, shortlist_table
from omicsieve.study.single_features import across_layers, marginal_tests, weighted_p_values
from omicsieve.study.tables import joined


def associations(prepared: Prepared, sets: GeneSets, shortlist_size: int, fdr: float) -> Tables:
    """Return its tables. Only the samples drawn in `overview` follow the seed."""
    comparison = Comparison.of(prepared.unseeded())
    marginal = marginal_tests(comparison.prepared)
    replication = pd.DataFrame()
    if len(prepared.members) > 1:
        replication = replication_table(prepared, marginal)
        n_contrasts = len(contrast_names(prepared.train.outcome))
        marginal = with_replication(marginal, replication, n_contrasts)
    posterior = effect_posterior(marginal, [one.columns for one in prepared.layers])
    factors = posterior.factors * kept_across_cohorts(marginal)
    marginal = _strongest_first(marginal.assign(shrunk_effect=marginal["effect"] * factors))
    modules, found = module_table(comparison, sets), sample_findings(comparison.prepared)
    shortlist = shortlist_table(comparison, marginal, posterior, modules, shortlist_size, fdr)
    shortlist = with_doubts(shortlist, comparison, found, fdr)
    return {
        "shortlist": shortlist,
        "marginal": marginal,
        "replication": replication,
        "cox": _hazards(comparison, marginal),
        "modules": modules,
        "samples": found.samples,
        "splits": found.splits,
        "overview": overview_table(prepared),
        "enrichment": _shifted_sets(comparison.prepared, sets),
    }


def _hazards(comparison: Comparison, marginal: pd.DataFrame) -> pd.DataFrame:
    units = comparison.prepared.units
    if units.survival is None:
        return pd.DataFrame()
    if units.outcome.type != "survival":
        marginal = _strongest_first(across_layers(comparison.prepared, _tests_of_times))
    return as_hazards(marginal).assign(symbol=marginal["symbol"], descriptive=True)


def _tests_of_times(prepared: Prepared) -> pd.DataFrame:
    assert prepared.units.survival is not None
    return marginal_tests(prepared, Cells(prepared.units.weights, prepared.units.survival, None))


def _shifted_sets(prepared: Prepared, sets: GeneSets) -> pd.DataFrame:
    """A set's features are compared with the others of their own layer."""
    if not sets.libraries:
        return pd.DataFrame()
    table = joined(
        _shifted(own, prepared.features[columns], sets).assign(layer=name or None)
        for name, _, columns, own in prepared.layers
    )
    table["q_value"] = bh_q_values(table["p_value"].to_numpy(dtype=float))
    return sets.labelled(table.sort_values(["p_value", "gene_set"])).assign(method="marginal")


def _shifted(prepared: Prepared, names: np.ndarray, sets: GeneSets) -> pd.DataFrame:
    x, units, pooled = standardise(prepared.unit_x), prepared.units, sets.pooled()
    table = Comparison(prepared, Cells(units.weights, units.outcome, None)).held(
        lambda given: preranked(names, x, units.outcome, given, pooled).set_index("gene_set")
    )
    return table.reset_index()


def _strongest_first(table: pd.DataFrame) -> pd.DataFrame:
    """The statistic orders what lies below the smallest number, near 1e-308."""
    weakness = -table["statistic"].abs().round(9)
    keys = table[["feature"]].assign(p_value=weighted_p_values(table), tie=weakness)
    return table.loc[keys.sort_values(["p_value", "tie", "feature"]).index]
