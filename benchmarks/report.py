"""Size and build time of the report of a 500 × 20,000 study: python -m benchmarks.report"""

import re
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import omicsieve


def main(n_samples: int = 500, n_features: int = 20_000) -> None:
    rng = np.random.default_rng(0)
    level = rng.normal(size=n_samples)
    logs = rng.normal(size=(n_samples, n_features)) + rng.normal(5, 1.5, n_features)
    logs[:, :1000] += np.outer(level, rng.normal(0, 0.4, 1000))
    names = [f"ENSG{number:011}" for number in rng.permutation(300_000 + n_features)[:n_features]]
    counts = pd.DataFrame(rng.poisson(np.exp(logs)), columns=names)
    times = pd.DataFrame({"time": rng.exponential(np.exp(-level)), "event": level > -0.5})
    for outcome, y in (("binary", level > 0), ("survival", times)):
        result = omicsieve.analyse(
            counts, y, outcome=outcome, methods=[], groups=False, repetitions=2
        )
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            result.write(folder)
            seconds, page = time.process_time() - start, Path(folder, "report.html").read_bytes()
        [button] = re.findall(rb">(Excel workbook[^<]*)<", page)
        print(f"{outcome}: {len(page) / 1e6:.1f} MB, {seconds:.0f} CPU s, {button.decode()}")


if __name__ == "__main__":
    main()
