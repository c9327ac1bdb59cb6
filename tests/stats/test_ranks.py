import numpy as np
import pandas as pd
import pytest

from omicsieve.stats import adjust
from omicsieve.stats.ranks import column_medians, column_ranks


@pytest.mark.parametrize("n_rows", [1, 6, 31])
def test_ranks_and_medians_agree_with_pandas_across_blocks(n_rows, monkeypatch):
    monkeypatch.setattr(adjust, "_BLOCK_VALUES", 100)
    rng = np.random.default_rng(0)
    x = rng.choice(
        [-np.inf, 0, 1, 2, 2.5, np.nan], (n_rows, 40), p=[0.1, 0.4, 0.2, 0.2, 0.08, 0.02]
    )
    for ties in ("average", "max"):
        np.testing.assert_array_equal(column_ranks(x, ties), pd.DataFrame(x).rank(method=ties))
    np.testing.assert_array_equal(column_medians(x), np.median(x, axis=0))
