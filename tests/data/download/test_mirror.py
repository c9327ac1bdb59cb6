"""The catalogue, and mirrors for machines without internet."""

import csv
import hashlib

import pooch
import pytest

from omicsieve.core.errors import InputError
from omicsieve.data.download.catalogue import catalogue
from omicsieve.data.download.fetch import fetch, fill_mirror
from omicsieve.data.download.sources import Catalogued, Gdc, Geo, Hgnc, Icgc, Msigdb, Xena
from tests.data.download import stock

CONTENT = b"taxon,real_y\n0.5,1\n"


@pytest.fixture
def listed(monkeypatch):
    """Put a small file in the catalogue."""
    known = {
        "address": "https://data.test/small.csv",
        "size": len(CONTENT),
        "sha256": hashlib.sha256(CONTENT).hexdigest(),
    }
    monkeypatch.setitem(catalogue(), "small", catalogue()["crc-yu"].model_copy(update=known))
    return Catalogued(name="small")


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    (tmp_path / "mirror/deep").mkdir(parents=True)
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(tmp_path / "mirror"))
    return tmp_path / "mirror"


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_a_mirror_is_searched_by_checksum_and_left_as_it_is(server, listed, mirror, monkeypatch):
    (mirror / "a-longer.csv").write_bytes(CONTENT * 2)
    (mirror / "deep/renamed.csv").write_bytes(CONTENT)
    (mirror / "a-twin-in-size.csv").write_bytes(CONTENT[::-1])
    before, hashed, file_hash = snapshot(mirror), [], pooch.file_hash
    monkeypatch.setattr(pooch, "file_hash", lambda p, *a: hashed.append(p) or file_hash(p, *a))
    assert fetch(listed) == mirror / "deep/renamed.csv"
    assert str(mirror / "a-longer.csv") not in hashed
    assert snapshot(mirror) == before
    assert not server.requests


def test_a_mirrored_file_gets_its_suffix_back(listed, mirror):
    (mirror / "blob").write_bytes(CONTENT)
    assert (fetch(listed).name, fetch(listed).read_bytes()) == ("small.csv", CONTENT)


def test_what_a_mirror_lacks_is_downloaded_and_verified(server, listed, mirror):
    (mirror / "small.csv").write_bytes(CONTENT[::-1])
    server.files["data.test/small.csv"] = CONTENT
    server.faults["data.test/small.csv"] = ["garble"]
    with pytest.raises(InputError, match="checksum"):
        fetch(listed)
    assert fetch(listed).read_bytes() == CONTENT


def test_a_mistyped_mirror_is_named(listed, monkeypatch, tmp_path):
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(tmp_path / "typo"))
    with pytest.raises(InputError, match=r"OMICSIEVE_MIRROR names .*typo"):
        fetch(listed)


def test_a_filled_mirror_serves_a_machine_without_internet(server, listed, tmp_path, monkeypatch):
    server.files["data.test/small.csv"] = CONTENT
    for serve in (stock.xena, stock.icgc, stock.hgnc, stock.hallmark):
        serve(server)
    stock.gdc_file(server, "TCGA-AB-0001-01A", stock.star([1, 2]))
    server.files[f"{stock.XENA}/extra.gz"] = stock.gz("only with .gz")
    cohorts = [Xena(project="TCGA-KIRC"), Icgc(project="RECA-EU")]
    downloads = [
        listed,
        Hgnc(),
        Msigdb(),
        Gdc(project="TCGA-KIRC"),
        Xena(dataset="extra"),
        *cohorts,
    ]
    downloads += [cohort.own_samples() for cohort in cohorts]

    fetch(cohorts[0])
    held = fill_mirror(downloads, tmp_path / "filled")
    assert len(server.asked(f"s3/{stock.XENA}/TCGA-KIRC.star_tpm")) == 1
    assert "TCGA-KIRC.star_tpm.tsv.gz" in {path.name for path in held}
    online = [fetch(download).read_bytes() for download in downloads]

    server.requests.clear()
    assert fill_mirror(downloads, tmp_path / "filled") == held
    cluster = (tmp_path / "filled").rename(tmp_path / "cluster")
    before = snapshot(cluster)
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(cluster))
    monkeypatch.setenv("OMICSIEVE_CACHE", str(tmp_path / "cluster-cache"))
    assert [fetch(download).read_bytes() for download in downloads] == online
    assert snapshot(cluster) == before
    assert not server.requests


def test_a_damaged_mirror_is_noticed(server, mirror):
    stock.hgnc(server)
    (path,) = fill_mirror([Hgnc()], mirror)
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match="has changed since it was downloaded"):
        fetch(Hgnc())


def test_filling_again_checks_the_files_already_there(server, tmp_path):
    stock.hgnc(server)
    fetch(Hgnc())
    (path,) = fill_mirror([Hgnc()], tmp_path / "filled")
    path.write_bytes(b"damaged")
    with pytest.raises(InputError, match=r"filled.*has changed"):
        fill_mirror([Hgnc()], tmp_path / "filled")


def test_the_catalogue_agrees_with_the_public_data(server, shared_data, monkeypatch):
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(shared_data))
    with (shared_data / "MANIFEST.tsv").open() as file:
        by_address = {row["url"]: row["file"] for row in csv.DictReader(file, delimiter="\t")}
    for name, entry in catalogue().items():
        # Network weights, and files whose SHA-256 is unknown, are not among the data sets.
        if not name.endswith("-imagenet") and entry.sha256:
            assert fetch(Catalogued(name=name)).samefile(shared_data / by_address[entry.address])
    for download, name in [
        (Msigdb(), "hallmark"),
        (Hgnc(), "hgnc-2018"),
        (Geo(accession="GSE7621"), "parkinson"),
    ]:
        assert fetch(download) == fetch(Catalogued(name=name))
    assert not server.requests
