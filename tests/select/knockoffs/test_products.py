import os
import platform
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from omicsieve.select.knockoffs.bayes.pairs import promising_pairs
from omicsieve.select.knockoffs.bayes.products import products


def test_products_agree_with_numpy_at_every_edge_of_a_tile():
    rng = np.random.default_rng(0)
    for m, p, n in product([0, 1, 3, 4, 35], [0, 1, 4, 7], [1, 16, 37]):
        first, second = (rng.standard_normal((k, n), dtype=np.float32) for k in (m, p))
        np.testing.assert_allclose(products(first, second), first @ second.T, atol=1e-4)


@pytest.mark.parametrize(("p", "n"), [(3, 10), (203, 75), (70, 4096)])
def test_the_scan_finds_the_pairs_that_all_products_give(p, n):
    rng = np.random.default_rng(0)
    values = rng.standard_normal((p, n), dtype=np.float32)
    # One wild row puts a column's whole length into one number.
    values[0, 0] = 1000
    residuals = rng.standard_normal(n, dtype=np.float32) - 3 * values[1] * values[2]
    slopes = np.triu((values * residuals).astype(float) @ values.T, k=1)
    first, second, sign = promising_pairs(values, residuals)[: p - 1].T
    best = np.sort(np.abs(slopes).max(axis=1))[::-1][: len(first)]
    np.testing.assert_allclose(slopes[first, second] * sign, best, rtol=0.02)


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() != "x86_64", reason="The processors are x86.")
@pytest.mark.parametrize("features", ["", "+avx,+avx2,+fma"])
def test_narrower_processors_agree(features, tmp_path):
    env = {
        "NUMBA_CPU_NAME": "x86-64",
        "NUMBA_CPU_FEATURES": features,
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    checks = (
        f"import runpy; tests = runpy.run_path({__file__!r});"
        "tests['test_products_agree_with_numpy_at_every_edge_of_a_tile']();"
        "tests['test_the_scan_finds_the_pairs_that_all_products_give'](203, 75)"
    )
    subprocess.run([sys.executable, "-c", checks], env=os.environ | env, check=True)
