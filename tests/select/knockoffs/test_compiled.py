import os
import subprocess
import sys
from pathlib import Path

import pytest

# A survey alone is the least to compile, and all the chain's functions share their options.
SURVEY = """
import numpy as np
from omicsieve.select.knockoffs.bayes.chain import NONE
from omicsieve.select.knockoffs.bayes.chain import Columns
from omicsieve.select.knockoffs.bayes.chain import Fit
from omicsieve.select.knockoffs.bayes.chain import Model
from omicsieve.select.knockoffs.bayes.chain import survey

rng = np.random.default_rng(0)
model = Model(np.array([[0, NONE, 1]]), np.ones(1), 1.0, 0.7)
for n in range(100, 132):
    values = rng.standard_normal((n, n), dtype=np.float32)
    columns = Columns(values, np.arange(n), np.full(n, 1 / n, np.float32))
    fit = Fit(values[:1], values[1] / 4, abs(values[2]) / 4, np.full((1, 1), 5.0), 0.0)
    print(survey(columns, model, fit, False).sum())
"""
LASSO = """
import numpy as np
from omicsieve.select.knockoffs.lasso import Lasso
from omicsieve.select.knockoffs.losses import LOGISTIC, fold_masks, numeric_target

rng = np.random.default_rng(0)
design = rng.standard_normal((60, 131), dtype=np.float32)
lasso = Lasso(design, 1, numeric_target(design[:5].sum(axis=0) > 0, LOGISTIC))
print(*lasso.held_out_losses(fold_masks(np.zeros(131), 5, rng), np.geomspace(0.2, 0.01, 9)))
print(lasso.fit(0.02)[0].tolist())
"""


@pytest.mark.slow
@pytest.mark.parametrize("code", [SURVEY, LASSO], ids=["survey", "lasso"])
def test_the_process_that_compiles_agrees_with_one_that_loads_the_cache(
    code: str, tmp_path: Path
) -> None:
    command = [sys.executable, "-c", code]
    env = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    cold = subprocess.check_output(command, env=env, text=True)
    assert any(tmp_path.rglob("*.nbc"))
    assert subprocess.check_output(command, env=env, text=True) == cold
