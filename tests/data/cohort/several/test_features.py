"""A feature has one name in all cohorts, and each cohort keeps its own values."""

import numpy as np
import pandas as pd
import pytest

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.data.genes import nomenclature
from omicsieve.data.genes.matching import match_features
from tests.data.cohort.several.support import GENES, load, said, study, table

IDS = [f"ENSG{number:011}" for number in range(40)]


def annotate(folder, name, symbols):
    frame = pd.DataFrame({"probe": list(symbols), "symbol": list(symbols.values())})
    frame.to_csv(folder / f"{name}-probes.csv", index=False)
    return {"genes": {"annotation": f"{name}-probes.csv"}}


def with_table(folder):
    former = [gene.replace("GENE", "OLD") for gene in GENES]
    columns = {"symbol": GENES, "ensembl_gene_id": IDS, "entrez_id": "", "prev_symbol": former}
    pd.DataFrame(columns).assign(alias_symbol="").to_csv(folder / "hgnc.txt", sep="\t", index=False)
    return {"hgnc": "hgnc.txt"}


def test_a_feature_that_a_cohort_lacks_is_missing_there(tmp_path):
    tables = {"a": table("a", features=GENES[:30]), "b": table("b", features=GENES[10:])}
    cohort = load(tmp_path, tables)
    assert list(cohort.features) == GENES
    for name, given in tables.items():
        own = cohort.source(name)
        np.testing.assert_array_equal(own.values, given[own.features])
        assert len(own.features) == 30


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ([f"{one}.1" for one in IDS], [f"{one}.7" for one in IDS], IDS),
        (IDS, [f"{one}.7" for one in IDS], IDS),
        ([f"{one}.1" for one in IDS], [f"{one}.1" for one in IDS], [f"{one}.1" for one in IDS]),
        (GENES, [gene.title() for gene in GENES], GENES),
        (["HLA-A", *GENES], ["HLA.A", *GENES], [*GENES, "HLA-A"]),
        (["P04637;Q00987", *GENES], ["P04637", *GENES], [*GENES, "P04637"]),
        (["CO", "Co", *GENES], ["CO", *GENES], ["CO", "Co", *GENES]),
    ],
)
def test_spellings_of_a_name_are_one_feature(tmp_path, first, second, shared):
    tables = {"a": table("a", features=first), "b": table("b", features=second)}
    cohort = load(tmp_path, tables)
    assert list(cohort.features) == shared
    assert np.nansum(cohort.source("b").values) == pytest.approx(tables["b"][second].sum().sum())


def test_identifiers_and_former_symbols_match_through_the_table(tmp_path):
    names = {"a": IDS, "b": GENES, "c": ["OLD00", *GENES[1:]]}
    tables = {name: table(name, features=own) for name, own in names.items()}
    for used in ("abc", "bc"):
        cohort = load(tmp_path, {name: tables[name] for name in used}, genes=with_table(tmp_path))
        assert list(cohort.features) == GENES
        for name in used:
            np.testing.assert_array_equal(cohort.source(name).values, tables[name][names[name]])


def test_the_highest_of_a_genes_probes_stands_for_it(tmp_path):
    probes = {f"{at}_at": GENES[at // 2] for at in range(80)} | {"both_at": "GENE00 /// GENE01"}
    tables = {"a": table("a", features=list(probes)), "b": table("b")}
    strong = [f"{at}_at" for at in range(1, 80, 2)]
    tables["a"][[*strong, "both_at"]] += 3
    cohort = load(tmp_path, tables, {"a": annotate(tmp_path, "a", probes)})
    assert list(cohort.features) == [*GENES, "both_at"]
    np.testing.assert_array_equal(cohort.source("a").values[:, :40], tables["a"][strong])


def test_cohorts_of_one_platform_keep_their_probes(tmp_path):
    probes = {f"{at}_at": GENES[at // 2] for at in range(80)}
    tables = {"a": table("a", features=[*probes]), "b": table("b", features=[*probes][3:])}
    assert list(load(tmp_path, tables, **annotate(tmp_path, "a", probes)).features) == sorted(
        probes
    )


def test_probe_numbers_mean_nothing_across_platforms(tmp_path):
    numbers = [str(7000 + 3 * at) for at in range(40)]
    tables = {name: table(name, features=numbers) for name in "ab"}
    assert "matched by numbers" in said(load(tmp_path, tables))
    orders = {"a": GENES, "b": GENES[::-1]}
    own = {
        name: annotate(tmp_path, name, dict(zip(numbers, genes, strict=True)))
        for name, genes in orders.items()
    }
    cohort = load(tmp_path, tables, own)
    np.testing.assert_array_equal(cohort.source("b").values, tables["b"][numbers[::-1]])


@pytest.mark.parametrize("names", [IDS, [GENES[0], *(f"{at}_at" for at in range(39))]])
def test_cohorts_without_shared_features_stop_the_run(tmp_path, names):
    with pytest.raises(InputError, match=r'"a" and "b" share only [01] .*"GENE01".*genes.platform'):
        load(tmp_path, {"a": table("a"), "b": table("b", features=names)})


def test_taxa_that_were_numbered_apart_need_a_rank(tmp_path):
    otus, own = [f"OTU{at}" for at in range(40)], {}
    tables = {name: table(name, features=otus) for name in "ab"}
    for name, genera in (("a", GENES), ("b", GENES[::-1])):
        tables[name][otus] = (20 * tables[name][otus]).round().astype(int)
        lineages = [f"k__Bacteria; p__P; c__C; o__O; f__F; g__{genus}" for genus in genera]
        taxonomy = pd.DataFrame({"Feature ID": otus, "Taxon": lineages})
        taxonomy.to_csv(tmp_path / f"{name}-taxa.tsv", sep="\t", index=False)
        own[name] = {"matrix": {"path": f"{name}.tsv", "taxonomy": f"{name}-taxa.tsv"}}
    with pytest.raises(InputError, match="different taxa"):
        load(tmp_path, tables, own)
    for one in own.values():
        one["matrix"]["rank"] = "genus"
    cohort = load(tmp_path, tables, own)
    assert cohort.values.shape == (40, 40)
    assert not np.isnan(cohort.values).any()


@pytest.mark.parametrize("for_matching", [False, True])
def test_a_table_that_is_merely_on_hand_joins_nothing(tmp_path, monkeypatch, for_matching):
    with_table(tmp_path)
    for way in ("on_hand", "fetch"):
        monkeypatch.setattr(nomenclature, way, lambda _: tmp_path / "hgnc.txt")
    tables = {"a": table("a"), "b": table("b", features=["OLD00", *GENES[1:]])}
    for hgnc, features in ((None, [*GENES, "OLD00"]), (True, GENES)):
        settings = study(tmp_path, tables, genes={"hgnc": hgnc})
        cohort = load_study_cohort(settings, for_matching=for_matching)
        assert list(cohort.features) == features
        assert ("hgnc: true" in said(cohort)) == (hgnc is None)
        match = match_features(["OLD01", "GENE02"], GENES, [""] * 40, settings.genes, source="sets")
        assert ("OLD01" in match.features) == bool(hgnc)
        assert ("hgnc: true" in said(match)) == (hgnc is None)
