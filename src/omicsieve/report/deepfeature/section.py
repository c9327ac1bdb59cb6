"""The section of a study's report that shows what DeepFeature saw."""

import numpy as np
import pandas as pd

from omicsieve.report.deepfeature.plots import pictures
from omicsieve.report.page import Section
from omicsieve.report.results import StudyResults
from omicsieve.report.table import make_table
from omicsieve.select.deepfeature.table import gene_map_table

_HEADERS = {
    "method": "Method",
    "feature": "Feature",
    "classes": "Classes",
    "row": "Row",
    "column": "Column",
    "shares_pixel_with": "Shares its pixel with",
}


def _stored_maps(results: StudyResults) -> dict[str, dict[str, np.ndarray]]:
    maps = {}
    for choice in results.provenance["config"]["methods"]:
        if choice["name"] == "deepfeature":
            with np.load(results.folder / "methods" / f"{choice['label']}.npz") as stored:
                # A study that was too small to select on has no map.
                if "map_pixels" in stored:
                    maps[choice["label"]] = dict(stored)
    return maps


def _gene_maps(maps: dict[str, dict[str, np.ndarray]]) -> pd.DataFrame:
    tables = [gene_map_table(arrays).assign(method=label) for label, arrays in maps.items()]
    table = pd.concat(tables, ignore_index=True)
    return table[["method", *table.columns.drop("method")]]


def workbook_sheets(results: StudyResults) -> dict[str, pd.DataFrame]:
    maps = _stored_maps(results)
    return {"gene_map": _gene_maps(maps)} if maps else {}


def section(results: StudyResults) -> Section | None:
    if not (maps := _stored_maps(results)):
        return None
    label, arrays = next(iter(maps.items()))
    text = (
        "DeepFeature draws each sample as an image, trains a network on the images, and lists the "
        "features where the network looks. A feature may be listed only for its neighbours' sake, "
        f"and nothing bounds the share of false ones. The pictures are those of “{label}”."
    )

    listed = _gene_maps(maps).query("selected")
    shown = listed.assign(
        feature=[results.links([feature]) for feature in listed["feature"]],
        classes=listed["classes"].map(", ".join),
        shares_pixel_with=listed["shares_pixel_with"].map(results.links),
    )
    note = (
        "The network cannot tell apart features that share a pixel. The workbook holds the place "
        "of every feature."
    )
    shown = shown[list(_HEADERS)].rename(columns=_HEADERS)
    table = make_table("class-lists", "Each class's features", shown, note)
    return Section(
        "images",
        "Images: where DeepFeature's network looks",
        [text],
        plots=list(pictures(arrays)),
        tables=[table],
    )
