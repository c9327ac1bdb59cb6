"""A second sheet, or any table that lists the features, gives them their names."""

import numpy as np
import pandas as pd
import pytest

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.settings import CohortInput
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.genes.symbols import gene_symbols

CODES = [f"M{number}" for number in range(5)]
PROBES = ["1007_s_at", "1053_at", "117_at", "121_at", "1255_s_at"]
GENES = ["ACTB", "BRCA1", "EGFR", "MYC", "TP53"]
ENSEMBL = [f"ENSG0000014151{number}" for number in range(5)]
NAMES = ["alanine", "betaine", "citrate", "dopamine", "ethanol"]
OTHERS = [f"{name}H2O" for name in "ABCDE"]
SAMPLES = [f"S{number}" for number in range(12)]


def load(folder, features, annotation=None, turned=False, **sheets):
    """Read a workbook whose matrix comes after the other sheets."""
    values = np.random.default_rng(0).normal(size=(12, 5)).round(3)
    matrix = pd.DataFrame(values, pd.Index(SAMPLES, name="sample"), features)
    with pd.ExcelWriter(folder / "m.xlsx") as writer:
        for title, columns in sheets.items():
            pd.DataFrame(columns)[::-1].to_excel(writer, sheet_name=title, index=False)
        (matrix.T.rename_axis("id") if turned else matrix).to_excel(writer, sheet_name="Data")
    pd.Series(["a", "b"] * 6, matrix.index, name="class").to_csv(folder / "s.csv")
    genes = {"hgnc": False}
    if annotation is not None:
        genes["annotation"] = {"path": folder / "m.xlsx", **annotation}
    settings = CohortInput(
        matrix={"path": folder / "m.xlsx", "sheet": "Data"},
        samples=folder / "s.csv",
        outcome={"type": "binary", "column": "class", "positive": "b"},
        genes=genes,
    )
    return load_cohort(settings)


@pytest.mark.parametrize("annotation", [None, {}], ids=["found", "declared"])
@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("features", "columns", "names"),
    [
        (CODES, {"Idx": range(5), "Name": CODES, "Label": NAMES, "Formula": OTHERS}, NAMES),
        (CODES, {"peak": CODES, "what": NAMES, "mode": "positive", "rsd": 3.5}, NAMES),
        (CODES, {"id": CODES, "Compound name": ["", "", *NAMES[2:]]}, ["", "", *NAMES[2:]]),
        (PROBES, {"ID": PROBES, "Title": NAMES, "Gene Symbol": GENES}, GENES),
        (ENSEMBL, {"id": ENSEMBL, "about": NAMES, "symbol": GENES}, GENES),
    ],
)
def test_another_sheet_names_the_features(tmp_path, features, columns, names, turned, annotation):
    people = {"sample": SAMPLES, "patient": [f"{name} Smith" for name in SAMPLES]}
    cohort = load(tmp_path, features, annotation, turned, People=people, Key=columns)
    assert list(cohort.symbols) == names


@pytest.mark.parametrize("features", [GENES, ENSEMBL])
def test_a_description_replaces_a_genes_name_only_on_request(tmp_path, features):
    key = {"id": features, "about": NAMES}
    assert not any(load(tmp_path, features, Key=key).symbols)
    assert list(load(tmp_path, features, {}, Key=key).symbols) == NAMES


def test_between_two_columns_the_user_chooses(tmp_path):
    key = {"id": CODES, "one": NAMES, "two": OTHERS}
    cohort = load(tmp_path, CODES, Key=key)
    assert not any(cohort.symbols)
    assert "{annotation: {path: m.xlsx, column: one}}" in " ".join(cohort.notes)
    with pytest.raises(InputError, match=r'sheet "Key"\): any of "one", "two" could hold'):
        load(tmp_path, CODES, {}, turned=True, Key=key)
    assert list(load(tmp_path, CODES, {"column": "two"}, Key=key).symbols) == OTHERS


def test_between_two_sheets_the_user_chooses(tmp_path):
    sheets = {"One": {"id": CODES, "name": NAMES}, "Two": {"id": CODES, "name": OTHERS}}
    assert not any(load(tmp_path, CODES, **sheets).symbols)
    with pytest.raises(InputError, match='the sheets "One", "Two" give'):
        load(tmp_path, CODES, {}, **sheets)
    assert list(load(tmp_path, CODES, {"sheet": "Two"}, **sheets).symbols) == OTHERS


@pytest.mark.parametrize(
    ("features", "text", "names"),
    [
        (["X1007_s_at", "a.b"], "id,name\n1007_s_at,DDR1\nA-B,AB\n", ["DDR1", "AB"]),
        (["p1", "p2", "p3"], "p1,TP53\np2,MYC\np3,EGFR\n", ["TP53", "MYC", "EGFR"]),
        (["CD4+", "CD4-", "b"], "id,name\nCD4+,helper\nb,other\n", ["helper", "", "other"]),
    ],
    ids=["as R writes them", "no header", "a sign matters"],
)
def test_features_are_matched_as_people_list_them(tmp_path, features, text, names):
    (tmp_path / "key.csv").write_text(text)
    assert list(gene_symbols(features, GeneNames(annotation=tmp_path / "key.csv"))[0]) == names


@pytest.mark.slow
@pytest.mark.parametrize("is_declared", [False, True])
def test_the_gastric_workbook_names_its_peaks(shared_data, is_declared):
    path = shared_data / "gastric-nmr/GastricCancer_NMR.xlsx"
    outcome = {"type": "binary", "column": "Class", "positive": "GC", "negative": "HE"}
    genes = {"annotation": path} if is_declared else {}
    cohort = load_cohort(CohortInput(matrix=path, outcome=outcome, genes=genes))
    assert all(cohort.symbols)
    assert cohort.symbols[list(cohort.features).index("M4")] == "1-Methylnicotinamide"
