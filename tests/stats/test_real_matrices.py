import numpy as np
import pytest
import rdata
from scipy.sparse import csc_array
from scipy.stats import binom

from benchmarks.cohorts import real_cohort
from benchmarks.null_rates import LEVEL, MATRICES, null_runs, raw_matrix
from omicsieve.core.outcome import as_outcome
from omicsieve.data.read.gene_sets import read_gene_sets
from omicsieve.select.dataset import Dataset
from omicsieve.select.settings import FitSettings
from omicsieve.stats.adjust import standardise
from omicsieve.stats.enrichment import preranked
from omicsieve.stats.marginal import marginal_table
from omicsieve.study.comparison import Comparison
from omicsieve.study.modules import module_table
from omicsieve.study.records import GeneSets


@pytest.mark.slow
@pytest.mark.parametrize("name", MATRICES)
def test_unrelated_outcomes_rarely_give_hits(shared_data, name):
    x = raw_matrix(shared_data, name)[:300]
    runs = null_runs(x, 12, np.random.default_rng(1)).groupby("table")["any_hit"]
    assert np.all(runs.sum() <= binom.ppf(0.999, runs.size(), LEVEL))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_interferon_response_shows(shared_data):
    cells = rdata.read_rda(shared_data / "kang-ifnb/example_sce.rda")["example_sce"]
    m, sheet = cells.assays.data.listData["logcounts"], cells.colData.listData
    x = standardise(csc_array((m.x, m.i, m.p), shape=m.Dim).toarray().T, ddof=1, dtype=float)
    genes, outcome = np.asarray(m.Dimnames[0]), as_outcome(sheet["group_id"], "binary")
    donor = np.unique([sample[4:] for sample in sheet["sample_id"]], return_inverse=True)[1]
    donor = standardise(1.0 * donor[:, None], ddof=1, dtype=float)
    hallmarks = read_gene_sets(shared_data / "msigdb/h.all.v2024.1.Hs.symbols.gmt")

    best = preranked(genes, x, outcome, donor, hallmarks).head(2)
    assert all("INTERFERON" in name for name in best.gene_set)
    assert np.all((best.effect > 0) & (best.q_value < 1e-6))
    assert "ISG15" in marginal_table(genes, x, outcome, donor).nlargest(3, "effect").feature.values

    prepared = Dataset(real_cohort(shared_data, "kang-ifnb"), FitSettings()).whole()
    modules = module_table(
        Comparison.of(prepared),
        GeneSets(libraries={"hallmarks": {name: list(genes) for name, genes in hallmarks.items()}}),
    )
    strongest = modules.loc[modules.share.idxmax()]
    assert "ISG15" in strongest.features
    assert "INTERFERON" in strongest["name"]
    assert strongest.q_value < 0.01
