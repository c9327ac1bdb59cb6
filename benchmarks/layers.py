"""Several layers: python -m benchmarks.layers real --data DIR, or simulated, lists or gains"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.cohorts import study_keys
from omicsieve.core.layer_names import layer_and_feature
from omicsieve.core.outcome import Outcome
from omicsieve.core.seeds import child_rng
from omicsieve.data.cohort.cohort import Cohort, Layer
from omicsieve.data.cohort.several.load import load_study_cohort
from omicsieve.data.cohort.subjects import subject_codes
from omicsieve.predict.freezing import fit_prepared, frozen_panel, value_limits
from omicsieve.predict.held_out import score_panels
from omicsieve.predict.layered_panel import LayeredPanel
from omicsieve.predict.layered_validation import admit_layers
from omicsieve.predict.metrics import auc
from omicsieve.predict.settings import Prediction, Size
from omicsieve.predict.stacking import Stacked
from omicsieve.select.dataset import Dataset
from omicsieve.select.settings import FitSettings
from omicsieve.stats.linear import to_predictions
from omicsieve.study.associations import associations
from omicsieve.study.checked import dataset_of
from omicsieve.study.other_cohorts import read_validation_cohort
from omicsieve.study.prediction.layers import held_out_layers
from omicsieve.study.records import GeneSets, Tables
from omicsieve.study.settings import Study

_SIZES: tuple[Size, ...] = (10, "all")
_CAUSES = 10
_STABL = ("Angiopoietin.2", "Siglec.6", "Activin.A", "IL.1.R4", "SLPI", "MMP.12", "PLXB2")


def _studies() -> dict[str, dict[str, Any]]:
    def study(names: dict[str, str]) -> dict[str, Any]:
        layers = {layer: {"matrix": study_keys(name)["matrix"]} for layer, name in names.items()}
        shared = study_keys(next(iter(names.values())))
        return {key: own for key, own in shared.items() if key != "matrix"} | {"layers": layers}

    def of(stem: str, *layers: str, end: str = "") -> dict[str, Any]:
        return study({layer: f"{stem}-{layer}{end}" for layer in layers})

    later = of("stabl-labor", "cytof", "proteomics", end="-validation")
    later |= {"samples": later["samples"][0], "name_pattern": r"^(?P<Id>\d+)_"}
    return {
        "stabl-labor": of("stabl-labor", "cytof", "proteomics") | {"validation": later},
        "stabl-ssi": of("stabl-ssi", "cytof", "proteomics"),
        "ibd-franzosa": of("ibd-franzosa", "metabolome", "species"),
        "diablo-tcga": of("diablo-train", "mrna", "mirna", "protein")
        | {"validation": of("diablo-test", "mrna") | {"layers": _diablo_test()}},
    }


def _diablo_test() -> dict[str, Any]:
    file = study_keys("diablo-test-mrna")["matrix"]
    return {name: {"matrix": file | {"object": f"data.test${name}"}} for name in ("mrna", "mirna")}


def _read(data: Path) -> Iterator[tuple[str, Study, Cohort]]:
    for name, keys in _studies().items():
        study = Study.model_validate(keys, context={"folder": data})
        yield name, study, load_study_cohort(study)


def _split_aucs(dataset: Dataset, number: int) -> dict[tuple[Size, str], float]:
    """Score all layers, and each alone, on the held-out samples that have every layer."""
    prepared = dataset.repetition(number)
    assert prepared.test is not None
    rows, strata = prepared.test.has_layers.all(axis=1), prepared.test_strata
    x, outcome = np.clip(prepared.test_x, *value_limits(prepared))[rows], prepared.test.outcome
    found = {}
    for size, model in fit_prepared(prepared, _SIZES).items():
        assert isinstance(model, Stacked)
        alone = {one.name: model.stack.model(size, (at,)) for at, one in enumerate(prepared.layers)}
        for name, own in {"joint": model, **alone}.items():
            predictions = to_predictions(outcome.type, own.outputs(x))
            within = None if strata is None else strata[rows]
            found[size, name] = auc(outcome.take(rows), predictions, within)
    return found


def _beside_the_best(name: str, splits: Sequence[dict[tuple[Size, str], float]]) -> None:
    table = pd.DataFrame(splits)
    for size in _SIZES:
        own = table[[key for key in table if key[0] == size]].rename(columns=lambda key: key[1])
        gain = own["joint"] - own[own.drop(columns="joint").mean().idxmax()]
        each = ", ".join(f"{layer} {value:.3f}" for layer, value in own.mean().items())
        print(f"{name}, {size}: {each}; over the best {gain.mean():+.3f} ± {gain.sem():.3f}")


def _tables(cohort: Cohort, fdr: float = 0.1) -> Tables:
    return associations(dataset_of(cohort, FitSettings()).whole(), GeneSets(), 20, fdr)


def real(data: Path, runs: int, seed: int) -> None:
    for name, study, cohort in _read(data):
        dataset = dataset_of(cohort, study.fit_settings(seed))
        _beside_the_best(name, [_split_aucs(dataset, number) for number in range(runs)])
        for keys in study.validation_cohorts.values():
            other = read_validation_cohort(keys, cohort, study.layer_genes)
            for size in (10, 15, 30, "all"):
                panel = frozen_panel(dataset.whole(), size)
                assert isinstance(panel, LayeredPanel)
                admitted, _ = admit_layers(panel, other)
                assert admitted is not None
                metrics = pd.Series(admitted.scored(panel).metrics()).filter(
                    ["error", "rmse", "auc"]
                )
                print(
                    f"  validation of {len(admitted.samples)}, {size}:", metrics.round(3).to_dict()
                )
        if name == "stabl-labor":
            listed = _tables(cohort)["shortlist"]
            for what in (listed["feature"], listed["stand_ins"].explode().dropna()):
                found = {layer_and_feature(one)[1] for one in what}.intersection(_STABL)
                print(f"  Stabl's proteins among {what.name}: {sorted(found)}")


def simulate(
    rng: np.random.Generator, n: int, shifts: Sequence[float], widths: Sequence[int], alike: float
) -> Cohort:
    """The first features of each layer differ between two classes. Blocks of 20 are `alike`."""
    classes, layers = np.arange(n) % 2, []
    for number, (shift, width) in enumerate(zip(shifts, widths, strict=True)):
        shared = rng.standard_normal((n, width // 20))[:, np.arange(width) % (width // 20)]
        x = np.sqrt(alike) * shared + np.sqrt(1 - alike) * rng.standard_normal((n, width))
        x[:, :_CAUSES] += shift * classes[:, None]
        names = np.array([f"f{at:05}" for at in range(width)])
        layers.append(Layer(names, x, np.full(width, ""), "as_is", f"layer{number}"))
    outcome = Outcome("binary", classes, labels=("control", "case"))
    samples = np.array([f"s{row:04}" for row in range(n)])
    return Cohort(samples, tuple(layers), outcome, pd.DataFrame(index=range(n)))


def simulated(runs: int, seed: int) -> None:
    """Each study gives two splits."""
    for name, shifts, widths in [
        ("split", (0.45, 0.45), (300, 300)),
        ("noise", (0.5, 0), (200, 5000)),
        ("noise beside a strong layer", (0.7, 0), (200, 5000)),
    ]:
        for n in (100, 200):
            rngs = (child_rng(seed, name, n, run) for run in range(runs))
            studies = (
                dataset_of(simulate(rng, n, shifts, widths, 0), FitSettings()) for rng in rngs
            )
            splits = [_split_aucs(one, number) for one in studies for number in range(2)]
            _beside_the_best(f"{name}, {n} samples", splits)


def _hits(table: pd.DataFrame, shifts: Sequence[float]) -> tuple[int, float]:
    """Return the true features, and the false share."""
    true = {
        f"layer{k}:f{at:05}" for k, shift in enumerate(shifts) if shift for at in range(_CAUSES)
    }
    n_true = sum(name in true or f"layer0:{name}" in true for name in table["feature"])
    return n_true, 1 - n_true / len(table) if len(table) else 0.0


def lists(data: Path | None, runs: int, seed: int) -> None:
    for shifts in [(0, 0), (0.5, 0), (0.65, 0), (0.9, 0), (0.65, 0.65), (0.65, 0, 0, 0)]:
        for alike in (0.0, 0.5):
            widths, rows = (200, 5000, 500, 100)[: len(shifts)], []
            for run in range(runs):
                cohort = simulate(child_rng(seed, "lists", run), 100, shifts, widths, alike)
                both, alone = _tables(cohort), _tables(cohort.alone("layer0"))
                marginal = both["marginal"].query("q_value <= 0.1")
                hits = (
                    _hits(one, shifts) for one in (both["shortlist"], alone["shortlist"], marginal)
                )
                rows.append(np.concatenate(list(hits)))
            (true, fdr, first, _, _, of_marginal), errors = (
                np.mean(rows, 0),
                np.std(rows, 0) / runs**0.5,
            )
            print(
                f"shifts {shifts}, correlation {alike}: {true:.2f} true (first layer alone "
                f"{first:.2f}); FDR {fdr:.3f} ± {errors[1]:.3f}; marginal {of_marginal:.3f}"
            )
    for name, _, cohort in _read(data) if data else ():
        shuffled = (_shuffled(cohort, child_rng(seed, name, run)) for run in range(runs))
        share = np.mean([len(_tables(one)["shortlist"]) > 0 for one in shuffled])
        print(f"{name}, shuffled: a shortlist in {share:.3f}")


def _shuffled(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """Repeated samples are shuffled within their subject."""
    codes = subject_codes(cohort) * (cohort.subjects is not None)
    order = np.lexsort((rng.random(len(codes)), codes))[
        np.argsort(np.argsort(codes, kind="stable"))
    ]
    return replace(cohort, outcome=cohort.outcome.take(order))


def gains(runs: int, seed: int) -> None:
    """The truth is the mean gain over all studies, which is that of a model of this size."""
    for shifts in [(0, 0), (0.6, 0), (0.6, 0.6)]:
        rows = []
        for run in range(runs):
            cohort = simulate(child_rng(seed, "gains", run), 100, shifts, (100, 300), 0.2)
            dataset = dataset_of(cohort, FitSettings())
            splits = (score_panels(dataset.repetition(at), 1, Prediction())[0] for at in range(10))
            evaluation = pd.concat(one.assign(repetition=at) for at, one in enumerate(splits))
            rows.append(held_out_layers(dataset.whole(), evaluation).query("method == 'gain'"))
        for layer, own in pd.concat(rows).groupby("layer"):
            truth = own["value"].mean()
            covers = ((own["ci_low"] <= truth) & (truth <= own["ci_high"])).mean()
            adds = (own["ci_low"] > 0).mean()
            print(
                f"shifts {shifts}, {layer}: gain {truth:+.3f}, covered {covers:.0%}, "
                f"above zero {adds:.0%}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["real", "simulated", "lists", "gains"])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=41)
    given = parser.parse_args()
    if given.part in ("real", "lists"):
        {"real": real, "lists": lists}[given.part](given.data, given.runs, given.seed)
    else:
        {"simulated": simulated, "gains": gains}[given.part](given.runs, given.seed)


if __name__ == "__main__":
    main()
