"""The manual's commands, configs and code run as they are shown."""

import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import pytest

import omicsieve
from omicsieve.select import registry
from tests.app.workflow.support import MARKERS, simulate
from tests.docs.support import ROOT, blocks, run

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


@pytest.mark.slow
def test_the_tutorial(tmp_path):
    pytest.importorskip("SurvSet")
    for block in blocks("docs/tutorial.md", "python", "console"):
        run(*block, tmp_path)
    folder = tmp_path / "results/lymphoma"
    assert len(pd.read_parquet(folder / "shortlist.parquet")) == 20
    assert list(pd.read_parquet(folder / "splits.parquet")["handling"]) == ["within"]
    assert list(pd.read_csv(tmp_path / "scores.csv")["sample"]) == [f"P{n}" for n in range(5)]


@pytest.mark.slow
def test_the_readmes_study(tmp_path):
    x, sheet = simulate()
    x.T.to_csv(tmp_path / "expression.tsv", sep="\t")
    sheet.to_csv(tmp_path / "clinical.csv")
    x.head(3).to_csv(tmp_path / "new.tsv", sep="\t")
    [(_, config)] = blocks("README.md", "yaml")
    (tmp_path / "my.yaml").write_text(config + "repetitions: 2\ncalibrate: false\n")
    assert "S002" in run(*blocks("README.md", "console")[-1], tmp_path)
    selection = pd.read_parquet(tmp_path / "results/kidney/selection.parquet")
    assert set(selection.loc[selection["selected"], "feature"]) >= set(MARKERS)


@pytest.mark.skipif(Path(sys.prefix) != ROOT / ".venv", reason="./run would make .venv first")
def test_the_readmes_first_command_plans_both_demo_studies(tmp_path):
    command = blocks("README.md", "console")[0][1].partition("#")[0]
    plan = run("console", f"{command} --dry-run --directory '{tmp_path}'", ROOT)
    assert "results/lymphoma/report.html" in plan
    assert "results/planted/report.html" in plan


@pytest.mark.slow
def test_the_readmes_answer_is_that_of_a_run_from_a_mirror(tmp_path, shared_data, monkeypatch):
    monkeypatch.setenv("OMICSIEVE_MIRROR", str(shared_data))
    config = (ROOT / "config/examples/colorectal.yaml").read_text()
    (tmp_path / "my.yaml").write_text(config + "methods: []\ngroups: false\n")
    [(_, commands)] = blocks("docs/downloads.md", "bash")
    printed = run("bash", commands.replace("/data/mirror", str(tmp_path / "mirror")), tmp_path)

    [(_, quoted)] = blocks("README.md", "text")
    for line in filter(None, quoted.splitlines()):
        cells = map(re.escape, re.split(r" {2,}", line))
        assert re.search(".*".join(cells), printed), line


@pytest.mark.slow
def test_the_papers_command_plans_a_rerun(tmp_path):
    [(_, command)] = blocks("docs/papers.md", "sh")
    command = command.strip().replace("./run", "python -m omicsieve.app.commands.run")
    plan = run("sh", f"{command} --dry-run --directory '{tmp_path}'", ROOT)
    assert "results/papers/deeppig/report.html" in plan


@pytest.mark.slow
def test_the_python_page(tmp_path):
    code = "\n".join(text for _, text in blocks("docs/python.md", "python"))
    assert "'gene1' 'gene2' 'gene3'" in run("python", code, tmp_path)


def test_the_method_that_a_developer_adds(tmp_path, monkeypatch):
    [(_, code)] = blocks("docs/developing.md", "python")
    (tmp_path / "added_method.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(registry.METHODS, "added", "added_method:Correlation")
    x, sheet = simulate(400)
    selector = omicsieve.make_selector("added", top=4).fit(x, sheet["status"])
    assert list(selector.get_feature_names_out()) == MARKERS


@pytest.mark.slow
def test_the_config_reference_is_current():
    made = subprocess.check_output([sys.executable, ROOT / "docs/config_reference.py"], text=True)
    assert made == (ROOT / "docs/config.md").read_text()


def test_every_method_is_on_the_page_for_choosing():
    text = (ROOT / "docs/methods.md").read_text()
    assert not [name for name in registry.METHODS if f"`{name}`" not in text]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_benchmarks_that_a_page_names_exist(page):
    for name in re.findall(r"\bbenchmarks(?:\.(?!md\b)\w+)+", page.read_text()):
        assert find_spec(name), name
