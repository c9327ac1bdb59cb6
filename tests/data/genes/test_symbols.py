import pandas as pd
import pytest

from omicsieve.core.errors import InputError
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.genes.symbols import gene_symbols


@pytest.mark.parametrize(
    "expected",
    [
        {"ENSG00000141510.17": "TP53", "ENSG00000188486": "H2AX", "ENSG00000999999": ""},
        {"ENSG00000141510.17": "TP53", "ENSG00000141510.17_PAR_Y": "", "ERCC-00002": ""},
        {"7157": "TP53", "3014": "H2AX", "1": "A1BG"},
        {"OLD|7157": "TP53", "?|3014": "H2AX"},
        {"H2AFX": "H2AX", "HLA.A": "HLA-A", "GONE": ""},
        # A current symbol outranks a previous one, and a symbol that was split is not guessed.
        {"A2M": "A2M", "TP53": "TP53", "SPLIT": ""},
        # Row numbers, numbered probes and metabolites only resemble genes.
        {"1": "", "2": "", "3": "", "4": ""},
        {"7157": "", "7892501": "", "7892777": ""},
        {"A2M": "", "ATP": "", "NADH": "", "PC(34:1)": ""},
    ],
)
def test_features_get_the_approved_symbol(with_hgnc, expected):
    symbols, _ = gene_symbols(expected, with_hgnc)
    assert list(symbols) == list(expected.values())


def test_the_config_can_declare_entrez_identifiers(with_hgnc):
    symbols, _ = gene_symbols(["1", "2"], with_hgnc.model_copy(update={"entrez": True}))
    assert list(symbols) == ["A1BG", "A2M"]


def test_the_files_own_symbols_come_first_and_shares_are_reported(with_hgnc):
    features = ["ENSG00000141510", "ENSG00000188486", "ENSG00000999998", "ENSG00000999999"]
    symbols, notes = gene_symbols(features, with_hgnc, ["mine", "", "NOVEL", "NA"])
    assert list(symbols) == ["mine", "H2AX", "NOVEL", ""]
    assert notes == [
        "2 of 4 features (50%) have a name from the matrix file.",
        "1 of 4 features (25%) have a name from HGNC.",
    ]


def test_mouse_symbols_do_not_become_human_ones(with_hgnc):
    assert not any(gene_symbols(["H2afx", "A2m", "Trp53"], with_hgnc)[0])


def test_a_study_without_the_table_goes_on_unless_it_asked_for_it():
    symbols, notes = gene_symbols(["ENSG00000141510"], GeneNames(), for_matching=True)
    assert list(symbols) == [""]
    assert "OMICSIEVE_MIRROR" in notes[0]
    with pytest.raises(InputError, match="hgnc_complete_set"):
        gene_symbols(["ENSG00000141510"], GeneNames(hgnc=True))


@pytest.mark.parametrize(
    "text",
    [
        "Gene Symbol,title,probe\nTP53,a,007\nA /// B,b,p_at\n---,c,none\n",
        "probe\tanything\n007\tTP53\np_at\tA\np_at\tB\n",
        "#ID = the probe\n#Symbol = its gene\nID\tSymbol\n007\tTP53\np_at\tA///B\n",
    ],
)
def test_the_users_annotation_is_read_as_it_is(tmp_path, text):
    (tmp_path / "probes.txt").write_text(text)
    settings = GeneNames(annotation=tmp_path / "probes.txt")
    assert list(gene_symbols(["007", "none", "p_at"], settings)[0]) == ["TP53", "", "A /// B"]


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("annotation", "id\tsymbol\nother\tTP53\n", "no column holds the matrix's features"),
        ("annotation", "id\ta\tb\nENSG00000141510\tx\ty\n", "could hold the names"),
        ("hgnc", "symbol\tname\nTP53\tx\n", '"ensembl_gene_id".* are missing'),
        ("hgnc", "", "cannot be read as"),
    ],
)
def test_an_unsuitable_table_is_named(tmp_path, key, text, message):
    (tmp_path / "table.txt").write_text(text)
    with pytest.raises(InputError, match=rf"table\.txt: .*{message}"):
        gene_symbols(["ENSG00000141510.1"], GeneNames(**{key: tmp_path / "table.txt"}))


@pytest.mark.slow
def test_real_identifiers_map_through_the_mirror(shared_data, monkeypatch):
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(shared_data))
    ranked = (shared_data / "deeppig-kirc/gene_list_prognostic_DC_final.tsv").read_text().split()
    symbols, _ = gene_symbols(ranked, GeneNames())
    assert all(symbols[:400])

    table = pd.read_csv(shared_data / "hgnc/hgnc_complete_set.txt.gz", sep="\t", dtype=str)
    table = table[table["ensembl_gene_id"].isin(ranked[:400])]
    assert list(gene_symbols(table["entrez_id"], GeneNames())[0]) == list(table["symbol"])
    assert not any(gene_symbols(map(str, range(1, 2001)), GeneNames())[0])

    taxa = pd.read_csv(shared_data / "crc-microbiome/yu_CRC_common.csv", nrows=0).columns[:-1]
    assert not any(gene_symbols(taxa.str.removeprefix("X"), GeneNames())[0])
