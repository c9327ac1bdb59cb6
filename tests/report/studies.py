"""Made-up result folders, shaped like those that the workflow writes."""

import json

import numpy as np
import pandas as pd
from scipy import stats

from omicsieve.select.choice import choose_method
from omicsieve.study.summary import StudySummary
from omicsieve.study.tables import COLUMNS, write_table

CLASSES = {
    "binary": {"control": 70, "case": 50},
    "multiclass": {"LumA": 50, "LumB": 40, "Basal": 30},
    "survival": {"event": 50, "censored": 70},
    "continuous": {},
}
N_SAMPLES, N_SPLITS, N_STRONG = 120, 20, 12
AUCS = {"panel": 0.84, "random_panel": 0.58, "all": 0.78, "random": 0.56, "covariates": 0.62}
AUCS["panel_and_covariates"] = 0.87
AWKWARD = [
    "</script><script>alert(1)</script>",
    "<img src=x onerror=alert(1)>",
    "$x^2$ costs \\$5",
    "$\\notacommand{$",
    '=HYPERLINK("x","y")',
    'O\'Neil "quoted" &amp; co',
    "β-catenin 基因 ü",
    "_leading underscore",
    "<r>rich</r>",
    "{{ 7*7 }} <!-- -->",
    "007",
    "SEPT2",
]


def write_study(folder, outcome="binary", *, n_features=300, n_selected=N_STRONG, **options):
    """Options: `names` for the first features, `text` for every other label, `blank` tables."""
    rng = np.random.default_rng(0)
    names, text = options.get("names", []), options.get("text")
    features = np.array([*names, *(f"ENSG{i:011}" for i in range(len(names), n_features))], object)
    symbols = np.array(["" if i < len(names) else f"GENE{i}" for i in range(n_features)], object)
    classes = {f"{text} {i}": n for i, n in enumerate([70, 50])} if text else CLASSES[outcome]
    labels = np.repeat(list(classes), list(classes.values())) if classes else np.arange(N_SAMPLES)
    z = rng.normal(size=n_features)
    z[:N_STRONG] = np.linspace(7, 4, N_STRONG) * np.resize([1, -1], N_STRONG)
    p = 2 * stats.norm.sf(np.abs(z))
    tests = {"p_value": p, "q_value": stats.false_discovery_control(p), "guarantee": "marginal_fdr"}
    marginal = pd.DataFrame(
        {"feature": features, "symbol": symbols, "effect": z / 5, "statistic": z, **tests}
    ).assign(ci_low=z / 5 - 0.39, ci_high=z / 5 + 0.39, contrast=f"{labels[-1]} vs rest")
    marginal["difference"] = marginal["effect"] * (1 + np.arange(len(z)) % 3)
    marginal = marginal.assign(
        difference_low=marginal["difference"] - 0.5,
        difference_high=marginal["difference"] + 0.5,
        class_mean=8 + marginal["difference"],
        rest_mean=8.0,
        class_detected=1.0,
        rest_detected=0.75,
        test="moderated Welch t, score",
    )
    methods = {"knockoffs": n_selected, "deeppig": n_selected // 2}
    panel = list(features[:N_STRONG])
    values = rng.normal(size=(N_SAMPLES, N_STRONG)) + np.outer(
        labels == labels[-1], z[:N_STRONG] / 5
    )
    samples = pd.DataFrame({"sample": [f"S{i}" for i in range(N_SAMPLES)]})
    samples["outcome"] = labels.astype(str)
    marginal = marginal.assign(
        from_prior=False, within_p_value=np.nan, shrunk_effect=0.8 * marginal["effect"]
    )
    tables = {
        "shortlist": _shortlist(marginal, n_selected),
        "samples": samples.assign(cloud=1, position=np.nan, distance=1.0, outlier=False),
        "marginal": marginal,
        "selection": pd.concat([_selection(marginal, *each, rng) for each in methods.items()]),
        "groups": _groups(features),
        "modules": pd.DataFrame(
            {"module": ["M1", "M2"], "features": [features[:20], features[20:50]]}
        )
        .assign(lead_feature=features[[0, 20]], statistic=[5, 1], **_tests([0.002, 0.4]))
        .assign(name=[text or "HALLMARK_HYPOXIA", ""], loadings=[[0.7] * 20, [0.6] * 30])
        .assign(direction="higher", contrast=marginal["contrast"], effect=0.5, share=[0.9, 0.1]),
        "evaluation": _evaluation(methods, rng),
        "enrichment": _enrichment(features, text),
        "overview": samples.assign(
            pc1=values[:, 0],
            pc2=values[:, 1],
            batch=[f"{text or 'plate'} {i % 3}" for i in range(N_SAMPLES)],
        ),
        "validation": pd.DataFrame(
            [{"metric": "auc", "value": 0.8, "ci_low": 0.7, "ci_high": 0.9, "n_samples": 60}]
        ).assign(cohort_name="validation"),
    }
    if outcome == "survival":
        ratios = np.exp(marginal[["effect", "ci_low", "ci_high"]])
        tables["cox"] = marginal.assign(hazard_ratio=ratios["effect"], descriptive=True, **ratios)
        tables["kaplan_meier"] = _curves(features[:4])
    blank = options.get("blank", [])
    for name in COLUMNS:
        frame = tables[name] if name in tables and name not in blank else pd.DataFrame()
        write_table(frame, name, folder / f"{name}.parquet")
    columns = pd.DataFrame(values, columns=panel).add_prefix("feature:")
    samples.join(columns).to_parquet(folder / "panel_values.parquet")
    _write_facts(folder, outcome, classes, n_features, methods, panel, text)
    return folder


def edit_summary(folder, edit):
    summary = StudySummary.model_validate_json((folder / "summary.json").read_bytes())
    edit(summary)
    (folder / "summary.json").write_text(summary.model_dump_json(), encoding="utf-8")


def edit_table(folder, name, edit):
    path = folder / f"{name}.parquet"
    write_table(edit(pd.read_parquet(path)), name, path)


def _tests(q_values):
    return {"p_value": np.divide(q_values, 2), "q_value": q_values, "guarantee": "marginal_fdr"}


def _shortlist(marginal, n_selected):
    """It lacks the last two of the strong features, which stand in for the first."""
    table = marginal.head(N_STRONG - 2)
    rank, shrunk = np.arange(1, len(table) + 1), table["shrunk_effect"]
    return table.assign(
        rank=rank,
        direction=np.where(shrunk > 0, "higher", "lower"),
        evidence=np.where(rank <= n_selected, "needed", "associated"),
        shrunk_low=shrunk - 0.3,
        shrunk_high=shrunk + 0.3,
        shrunk_difference=0.8 * table["difference"],
        replication_chance=1 - rank / 30,
        samples_needed=30.0 * rank,
        module="M1",
        stand_ins=[list(marginal["feature"][len(table) : N_STRONG]), *[[]] * (len(table) - 1)],
        needs_outliers=False,
        explained_by="",
    )


def _selection(marginal, method, n_selected, rng):
    rank = np.arange(len(marginal))
    score = np.where(rank < N_STRONG, 1 - rank / 20, rng.normal(0, 0.1, len(rank)) * (rank < 200))
    q_value = np.select([rank < n_selected, rank < 3, rank < N_STRONG], [0.05, 0.2501, 0.4], 1.0)
    frequency = np.where(rank < 20, 0.95 - rank / 22, 0.0)
    return marginal.assign(
        method=method,
        selected=rank < n_selected,
        score=score,
        q_value=q_value,
        frequency=frequency,
        group=marginal["feature"],
        group_frequency=np.minimum(frequency + 0.1 * (rank % 3 == 0), 1),
        guarantee="conditional_fdr",
    )


def _groups(features):
    rows = []
    for resolution, size in {"r0.9": 1, "r0.7": 2, "r0.5": 4, "r0.3": 8, "combined": 2}.items():
        count = len(features) // size
        for number in range(count):
            members = features[number::count]
            selected = number < 2 + size
            rows.append(
                {
                    "resolution": resolution,
                    "group": f"{resolution}-{number}",
                    "features": members,
                    "lead_feature": members[0],
                    "stand_ins": members[1:3],
                    "selected": selected,
                    "score": (1 if selected or number % 2 else -1) / (1 + number) * (number < 200),
                    "q_value": 0.08 if selected else 1.0,
                }
            )
    return pd.DataFrame(rows).assign(
        method="knockoffs", lead_guarantee="ranking", guarantee="conditional_fdr"
    )


def _evaluation(methods, rng):
    rows = []
    for method, auc in (AUCS | dict.fromkeys(methods, 0.8)).items():
        size = methods.get(method, {"covariates": 0, "all": 300}.get(method, N_STRONG))
        for model in ("linear", "forest", "dnn") if method != "covariates" else ("linear",):
            noise = rng.normal(0, 0.04, N_SPLITS)
            values = auc + noise - noise.mean() if methods.get(method) != 0 else [0.5] * N_SPLITS
            rows += [(method, model, i, size, "auc", value) for i, value in enumerate(values)]
    return pd.DataFrame(
        rows, columns=["method", "model", "repetition", "n_features", "metric", "value"]
    )


def _enrichment(features, text):
    sets = [text or "HALLMARK_INTERFERON_GAMMA_RESPONSE", *(f"PATHWAY_{i}" for i in range(19))]
    frame = pd.DataFrame({"gene_set": sets, **_tests(np.geomspace(1e-4, 1e3, 20).clip(max=1))})
    frame = frame.assign(
        library="hallmark", contrast="Basal vs rest", set_size=40, overlap=5, effect=2.0
    )
    frame["features"] = [features[:5]] * len(frame)
    analyses = {"overrepresentation": "knockoffs", "preranked": "marginal"}
    return pd.concat([frame.assign(analysis=a, method=method) for a, method in analyses.items()])


def _curves(features):
    time = np.linspace(0, 10, 25)
    curves = pd.concat(
        pd.DataFrame({"feature": feature, "level": level, "time": time}).assign(
            survival=np.exp(-rate * time), at_risk=np.arange(25, 0, -1)
        )
        for feature in features
        for level, rate in {"high": 0.2, "low": 0.07}.items()
    )
    return curves.assign(ci_low=curves["survival"] ** 1.4, ci_high=curves["survival"] ** 0.7)


def _write_facts(folder, outcome, classes, n_features, methods, panel, text):
    scenarios = [
        {"scenario": name, "runs": 20, "fdr": fdr, "fdr_standard_error": 0.02, "power": power}
        for name, fdr, power in [
            ("sparse", 0.07, 0.6),
            ("module", 0.09, 0.3),
            ("shuffled", 0.05, None),
        ]
    ]
    explanation = "Many features carry the same signal, so none is needed. Look at the groups."
    summary = StudySummary(
        study=text or folder.name,
        fdr=0.1,
        repetitions=N_SPLITS,
        shortlist_size=20,
        cohort={
            "outcome": outcome,
            "n_samples": N_SAMPLES,
            "n_features": n_features,
            "classes": classes,
            "n_subjects": None,
            "covariates": [text or "age"],
            "notes": ["Counts were turned into log counts per million."],
            "warnings": [text] if text else [],
            "scale": "counts",
            "left_out": {text or "S999": "no outcome"},
        },
        effect_unit="difference of means, in standard deviations",
        methods=[
            {
                "method": method,
                "guarantee": "conditional_fdr",
                "n_tested": n_features,
                "n_screened": 200,
                "n_selected": n_selected,
                "copies": 10 if method == "knockoffs" else 1,
                "calibration": "passed",
                "scenarios": scenarios,
                "why_empty": None if n_selected else "shared_signal",
                "explanation": "" if n_selected else explanation,
                "notes": [],
            }
            for method, n_selected in methods.items()
        ],
        panel={
            "features": panel,
            "guarantee": "conditional_fdr" if methods["knockoffs"] else "ranking",
            "rule": "the list, or else the group leads and the top of the ranking",
        },
        notes=[],
    )
    (folder / "summary.json").write_text(summary.model_dump_json(), encoding="utf-8")
    provenance = {
        "format_version": 2,
        "omicsieve": "0.1.0",
        "seed": 7,
        "config": {
            "outcome": {"type": outcome, "time": ["os_days"], "column": "level"},
            "methods": [choose_method({"name": method}).model_dump() for method in methods],
            "calibrate": True,
            "screen": {"method": "dcor", "keep": 200, "cohort": None},
        },
        "versions": {"numpy": "2.4.6", "torch": "2.6.0"},
        "inputs": [{"name": text or "expression.tsv", "sha256": "ab12" * 16}],
    }
    (folder / "provenance.json").write_text(json.dumps(provenance), encoding="utf-8")
