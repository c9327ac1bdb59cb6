"""A small study, edits to it, and the jobs that each edit affects, stated from what jobs do."""

import os
from copy import deepcopy

import pandas as pd

from tests.app.workflow.support import BINARY, simulate, write_config, write_files
from tests.data.genes.conftest import HGNC

RESULTS = {"results"}
SCORES = {"evaluation"} | RESULTS
SELECTION = {"final", "repetitions"} | SCORES
FITS = SELECTION | {"calibration", "group_calibration", "clusters", "groups", "associations"}
NAMES = {"cohort", "gene_sets", "network", "validation_cohort", "associations"} | RESULTS
LONG_JOBS = {"final", "repetitions", "evaluation", "calibration", "groups", "group_calibration"}


class Project:
    """The study `main`, in a folder. Its edits hide from dates and sizes as best they can."""

    def __init__(self, folder, **settings):
        self.folder, self.shared, self.others = folder, {"seed": 1}, {}
        other_x, other_sheet = (one.rename("V{}".format) for one in simulate(40, 12, seed=1))
        self.study = write_files(folder, *simulate(60, 12)) | {
            "outcome": BINARY,
            "methods": ["wilcoxon", "lasso"],
            "fdr": 0.1,
            "repetitions": 1,
            "panel_size": 4,
            "genes": {"annotation": "probes.csv", "hgnc": "hgnc.txt", "species": "human"},
            "gene_sets": "sets.gmt",
            "network": "links.tsv",
            "validation": write_files(folder, other_x, other_sheet, "v")
            | {"genes": {"hgnc": False}},
            **settings,
        }
        (folder / "sets.gmt").write_text("set\t\tG000\tG001\tG002\tG003\tG004\tG005\n")
        (folder / "links.tsv").write_text("G000\tG001\nG002\tG005\n")
        (folder / "probes.csv").write_text("probe,symbol\nG000,TP53\nG001,ABC1\n")
        (folder / "hgnc.txt").write_text(HGNC)
        self._removed = {}

    def config(self):
        return write_config(self.folder, {"main": self.study} | self.others, **self.shared)

    def swap(self, name, one, other):
        """Exchange two words, and keep the file's size, inode and date."""
        path = self.folder / name
        text, before = path.read_text(), path.stat()
        assert one in text or other in text
        path.write_text(other.join(part.replace(other, one) for part in text.split(one)))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def move_in_older_sheet(self, name):
        sheet = pd.read_csv(self.folder / name)
        sheet.loc[0, "status"] = "control" if sheet.loc[0, "status"] == "case" else "case"
        sheet.to_csv(corrected := self.folder / "corrected.csv", index=False)
        os.utime(corrected, (1e9, 1e9))
        corrected.replace(self.folder / name)

    def touch(self):
        for path in self.folder.glob("*.*"):
            path.touch()

    def toggle_block(self, key):
        if key in self.study:
            self._removed[key] = self.study.pop(key)
        else:
            self.study[key] = self._removed.pop(key)

    def toggle_other_study(self):
        self.others = {} if self.others else {"other": deepcopy(self.study)}


def toggle(settings, key, one, other):
    settings[key] = other if settings.get(key, one) == one else one


# Each edit is undone by its next use. With it stand the stages of `main` that it affects.
EDITS = {
    "seed": (lambda p: toggle(p.shared, "seed", 1, 2), FITS),
    "fdr": (
        lambda p: toggle(p.study, "fdr", 0.1, 0.2),
        SCORES | {"calibration", "group_calibration"},
    ),
    "panel size": (lambda p: toggle(p.study, "panel_size", 4, 6), SCORES),
    "covariates": (lambda p: toggle(p.study, "covariates", [], ["age"]), FITS | NAMES),
    "methods": (lambda p: toggle(p.study, "methods", ["wilcoxon", "lasso"], ["lasso"]), SCORES),
    "validation block": (lambda p: p.toggle_block("validation"), RESULTS),
    "gene sets block": (lambda p: p.toggle_block("gene_sets"), {"associations"} | RESULTS),
    "other study": (Project.toggle_other_study, set()),
    "touch": (Project.touch, set()),
    "matrix": (lambda p: p.swap("data.tsv", "G003", "G007"), FITS | NAMES),
    "sheet": (lambda p: p.move_in_older_sheet("data.csv"), FITS | NAMES),
    "validation sheet": (lambda p: p.move_in_older_sheet("v.csv"), {"validation_cohort"} | RESULTS),
    "gmt": (lambda p: p.swap("sets.gmt", "G005", "G009"), {"gene_sets", "associations"} | RESULTS),
    "network": (lambda p: p.swap("links.tsv", "G005", "G009"), {"network"} | RESULTS),
    "annotation": (lambda p: p.swap("probes.csv", "ABC1", "XYZ2"), NAMES),
    "hgnc": (lambda p: p.swap("hgnc.txt", "LFS1", "G005"), NAMES),
}
_READ_ONLY_WITH = {"gmt": "gene_sets", "validation sheet": "validation"}


def edit(project, name):
    """Make the edit, and return the stages that it affects."""
    change, affected = EDITS[name]
    change(project)
    return affected if _READ_ONLY_WITH.get(name, "matrix") in project.study else set()
