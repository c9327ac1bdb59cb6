import warnings

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import rdata
import yaml
from scipy.sparse import csr_array, issparse

from omicsieve.app.api.tables import as_matrix
from omicsieve.app.commands import init
from omicsieve.core.errors import InputError
from omicsieve.data.cohort.candidates import suggest
from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.data.read import biom, limits
from omicsieve.data.read.communities import as_community, matrix_at_rank
from omicsieve.data.read.input_file import InputFile
from omicsieve.predict.new_samples import read_new_samples
from omicsieve.predict.reading import Reading
from tests.data.cohort.studies import BINARY, CLINICAL, GENES, SAMPLES, assert_clean, dense, load
from tests.data.read import tools
from tests.data.read.tools import LEVELS, LINEAGES, NAMES, save

SCALES = {
    **dict.fromkeys(["htseq", "star", "salmon", "kallisto", "rsem"], "counts"),
    **dict.fromkeys(["humann", "humann_folder", "biom_json", "biom_hdf5", "qza"], "proportions"),
    **dict.fromkeys(["maxquant", "diann", "diann_report", "somascan"], "intensities"),
    **dict.fromkeys(["olink_long", "olink_wide"], "as_is"),
    "long_table": None,
}
GENERA = LEVELS.T.groupby(["A;g__A", "B;g__B", "A;g__A", "A;g__C", "B;g__B"]).sum().T
GENERA = GENERA.add_prefix("k__Bacteria;p__")


def settings_of(matrix):
    return StudyInput.model_validate({"matrix": matrix, "outcome": BINARY})


def write(name, folder, levels=LEVELS):
    return getattr(tools, name)(folder / "in", levels)


@pytest.mark.parametrize("name", SCALES)
def test_values_and_scale(tmp_path, name):
    assert_clean(cohort := load(tmp_path, matrix=write(name, tmp_path)), LEVELS)
    assert cohort.layer.scale == SCALES[name]
    assert not cohort.left_out


@pytest.mark.parametrize("name", SCALES)
def test_one_new_sample_is_read_as_the_study_was(tmp_path, name):
    settings = settings_of(write(name, tmp_path, LEVELS[3:4]))
    for path in (settings.matrix[0].path, *settings.paths()):
        found = read_new_samples(path, NAMES, Reading.of(settings))
        assert found.to_dict("index") == LEVELS[3:4].to_dict("index")


@pytest.mark.parametrize("name", SCALES)
def test_init_writes_a_config_that_loads(tmp_path, name):
    matrix = write(name, tmp_path)
    CLINICAL[["status"]].to_csv(tmp_path / "s.csv")
    path = matrix["path"] if isinstance(matrix, dict) else matrix
    init.main(path, tmp_path / "s.csv", tmp_path / "c.yaml")
    [study] = yaml.safe_load((tmp_path / "c.yaml").read_text())["studies"].values()
    assert_clean(load(tmp_path, **{key: study[key] for key in ("matrix", "outcome")}), LEVELS)


@pytest.mark.parametrize("name", ["biom_json", "biom_hdf5", "somascan", "olink_long", "long_table"])
def test_a_file_serves_as_its_own_sheet(tmp_path, name):
    assert_clean(load(tmp_path, matrix=write(name, tmp_path), samples=None), LEVELS)


@pytest.mark.parametrize("name", ["htseq", "star", "salmon", "kallisto", "rsem", "humann_folder"])
def test_the_inputs_of_a_folder_are_its_samples_and_nothing_else(tmp_path, name):
    folder = write(name, tmp_path)
    own = sorted(path for path in folder.rglob("*") if path.is_file())
    save(folder / "samples.tsv", CLINICAL[["died"]], index=True)
    (folder / "notes.txt").write_bytes(b"\xff\xfe")
    assert settings_of(folder).paths() == own
    assert_clean(load(tmp_path, matrix=folder), LEVELS)


@pytest.mark.parametrize(
    ("name", "layer", "expected"),
    [
        ("salmon", "TPM", LEVELS / 8),
        ("star", "stranded_second", LEVELS // 3),
        ("maxquant", "Intensity", LEVELS * 2),
    ],
)
def test_another_layer_also_holds_for_new_samples(tmp_path, name, layer, expected):
    matrix = {"path": write(name, tmp_path), "layer": layer}
    assert_clean(load(tmp_path, matrix=matrix), expected)
    settings = settings_of(matrix)
    plain = save(tmp_path / "plain.tsv", expected, index=True)
    for path in (settings.paths()[0], plain):
        found = read_new_samples(path, NAMES, Reading.of(settings))
        assert list(found.loc["S-00"]) == list(expected.loc["S-00"])


def test_a_file_of_counts_that_is_cut_short_stops(tmp_path):
    save(
        write("htseq", tmp_path) / "S-04_counts.txt.gz",
        LEVELS.iloc[4, :3],
        header=False,
        index=True,
    )
    with pytest.raises(InputError, match=r"S-04_counts.txt.gz lacks 2 features"):
        load(tmp_path, matrix="in")


def test_htseq_counts_of_several_samples_need_a_header(tmp_path):
    table = pd.concat([LEVELS.T, pd.DataFrame(7, ["__no_feature", "__ambiguous"], SAMPLES)])
    assert_clean(
        cohort := load(tmp_path, matrix=save(tmp_path / "m.txt", table, index=True)), LEVELS
    )
    assert cohort.layer.scale == "counts"
    with pytest.raises(InputError, match="no header names them"):
        load(tmp_path, matrix=save(tmp_path / "m.txt", table, index=True, header=False))


@pytest.mark.parametrize(
    ("title", "line"), [("", '"{}","{}"\n'), ("", "{}\t{}\t\n"), ("Counts of S1\n", "{}\t{}\n")]
)
def test_the_first_gene_of_resaved_counts_is_no_header(tmp_path, title, line):
    (tmp_path / "S1.txt").write_text(title + "".join(map(line.format, NAMES, LEVELS.iloc[0])))
    found = read_new_samples(tmp_path / "S1.txt", NAMES, Reading())
    assert found.to_dict("index") == {"S1": LEVELS.iloc[0].to_dict()}


def test_olink_columns_and_labels_in_another_spelling(tmp_path):
    rows = tools.npx_rows(LEVELS).replace({"SAMPLE": "Sample", "assay": "Assay"})
    rows = rows.rename(columns={"SampleID": "Sample ID", "SampleType": "Sample_Type"})
    assert_clean(cohort := load(tmp_path, matrix=save(tmp_path / "m.tsv", rows)), LEVELS)
    assert not cohort.left_out


def test_a_sheet_joins_without_the_ending_that_all_files_share(tmp_path):
    cohort = load(tmp_path, matrix=write("htseq", tmp_path, LEVELS.rename("{}_trimmed".format)))
    assert list(cohort.outcome.values) == [0, 1] * 6


def test_a_function_that_one_profile_lacks_is_zero_there(tmp_path):
    levels = LEVELS.mask(LEVELS < 200, 0)
    assert_clean(load(tmp_path, matrix=write("humann_folder", tmp_path, levels)), levels)
    tools.humann(tmp_path / "in", LEVELS[:1], "S-00_pathabundance.tsv")
    with pytest.raises(InputError, match="layer: pathabundance"):
        load(tmp_path, matrix="in")
    assert_clean(load(tmp_path, matrix={"path": "in", "layer": "genefamilies"}), levels)


def test_a_folder_of_metaphlan_profiles(tmp_path):
    species = LEVELS.mask(LEVELS < 200, 0).add_prefix("k__B|g__G|s__")
    for sample, own in species.iterrows():
        clades = pd.concat([pd.Series(own.sum(), ["k__B", "k__B|g__G"]), own[own > 0]])
        table = {"#clade_name": clades.index, "NCBI_tax_id": "2|3", "relative_abundance": clades}
        save(tmp_path / f"in/{sample}_profile.txt", pd.DataFrame(table))
    assert_clean(load(tmp_path, matrix="in"), species)
    totals = species.sum(axis=1).to_frame("k__B|g__G")
    assert_clean(load(tmp_path, matrix={"path": "in", "rank": "genus"}), totals)


@pytest.mark.parametrize(
    ("name", "absent"), [("biom_json", 0), ("humann", 0), ("maxquant", np.nan), ("diann", np.nan)]
)
def test_a_new_sample_need_not_list_what_was_not_detected(tmp_path, name, absent):
    path = write(name, tmp_path, LEVELS.iloc[:1, 1:])
    found = read_new_samples(path, NAMES, Reading())
    np.testing.assert_array_equal(found[NAMES].iloc[0], [absent, *LEVELS.iloc[0, 1:]])


def test_features_of_another_naming_are_not_taken_for_undetected(tmp_path):
    assert "OTU1" not in read_new_samples(write("biom_json", tmp_path), ["OTU1"], Reading())


def test_a_new_search_may_group_a_protein_with_others(tmp_path):
    path = write("maxquant", tmp_path, LEVELS.rename(columns={NAMES[0]: f"{NAMES[0]};Q1"}))
    assert list(read_new_samples(path, NAMES, Reading())[NAMES[0]]) == list(LEVELS[NAMES[0]])


def test_maxquant_as_an_r_data_frame_with_zeros(tmp_path):
    table = tools.protein_groups(LEVELS.mask(LEVELS < 200, 0)).reset_index(drop=True).fillna("")
    with warnings.catch_warnings(action="ignore"):
        rdata.write_rds(tmp_path / "m.rds", table.rename(columns=lambda one: one.replace(" ", ".")))
    assert_clean(cohort := load(tmp_path, matrix="m.rds"), LEVELS.mask(LEVELS < 200))
    assert list(cohort.symbols) == GENES


def test_logged_values_under_a_tools_header_are_not_called_intensities(tmp_path):
    logged = np.log2(LEVELS).round(4)
    assert load(tmp_path, matrix=write("diann", tmp_path, logged)).layer.scale is None


@pytest.mark.parametrize("name", ["maxquant", "diann", "olink_long", "olink_wide", "long_table"])
def test_text_among_the_values_stops(tmp_path, name):
    levels = LEVELS.astype(object)
    levels.iloc[2, 1] = "n.d."
    with pytest.raises(InputError, match=rf'"{NAMES[1]}" of sample "S-02" is "n.d."'):
        load(tmp_path, matrix=write(name, tmp_path, levels))


@pytest.mark.parametrize("name", ["olink_long", "olink_wide"])
def test_two_olink_panels_may_measure_one_protein(tmp_path, name):
    assert list(load(tmp_path, matrix=write(name, tmp_path)).symbols[[0, 4]]) == ["IL6", "IL6"]


def test_a_long_table_with_decimal_commas_and_a_sample_measured_twice(tmp_path):
    rows = tools.npx_rows(LEVELS / 16)
    path = save(tmp_path / "npx.csv", rows, sep=";", decimal=",")
    assert_clean(load(tmp_path, matrix=path), LEVELS / 16)
    save(path, pd.concat([rows, rows[7:8].assign(NPX=1.5)]))
    with pytest.raises(InputError, match=f'"S-01" has several different values of "{NAMES[2]}"'):
        load(tmp_path, matrix=path)


@pytest.mark.parametrize(("shift", "absent"), [(0, 0), (0.5, np.nan)])
def test_pairs_without_a_row_are_zero_only_among_counts(tmp_path, shift, absent):
    levels = (LEVELS - LEVELS.min(axis=None) + 1 + shift).mask(LEVELS > 800)
    rows = tools.as_long(levels, *tools.LONG.values()).dropna()
    matrix = {"path": save(tmp_path / "long.tsv", rows), "long": tools.LONG}
    assert_clean(load(tmp_path, matrix=matrix), levels.fillna(absent))


def test_init_prefers_what_is_known_of_people_to_the_fields_of_a_run(tmp_path):
    run = {"SlideId": range(900, 912), "NormScale_20": np.linspace(0.8, 1.2, 12)}
    sheet = pd.DataFrame(run | {"Sex": ["F", "M"] * 6}, SAMPLES)
    files = write("diann", tmp_path), save(tmp_path / "s.tsv", sheet, index=True)
    assert suggest(*(InputFile(path=path) for path in files)).outcomes[0].outcome["column"] == "Sex"


def test_an_adat_file_that_is_cut_short_stops(tmp_path):
    path = write("somascan", tmp_path)
    path.write_text(path.read_text()[:-9])
    with pytest.raises(InputError, match='"S-11" does not have 7 values'):
        load(tmp_path, matrix=path)


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("name", ["biom_json", "biom_hdf5"])
def test_biom_sums_to_a_rank(tmp_path, monkeypatch, name, is_sparse):
    monkeypatch.setattr(biom, "_MOST_DENSE_VALUES", 0 if is_sparse else 100)
    matrix = {"path": write(name, tmp_path), "rank": "genus"}
    assert_clean(cohort := load(tmp_path, matrix=matrix), GENERA)
    assert issparse(cohort.values) == is_sparse
    found = read_new_samples(matrix["path"], cohort.features, Reading.of(settings_of(matrix)))
    np.testing.assert_array_equal(found[GENERA.columns], GENERA)


def test_a_taxonomy_in_a_file_of_its_own(tmp_path):
    table = pd.DataFrame({"Feature ID": NAMES, "Taxon": LINEAGES, "Confidence": 0.9})[::-1]
    plain = save(tmp_path / "taxonomy.tsv", table)
    packed = tools.artifact(tmp_path / "taxonomy.qza", "taxonomy.tsv", plain.read_bytes())
    for path, taxonomy in (
        (write("qza", tmp_path), packed),
        (save(tmp_path / "rows.tsv", LEVELS, index=True), plain),
        (save(tmp_path / "columns.tsv", LEVELS.T, index=True), plain),
    ):
        matrix = {"path": path, "taxonomy": taxonomy}
        assert "".join(load(tmp_path, matrix=matrix).symbols) == "ABACB"
        np.testing.assert_array_equal(
            dense(load(tmp_path, matrix=matrix | {"rank": "genus"})), GENERA
        )
        assert taxonomy in settings_of(matrix).paths()
    with pytest.raises(InputError, match="Give a FeatureTable"):
        load(tmp_path, matrix=packed)


def test_huge_biom_tables_are_refused_unread(tmp_path, monkeypatch):
    with h5py.File(write("biom_hdf5", tmp_path), "a") as store:
        store.attrs["shape"] = (30_000_000, 12)
    with pytest.raises(InputError, match="too large, at 30,000,000"):
        load(tmp_path, matrix="in/m.biom")
    monkeypatch.setattr(limits, "memory_bytes", lambda: 3_000_000)
    with pytest.raises(InputError, match=r"m\.qza: too large"):
        load(tmp_path, matrix=tools.artifact(tmp_path / "m.qza", "feature-table.biom", "0" * 10**7))


@pytest.mark.parametrize(
    "name", ["Bacteria;Firmicutes;C{}", "k__Bacteria.p__P{}", "s__Blautia_{}", "ASV_{}", "Otu00{}"]
)
def test_taxa_are_recognised_by_their_names_unless_they_are_transformed(tmp_path, name):
    counts = LEVELS.set_axis(map(name.format, range(5)), axis=1)
    for levels, scale in ((counts, "proportions"), (np.log(counts) - 6, None)):
        path = save(tmp_path / "m.tsv", levels, index=True)
        assert load(tmp_path, matrix=path).layer.scale == scale
        assert as_community(as_matrix(levels, None)).scale == scale


def test_columns_of_ranks_mark_taxa_only_where_they_describe_features(tmp_path):
    ranks = {"Phylum": "Firmicutes", "Genus": "Blautia"}
    for table, scale in ((LEVELS.T.assign(**ranks), "proportions"), (LEVELS.assign(**ranks), None)):
        path = save(tmp_path / "m.tsv", table, index=True)
        assert load(tmp_path, matrix=path).layer.scale == scale


def test_taxa_and_functions_in_anndata(tmp_path):
    taxa = pd.DataFrame({"taxonomy": LINEAGES}, NAMES)
    cells = anndata.AnnData(csr_array(LEVELS.to_numpy()), obs=CLINICAL, var=taxa)
    cells.write_h5ad(tmp_path / "m.h5ad")
    assert load(tmp_path, matrix="m.h5ad").layer.scale == "proportions"
    summed = matrix_at_rank(as_matrix(cells, None), "phylum")
    assert list(summed.values.toarray()[:, 1]) == list(LEVELS.iloc[:, [1, 4]].sum(axis=1))
    functions = pd.read_csv(write("humann", tmp_path), sep="\t", index_col=0).T
    matrix = as_community(as_matrix(anndata.AnnData(functions), None))
    assert (list(matrix.features), matrix.scale) == (NAMES, "proportions")
