import gzip

import pytest

from omicsieve.core.errors import InputError
from omicsieve.data.download.fetch import fetch, fill_mirror
from omicsieve.data.download.sources import Geo, GeoPlatform
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.genes.symbols import gene_symbols
from tests.data.download.stock import gz

GEO = "ftp.ncbi.nlm.nih.gov/geo"
FAMILY = f"{GEO}/platforms/GPL6nnn/GPL6244/soft/GPL6244_family.soft.gz"
SERIES = f"{GEO}/series/GSE12nnn/GSE12345"


def series_matrix(rows="", files=()):
    links = "".join(f'!Series_supplementary_file\t"ftp://{SERIES}/suppl/{f}"\n' for f in files)
    return gz(
        f'{links}!series_matrix_table_begin\n"ID_REF"\t"GSM1"\n{rows}!series_matrix_table_end\n'
    )


@pytest.mark.parametrize(
    ("accession", "stub"), [("GSE15", "GSEnnn"), ("GSE7000", "GSE7nnn"), ("GSE123456", "GSE123nnn")]
)
def test_an_array_series_is_its_own_sample_sheet(server, accession, stub):
    content = series_matrix('"1007_s_at"\t5.1\n', ["GSE_extra.txt.gz"])
    server.files[f"{GEO}/series/{stub}/{accession}/matrix/{accession}_series_matrix.txt.gz"] = (
        content
    )
    download = Geo(accession=accession)
    assert fetch(download).read_bytes() == content
    assert fetch(download.own_samples()) == fetch(download)
    assert len(server.requests) == 1


def test_a_series_on_several_platforms_lists_them(server):
    for platform in ("GPL96", "GPL570"):
        address = f"{SERIES}/matrix/GSE12345-{platform}_series_matrix.txt.gz"
        server.files[address] = series_matrix(f'"{platform}"\t1\n')
    with pytest.raises(InputError, match='one matrix per platform: "GPL570", "GPL96"'):
        fetch(Geo(accession="GSE12345"))
    path = fetch(Geo(accession="GSE12345", platform="GPL96"))
    assert b"GPL96" in gzip.decompress(path.read_bytes())


def test_an_unknown_series_is_named():
    with pytest.raises(InputError, match=r"GSE12345.*no such open file"):
        fetch(Geo(accession="GSE12345"))


def test_several_supplementary_tables_need_a_choice(server):
    files = ["counts.csv.gz", "cells.csv.gz", "RAW.tar"]
    server.files[f"{SERIES}/matrix/GSE12345_series_matrix.txt.gz"] = series_matrix(files=files)
    server.files[f"{SERIES}/suppl/counts.csv.gz"] = gz("counts")
    with pytest.raises(InputError, match=r'"file", from "counts\.csv\.gz", "cells\.csv\.gz"\.'):
        fetch(Geo(accession="GSE12345"))
    with pytest.raises(InputError, match=r'Did you mean "counts\.csv\.gz"'):
        fetch(Geo(accession="GSE12345", file="../counts.csv"))
    assert fetch(Geo(accession="GSE12345", file="counts.csv.gz")).read_bytes() == gz("counts")


def test_a_real_empty_table_leads_to_its_supplementary_file(server, shared_data):
    name, folder = "GSE93326-GPL11154_series_matrix.txt.gz", f"{GEO}/series/GSE93nnn/GSE93326"
    server.files[f"{folder}/matrix/{name}"] = (shared_data / "format-geo" / name).read_bytes()
    server.files[f"{folder}/suppl/GSE93326_LCM-RNA-Seq-RawCounts.txt.gz"] = gz("counts")
    download = Geo(accession="GSE93326", platform="GPL11154")
    assert fetch(download).read_bytes() == gz("counts")
    assert fetch(download.own_samples()).name == name


def platform(*lines):
    return "\n".join(
        ["^PLATFORM", "#ID = probe", "!platform_table_begin", *lines, "!platform_table_end"]
    )


def test_probes_get_symbols_from_the_curated_table(server):
    server.files[f"{GEO}/platforms/GPLnnn/GPL570/annot/GPL570.annot.gz"] = gz(
        platform(
            "ID\tGene title\tGene symbol",
            '1007_s_at\t"5 prime\tMIR4640///DDR1',
            "1053_at\tfactor C\tRFC2",
            "117_at\t\t",
        )
    )
    probes = ["1053_at", "1007_s_at", "117_at", "absent"]
    symbols, notes = gene_symbols(probes, GeneNames(platform="GPL570"))
    assert list(symbols) == ["RFC2", "MIR4640 /// DDR1", "", ""]
    assert notes == ["2 of 4 features (50%) have a name from GEO platform GPL570."]


def test_without_a_curated_table_the_submitters_is_read(server):
    server.files[FAMILY] = gz(
        platform(
            "ID\tgene_assignment",
            "7896740\tNM_1 // OR4F17 // a receptor /// NM_2 // OR4F17 // the same",
            "7896736\t---",
        )
    )
    symbols, _ = gene_symbols(["7896736", "7896740"], GeneNames(platform="GPL6244"))
    assert list(symbols) == ["", "OR4F17"]
    assert all(request.address.startswith(GEO) for request in server.requests)


def family(start):
    """The samples' part breaks off, so a reader that goes on to the end fails."""
    return gz(f"{start}\n^SAMPLE = GSM1\n" + "".join(f"{n}\t5.1\n" for n in range(9000)))[:-500]


PROBES = platform("ID\tGene Symbol", *(f"p{n}\tGENE{n}" for n in range(9000)))


@pytest.mark.parametrize("faults", [[], [503, "gzip-label"], ["cut"], ["silent-cut"]])
def test_only_the_start_of_a_family_file_is_read_and_kept(server, monkeypatch, tmp_path, faults):
    server.files[FAMILY], server.faults[FAMILY] = family(PROBES), faults
    [kept] = fill_mirror([GeoPlatform(accession="GPL6244")], tmp_path / "mirror")
    assert gzip.decompress(kept.read_bytes()).endswith(b"p8999\tGENE8999\n")
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(tmp_path / "mirror"))
    monkeypatch.setenv("OMICSIEVE_OFFLINE", "1")
    assert list(gene_symbols(["p8999"], GeneNames(platform="GPL6244"))[0]) == ["GENE8999"]


def test_a_web_page_is_not_taken_for_a_family_file(server):
    server.faults[FAMILY] = ["html"]
    with pytest.raises(InputError, match="sent a web page"):
        fetch(GeoPlatform(accession="GPL6244"))


def test_a_sequencing_platform_has_no_probes(server):
    address = f"{GEO}/platforms/GPL11nnn/GPL11154/soft/GPL11154_family.soft.gz"
    server.files[address] = family("^PLATFORM = GPL11154")
    with pytest.raises(InputError, match="GPL11154 has no table of probes"):
        gene_symbols(["TP53"], GeneNames(platform="GPL11154"))
