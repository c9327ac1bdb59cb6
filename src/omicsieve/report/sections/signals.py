"""What the signals are: single features, modules and gene sets."""

from collections.abc import Iterator

import pandas as pd

from omicsieve.report.deepfeature import section as deepfeature
from omicsieve.report.listings import listing, meanings
from omicsieve.report.page import Plot, Section
from omicsieve.report.plots import associations, gene_sets, survival
from omicsieve.report.plots.layers import in_each_layer
from omicsieve.report.results import StudyResults
from omicsieve.report.sections import selection
from omicsieve.report.table import Table, make_table
from omicsieve.report.wording import ANALYSES, counted, joined, percent

_FEWEST_PRINTED = 10


def section(results: StudyResults) -> Section:
    modules, passing = results.table("modules"), results.hits("modules")
    others = _modules(results, modules.drop(passing.index), "other-modules", "Other modules")
    of_lists = [*in_each_layer(results, gene_sets.overrepresentation)]
    details = [
        Section("more-modules", "Modules that do not pass", tables=[others]),
        Section("gene-sets", "Every gene set", plots=of_lists, tables=[_gene_sets(results)]),
        selection.methods(results),
        selection.groups(results),
        deepfeature.section(results),
    ]
    return Section(
        "signals",
        "What the signals are",
        [_summary(results)],
        plots=[
            *_forests(results),
            *in_each_layer(results, associations.volcano),
            *in_each_layer(results, gene_sets.preranked),
            *survival.kaplan_meier(results),
        ],
        tables=[_modules(results, passing, "modules", "Modules that go with the outcome")],
        details=list(filter(None, details)),
    )


def _forests(results: StudyResults) -> Iterator[Plot]:
    """Each layer's differences have their own unit, and so their own axis."""
    if not (results.layers and results.glossary.has_differences):
        return associations.forest(results)
    return in_each_layer(
        results, lambda own: associations.forest(own, or_closest=results.table("shortlist").empty)
    )


def _summary(results: StudyResults) -> str:
    parts = []
    for name, noun in (("modules", "module"), ("enrichment", "gene_set")):
        if n_tested := results.table(name)[noun].nunique():
            n_passing = results.hits(name)[noun].nunique()
            parts.append(f"{n_passing or 'none'} of {counted(n_tested, noun.replace('_', ' '))}")
    level = percent(results.summary.fdr)
    texts = [f"Passing at a false discovery rate of {level}: {joined(parts)}."] * bool(parts)
    if results.layers and len(modules := results.hits("modules")):
        spanning = modules.loc[[len(set(own)) > 1 for own in modules["layers"]], "module"]
        texts.append(f"Of those modules, these span layers: {joined(spanning, 8) or 'none'}.")
    if len(others := results.other_hits) and len(results.table("shortlist")):
        names = joined(map(results.label, others["feature"]), 5)
        texts.append(f"Beside the shortlist, the method “{results.main.method}” selects {names}.")
    return " ".join([*texts, "Click a feature in any plot or table for its values and tests."])


def _modules(results: StudyResults, table: pd.DataFrame, name: str, title: str) -> Table:
    has_shares = name == "modules" and results.has_shortlist
    columns = f"module name n_members direction {'share' * has_shares} q_value features"
    columns = columns.replace("n_members", "n_members layers") if results.layers else columns
    note = (
        "A module is a set of features that rise and fall together, found without the outcome. "
        "Its direction is that of its first member. "
    ) + meanings(results, "modules", "share") * has_shares
    return make_table(name, title, listing(results, "modules", table, columns), note, 200_000)


def _gene_sets(results: StudyResults) -> Table:
    table = results.table("enrichment")
    is_ranked = table["analysis"] == "preranked"
    where = table["analysis"].map(ANALYSES) + (", " + table["method"]).mask(is_ranked, "")
    columns = (
        f"gene_set {'layer' * bool(results.layers)} analysis direction set_size overlap q_value"
    )
    columns += " library" * (table["library"].nunique() > 1) + " features"
    shown = table.assign(analysis=where, effect=table["effect"].where(is_ranked))
    note = meanings(results, "enrichment", "analysis overlap")
    n_printed = max(_FEWEST_PRINTED, len(results.hits("enrichment")))
    frame = listing(results, "enrichment", shown, columns)
    return make_table("enrichment", "Gene sets", frame, note, 400_000, n_printed)
