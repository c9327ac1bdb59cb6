"""One timed call of a peer, run by an interpreter that has it: `python FILE JOB IN.npz OUT.npz`.

knockpy and adelie need different versions of numpy, so this file imports nothing of ours.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np


def peer(python, job, **arrays):
    """Have another interpreter run a job of this file. Return its result and CPU seconds."""
    with TemporaryDirectory() as folder:
        source, destination = Path(folder, "in.npz"), Path(folder, "out.npz")
        np.savez(source, **arrays)
        # -P keeps this folder's modules from shadowing the peer's.
        command = [python, "-P", __file__, job, source, destination]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with np.load(destination) as answer:
            return answer["result"], float(answer["seconds"])


def knockpy_lists(given):
    """For each outcome, the smallest of the levels that lists each feature."""
    from knockpy import KnockoffFilter
    from knockpy.knockoffs import GaussianSampler

    x, levels = given["x"], given["levels"]

    def one(sampler, y):
        chooser = KnockoffFilter(fstat=str(given["statistic"]), ksampler="gaussian")
        chooser.forward(X=x, y=y, Xk=sampler.sample_knockoffs(), Sigma=sampler.Sigma)
        return np.min([np.where(chooser.make_selections(chooser.W, q), q, 1) for q in levels], 0)

    def fit():
        np.random.seed(0)  # noqa: NPY002 (knockpy takes no seed)
        sampler = GaussianSampler(x, method="mvr")
        return np.array([one(sampler, y) for y in given["ys"]])

    return fit


def ipss_lists(given):
    """The q-values of IPSS with the lasso, for each outcome."""
    from ipss import ipss

    def one(y):
        found = ipss(given["x"], y, selector="l1")["q_values"]
        return [found.get(feature, 1) for feature in range(given["x"].shape[1])]

    np.random.seed(0)  # noqa: NPY002 (ipss takes no seed)
    return lambda: np.array([one(y) for y in given["ys"]])


def knockpy_mvr(given):
    from knockpy.smatrix import compute_smatrix

    return lambda: np.diag(compute_smatrix(given["correlation"], method="mvr"))


def knockpy_mlr(given):
    from knockpy.mlr import MLR_Spikeslab

    return lambda: MLR_Spikeslab().fit(given["x"], given["knockoffs"], given["y"], groups=None)


def adelie_lasso(given):
    import adelie

    z, family = np.asfortranarray(given["z"]), adelie.glm.binomial(given["y"])

    def fit():
        options = {"min_ratio": 0.01, "lmda_path_size": 50, "progress_bar": False}
        folds = adelie.cv_grpnet(z, family, n_folds=5, seed=0, **options)
        state = folds.fit(z, family, progress_bar=False)
        return np.r_[state.lmdas[-1], state.intercepts[-1], state.betas[-1].toarray()[0]]

    return fit


def sklearn_lasso(given):
    from sklearn.linear_model import LogisticRegressionCV

    z, y = given["z"], given["y"]

    def fit():
        model = LogisticRegressionCV(
            Cs=1 / (len(y) * given["penalties"]),
            l1_ratios=(1,),
            solver="liblinear",
            cv=[(np.flatnonzero(mask), np.flatnonzero(1 - mask)) for mask in given["masks"]],
            scoring="neg_log_loss",
            use_legacy_attributes=False,
        ).fit(z, y)
        return np.r_[1 / (len(y) * model.C_), model.intercept_, model.coef_[0]]

    return fit


if __name__ == "__main__":
    job, source, destination = sys.argv[1:]
    call = globals()[job](dict(np.load(source)))
    times = []
    # A fast peer gets the best of a few runs, as we do.
    while sum(times) < 1:
        start = process_time()
        result = call()
        times.append(process_time() - start)
    np.savez(destination, result=result, seconds=min(times))
