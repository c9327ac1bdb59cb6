"""Performance cohort by cohort: held out, transferred, and in validation."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from omicsieve.predict.names import PANEL, WHOLE_PROFILE
from omicsieve.report.page import Plot
from omicsieve.report.performance import Performance, with_interval
from omicsieve.report.plots.canvas import (
    BLUE,
    GREEN,
    INK,
    finish,
    fitted,
    new_rows,
    number_rows,
    reference_line,
)
from omicsieve.report.replication import (
    UNTESTED,
    validation_sentence,
    validation_words,
    validations,
)
from omicsieve.report.results import StudyResults
from omicsieve.report.table import Table, make_table
from omicsieve.report.wording import capitalised, percent

_MOST_COLUMNS = 6


def by_cohort(found: Performance) -> Iterator[Plot]:
    each = found.in_each_cohort(PANEL)
    rows = [(fitted(found.results.short(row.Index), 28), row, INK) for row in each.itertuples()]
    rows += [("Mean, held out" if rows else "Held out", found.get(PANEL), BLUE)]
    for key, name in found.validation.items():
        rows.append((fitted(f"Validation: {name}", 28), found.get(PANEL, cohort=key), GREEN))
    if len(rows := [row for row in rows if row[1]]) < 3:
        return
    axes = new_rows((label for label, _, _ in rows), 0.26)
    for height, (_, row, colour) in enumerate(rows):
        axes.plot([row.ci_low, row.ci_high], [height] * 2, color=colour, lw=1.2)
        axes.plot(row.value, height, "D" if colour == BLUE else "s", color=colour, clip_on=False)
    number_rows(axes, [with_interval(row) for _, row, _ in rows])
    reference_line(axes, x=0.5)
    axes.set(xlabel=capitalised(found.metric), xlim=(min(0.45, axes.get_xlim()[0]), 1))
    caption = "Lines are 95% intervals, and the dashes mark chance."
    if len(each):
        caption += " The mean's interval counts cohorts, so it is for cohorts like these."
    yield finish(axes, "performance_by_cohort", "The panel in each cohort", caption)


def transfer(found: Performance) -> Iterator[Table]:
    """Many cohorts go on in further tables, so that each fits on paper."""
    table = found.results.table("transfer").query("metric == 'auc'")
    names, short = found.panel.held_out_cohorts, found.results.short
    titles = {PANEL: "The panel", WHOLE_PROFILE: "The whole profile"}
    note = (
        f"The {found.metric} of a model that was built on the row's cohort, and tested on the "
        "column's. In the last row, it was built on all other cohorts together."
    )
    for method in [WHOLE_PROFILE] if found.is_whole_profile else titles:
        if found.is_too_small or (own := table[table["method"] == method]).empty:
            continue
        grid = own.pivot(index="trained_on", columns="tested_on", values="value")
        together = found.in_each_cohort(PANEL if found.is_whole_profile else method)["value"]
        grid = pd.concat([grid.reindex(names), together.to_frame("All the others").T])
        cells = grid.reindex(columns=names).map("{:.2f}".format, na_action="ignore")
        for number, part in enumerate(np.array_split(names, -(-len(names) // _MOST_COLUMNS))):
            frame = cells[part].rename(index=short, columns=short)
            frame = frame.add_prefix("On ").reset_index(names="Built on")
            title = f"{titles[method]}, from one cohort to another{', continued' * bool(number)}"
            yield make_table(f"transfer-{method}-{number}", title, frame, note * (not number))


def shortlist_in_validation(results: StudyResults) -> Table:
    features = results.table("shortlist")["feature"]
    columns = {
        f"In {name}": list(validation_words(table.set_index("feature")).reindex(features))
        for name, table in validations(results).items()
    }
    links = {"Feature": [results.links([feature]) for feature in features]} if columns else {}
    note = (
        f"{validation_sentence(results)} That means the same direction, at a false discovery rate "
        f"of {percent(results.summary.fdr)} over the shortlist. A feature that is absent or too "
        f"rare in a cohort is “{UNTESTED}”. Click a feature for its numbers."
    )
    frame = pd.DataFrame(links | columns)
    return make_table("validated", "The shortlist in validation", frame, note)
