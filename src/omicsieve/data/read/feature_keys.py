"""Finding the column that names the features, in a table that lists them."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from omicsieve.data.read.cells import is_word

# Best first, in lower case and without punctuation.
_SYMBOL_HEADERS = (
    "genesymbol",
    "symbol",
    "genesymbols",
    "hgncsymbol",
    "hugosymbol",
    "mgisymbol",
    "entrezgenesymbol",
    "externalgenename",
    "ilmngene",
    "geneassignment",
    "genename",
    "genenames",
    "gene",
    "genes",
)
_NAME_HEADER = re.compile(
    "(feature|metabolite|compound|biochemical|chemical|lipid|protein|analyte|taxon|common)(name)?"
    "|name|label"
)
# Most features of a platform have one of a few shapes, once their numbers are taken out.
_SHAPES_OF_CODES, _SHARE_OF_CODES = 4, 0.8
# Ensembl's and Entrez's genes have symbols, which a guess must not replace.
_CODE = re.compile(r"(?!ENS[A-Z]*[GT]0)(?=.*0)(?!0$).+")


class Key(NamedTuple):
    codes: Sequence[str]
    columns: dict[str, Sequence[str]]
    """Those that could name the codes."""


def plain_header(header: str) -> str:
    return re.sub(r"[^a-z]", "", str(header).lower())


def name_columns(columns: Mapping[str, Sequence[str]]) -> list[str]:
    """Return the headers of the columns that could hold names. One alone is the answer."""
    worded = [name for name, cells in columns.items() if any(map(is_word, cells))]
    if symbols := _symbol_columns(worded):
        return symbols
    distinct = [name for name in worded if _are_names(columns[name])]
    return [name for name in distinct if _NAME_HEADER.fullmatch(plain_header(name))] or distinct


def _symbol_columns(headers: Collection[str]) -> list[str]:
    by_plain = {plain_header(header): header for header in headers}
    return [by_plain[plain] for plain in _SYMBOL_HEADERS if plain in by_plain][:1]


def _are_names(cells: Sequence[str]) -> bool:
    """Few features may be identified, but those that are have names of their own."""
    words = list(filter(is_word, cells))
    return 2 * len(set(words)) > len(words) > 0.1 * len(cells)


def find_key(rows: list[list[str]], names: set[str]) -> Key | None:
    """Read a worksheet that lists the matrix's `names`. Only codes take a name that is guessed."""
    filled = [row for row in rows if sum(map(bool, row)) > 1]
    columns = {header: cells for header, *cells in zip_longest(*filled, fillvalue="")}
    shared = {header: len(names.intersection(cells)) for header, cells in columns.items()}
    unique = [header for header, cells in columns.items() if len(set(cells)) == len(cells)]
    keys = [header for header in unique if shared[header] >= max(len(columns[header]) / 20, 2)]
    if not keys:
        return None
    codes = columns.pop(max(keys, key=lambda one: (any(map(is_word, columns[one])), shared[one])))
    headers = name_columns(columns)
    if not _are_codes(codes):
        headers = _symbol_columns(headers)
    return Key(codes, {header: as_names(header, columns[header]) for header in headers})


def _are_codes(cells: Sequence[str]) -> bool:
    """Such as M12, 1007_s_at or HMDB0000161, and unlike gene symbols."""
    shapes = Counter(re.sub(r"\d+", "0", cell) for cell in cells).most_common(_SHAPES_OF_CODES)
    n_codes = sum(count for shape, count in shapes if count > 1 and _CODE.fullmatch(shape))
    return n_codes >= _SHARE_OF_CODES * len(cells)


def as_names(header: str, cells: Sequence[str]) -> Sequence[str]:
    """Affymetrix writes `accession // symbol // title`, with `///` between transcripts."""
    if plain_header(header) != "geneassignment":
        return cells
    transcripts = ([one.split("//") for one in cell.split("///")] for cell in cells)
    return ["///".join(fields[1] for fields in own if len(fields) > 1) for own in transcripts]
