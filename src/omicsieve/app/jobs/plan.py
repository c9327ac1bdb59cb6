"""The jobs of a run, each with a key that hashes all that its outputs depend on.

A job writes into a folder named by its key. So its outputs are valid if they exist, whatever
the files' dates and whatever ran before.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from omicsieve.app.config.config import Config
from omicsieve.app.jobs.checksums import Content, digest, software_digest
from omicsieve.app.jobs.job import Expected, Job
from omicsieve.app.jobs.parts import MethodPieces, PanelPieces, Parts, all_files
from omicsieve.app.jobs.publish import Publication
from omicsieve.core.files import read_json
from omicsieve.data.download.sources import Download
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.read.input_file import InputFile
from omicsieve.papers.paper import Run
from omicsieve.select.choice import MethodChoice
from omicsieve.study.records import NameTables
from omicsieve.study.settings import Study

Source = InputFile | Download
Files = Mapping[str, str | list[str]]
Span = tuple[int, int]
# Short jobs keep all cores busy to the end, but networks train faster in large stacks.
_PACKED_TOGETHER, _TRAINED_TOGETHER = 10, 50
_ASSOCIATIONS = (
    "shortlist",
    "marginal",
    "replication",
    "cox",
    "modules",
    "splits",
    "samples",
    "overview",
    "enrichment",
)
_GENES_UNNAMED = {"genes": GeneNames(hgnc=False)}


@dataclass(frozen=True)
class Step:
    key: str
    job: Job
    inputs: Files
    """Outputs of earlier steps, by the names that the stage gives them."""
    outputs: dict[str, str]
    download_bytes: int

    def is_done(self) -> bool:
        return all(Path(file).exists() for file in self.outputs.values())

    def forget_pieces(self) -> None:
        """Have a pack do again what it would take from earlier runs."""
        if self.job.stage == "pack":
            methods = map(MethodPieces.model_validate, self.job.settings["methods"])
            for file in all_files([*methods, PanelPieces(**self.job.settings["panels"])]):
                Path(file).unlink(missing_ok=True)

    def user_files(self) -> list[str]:
        sources = (one.source for one in self.job.reads)
        return [str(source.path) for source in sources if isinstance(source, InputFile)]


class Plan:
    """What a config asks for under `root`, given the content that its inputs have now."""

    def __init__(
        self, config: Config, content: Callable[[Source], Content], root: Path = Path()
    ) -> None:
        self.config, self.content, self.root = config, content, root
        self.steps: dict[str, Step] = {}
        self._studies = [_StudyPlan(self, name, study) for name, study in config.studies.items()]
        self._paper = config.paper.at(config.scale) if config.paper else None
        self.surveys = [step for study in self._studies for step in study.surveys]
        self.checks = [step for study in self._studies for step in study.checks]
        """The steps that read and check inputs. Long jobs wait for all of them."""
        self.publications = {study.folder: study.publication() for study in self._studies}
        if self._paper:
            self.publications[paper_folder(config)] = self._paper_publication()

    def missing_downloads(self) -> list[Download]:
        sources = [
            source for study in self.config.studies.values() for source in study.all_inputs()
        ]
        return self._missing([*sources, *(self._paper.downloads() if self._paper else [])])

    def missing_name_tables(self) -> list[Download]:
        """List the tables that the finished surveys ask for, and that are not on hand."""
        answers = (Path(step.outputs["tables"]) for step in self.surveys if step.is_done())
        asked = (read_json(NameTables, file).tables for file in answers)
        return self._missing(table for tables in asked for table in tables)

    def _missing(self, sources: Iterable[Source]) -> list[Download]:
        downloads = (one for one in dict.fromkeys(sources) if not isinstance(one, InputFile))
        return [download for download in downloads if self.content(download).sha256 is None]

    def add(
        self,
        parent: str,
        stage: str,
        outputs: dict[str, str],
        inputs: Files,
        /,
        *,
        reads: Iterable[Source] = (),
        identity: object = None,
        **settings: Any,
    ) -> Step:
        """Add a step under `parent`. An `identity` takes the place of `inputs` in its key."""
        found = {source: self.content(source) for source in reads}
        expected = [Expected(source=source, sha256=one.sha256) for source, one in found.items()]
        job = Job(stage=stage, settings=to_jsonable_python(settings), reads=expected)
        key = digest(software_digest(), parent, outputs, _portable(job), identity or inputs)
        downloads = (one for source, one in found.items() if not isinstance(source, InputFile))
        paths = {name: f"{parent}/{key}/{file}" for name, file in outputs.items()}
        self.steps[key] = Step(key, job, inputs, paths, sum(one.size for one in downloads))
        return self.steps[key]

    def publication(self, folder: str, parent: str, last: Step) -> Publication:
        """Only the steps before `last` are kept: its own files are the results."""
        kept = [
            step.key
            for step in self.steps.values()
            if step is not last and next(iter(step.outputs.values())).startswith(f"{parent}/")
        ]
        return Publication(folder=self.root / folder, steps=Path(parent), key=last.key, kept=kept)

    def _paper_publication(self) -> Publication:
        config, paper = self.config, self._paper
        assert config.paper and paper
        folder = paper_folder(config)
        parent = str(self.root / folder / "tasks" / config.scale)
        common: dict[str, Any] = {"name": config.paper.name, "settings": paper}
        # Tasks are many, and each reads few of the downloads, so only the report verifies all.
        data = [self.content(download).sha256 for download in paper.downloads()]
        parts = []
        for task in paper.tasks():
            shared = Run(config.seed, config.device if task.uses_gpu else "cpu", config.scale)
            file = {"table": f"{'gpu' if task.uses_gpu else 'cpu'}/{task.name}.parquet"}
            own: dict[str, Any] = {**common, "shared": shared, "task": task.name, "identity": data}
            parts.append(self.add(parent, "paper_task", file, {}, **own).outputs["table"])
        own = {**common, "shared": Run(config.seed, config.device, config.scale)}
        page = {"report": "finished/report.html"}
        last = self.add(
            parent, "paper_report", page, {"parts": parts}, reads=paper.downloads(), **own
        )
        return self.publication(folder, parent, last)


def paper_folder(config: Config) -> str:
    assert config.paper
    return f"results/papers/{config.paper.name}"


def _portable(value: object) -> str:
    """Write paths from the working folder, so that moving it reruns no long job."""
    here = json.dumps(f"{Path.cwd()}/").removesuffix('"')
    return json.dumps(to_jsonable_python(value)).replace(here, '"')


class _StudyPlan:
    def __init__(self, plan: Plan, name: str, study: Study) -> None:
        self.plan, self.name, self.study, self.config = plan, name, study, plan.config
        self.folder = f"results/{name}"
        self.parent = str(plan.root / self.folder / "steps")
        self.fit = study.fit_settings(self.config.seed)
        self.unscreened = study.model_copy(update={"screen": None}).fit_settings(self.config.seed)
        self.surveys = [self._survey()] if study.may_need_name_tables else []
        self.checks: list[Step] = []
        self.checked: dict[str, str] = {}
        self.validation_files: dict[str, str] = {}
        self._read_inputs()

    def _add(self, stage: str, outputs: dict[str, str], inputs: Files, /, **settings: Any) -> Step:
        return self.plan.add(self.parent, stage, outputs, inputs, **settings)

    def _survey(self) -> Step:
        study = self.study
        others = [
            one for one in (study.screening_cohort, *study.validation_cohorts.values()) if one
        ]
        lists = [*study.gene_sets, *study.network]
        return self._add(
            "name_tables",
            {"tables": "name_tables.json"},
            {},
            reads=[*(one for cohort in (study, *others) for one in cohort.sources()), *lists],
            study=study.cohort_input(),
            others=others,
            gene_sets=study.gene_sets,
            network=study.network,
        )

    def _read_inputs(self) -> None:
        study = self.study
        cohort = self._check(
            "cohort",
            {"cohort": "cohort.npz", "summary": "cohort.json"},
            [],
            inputs=study.cohort_input(),
            preprocess=study.preprocess,
            for_matching=study.matches_names,
        )
        self.cohort_summary = cohort.outputs["summary"]
        if study.screen and (other := study.screening_cohort):
            settings = {"inputs": other, "method": study.screen.method, "genes": study.layer_genes}
            self._check("screen", {"ranking": "ranking.json"}, [], **settings)
        for name, other in study.validation_cohorts.items():
            file = {"validation_cohort": "validation.npz"}
            step = self._check("validation_cohort", file, [], inputs=other, genes=study.layer_genes)
            self.validation_files[name] = step.outputs["validation_cohort"]
        if sources := study.gene_sets:
            file = {"gene_sets": "gene_sets.json"}
            self._check("gene_sets", file, sources, sources=sources, genes=study.layer_genes)
        if sources := study.network:
            file = {"network": "network.npz"}
            self._check("network", file, sources, sources=sources, genes=study.layer_genes)

    def _check(
        self, stage: str, outputs: dict[str, str], lists: Sequence[Source], /, **settings: Any
    ) -> Step:
        reads = [*lists, *self.study.name_tables()]
        if other := settings.get("inputs"):
            reads = [*other.sources(), *other.name_tables(), *reads]
        name = next(iter(outputs))
        outputs = outputs | {"receipt": f"{name}.read.json"}
        step = self._add(stage, outputs, self._files("cohort"), reads=reads, **settings)
        self.checks.append(step)
        self.checked[name] = step.outputs[name]
        return step

    def _files(self, *names: str) -> dict[str, str]:
        return {name: self.checked[name] for name in names if name in self.checked}

    @cached_property
    def _values(self) -> str:
        """Identify the cohort without its gene symbols, which no fit reads."""
        cohort = self.study.cohort_input()
        # Between platforms, the symbols decide which features are the same.
        cohort = cohort if cohort.cohorts else cohort.model_copy(update=_GENES_UNNAMED)
        sources = [*cohort.sources(), *cohort.name_tables()]
        checksums = [(one, self.plan.content(one).sha256) for one in sources]
        return digest(_portable([cohort, checksums]))

    def _fit(self, stage: str, outputs: dict[str, str], inputs: Files, **settings: Any) -> Step:
        """Add a step that uses the cohort's values and outcome."""
        identity = [self._values, inputs]
        inputs = {**self._files("cohort"), **inputs}
        return self._add(stage, outputs, inputs, identity=identity, **settings)

    def _select(
        self, stage: str, choice: MethodChoice, outputs: dict[str, str], **settings: Any
    ) -> dict[str, str]:
        """Methods that train networks have their own folder, and so their own rules."""
        method = choice.method()
        folder = f"{'gpu' if method.uses_gpu else 'cpu'}/{choice.label}"
        return self._fit(
            stage,
            {name: f"{folder}/{file}" for name, file in outputs.items()},
            self._files("ranking", *(["network"] if method.needs_network else [])),
            reads=method.downloads(),
            method=choice,
            fit=self.fit,
            device=choice.device(self.config.device),
            **settings,
        ).outputs

    def _spans(self, usual: int) -> list[Span]:
        size, total = self.config.repetitions_per_job or usual, self.study.repetitions
        # Each repetition holds out a cohort, and only the data say how many there are.
        size = max(total, 1) if self.study.has_cohorts else size
        return [(start, min(start + size, total)) for start in range(0, total, size)]

    def _score(self, scoring: object, span: Span, inputs: Files, **folders: str) -> dict[str, str]:
        return self._fit(
            "evaluation",
            {name: f"scores/{own}/{_span_file(span)}" for name, own in folders.items()},
            {**self._files("ranking"), **inputs},
            fit=self.fit,
            scoring=scoring,
            span=span,
        ).outputs

    def _repeat(self, choice: MethodChoice, span: Span) -> MethodPieces:
        lists = self._select(
            "repetitions", choice, {"lists": f"lists/{_span_file(span)}"}, span=span
        )
        scoring = self.study.list_scoring(choice)
        scores = self._score(scoring, span, lists, scores=f"methods/{choice.label}")
        return MethodPieces.model_validate({"method": choice, "scoring": scoring} | lists | scores)

    def _pack(self, span: Span) -> dict[str, str]:
        """The steps that it plans for its pieces only give them keys: this one job does them."""
        choices = [choice for choice in self.study.methods if not choice.method().uses_gpu]
        methods = [choice.method() for choice in choices]
        scoring = self.study.panel_scoring()
        files = self._score(scoring, span, {}, scores="controls", held_out="held_out")
        return self._fit(
            "pack",
            {name: f"pack/{name}/{_span_file(span)}" for name in ("lists", "scores", "held_out")},
            self._files("ranking", *["network"] * any(one.needs_network for one in methods)),
            reads=[download for one in methods for download in one.downloads()],
            fit=self.fit,
            span=span,
            methods=[self._repeat(choice, span) for choice in choices],
            panels=PanelPieces.model_validate({"scoring": scoring} | files),
        ).outputs

    def _method(self, choice: MethodChoice, packs: list[dict[str, str]]) -> dict[str, Any]:
        files = {"final": "final.json", "arrays": "arrays.npz", "receipt": "final.read.json"}
        parts: dict[str, Any] = {
            "label": choice.label,
            "lists": [pack["lists"] for pack in packs],
            "scores": [],
            "calibration": [],
        }
        parts |= self._select("final", choice, files)
        if choice.method().uses_gpu:
            trained = [self._repeat(choice, span) for span in self._spans(_TRAINED_TOGETHER)]
            parts["lists"] = [one.lists for one in trained]
            parts["scores"] = [one.scores for one in trained]
        if self.study.calibrate:
            files = {"runs": "calibration.parquet"}
            runs = self._select("calibration", choice, files, fdr=self.study.fdr)
            parts["calibration"].append(runs["runs"])
        return parts

    def publication(self) -> Publication:
        study = self.study
        clusters = {}
        if study.methods or study.groups:
            clusters = self._fit("clusters", _tables("clusters"), {}, fit=self.unscreened).outputs
        associations = self._add(
            "associations",
            _tables(*_ASSOCIATIONS),
            self._files("cohort", "gene_sets"),
            fit=self.unscreened,
            shortlist_size=study.shortlist_size,
            fdr=study.fdr,
        )
        groups, group_runs = {}, {}
        if study.groups:
            inputs = self._files("ranking") | clusters
            groups = self._fit("groups", _tables("groups"), inputs, fit=self.fit).outputs
            if study.calibrate:
                files = {"runs": "group_calibration.parquet"}
                step = self._fit("group_calibration", files, inputs, fit=self.fit, fdr=study.fdr)
                group_runs = step.outputs
        packs = [self._pack(span) for span in self._spans(_PACKED_TOGETHER)]
        methods = [self._method(choice, packs) for choice in study.methods]
        parts = Parts.model_validate(
            {
                **self.checked,
                **clusters,
                "validation_cohorts": self.validation_files,
                "cohort_summary": self.cohort_summary,
                "associations": associations.outputs,
                "methods": methods,
                "groups": list(groups.values()),
                "group_calibration": list(group_runs.values()),
                "scores": [
                    *(one["scores"] for one in packs),
                    *(file for one in methods for file in one["scores"]),
                ],
                "held_out": [one["held_out"] for one in packs],
                "receipts": [
                    one["receipt"] for one in (*(s.outputs for s in self.checks), *methods)
                ],
            }
        )
        last = self._add(
            "results",
            {"summary": "finished/summary.json"},
            {"parts": list(dict.fromkeys(all_files(parts)))},
            # The provenance spells out the whole path of each input.
            identity=Path.cwd(),
            name=self.name,
            study=study,
            seed=self.config.seed,
            parts=parts,
        )
        return self.plan.publication(self.folder, self.parent, last)


def _span_file(span: Span) -> str:
    return f"{span[0]}-{span[1]}.parquet"


def _tables(*names: str) -> dict[str, str]:
    return {name: f"{name}.parquet" for name in names}
