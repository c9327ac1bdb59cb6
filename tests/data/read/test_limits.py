import gzip
import logging
import tracemalloc

import psutil
import pytest

from omicsieve.core.errors import InputError
from omicsieve.data.read import limits
from omicsieve.data.read.text import read_lines


@pytest.mark.parametrize(
    ("name", "unit", "side"),
    [
        ("m.tsv", b"g\t1\n", "rows"),
        ("m.tsv.gz", b"g\t1\n", "rows"),
        ("m.csv.gz", b"g,1\r", "rows"),
        ("m.tsv.gz", b"1\t", "columns"),
        ("m.csv", b"1,", "columns"),
    ],
)
def test_too_many_rows_or_columns_are_refused_in_little_memory(tmp_path, name, unit, side):
    million = gzip.compress(unit * 10**6, 1) if name.endswith(".gz") else unit * 10**6
    (path := tmp_path / name).write_bytes(million * 21)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=f"too large, with over 20,000,000 {side}"):
            read_lines(path)
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()
        path.unlink()


@pytest.mark.skipif(not psutil.LINUX, reason="Other systems do not enforce the limit.")
def test_the_memory_check_sees_ulimit(monkeypatch):
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    process = psutil.Process()
    before = process.rlimit(psutil.RLIMIT_AS)
    limits.check_shape("m.tsv", (5_000, 5_000))
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 400_000_000, before[1]))
    try:
        with pytest.raises(InputError, match=r"needs at least 0\.6 GB .* may use 0\.4 GB"):
            limits.check_shape("m.tsv", (5_000, 5_000))
        # A matrix that has been read is no longer in what the limit leaves.
        limits.check_study(300_000_000, 10_000, 1_000)
        with pytest.raises(InputError, match=r"needs at least 0\.9 GB .* may use 0\.7 GB"):
            limits.check_study(300_000_000, 10_000, 3_000)
    finally:
        process.rlimit(psutil.RLIMIT_AS, before)


@pytest.mark.parametrize(
    ("own", "file"),
    [
        ("0::/slurm/job/step", "slurm/job/memory.max"),
        ("0::/", "memory.max"),
        ("4:memory:/docker/abc", "memory/memory.limit_in_bytes"),
    ],
)
def test_the_memory_check_sees_cgroups(tmp_path, monkeypatch, own, file):
    (tmp_path / "own").write_text(f"1:cpu:/\n{own}\n")
    (tmp_path / "slurm/job/step").mkdir(parents=True)
    (tmp_path / "slurm/job/step/memory.max").write_text("max\n")
    (tmp_path / "memory").mkdir()
    (tmp_path / file).write_text("123456\n")
    monkeypatch.setattr(limits, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "_CGROUPS", tmp_path)
    assert limits.memory_bytes() == 123456


def test_a_study_is_refused_by_its_size_and_by_memory_but_not_by_a_cluster_jobs(monkeypatch):
    monkeypatch.setattr(limits, "memory_bytes", lambda held: 6 * 10**9)
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    limits.check_study(8 * 100 * 900_000, 100, 900_000)
    with pytest.raises(InputError, match=r"needs at least 8\.6 GB .* may use 6\.0 GB"):
        limits.check_study(8 * 3_000 * 100_000, 3_000, 100_000)
    with pytest.raises(InputError, match=r"needs at least 7\.7 GB"):
        limits.check_study(8 * 2_000_000 * 12, 2_000_000, 12)
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    limits.check_study(8 * 3_000 * 100_000, 3_000, 100_000)
    for shape in [(20, 2_000_001), (2_000_001, 20)]:
        with pytest.raises(InputError, match=r"The limit is 2,000,000 of each.*most_variable"):
            limits.check_study(0, *shape)


def test_a_study_whose_selection_may_not_fit_is_warned_at_once(monkeypatch, caplog):
    # A job that ran in this process has turned this off.
    monkeypatch.setattr(logging.getLogger("omicsieve"), "propagate", True)
    monkeypatch.setattr(limits, "memory_bytes", lambda held: 2 * 10**9)
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    limits.check_study(8 * 200 * 30_000, 200, 30_000)
    assert not caplog.text
    limits.check_study(8 * 200 * 90_000, 200, 90_000)
    assert "usually needs about 2.1 GB" in caplog.text
