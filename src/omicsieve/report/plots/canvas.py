"""The look of every plot, and its way into SVG."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

from omicsieve.report.page import Plot, feature_address

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PALETTE = [BLUE, VERMILION, GREEN, ORANGE, "#cc79a7", "#56b4e9", "#000000"]
_MARKERS = "os^DvP"
GREY, PALE, INK = "#98a2ad", "#e8ecf0", "#1b2530"
_WIDTH = 5.2
_LABEL_LENGTH = 40

_STYLE = {
    # Text stays text: `$` starts no formula, and the viewer's fonts cover any script.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "omicsieve",
    "font.size": 9.5,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.handletextpad": 0.4,
    "legend.handlelength": 1.4,
    "legend.columnspacing": 1.2,
    "lines.markersize": 5,
}


@contextmanager
def plot_style() -> Iterator[None]:
    """Draw with the report's style, whatever the user's matplotlibrc says."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def new_figure(height: float, rows: int = 1, columns: int = 1, **options: Any) -> list[Axes]:
    figure = Figure(figsize=(_WIDTH, height), dpi=72, layout="constrained")
    FigureCanvasSVG(figure)
    return list(figure.subplots(rows, columns, squeeze=False, **options).flat)


def new_rows(labels: Iterable[str], row_height: float = 0.2, margin: float = 0.9) -> Axes:
    """Return axes with one labelled row per item, from the top down."""
    names = list(labels)
    [axes] = new_figure(margin + row_height * max(len(names), 3))
    label_rows(axes, names)
    return axes


def label_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), [fitted(label) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def number_rows(axes: Axes, texts: Sequence[str]) -> None:
    """Write each row's numbers to the right of the plot."""
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(texts)), texts)
    right.tick_params(length=0)
    right.spines[:].set_visible(False)


def link_rows(axes: Axes, features: Iterable[str]) -> None:
    """Let each row's label open its feature."""
    for label, feature in zip(axes.get_yticklabels(), features, strict=True):
        label.set_url(feature_address(feature))


def fitted(text: str, length: int = _LABEL_LENGTH) -> str:
    """Shorten a long label in the middle, and replace the characters that XML cannot hold."""
    text = re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", "\ufffd", text)
    return "\n".join(
        line if len(line) <= length else f"{line[: length // 3]}…{line[-(2 * length // 3) :]}"
        for line in text.split("\n")
    )


def series_style(number: int) -> dict[str, Any]:
    """Tell series apart by shape as well as by colour."""
    return {"color": PALETTE[number % len(PALETTE)], "marker": _MARKERS[number % len(_MARKERS)]}


def add_legend(axes: Axes, entries: dict[str, Any]) -> None:
    """Put a legend under the plot, in as many columns as fit."""
    labels = [fitted(label) for label in entries]
    widths = [len(label) + 7 for label in labels]
    columns = len(labels) if sum(widths) <= 84 else max(1, 76 // max(widths))
    axes.figure.legend(list(entries.values()), labels, loc="outside lower center", ncols=columns)


def reference_line(axes: Axes, **position: float) -> Any:
    draw = axes.axvline if "x" in position else axes.axhline
    return draw(*position.values(), color=INK, linewidth=0.8, linestyle=(0, (4, 3)), zorder=1.5)


def minus_log10(values: Any) -> np.ndarray:
    return -np.log10(np.maximum(np.asarray(values, dtype=float), 1e-300))


def _keep_title_inside(axes: Axes) -> None:
    """Long row labels push the axes aside, and the layout ignores the width of their title."""
    title = axes.xaxis.label
    if not title.get_text():
        return
    # The viewer's font may be a little wider than the one that is measured here.
    half = 0.55 * title.get_window_extent().width
    middle = axes.bbox.x0 + axes.bbox.width / 2
    if (excess := middle + half - axes.figure.bbox.x1) > 0:
        title.set_x(0.5 - excess / axes.bbox.width)


def finish(axes: Axes, name: str, title: str, caption: str) -> Plot:
    figure = axes.get_figure(root=True)
    assert figure is not None
    # Laying out once here spares the trial drawing that saving would otherwise make.
    layout = figure.get_layout_engine()
    assert layout is not None
    layout.execute(figure)
    figure.set_layout_engine(None)
    for own in figure.axes:
        _keep_title_inside(own)
    drawing = io.StringIO()
    figure.savefig(
        drawing, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
    )
    # Group identifiers repeat between plots, which one page does not allow.
    svg = re.sub(r'<g id="[^"]*">', "<g>", drawing.getvalue())
    svg = re.sub(r'(<a xlink:href="[^"]*") target="_blank">', r"\1>", svg)
    return Plot(name, title, caption, svg)


def with_points(plot: Plot, axes: Axes, points: np.ndarray, features: Iterable[str]) -> Plot:
    """Let a click on a point open its feature. SVG counts from the top."""
    x, y = axes.transData.transform(points).T
    places = x.round(1).tolist(), (axes.figure.bbox.height - y).round(1).tolist()
    return replace(plot, points=list(zip(*places, features, strict=True)))
