"""An edit of one layer reruns the jobs that read it."""

from tests.app.workflow.support import BINARY, simulate, write_config
from tests.app.workflow.test_plan import rerun, steps


def test_each_layers_file_and_settings_are_in_the_keys(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, sheet = simulate(40, 10)
    sheet.to_csv("sheet.csv")
    for name in ("rna", "protein", "new"):
        x.to_csv(f"{name}.csv")

    def planned(**protein):
        layers = {"rna": {"matrix": "rna.csv"}, "protein": {"matrix": "protein.csv"} | protein}
        study = {"layers": layers, "samples": "sheet.csv", "outcome": BINARY}
        study["validation"] = {"layers": {"rna": {"matrix": "new.csv"}}}
        return steps(write_config(tmp_path, {"main": study}))

    first, fits = planned(), {"cohort", "associations", "final"}
    assert not rerun(first, planned())
    assert rerun(first, planned(preprocess={"clip_outliers": False})) >= fits
    assert rerun(first, planned(ignore=["G001"])) >= fits
    x[1:].to_csv("new.csv")
    assert rerun(first, planned()) & {"validation_cohort", *fits} == {"validation_cohort"}
    x[1:].to_csv("protein.csv")
    assert rerun(first, planned()) >= fits
