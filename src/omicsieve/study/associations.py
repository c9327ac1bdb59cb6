"""The step that needs no method: the shortlist, and tests of features, modules and gene sets."""

from dataclasses import replace

import pandas as pd

from omicsieve.data.cohort.subjects import Cells
from omicsieve.select.dataset import Prepared
from omicsieve.stats.adjust import standardise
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
from omicsieve.study.single_features import marginal_tests


def associations(prepared: Prepared, sets: GeneSets, shortlist_size: int, fdr: float) -> Tables:
    """Return its tables. Only the samples drawn in `overview` follow the seed."""
    comparison = Comparison.of(prepared.unseeded())
    marginal = marginal_tests(comparison.prepared)
    replication = pd.DataFrame()
    if len(prepared.members) > 1:
        replication = replication_table(prepared, marginal)
        n_contrasts = len(contrast_names(prepared.train.outcome))
        marginal = with_replication(marginal, replication, n_contrasts)
    posterior = effect_posterior(marginal)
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
        "enrichment": _shifted_sets(comparison, sets),
    }


def _hazards(comparison: Comparison, marginal: pd.DataFrame) -> pd.DataFrame:
    units = comparison.prepared.units
    if units.survival is None:
        return pd.DataFrame()
    if units.outcome.type != "survival":
        of_times = Cells(units.weights, units.survival, None)
        marginal = _strongest_first(marginal_tests(comparison.prepared, of_times))
    return as_hazards(marginal).assign(symbol=marginal["symbol"], descriptive=True)


def _shifted_sets(comparison: Comparison, sets: GeneSets) -> pd.DataFrame:
    if not sets.libraries:
        return pd.DataFrame()
    prepared, units = comparison.prepared, comparison.prepared.units
    x, pooled = standardise(prepared.unit_x), sets.pooled()
    table = replace(comparison, cells=Cells(units.weights, units.outcome, None)).held(
        lambda given: preranked(prepared.features, x, units.outcome, given, pooled).set_index(
            "gene_set"
        )
    )
    table = table.reset_index().sort_values(["p_value", "gene_set"])
    return sets.labelled(table).assign(method="marginal")


def _strongest_first(table: pd.DataFrame) -> pd.DataFrame:
    """The statistic orders what lies below the smallest number, near 1e-308."""
    weakness = -table["statistic"].abs().round(9)
    return table.loc[table.assign(tie=weakness).sort_values(["p_value", "tie", "feature"]).index]
