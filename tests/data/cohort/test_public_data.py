import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata
import yaml

from omicsieve.core.errors import InputError
from omicsieve.data.cohort.load import load_cohort
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.data.cohort.several.settings import StudyInput
from omicsieve.data.preprocess.settings import Preprocessing
from omicsieve.data.read.formats import read_matrices
from omicsieve.data.read.input_file import InputFile
from omicsieve.data.read.sheets import read_sheet
from omicsieve.predict.new_samples import read_new_samples
from omicsieve.predict.reading import Reading
from omicsieve.study.inputs import describe_cohort
from omicsieve.study.reading import read_inputs
from omicsieve.study.settings import Study

STUDIES = yaml.safe_load(Path(__file__).with_name("public_data.yaml").read_text())
EXPECTED = ("shape", "counts", "scale")


def parsed(folder, settings):
    settings = {key: value for key, value in settings.items() if key not in EXPECTED}
    return StudyInput.model_validate(settings, context={"folder": folder})


def load(folder, settings):
    return load_cohort(parsed(folder, settings))


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_shape_class_counts_and_scale(shared_data, name):
    study = STUDIES[name]
    cohort = load(shared_data, study)
    assert list(cohort.values.shape) == study["shape"]
    if cohort.outcome.type != "continuous":
        assert list(cohort.outcome.class_counts().values()) == study["counts"]
    if "scale" in study:
        summary = describe_cohort(cohort, parsed(shared_data, study), Preprocessing())
        assert summary.scale == study["scale"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "n_annotations"),
    [
        ("format-geo", {"comment": "!"}, 0),
        ("format-gct", {"skiprows": 2}, 1),
        ("format-xena", {}, 0),
        ("format-metaphlan", {"skiprows": [1]}, 0),
        ("format-featurecounts", {"skiprows": 1}, 5),
    ],
)
def test_values_agree_with_pandas(shared_data, name, options, n_annotations):
    cohort = load(shared_data, STUDIES[name])
    path = shared_data / STUDIES[name]["matrix"]
    table = pd.read_csv(path, sep="\t", index_col=0, float_precision="round_trip", **options)
    table = table.iloc[:, n_annotations:].rename(columns=lambda column: Path(column).stem)
    np.testing.assert_array_equal(cohort.values.T, table.loc[cohort.features, cohort.samples])


def _htseq(folder):
    paths = folder.glob("*.txt")
    return pd.DataFrame(
        {one.name[:10]: pd.read_csv(one, sep="\t", header=None, index_col=0)[1] for one in paths}
    )


def _maxquant(path):
    table = pd.read_csv(path, sep="\t", index_col=0, low_memory=False).filter(like="LFQ")
    return table.rename(columns=lambda name: name.split()[-1]).replace(0, np.nan)


def _somascan(path):
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    [names] = [row[35:] for row in rows if row[34:35] == ["SeqId"] and not row[0]]
    return pd.DataFrame({row[6]: list(map(float, row[35:])) for row in rows[-10:]}, names)


def _olink(path):
    table = pd.read_excel(path.with_suffix(".xlsx"), header=5, index_col=0)
    return table.filter(like="OID").T


def _biom(path):
    stored = json.loads(path.read_text())
    table = np.zeros(stored["shape"])
    for row, column, value in stored["data"]:
        table[row, column] = value
    return pd.DataFrame(
        table, *([one["id"] for one in stored[side]] for side in ("rows", "columns"))
    )


def _phyloseq(path):
    with warnings.catch_warnings(action="ignore"):
        return rdata.read_rda(path)["soilrep"].otu_table.to_pandas()


OTHER_READINGS = {
    "format-htseq": _htseq,
    "format-maxquant": _maxquant,
    "format-diann": lambda path: pd.read_csv(path, sep="\t", index_col=0),
    "format-salmon": lambda path: pd.read_csv(path, sep="\t", index_col=0),
    "format-somascan": _somascan,
    "format-olink-long": _olink,
    "format-olink-wide": _olink,
    "format-biom": _biom,
    "format-phyloseq": _phyloseq,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", OTHER_READINGS)
def test_values_agree_with_another_reading(shared_data, name):
    cohort = load(shared_data, STUDIES[name])
    table = OTHER_READINGS[name](shared_data / STUDIES[name]["matrix"])
    expected = table.loc[cohort.features, cohort.samples].to_numpy(float)
    np.testing.assert_allclose(cohort.values.T, expected, rtol=1e-12)


@pytest.mark.parametrize("name", ["format-biom", "format-tree-experiment"])
def test_summing_to_a_rank_keeps_every_read(shared_data, name):
    study = STUDIES[name]
    phyla = load(shared_data, study | {"matrix": {"path": study["matrix"], "rank": "phylum"}})
    assert "k__Bacteria;p__Firmicutes" in phyla.features
    assert list(phyla.values.sum(axis=1)) == list(load(shared_data, study).values.sum(axis=1))


def test_cbioportal_clinical_tables_give_survival_by_sample(shared_data, tmp_path):
    samples = read_sheet(shared_data / "format-cbioportal/data_clinical_sample.txt")["SAMPLE_ID"]
    pd.DataFrame({"TP53": range(186), "KRAS": 1.5}, samples).T.to_csv(tmp_path / "m.csv")
    outcome = {"type": "survival", "time": "OS_MONTHS", "event": "OS_STATUS"}
    settings = {"matrix": tmp_path / "m.csv", "samples": "format-cbioportal", "outcome": outcome}
    cohort = load(shared_data, settings)
    assert cohort.outcome.class_counts() == {"event": 100, "censored": 85}
    assert list(cohort.left_out.values()) == ["not a primary tumour (sample code 06)"]


def test_icgc_specimens_link_to_their_donors(shared_data, tmp_path):
    specimens = read_sheet(shared_data / "format-icgc/specimen.tsv")["icgc_specimen_id"]
    pd.DataFrame({"TP53": range(585), "KRAS": 1.5}, specimens).T.to_csv(tmp_path / "m.csv")
    sheets = ["format-icgc/specimen.tsv", "format-icgc/donor.tsv"]
    outcome = {"type": "binary", "column": "donor_vital_status", "positive": "deceased"}
    cohort = load(
        shared_data, {"matrix": tmp_path / "m.csv", "samples": sheets, "outcome": outcome}
    )
    assert len(set(cohort.subjects)) == 234 - 37
    assert len(set(cohort.subjects[cohort.outcome.values == 1])) == 152
    with pytest.raises(InputError, match="not UTF-8"):
        read_sheet(shared_data / "format-icgc/exp_seq.tsv")


def test_one_sample_of_star_counts(shared_data):
    table = read_new_samples(
        shared_data / "format-gdc/test_set_1.final.tsv.gz", ["ENSG00000000003.15"], Reading()
    )
    assert table.shape == (1, 96)
    assert list(table.iloc[0, :2]) == [429, 2]


def test_a_sequencing_series_has_samples_but_no_values(shared_data):
    path = shared_data / "format-geo/GSE93326-GPL11154_series_matrix.txt.gz"
    assert len(read_sheet(path)) == 182
    with pytest.raises(InputError, match=r"has no values.*GSE93326"):
        read_matrices(InputFile(path=path), [])


def test_compressed_tenx_output(shared_data):
    [matrix] = read_matrices(InputFile(path=shared_data / "tenx-v3"), [])
    assert matrix.values.shape == (1107, 507)
    assert np.sum(matrix.values.sum(axis=0) == 0) == 306
    assert (matrix.values[0, 457], matrix.symbols[0]) == (3, "CH507-9B2.2")


@pytest.mark.slow
def test_patients_of_two_pancreas_cohorts_count_once(shared_data):
    file = "pancreas-cohorts/sampleCohortList.rda"
    names = ("ICGCSEQ", "ICGCMICRO", "PCSI")
    settings = {
        "cohorts": {name: {"matrix": {"path": file, "object": name}} for name in names},
        "outcome": {"type": "survival", "time": "days_survived", "event": "is_deceased"},
    }
    cohort = load_study_cohort(parsed(shared_data, settings))
    assert cohort.source_names == ["ICGCMICRO", "PCSI"]
    assert len(cohort.samples) == 241 + 112
    assert 'the 82 samples of patients in "ICGCMICRO"' in cohort.sources_left_out["ICGCSEQ"]


def _layers(*names):
    """Join studies of one matrix. The last word of a name is its layer's."""
    own = {name: STUDIES[name] for name in names}
    shared = {key: one[key] for one in own.values() for key in ("samples", "outcome") if key in one}
    layers = {name.rpartition("-")[2]: {"matrix": one["matrix"]} for name, one in own.items()}
    return shared | {"layers": layers}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layers", "validation"),
    [
        (["stabl-ssi-cytof", "stabl-ssi-proteomics"], []),
        (
            ["ibd-franzosa-metabolome", "ibd-franzosa-species"],
            ["ibd-franzosa-validation-metabolome", "ibd-franzosa-validation-species"],
        ),
        (["diablo-train-mirna", "diablo-train-mrna", "diablo-train-protein"], ["diablo-test-mrna"]),
    ],
)
def test_each_layer_is_what_its_matrix_alone_gives(shared_data, layers, validation):
    given = _layers(*layers) | {"validation": [_layers(*validation)] if validation else []}
    study = Study.model_validate(given, context={"folder": shared_data})
    inputs, _ = read_inputs(study, load_study_cohort(study))
    cohorts = [inputs.cohort, *inputs.validation.values()]
    for cohort, names in zip(cohorts, filter(None, [layers, validation]), strict=True):
        for name in names:
            found, expected = (
                cohort.alone(name.rpartition("-")[2]),
                load(shared_data, STUDIES[name]),
            )
            np.testing.assert_array_equal(found.values, expected.values)
            np.testing.assert_array_equal(found.outcome.values, expected.outcome.values)
