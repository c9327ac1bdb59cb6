"""Small studies that really run: one of each outcome, kind of name and trouble."""

import numpy as np
import pandas as pd

import omicsieve

N_SAMPLES, N_FEATURES = 90, 60
LINEAGE = "k__Bacteria|p__Firmicutes|c__Negativicutes|o__Selenomonadales|g__Veillonella|s__"
COHORTS = ["<b>$east$ & co", "north", "west"]
_QUICK = {"methods": [], "groups": False, "calibrate": False, "repetitions": 2, "panel_size": 3}
_QUICK["genes"] = {"hgnc": False}


def _draw(names, seed=0, n_samples=N_SAMPLES):
    """The first four features follow the level, and the next three are near copies of the first."""
    rng = np.random.default_rng(seed)
    level, values = rng.normal(size=n_samples), rng.normal(size=(n_samples, N_FEATURES))
    values[:, :4] += np.outer(level, [1.5, -0.9, 0.8, -0.7])
    values[:, 4:7] = values[:, [0]] + 0.6 * values[:, 4:7]
    index = pd.Index([f"S{seed}-{row}" for row in range(n_samples)], name="id")
    return pd.DataFrame(values, index, [names.format(i) for i in range(N_FEATURES)]), level, rng


def genes(folder):
    """Two classes, with symbols and a validation cohort."""
    (X, level, _), (new, new_level, _) = _draw("ENSG{:011}"), _draw("ENSG{:011}", seed=1)
    symbols = pd.DataFrame({"id": X.columns, "symbol": [f"GENE{i}" for i in range(N_FEATURES)]})
    symbols.to_csv(folder / "symbols.csv", index=False)
    new.assign(status=np.where(new_level > 0, "tumour", "normal")).to_csv(folder / "new.csv")
    naming = {"genes": {"hgnc": False, "annotation": folder / "symbols.csv"}}
    return omicsieve.analyse(
        X.assign(status=np.where(level > 0, "tumour", "normal")),
        outcome={"type": "binary", "column": "status", "positive": "tumour"},
        validation={"matrix": folder / "new.csv", **naming},
        **_QUICK | naming,
    )


def probes(folder):
    """Survival, with bare probes and a hidden batch."""
    X, level, rng = _draw("2000{}_at", n_samples=120)
    X.iloc[::2, 20:] += 5
    times, ends = rng.exponential(20 * np.exp(-1.5 * level)), rng.uniform(20, 80, len(X))
    X = X.assign(os=np.minimum(times, ends).round() + 1, died=(times <= ends).astype(int))
    outcome = {"type": "survival", "time": "os", "event": "died", "unit": "months"}
    return omicsieve.analyse(X, outcome=outcome, **_QUICK)


def taxa(folder):
    X, level, _ = _draw(LINEAGE + "Veillonella_sp{}")
    shares = np.exp(X).div(np.exp(X).sum(axis=1), axis=0)
    classes = np.array(["healthy", "adenoma", "cancer"])[np.digitize(level, [-0.5, 0.5])]
    return omicsieve.analyse(shares, classes, outcome="multiclass", **_QUICK)


def proteins(folder):
    X, level, _ = _draw("protein {}")
    outcome = {"type": "continuous", "column": "age", "unit": "years"}
    return omicsieve.analyse(X.assign(age=50 + 10 * level), outcome=outcome, **_QUICK)


def no_signal(folder):
    X, _, _ = _draw("noise {}")
    return omicsieve.analyse(X, np.resize(["ill", "well"], N_SAMPLES), **_QUICK)


def pairs(folder):
    """Paired intensities. p0 is seen in all cases and in three controls, which are high."""
    X, _, rng = _draw("p{}", n_samples=40)
    X, is_ill = 20 + 0.3 * X, np.resize([True, False], 40)
    X.iloc[[1, 3, 5], 0] += 1
    X.iloc[7::2, 0] = np.nan
    sheet = {"status": np.where(is_ill, "ill", "well"), "person": np.arange(40) // 2}
    return omicsieve.analyse(
        (2**X).assign(**sheet, sex=rng.choice(["F", "M"], 20).repeat(2)),
        outcome={"type": "binary", "column": "status", "positive": "ill"},
        subject="person",
        covariates=["sex"],
        **_QUICK | {"repetitions": 0},
    )


def _cohorts(outcome_of):
    """Three on their own scales, and one too small. Only the first has g1; the third lacks g2."""
    parts = []
    for seed, (name, n_samples) in enumerate(zip([*COHORTS, "tiny"], (70, 60, 50, 4), strict=True)):
        X, level, rng = _draw("g{}", seed, n_samples)
        X = X.iloc[:, :20].drop(columns=["g1", "g2"][:seed]) * (1 + seed) + 5 * seed
        parts.append(X.assign(site=name, **outcome_of(level, rng, seed)))
    return pd.concat(parts)


def _status(level, *_):
    return {"status": np.where(level > 0, "ill", "well")}


def cohorts(folder):
    outcome = {"type": "binary", "column": "status", "positive": "ill"}
    return omicsieve.analyse(_cohorts(_status), outcome=outcome, cohort_column="site", **_QUICK)


def survival_cohorts(folder):
    """The second cohort counts days, and the others months."""

    def times(level, rng, seed):
        months = rng.exponential(20 * np.exp(-1.5 * level)).round(1) + 1
        return {"os": months * (30 if seed == 1 else 1), "died": 1 * (rng.random(len(level)) < 0.8)}

    outcome = {"type": "survival", "time": "os", "event": "died"}
    return omicsieve.analyse(_cohorts(times), outcome=outcome, cohort_column="site", **_QUICK)


def validated(folder):
    """One cohort, and two to validate it. The second lacks g3, and has g1 the other way round."""
    (X, level, _), (uk, uk_level, _), (us, us_level, _) = (_draw("g{}", seed) for seed in range(3))
    uk.assign(**_status(uk_level)).to_csv(folder / "uk.csv")
    us.drop(columns="g3").assign(g1=-us["g1"], **_status(us_level)).to_csv(folder / "us.csv")
    return omicsieve.analyse(
        X.assign(**_status(level)),
        outcome={"type": "binary", "column": "status", "positive": "ill"},
        validation=[{"name": name, "matrix": folder / f"{name}.csv"} for name in ("uk", "us")],
        **_QUICK,
    )


def _layers():
    """They share names. The proteins follow a level of their own, but their g7 copies rna's g0."""
    (rna, level, rng), (protein, other, _) = (_draw("g{}", seed, 160) for seed in (0, 1))
    protein = protein.set_axis(rna.index)
    protein["g7"] = rna["g0"] + 0.4 * protein["g7"]
    protein.iloc[::2, 20:] += 5
    noise = _draw("g{}", 2, 160)[0].set_axis(rna.index).iloc[:, 7:]
    tables = {"rna": rna, "protein": 2 ** (20 + protein.iloc[25:]), "noise": noise[:-10]}
    return tables, level, other, rng


def layers(folder):
    """Survival, with a covariate, a batch in one layer, and samples that lack a layer."""
    X, level, other, rng = _layers()
    age = rng.normal(size=len(level))
    times = rng.exponential(20 * np.exp(-level - 1.5 * other - 0.5 * age)).round(1) + 1
    sheet = {"os": times, "died": 1 * (rng.random(len(age)) < 0.85), "age": 60 + 8 * age}
    symbols = {"id": X["rna"].columns, "symbol": [f"GENE{i}" for i in range(N_FEATURES)]}
    pd.DataFrame(symbols).to_csv(folder / "symbols.csv", index=False)
    return omicsieve.analyse(
        X,
        samples=pd.DataFrame(sheet, X["rna"].index),
        outcome={"type": "survival", "time": "os", "event": "died"},
        covariates=["age"],
        layers={"rna": {"genes": {"hgnc": False, "annotation": folder / "symbols.csv"}}},
        **_QUICK | {"repetitions": 5},
    )


def two_units(folder):
    X, level, *_ = _layers()
    status = pd.Series(_status(level)["status"], X["rna"].index)
    return omicsieve.analyse({name: X[name] for name in ("rna", "protein")}, status, **_QUICK)


WITH_LAYERS = {study.__name__: study for study in (layers, two_units)}
STUDIES = {study.__name__: study for study in (genes, probes, taxa, proteins, no_signal)}
WITH_GAPS = {"pairs": pairs}
WITH_COHORTS = {study.__name__: study for study in (cohorts, survival_cohorts, validated)}
