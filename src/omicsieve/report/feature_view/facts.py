"""What a feature's view says: its sizes, each test of it, and the features that go with it."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from omicsieve.report.glossary import Glossary
from omicsieve.report.replication import replication_words, validation_words, validations
from omicsieve.report.results import StudyResults
from omicsieve.report.sections.selection import QUESTIONS
from omicsieve.report.wording import COMBINED, counted, the_layers

Row = dict[str, Any]
"""A line of the view, with a text for each feature. A blank one hides the line."""


def line(name: str, cells: Iterable[str], question: str = "") -> Row:
    return {"name": name, "question": question, "cells": list(cells)}


def sizes(results: StudyResults, table: pd.DataFrame) -> Iterator[Row]:
    """`table` has the rows of `marginal` that the page holds, with the glossary's changes."""
    glossary, features = results.glossary, table["feature"]
    listed = glossary.with_changes(results.table("shortlist")).set_index("feature")
    expected = pd.Series(glossary.with_intervals(listed, "expected"), listed.index, dtype=object)
    unlisted = pd.Series(glossary.term("expected").texts(table["expected"]), table.index)
    yield line("Direction", glossary.direction_words(table))
    for column, cells in (
        ("change", glossary.with_intervals(table, "change")),
        ("expected", features.map(expected).fillna(unlisted)),
    ):
        yield line(glossary.term(column).name, cells, glossary.term(column).meaning)
    if results.layers and glossary.has_differences:
        units = {name: own.glossary.change_axis for name, own in results.by_layer.items()}
        yield line("Its unit", table["layer"].map(units))
    prior = glossary.term("from_prior")
    yield line(prior.name, table["from_prior"].map({True: prior.meaning, False: ""}))
    columns = ["class_mean", "rest_mean"]
    if results.summary.cohort.cohorts:
        # Means over cohorts with different shares of cases would not agree with the effect.
        columns, term = [], glossary.term("difference")
        if not glossary.lacks_unit:
            differences = table["difference"].mask(glossary.is_opposed(table))
            yield line(term.name, term.texts(differences), term.meaning)
    if table[["class_detected", "rest_detected"]].lt(1).any(axis=None):
        columns += ["class_detected", "rest_detected"]
    of_listed = ("replication_chance", "samples_needed")
    table = table.assign(**{column: features.map(listed[column]) for column in of_listed})
    for column in [*columns, *of_listed]:
        term = glossary.term(column)
        yield line(term.name, term.texts(table[column]), term.meaning * (column not in columns))


def tests(results: StudyResults, features: pd.Series) -> Iterator[Row]:
    def test(name: str, question: str, texts: pd.Series, otherwise: str = "") -> Row:
        found = features.map(texts[~texts.index.duplicated()].astype(object))
        return line(name, found.where(found.notna(), otherwise), question)

    def verdicts(name: str, table: pd.DataFrame, columns: str) -> pd.Series:
        passes = table["selected"] if "selected" in table else table["q_value"] <= fdr
        numbers = _numbers(results.glossary, name, table, columns)
        texts = [
            f"{'Passes' if yes else 'Does not pass'}\n{own}"
            for yes, own in zip(passes, numbers, strict=True)
        ]
        return pd.Series(texts, table["feature"], dtype=object)

    def worded(words: pd.Series, name: str, table: pd.DataFrame, columns: str) -> pd.Series:
        numbers = _numbers(results.glossary, name, table, columns)
        return (words.str.capitalize() + "\n" + numbers).str.strip()

    def held(name: str) -> pd.DataFrame:
        table = results.table(name)
        return table[table["feature"].isin(features)]

    fdr, question = results.summary.fdr, QUESTIONS["marginal_fdr"]
    yield test(
        "Tested alone",
        question,
        verdicts("marginal", held("marginal"), "p_value within_p_value q_value"),
    )
    if results.summary.cohort.cohorts:
        table = held("marginal").set_index("feature")
        texts = worded(replication_words(table, fdr), "marginal", table, "replicated_q_value")
        yield test("Across cohorts", "Does it hold in at least two, in one direction?", texts)
    for name, table in validations(results).items():
        table = table.set_index("feature")
        # Another cohort's assay has its own unit, so its effects stay in standard deviations.
        size = "hazard_ratio" if results.glossary.is_ratio else "effect"
        table["hazard_ratio"] = np.exp(table["effect"])
        texts = worded(validation_words(table), "shortlist_validation", table, f"{size} q_value")
        yield test(f"Validation in {name}", "Does it pass there, in the same direction?", texts)
    if results.has_shortlist:
        listed = results.table("shortlist")
        doubts = {"needs_outliers": {False: None}, "explained_by": {"": None}}
        texts = verdicts("shortlist", listed.replace(doubts), "q_value needs_outliers explained_by")
        yield test("Shortlist", "Is it among the strongest distinct features?", texts, "Not listed")
    if results.summary.cohort.outcome != "survival":
        texts = verdicts("cox", held("cox"), "hazard_ratio p_value q_value")
        yield test("Cox model", "Is it associated with the survival times?", texts)
    # The methods store q = 1 for a feature that some cohort lacks, without testing it.
    marginal = held("marginal")
    partial = marginal.loc[marginal["n_cohorts"] < len(results.summary.cohort.cohorts), "feature"]
    for method in results.summary.methods:
        rows = held("selection")[lambda own, label=method.method: own["method"] == label]
        texts = verdicts("selection", rows[~rows["feature"].isin(partial)], "q_value frequency")
        yield test(
            f"Selection by {method.method}", QUESTIONS[method.guarantee], texts, "Not tested"
        )
    groups = results.table("groups")
    for name, table, title, question in (
        (
            "groups",
            groups[groups["resolution"] == COMBINED],
            "Its group",
            "Does its group of correlated features add to the rest?",
        ),
        (
            "modules",
            results.table("modules"),
            "Its module",
            "Is the module associated with the outcome?",
        ),
    ):
        texts = verdicts(name, table.assign(feature=table["lead_feature"]), "q_value")
        members = table[["features"]].assign(text=texts.to_numpy()).explode("features")
        yield test(title, question, members.set_index("features")["text"])
    if results.summary.panel.size != "all":
        panel = pd.Series("Yes", results.summary.panel.features, dtype=object)
        yield test("Panel", "Does the predictive model use it?", panel, "No")


def _numbers(glossary: Glossary, name: str, table: pd.DataFrame, columns: str) -> list[str]:
    terms = [glossary.term(column, name) for column in columns.split()]
    texts = [term.texts(table[column]) for term, column in zip(terms, columns.split(), strict=True)]
    return [
        "\n".join(f"{term.name}: {text}" for term, text in zip(terms, row, strict=True) if text)
        for row in zip(*texts, strict=True)
    ]


class Family(NamedTuple):
    title: str
    text: str
    members: list[str]
    viewers: list[str]
    """The features whose views show it, if not its members."""


def families(results: StudyResults) -> Iterator[Family]:
    for row in results.table("shortlist").itertuples():
        if len(row.stand_ins):
            lead, others = [row.feature], list(row.stand_ins)
            elsewhere, text = (
                results.in_other_layers(row),
                "These move with it or against it, closely:",
            )
            yield Family("Stand-ins", text, [one for one in others if one not in elsewhere], lead)
            if elsewhere:
                yield Family("Stand-ins from another assay", text, elsewhere, lead)
            text = "It moves with this shortlisted feature or against it, closely:"
            yield Family("What it stands in for", text, lead, others)
    for row in results.table("modules").fillna({"name": ""}).itertuples():
        title = f"Module {row.module}" + (row.name and f", which resembles {row.name}")
        layers = sorted(set(row.layers)) if results.layers else []
        across = f", across {the_layers(layers)}" * (len(layers) > 1)
        text = f"It varies with {counted(len(row.features) - 1, 'other feature')}{across}:"
        yield Family(title, text, list(row.features), [])
