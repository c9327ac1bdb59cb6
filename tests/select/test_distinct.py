import numpy as np

from omicsieve.select.distinct import Distinct


def test_twins_share_a_column_whatever_their_sign_and_scale():
    x = np.random.default_rng(0).standard_normal((40, 30_000))
    x[:, 7], x[:, 29_000], x[:, 12], x[:, 5] = -3 * x[:, 2], x[:, 2] + 1, x[:, 9], 4.0
    distinct = Distinct.of(x, x[:, :0], 0)
    assert [twins.tolist() for twins in distinct.twins()] == [[2, 7, 29_000], [9, 12]]
    assert distinct.columns[5] == -1
    assert distinct.training.x.shape == (40, 29_996)
