import gzip

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.sparse import load_npz

from omicsieve.app.commands import check
from omicsieve.app.config.load import load_config
from omicsieve.app.jobs import network as stage
from omicsieve.core.errors import InputError
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.store import write_cohort
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.links import link_features
from omicsieve.data.read.input_file import InputFile
from omicsieve.data.read.network import Edges, read_network

GENES = np.array(["ATM", "BRCA1", "EGFR", "MDM2", "TP53"])
LINKS = {("ATM", "TP53"), ("MDM2", "TP53"), ("ATM", "BRCA1")}
TABLE = pd.DataFrame(sorted(LINKS), columns=["a", "b"])
SAVED = {
    "bare.tsv": "TP53\tATM\nTP53\tMDM2\nATM\tBRCA1\n",
    "scored.txt": "TP53 ATM 0.9\nTP53 MDM2 0.8\nATM BRCA1 0.8\n",
    "repeats.tsv": "TP53\tTP53\nTP53\tATM\nATM\tTP53\ntp53\tMDM2\nATM\tBRCA1\nATM\tNA\nEGFR\t\n",
    "header.csv": "\ufeffbait;prey;score\r\nTP53;ATM;0,9\r\nTP53;MDM2;1\r\nATM;BRCA1;0,5\r\n",
    "commented.tsv": "# From a database\n\nTP53\tATM\nTP53\tMDM2\nATM\tBRCA1\n",
    "r.csv": '"","V1","V2"\n"1","TP53","ATM"\n"2","TP53","MDM2"\n"3","ATM","BRCA1"\n',
    "r.txt": '"p" "q"\n"1" "TP53" "ATM"\n"2" "TP53" "MDM2"\n"3" "ATM" "BRCA1"\n',
    "string.tsv": "#node1\tnode2\tnode1_string_id\tnode2_string_id\tcombined_score\n"
    "TP53\tATM\t9606.P1\t9606.P2\t0.9\nTP53\tMDM2\t9606.P1\t9606.P3\t0.9\n"
    "ATM\tBRCA1\t9606.P2\t9606.P4\t0.9\n",
    "biogrid.txt": "#BioGRID Interaction ID\tEntrez Gene Interactor A\t"
    "Official Symbol Interactor A\t"
    "Official Symbol Interactor B\n"
    "7\t7157\tTP53\tATM\n8\t7157\tTP53\tMDM2\n9\t472\tATM\tBRCA1\n",
    "cytoscape.csv": "source,interaction,target\nTP53,pp,ATM\nTP53,pp,MDM2\nATM,pp,BRCA1\n",
    "pathway.sif": "TP53 pp ATM MDM2\nATM\tbinds to\tBRCA1\nEGFR\n",
    "matrix.csv": ",TP53,ATM,MDM2,BRCA1\n"
    "TP53,1,1,0.5,0\nATM,1,1,0,1\nMDM2,0.5,0,1,0\nBRCA1,0,1,0,1\n",
}


def links_in(edges, features=GENES, symbols=None):
    symbols = [""] * len(features) if symbols is None else symbols
    links, _ = link_features(edges, features, symbols, GeneNames(hgnc=False), "the file")
    assert (links != links.T).nnz == links.diagonal().sum() == 0
    return {(features[a], features[b]) for a, b in zip(*links.nonzero(), strict=True) if a < b}


@pytest.mark.parametrize("name", SAVED)
def test_networks_are_read_as_people_save_them(tmp_path, name):
    (path := tmp_path / name).write_bytes(SAVED[name].encode())
    assert links_in(read_network(InputFile(path=path))) == LINKS


def test_compressed_and_binary_tables(tmp_path):
    (tmp_path / "edges.tsv.gz").write_bytes(gzip.compress(SAVED["bare.tsv"].encode()))
    TABLE.to_excel(tmp_path / "edges.xlsx")
    TABLE.to_parquet(tmp_path / "edges.parquet")
    for path in tmp_path.iterdir():
        assert links_in(read_network(InputFile(path=path))) == LINKS, path.name


@pytest.mark.parametrize("score", ["", "\t0.5", "\t1"])
def test_the_first_edge_between_numbered_genes_is_kept(tmp_path, score):
    (path := tmp_path / "entrez.tsv").write_text(f"472\t7157{score}\n472\t672{score}\n")
    found = links_in(read_network(InputFile(path=path)), np.array(["472", "672", "7157"]))
    assert found == {("472", "7157"), ("472", "672")}


def test_each_probe_of_a_gene_takes_its_links():
    edges = Edges(np.array([["TP53", "ATM"], ["TP53", "TP53"]]), "")
    found = links_in(edges, np.array(["p1", "p2", "p3", "p4"]), ["TP53", "TP53", "ATM", ""])
    assert found == {("p1", "p3"), ("p2", "p3")}


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "empty"), ("TP53\nATM\n", "one column"), ("from\tto\nNA\tNA\n", "no edges")],
)
def test_a_file_without_edges_is_refused(tmp_path, text, message):
    (path := tmp_path / "edges.tsv").write_text(text)
    with pytest.raises(InputError, match=f"edges.tsv: .*{message}"):
        read_network(InputFile(path=path))


@pytest.mark.slow
def test_public_networks(shared_data):
    humannet = read_network(InputFile(path=shared_data / "networks/HumanNet90_Symbol.txt"))
    assert (len(humannet.ends), len(set(humannet.ends.ravel()))) == (47_595, 7_939)
    example = read_network(InputFile(path=shared_data / "gedfn-example/example_adjacency.txt"))
    assert len(links_in(example, np.array([f"V{number + 1}" for number in range(500)]))) == 997


def write_study(folder, **settings):
    matrix = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 5)), columns=GENES[::-1])
    matrix.assign(status=np.arange(30) % 2).rename("s{}".format).to_csv(folder / "matrix.csv")
    TABLE[:2].to_csv(folder / "one.csv", index=False)
    TABLE[1:].to_csv(folder / "two.csv", index=False)
    study = {
        "matrix": "matrix.csv",
        "outcome": {"type": "binary", "column": "status", "positive": 1},
        "genes": {"hgnc": False},
        "network": ["one.csv", "two.csv"],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump({"studies": {"small": study | settings}}))
    return folder / "study.yaml"


def test_a_study_joins_its_networks_and_check_states_the_coverage(tmp_path, capsys):
    check.main(config := write_study(tmp_path, methods=["gedfn"]), as_json=False)
    assert "covers 4 of the 5 features (80%), with 3 links" in capsys.readouterr().out
    study = load_config(config).studies["small"]
    write_cohort(load_cohort(study.cohort_input()), tmp_path / "cohort.npz")
    stage.run(study.network, study.layer_genes, tmp_path / "cohort.npz", tmp_path / "network.npz")
    ends = np.column_stack(load_npz(tmp_path / "network.npz").nonzero())
    assert {tuple(sorted(pair)) for pair in GENES[ends]} == LINKS


def test_a_config_refuses_the_edge_count_screen_without_classes(tmp_path):
    outcome = {"type": "continuous", "column": "status"}
    with pytest.raises(InputError, match='screen "edgecount" takes'):
        load_config(write_study(tmp_path, outcome=outcome, screen={"method": "edgecount"}))
