import tracemalloc

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.subjects import Cells


def test_the_means_of_many_cells_skip_gaps_without_a_copy_of_the_matrix():
    rng, subjects = np.random.default_rng(0), np.arange(4_000) % 8
    x = rng.standard_normal((4_000, 3_000), dtype=np.float32)
    x[::3, ::2] = x[subjects == 5, -1] = np.nan
    weights = csr_array((np.full(4_000, 1 / 500), (subjects, np.arange(4_000))))
    tracemalloc.start()
    try:
        means = Cells(weights, Outcome("continuous", np.arange(8.0)), None).means(x)
        assert tracemalloc.get_traced_memory()[1] < x.nbytes / 2
    finally:
        tracemalloc.stop()
    np.testing.assert_allclose(means, pd.DataFrame(x).groupby(subjects).mean(), atol=1e-6)
