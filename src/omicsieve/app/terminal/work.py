"""What each rule's jobs are called in the terminal, and what they cost."""

from typing import NamedTuple

from snakemake.jobs import Job

from omicsieve.app.terminal.forecast import Work


class _Rule(NamedTuple):
    doing: str
    seconds: float
    per_repetition: float = 0.0


_READING = _Rule("reading the inputs", 2)
_BOOKKEEPING = _Rule("", 0.5)
# About the times of the demo's jobs. Only their ratios matter for long.
RULES = {
    "download": _Rule("downloading", 5),
    "survey_gene_names": _READING,
    "read_cohort": _READING,
    "screen_on_other_cohort": _READING,
    "read_validation_cohort": _READING,
    "read_gene_sets": _READING,
    "read_network": _READING,
    "test_associations": _Rule("making the shortlist", 3),
    "cluster_features": _Rule("clustering features", 2),
    "select_final": _Rule("selecting features", 7),
    "train_final": _Rule("selecting features", 5),
    "select_groups": _Rule("selecting groups", 5),
    "run_repetitions": _Rule("testing on held-out samples", 0.5, 0.7),
    "train_repetitions": _Rule("repeating the selection", 4, 0.25),
    "evaluate_method": _Rule("testing on held-out samples", 0.5, 0.15),
    "calibrate": _Rule("checking error rates", 40),
    "train_calibration": _Rule("checking error rates", 15),
    "calibrate_groups": _Rule("checking error rates", 35),
    "collect": _Rule("building the panel", 6),
    "report_study": _Rule("writing the report", 8),
    "run_paper_task": _Rule("rerunning the paper", 30),
    "train_paper_task": _Rule("rerunning the paper", 60),
    "report_paper": _Rule("writing the report", 8),
}


def work_of(job: Job) -> Work:
    rule, names = RULES.get(job.rule.name, _BOOKKEEPING), job.wildcards_dict
    first, _, last = names.get("span", "0-0").partition("-")
    cost = rule.seconds + rule.per_repetition * (int(last) - int(first))
    if task := names.get("task"):
        # A task is named by its experiment, its settings and, last, its repetitions.
        return Work((job.rule.name, *task.split("_")[:-1]), cost)
    if rule is _BOOKKEEPING or job.rule.name == "download":
        return Work(("", job.rule.name), cost)
    return Work((names.get("study", ""), names.get("method", ""), job.rule.name), cost)


def title_of(job: Job) -> str:
    doing, study = RULES.get(job.rule.name, _BOOKKEEPING).doing, job.wildcards_dict.get("study")
    return f"{study}: {doing}" if study and doing else doing
