import numpy as np
import pytest

from omicsieve.stats import components


@pytest.mark.parametrize(("shape", "noise"), [((300, 500), 1), ((500, 300), 1), ((300, 500), 0)])
def test_the_krylov_solution_of_a_large_matrix_is_the_exact_one(shape, noise, monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(shape[0], 5)) * [1, 0.5, 0.3, 0.2, 0.15] @ rng.normal(size=(5, shape[1]))
    x = (x + noise * rng.normal(size=shape)).astype(np.float32)
    exact, squares = components.principal_components(x, 8)
    monkeypatch.setattr(components, "_LONGEST_EXACT", 0)
    found, own = components.principal_components(x, 8)
    np.testing.assert_allclose(own, squares, rtol=0.01)
    assert np.abs(np.sum(exact * found, axis=0))[:5].min() > 0.9999
    np.testing.assert_allclose(found.T @ found, np.eye(len(own)), atol=1e-4)
