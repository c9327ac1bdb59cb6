"""Giving a feature the same name in every cohort. No step here sees an outcome."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import combinations, permutations

import numpy as np

from omicsieve.core.errors import InputError, quoted
from omicsieve.data.cohort.cohort import Cohort, Layer
from omicsieve.data.genes.identifiers import is_number, split_symbols, stable_id
from omicsieve.data.genes.matching import approved_symbols, strongest_first, table_hint
from omicsieve.data.genes.settings import GeneNames
from omicsieve.data.genes.symbols import gene_symbols

_SAME_PLATFORM = 0.5
_NEXT_TO_NONE = 0.05
_SERIAL = re.compile(r"(z?otu|asv)?[_ ]?\d+", re.IGNORECASE)
_SEPARATORS = re.compile(r"[\s._-]+")
_PROTEIN_GROUP = re.compile(r"([A-Z]\d[A-Z\d]{3}\d(?:[A-Z][A-Z\d]{2}\d)?(?:-\d+)?);[\w;-]+")


def with_shared_names(
    cohorts: Mapping[str, Cohort], genes: Mapping[str, GeneNames]
) -> tuple[dict[str, Cohort], list[str]]:
    """Keep the features' own names where they match, and otherwise name them by gene."""
    layers = {name: one.layer for name, one in cohorts.items()}
    first, *others = layers.values()
    if all(_are_named_alike(first, other) for other in others):
        return dict(cohorts), _serial_notes(layers)
    keys = {name: np.array([*map(_key, one.features)]) for name, one in layers.items()}
    own_notes: dict[str, list[str]] = {name: [] for name in layers}
    if any(one.scale == "proportions" for one in layers.values()):
        _refuse_renumbered_taxa(layers)
    elif _apart(
        list(layers), lambda a, b: _is_one_platform(layers[a], layers[b], keys[a], keys[b])
    ):
        for name, layer in layers.items():
            layers[name], own_notes[name] = _by_gene(layer, name, genes[name])
    layers, n_respelled = _respelled(layers, genes)
    note = f"{n_respelled:,} features were matched across spellings, versions or former symbols."
    return {
        name: replace(one, layers=(layers[name],), notes=(*one.notes, *own_notes[name]))
        for name, one in cohorts.items()
    }, [note] * bool(n_respelled) + _serial_notes(layers) + _table_hints(layers, genes)


def _table_hints(layers: Mapping[str, Layer], genes: Mapping[str, GeneNames]) -> list[str]:
    """A gene under two symbols leaves each of two cohorts with a name that the other lacks."""
    names = {name: set(one.features.tolist()) for name, one in layers.items()}
    hints = (
        table_hint(genes[a], names[a] - names[b], names[b] - names[a])
        for a, b in permutations(names, 2)
    )
    return next(filter(None, hints), [])


def _are_named_alike(a: Layer, b: Layer) -> bool:
    return np.array_equal(a.features, b.features) and np.array_equal(a.symbols, b.symbols)


def _refuse_renumbered_taxa(layers: Mapping[str, Layer]) -> None:
    for a, b in combinations(layers, 2):
        shared, *columns = np.intersect1d(
            layers[a].features, layers[b].features, return_indices=True
        )
        if _contradict(layers[a], layers[b], *columns) and _SERIAL.fullmatch(shared[0]):
            raise InputError(
                f'the cohorts "{a}" and "{b}" give names such as "{shared[0]}" to different taxa. '
                "Sum both to one rank, as in {path: table.biom, rank: genus}."
            )


def _serial_notes(layers: Mapping[str, Layer]) -> list[str]:
    """OTU1 of one pipeline run is not OTU1 of another, and no value can tell."""
    first = next(iter(layers.values()))
    serial = [name for name in first.features[first.symbols == ""] if _SERIAL.fullmatch(name)]
    if 2 * len(serial) <= len(first.features):
        return []
    return [
        f"Features are matched by numbers, such as {quoted(serial, 1)}. That is right only if a "
        "number means the same feature in every cohort."
    ]


def require_shared_features(cohorts: Mapping[str, Cohort]) -> None:
    names = {name: set(one.features) for name, one in cohorts.items()}

    def share_some(a: str, b: str) -> bool:
        return len(names[a] & names[b]) > _NEXT_TO_NONE * min(len(names[a]), len(names[b]))

    if not (pair := _apart(list(cohorts), share_some)):
        return
    a, b = pair
    missed = [note for one in pair for note in cohorts[one].notes if "are not shown" in note]
    raise InputError(
        f'the cohorts "{a}" and "{b}" share only {len(names[a] & names[b]):,} features. The first '
        f"has {_examples(names[a] - names[b])}, and the second {_examples(names[b] - names[a])}. "
        "For probes, give the cohort its genes.platform or genes.annotation. Ensembl and Entrez "
        "identifiers need genes.hgnc to match symbols, and taxa one `rank`. " + " ".join(missed[:1])
    )


def _examples(names: set[str]) -> str:
    return quoted(sorted(names), 3)


def _apart(names: list[str], are_linked: Callable[[str, str], bool]) -> tuple[str, str] | None:
    """Return two cohorts that no chain of links joins, if there are any."""
    reached, others = names[:1], names[1:]
    for one in reached:
        linked = [other for other in others if are_linked(one, other)]
        reached += linked
        others = [other for other in others if other not in linked]
    return (names[0], others[0]) if others else None


def _is_one_platform(a: Layer, b: Layer, a_keys: np.ndarray, b_keys: np.ndarray) -> bool:
    shared, *columns = np.intersect1d(a_keys, b_keys, return_indices=True)
    is_mostly_shared = len(shared) >= _SAME_PLATFORM * min(len(a_keys), len(b_keys))
    return is_mostly_shared and not _contradict(a, b, *columns)


def _contradict(a: Layer, b: Layer, in_a: np.ndarray, in_b: np.ndarray) -> bool:
    """Two arrays may both number their probes from 1, which only their symbols reveal."""
    ours, theirs = np.char.lower(a.symbols[in_a]), np.char.lower(b.symbols[in_b])
    is_known = (ours != "") & (theirs != "")
    return bool(np.sum(is_known & (ours != theirs)) > _SAME_PLATFORM * is_known.sum())


def _by_gene(layer: Layer, cohort: str, genes: GeneNames) -> tuple[Layer, list[str]]:
    """Name each feature by its gene, and keep the strongest of a gene's probes."""
    symbols, notes = layer.symbols, list[str]()
    if not any(symbols):
        symbols, notes = gene_symbols(layer.features, genes, for_matching=True)
    single = [own[0] if len(own := split_symbols(cell)) == 1 else "" for cell in symbols]
    single = approved_symbols(single, genes)
    names = np.array(
        [
            gene or (f"{cohort}:{feature}" if is_number(feature) else feature)
            for gene, feature in zip(single, layer.features, strict=True)
        ]
    )
    order = strongest_first(layer.values, preferred=names == layer.features)
    chosen = order[np.unique(names[order], return_index=True)[1]]
    if n_renamed := int(np.sum((names != layer.features) & (np.array(single) != ""))):
        notes.append(f"{n_renamed:,} features are named by their genes, to match other platforms.")
    if n_merged := len(names) - len(chosen):
        notes.append(
            f"Of a gene's several features, the highest on average is kept, dropping {n_merged:,}."
        )
    shown = np.where(np.array(single) != "", single, symbols).astype(str)
    return _taken(replace(layer, symbols=shown), chosen, names), notes


def _respelled(
    layers: Mapping[str, Layer], genes: Mapping[str, GeneNames]
) -> tuple[dict[str, Layer], int]:
    """Give one name to features that differ only in spelling, where that is unambiguous."""
    n_cohorts = Counter(name for one in layers.values() for name in one.features.tolist())
    keys = {}
    for cohort, one in layers.items():
        own = one.features.tolist()
        present = approved_symbols(own, genes[cohort]) if any(one.symbols) else own
        keys[cohort] = {
            name: _key(now)
            for name, now in zip(own, present, strict=True)
            if n_cohorts[name] < len(layers)
        }
    ambiguous = {
        key for by_name in keys.values() for key, n in Counter(by_name.values()).items() if n > 1
    }
    spellings: dict[str, set[str]] = {}
    for by_name in keys.values():
        for name, key in by_name.items():
            if key not in ambiguous:
                spellings.setdefault(key, set()).add(name)
    shared = {key: _plainest(key, names) for key, names in spellings.items() if len(names) > 1}
    renamed = {}
    for cohort, one in layers.items():
        names = np.array([shared.get(keys[cohort].get(name, ""), name) for name in one.features])
        # A name that the cohort already has stays with that feature.
        names = np.where(np.isin(names, one.features), one.features, names)
        renamed[cohort] = _taken(one, np.argsort(names), names)
    return renamed, len(shared)


def _key(name: str) -> str:
    """Return what the spellings of a name share. A protein group goes by its first protein."""
    if identifier := stable_id(name):
        return identifier
    if group := _PROTEIN_GROUP.fullmatch(name):
        name = group[1]
    return _SEPARATORS.sub("-", name.casefold())


def _plainest(key: str, names: set[str]) -> str:
    if key.startswith("ENS"):
        return key
    return min(names, key=lambda name: (_key(name) != key, "." in name, len(name), name))


def _taken(layer: Layer, columns: np.ndarray, names: np.ndarray) -> Layer:
    pairs = zip(names[columns].tolist(), layer.features[columns].tolist(), strict=True)
    in_file = {name: layer.file_names.get(before, before) for name, before in pairs}
    layer = replace(layer, file_names={name: own for name, own in in_file.items() if own != name})
    if np.array_equal(columns, np.arange(len(names))):
        return replace(layer, features=names)
    return replace(layer.take(columns), features=names[columns])
