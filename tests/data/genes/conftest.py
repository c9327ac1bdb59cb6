import pytest

from omicsieve.data.genes.settings import GeneNames

HGNC = """\
symbol\tstatus\tensembl_gene_id\tentrez_id\tprev_symbol\talias_symbol
TP53\tApproved\tENSG00000141510\t7157\t\t"p53|LFS1"
H2AX\tApproved\tENSG00000188486\t3014\tH2AFX\t
HLA-A\tApproved\tENSG00000206503\t3105\t\t
A1BG\tApproved\tENSG00000121410\t1\t\t
A2M\tApproved\tENSG00000175899\t2\t\t
LEFT\tApproved\tENSG00000000011\t3\t"SPLIT|A2M"\tSHARED
RIGHT\tApproved\tENSG00000000012\t4\tSPLIT\t"SHARED|TP53"
GONE\tEntry Withdrawn\t\t\t\t
"""


@pytest.fixture(autouse=True)
def _offline(monkeypatch, tmp_path):
    monkeypatch.setenv("OMICSIEVE_OFFLINE", "1")
    monkeypatch.setenv("OMICSIEVE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def with_hgnc(tmp_path):
    (tmp_path / "hgnc.txt").write_text(HGNC)
    return GeneNames(hgnc=str(tmp_path / "hgnc.txt"))
