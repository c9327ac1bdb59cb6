"""A column of sample information, read as labels or as numbers."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations

import numpy as np

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.read.cells import as_text, clean, is_missing, number_remedy, to_number

# YAML reads yes, no, on and off as booleans, which arrive here as "True" and "False".
_BOOLEAN_SPELLINGS = {"true": ("yes", "on", "y", "t", "1"), "false": ("no", "off", "n", "f", "0")}
_UNKNOWN = re.compile(
    r"unknown|unk|missing|not[ _](reported|available|applicable|known|specified|evaluated|recorded)"
)
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—−", "''\"\"---")
_PLUSES, _MINUSES = re.compile(r"[-/ \d]*\+[-+/ ]*"), re.compile(r"-+")
# Two alleles of one gene, as in Aa, AaBb or Ob/ob, where the case is the allele.
_GENOTYPE = re.compile(r"(([a-z])\2 ?)+|([a-z]\w*)[/|]\3", re.IGNORECASE)


def label_key(text: str) -> str:
    """Return the form that labels share when they differ only in case, spaces or typography."""
    if not math.isnan(number := to_number(text)):
        return as_text(number)
    text = unicodedata.normalize("NFKC", text).translate(_PLAIN_PUNCTUATION)
    return re.sub(r"\s+", " ", text.casefold()).removesuffix(".")


class TooFew(InputError):
    """Too few samples or outcomes to compare. One of several cohorts is then left out."""

    def __init__(self, source: str, reason: str, remedy: str) -> None:
        super().__init__(f"{source}: {reason}. {remedy}")
        self.reason = reason


@dataclass
class LabelUse:
    """What one of several cohorts made of the config's labels, some of which it may lack."""

    has_own_keys: bool = True
    """False for one of several layers, which may lack labels too."""
    found: set[tuple[str, str]] = field(default_factory=set)
    """Each is a setting and a label."""
    absent: dict[tuple[str, str], InputError] = field(default_factory=dict)
    """With the fault to report if no other cohort has the label either."""
    negative: list[str] = field(default_factory=list)
    positive: list[str] = field(default_factory=list)
    """The labels of the positive class, or of events."""
    times: np.ndarray = field(default_factory=lambda: np.empty(0))
    """The survival times before `long_term` cut them."""


def require_known_labels(uses: Mapping[str, LabelUse], kind: str) -> None:
    """A cohort or layer may lack a label that the config names, but one of them must have it."""
    found = set().union(*(use.found for use in uses.values()))
    for name, use in uses.items():
        for asked, fault in use.absent.items():
            if asked not in found:
                raise InputError(f'{kind} "{name}": {fault}')


def shifted_codes(uses: Mapping[str, LabelUse]) -> Iterator[tuple[str, str]]:
    """Name and describe each cohort coded like 1 and 2, where 1 is read as in another's 0 and 1."""
    for (name, use), (other_name, other) in permutations(uses.items(), 2):
        codes = [*other.negative, *use.positive, *use.negative]
        is_rising = len(codes) == 3 and (np.diff([*map(to_number, codes)]) == 1).all()
        if is_rising and len(use.positive) == len(use.negative) and use.positive == other.positive:
            yield (
                name,
                (
                    f'the cohort "{other_name}" is coded {codes[0]} and {codes[1]}, and "{name}" '
                    f"{codes[1]} and {codes[2]}, so {codes[1]} may not mean the same in both."
                ),
            )


@dataclass(frozen=True, eq=False)
class Column:
    source: str
    name: str
    samples: np.ndarray
    cells: np.ndarray
    has_known_codes: bool = False
    """True if the config says which values are missing. Those cells are then empty."""
    use: LabelUse | None = None

    @property
    def title(self) -> str:
        return f'{self.source}, column "{self.name}"'

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.title}: {problem}")

    def too_few(self, reason: str, remedy: str) -> TooFew:
        return TooFew(self.title, reason, remedy)

    def missing(self) -> np.ndarray:
        """A dash is a missing value, except beside a plus."""
        distinct = set(self.cells)
        missing = {cell for cell in distinct if is_missing(cell)}
        if any(map(_PLUSES.fullmatch, distinct)):
            missing = {cell for cell in missing if not _MINUSES.fullmatch(cell)}
        return np.array([cell in missing for cell in self.cells], dtype=bool)

    def labels(self) -> np.ndarray:
        """Give each label its commonest spelling, and a missing one an empty string."""
        counts = Counter(self.cells[~self.missing()])
        spelling: dict[str, str] = {}
        for cell in sorted(counts, key=lambda cell: (-counts[cell], cell)):
            spelling.setdefault(self._key(cell), re.sub(r"^(-?\d+)\.0+$", r"\1", cell))
        by_cell = {cell: spelling[self._key(cell)] for cell in counts}
        return np.array([by_cell.get(cell, "") for cell in self.cells], dtype=object)

    def spelling_notes(self, used: np.ndarray) -> list[str]:
        respelled = set(self.cells[used & (self.cells != self.labels())])
        merged = sorted(cell for cell in respelled if np.isnan(to_number(cell)))
        note = f"Labels taken for a commoner spelling of the same: {quoted(merged)}."
        return [note] if merged else []

    def _key(self, label: str) -> str:
        is_allele = self._has_genotypes and (len(label) == 1 or _GENOTYPE.fullmatch(label))
        return label if is_allele else label_key(label)

    @cached_property
    def _has_genotypes(self) -> bool:
        """Tell AA, Aa and aa from a stage II that someone typed as ii."""
        labels = set(self.cells[~self.missing()])
        pairs = set(filter(_GENOTYPE.fullmatch, labels))
        is_short = all(one in pairs or (len(one) == 1 and one.isalpha()) for one in labels)
        has_one_gene = is_short and len(set(map(label_key, labels))) == 1
        return has_one_gene or any(not (one.isupper() or one.islower()) for one in pairs)

    def outcomes(self, declared: Sequence[str]) -> np.ndarray:
        """Return the labels. One such as "unknown" is missing too, unless the config names it."""
        labels, kept = self.labels(), {label_key(clean(label)) for label in declared}
        keys = {label: label_key(label) for label in set(labels)}
        unknown = [one for one, key in keys.items() if _UNKNOWN.fullmatch(key) and key not in kept]
        return np.where(np.isin(labels, unknown), "", labels)

    def find(self, declared: Sequence[str], setting: str, *, may_lack: bool = False) -> list[str]:
        """Return the labels that the config means. Each must occur.

        One of several cohorts needs only one of them, and with `may_lack` none.
        """
        counts = Counter(label for label in self.labels() if label)
        by_key = {self._key(label): label for label in counts}
        found, absent = [], {}
        for label in declared:
            key = self._key(clean(label))
            spellings = (key, *_BOOLEAN_SPELLINGS.get(key, ()))
            if present := [by_key[one] for one in spellings if one in by_key]:
                found.append(present[0])
            else:
                absent[setting, label] = self.error(
                    f'"{setting}" names "{label}", but no sample has that value. '
                    f"The values are {counted(counts) or 'all missing'}."
                )
        if absent and (self.use is None or not (found or may_lack)):
            has_own_keys = self.use is not None and self.use.has_own_keys
            remedy = f' This cohort may need its own "{setting}".' * has_own_keys
            raise InputError(f"{next(iter(absent.values()))}{remedy}")
        if self.use is not None:
            self.use.found |= {(setting, label) for label in declared} - absent.keys()
            self.use.absent |= absent
        return found

    def numbers(self, used: np.ndarray) -> np.ndarray:
        """Return floats, with NaN for a missing value. Text in a `used` row is an error."""
        numbers = np.array([to_number(cell) for cell in self.cells], dtype=np.float64)
        if (bad := used & ~np.isfinite(numbers) & ~self.missing()).any():
            raise self.error(
                f"{quoted(dict.fromkeys(self.cells[bad]), 3)} is not a finite number (sample "
                f"{quoted(self.samples[bad], 3)}). {number_remedy(self.cells[bad][0])}"
            )
        return numbers


def counted(counts: Counter[str], limit: int = 10) -> str:
    """List labels with their counts, the commonest first."""
    ordered = sorted(counts, key=lambda label: (-counts[label], label))
    shown = ", ".join(f'"{label}" ({counts[label]})' for label in ordered[:limit])
    return shown if len(counts) <= limit else f"{shown} and {len(counts) - limit} more"


def plural(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def column_title(header: str) -> str:
    return f'"{header}"' if header else "the row names"
