"""The parts of a page, and the one design that every report shares."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from omicsieve.core.files import atomic_path
from omicsieve.report.table import Links, Table

Tone = Literal["good", "caution", "bad", "neutral"]


@dataclass(frozen=True)
class Answer:
    question: str
    verdict: str
    details: list[str]
    section: str
    """The section of the page that holds the evidence."""
    tone: Tone = "neutral"
    features: Links = ()
    """They are named in a line that starts closed."""


@dataclass(frozen=True)
class Plot:
    name: str
    """The file name in `figures/`, without its suffix. Never the user's text."""
    title: str
    caption: str
    svg: str
    points: Sequence[tuple[float, float, str]] = ()
    """Where features lie in the drawing, so that a click can open them."""

    @property
    def element(self) -> str:
        """The drawing without its XML prologue, to go inside a page."""
        return self.svg[self.svg.index("<svg") :]


@dataclass(frozen=True)
class Link:
    text: str
    address: str


@dataclass(frozen=True)
class Section:
    name: str
    """The anchor. Never the user's text."""
    title: str
    paragraphs: Sequence[str] = ()
    answers: Sequence[Answer] = ()
    plots: Sequence[Plot] = ()
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()
    references: Sequence[str] = ()
    """A section with references is text for a manuscript, and gets a Copy button."""
    link: Link | None = None
    """Another page, which holds the evidence for this section's answers."""
    details: Sequence["Section"] = ()
    """Parts that start closed."""

    @property
    def is_empty(self) -> bool:
        has_rows = any(table.rows for table in self.tables)
        return not (has_rows or self.paragraphs or self.answers or self.plots or self.notes)


@dataclass(frozen=True)
class FeatureData:
    listing: Table
    """The headers of the table of all features, which the browser fills."""
    packed: bytes


@dataclass(frozen=True)
class Attachment:
    text: str
    content: bytes


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    sections: Sequence[Section]
    finding: str = ""
    warnings: Sequence[str] = ()
    answers: Sequence[Answer] = ()
    lead: Table | None = None
    """The table of the first screen."""
    features: FeatureData | None = None
    workbook: Attachment | None = None


def all_plots(sections: Sequence[Section]) -> Iterator[Plot]:
    for section in sections:
        yield from section.plots
        yield from all_plots(section.details)


def feature_address(feature: str) -> str:
    return f"#feature={quote(feature, safe='')}"


def render(page: Page) -> str:
    return _template().render(page=page)


@cache
def _template() -> Template:
    templates = Environment(
        loader=PackageLoader("omicsieve.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.filters.update(address=feature_address, base64=lambda own: b64encode(own).decode())
    return templates.get_template("page.html")


def write_page(page: Page, path: Path) -> None:
    """Write one offline HTML file, and each plot as a vector file in `figures/` beside it."""
    html = render(page)
    for plot in all_plots(page.sections):
        _write_text(plot.svg, path.parent / "figures" / f"{plot.name}.svg")
    _write_text(html, path)


def _write_text(text: str, path: Path) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
