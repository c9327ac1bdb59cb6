"""From the settings of several layers to one `Cohort`."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.sparse import issparse

from omicsieve.core.errors import InputError, naming_layer, quoted
from omicsieve.data.cohort.classes import MIN_CLASS_SIZE, in_class_order
from omicsieve.data.cohort.cohort import Cohort
from omicsieve.data.cohort.identifiers import match_identifiers
from omicsieve.data.cohort.join import SampleInfo
from omicsieve.data.cohort.labels import LabelUse, label_key, plural, require_known_labels
from omicsieve.data.cohort.layers.names import Names, require_shared_samples, shared_names
from omicsieve.data.cohort.layers.settings import LayeredInput
from omicsieve.data.cohort.layers.sheets import (
    ReadLayer,
    all_columns,
    pairing_keys,
    read_layers,
    with_lent_columns,
)
from omicsieve.data.cohort.layers.union import ByLayer, union_of
from omicsieve.data.cohort.load import build_cohort
from omicsieve.data.cohort.notes import notes_by_part
from omicsieve.data.cohort.sheet_codes import sheet_codes
from omicsieve.data.cohort.usable import FEWEST_SAMPLES, shortfall


def load_layers(settings: LayeredInput, *, for_matching: bool) -> Cohort:
    return join_layers(read_layers(settings.layers), settings, for_matching=for_matching)


def join_layers(
    read: Mapping[str, ReadLayer], settings: LayeredInput, *, for_matching: bool
) -> Cohort:
    is_alone = len(read) == 1
    read = read if is_alone else with_lent_columns(read)
    layers, uses = {}, {name: LabelUse(has_own_keys=False) for name in read}
    for name, one in read.items():
        with naming_layer(name):
            use = None if is_alone else uses[name]
            layers[name] = build_cohort(
                one.matrix, one.sheets, one.settings, for_matching=for_matching, use=use
            )
    if is_alone:
        return layers[name].with_layer(name=name)
    require_known_labels(uses, "layer")
    _refuse_copies(layers)
    own = {name: one.samples for name, one in layers.items()}
    shared = shared_names(own, [*pairing_keys(read, own), *_subject_keys(layers, settings)])
    require_shared_samples(shared)
    renamed = {name: replace(one, samples=shared[name]) for name, one in layers.items()}
    joined = union_of(_with_shared_classes(renamed), settings)
    info = SampleInfo("", joined.samples, all_columns(read, own, shared))
    described = [*settings.outcome.columns(), settings.subject or ""]
    notes = {
        name: [
            *(note.replace("Samples left out,", "Samples not in it,") for note in one.notes),
            *_renamed_note(own[name], shared[name]),
        ]
        for name, one in layers.items()
    }
    return replace(
        joined,
        sheet_codes=sheet_codes(info, np.arange(len(joined.samples)), described),
        notes=tuple(notes_by_part(notes, "layer")),
        left_out=_left_out(layers, settings),
    )


def require_usable_layers(cohort: Cohort) -> None:
    """Each of several layers is prepared and fitted alone."""
    for name in cohort.layer_names if len(cohort.layers) > 1 else ():
        own = cohort.alone(name)
        counts = own.outcome.class_counts() if own.outcome.has_classes else {}
        small = [
            f'"{label}" has {plural(n, "sample")}, but needs {MIN_CLASS_SIZE}'
            for label, n in counts.items()
            if n < MIN_CLASS_SIZE
        ]
        if lack := shortfall(own, min(FEWEST_SAMPLES, len(cohort.samples) // 2)) or next(
            iter(small), None
        ):
            remedy = ', or leave the class out with "where"' * (len(counts) > 2 and bool(small))
            raise InputError(
                f'the layer "{name}" cannot be analysed: {lack}. Remove the layer{remedy}.'
            )


def _refuse_copies(layers: ByLayer) -> None:
    for (a, ours), (b, theirs) in combinations(layers.items(), 2):
        x, y = ours.values, theirs.values
        if x.shape != y.shape or issparse(x) != issparse(y):
            continue
        if np.array_equal(x, y, equal_nan=True) if isinstance(x, np.ndarray) else not (x != y).nnz:
            raise InputError(
                f'the layers "{a}" and "{b}" hold the same values. Give each its own "matrix", or '
                'its own "feature_pattern" if one table holds both.'
            )


def _subject_keys(layers: ByLayer, settings: LayeredInput) -> list[Names]:
    """A subject pairs the samples that are its only ones, of all or of one class."""
    if not settings.subject:
        return []
    subjects = {name: np.char.lower(np.asarray(one.subjects)) for name, one in layers.items()}
    alone = {name: own for name, own in subjects.items() if len(set(own)) == len(own)}
    if not any(one.pseudobulk for one in settings.layers.values()):
        return [alone]
    by_class = {
        name: np.char.add(subjects[name], np.char.lower(one.outcome.labels)[one.outcome.values])
        for name, one in layers.items()
        if one.outcome.has_classes
    }
    return [alone, by_class]


def _with_shared_classes(layers: ByLayer) -> ByLayer:
    """The config says which class is positive. Other classes go by their labels."""
    largest_first = sorted(layers.values(), key=lambda one: -len(one.samples))
    labels = largest_first[0].outcome.labels
    if largest_first[0].outcome.type != "multiclass":
        return {
            name: replace(one, outcome=replace(one.outcome, labels=labels))
            for name, one in layers.items()
        }
    known = {label_key(label) for label in labels}
    others = {label_key(label): label for one in largest_first for label in one.outcome.labels}
    labels = tuple(in_class_order([*labels, *(others[key] for key in others.keys() - known)]))
    codes = {label_key(label): code for code, label in enumerate(labels)} | {
        label: code for code, label in enumerate(labels)
    }
    recoded = {}
    for name, one in layers.items():
        own = np.array([codes.get(it, codes[label_key(it)]) for it in one.outcome.labels])
        outcome = replace(one.outcome, values=own[one.outcome.values], labels=labels)
        recoded[name] = replace(one, outcome=outcome)
    return recoded


def _renamed_note(own: np.ndarray, shared: np.ndarray) -> list[str]:
    rows = np.flatnonzero(own != shared)
    return [
        f'{plural(len(rows), "sample")} took the name that another layer gives, as "{own[row]}" '
        f'is "{shared[row]}".'
        for row in rows[:1]
    ]


def _left_out(layers: ByLayer, settings: LayeredInput) -> dict[str, str]:
    """A sample that some layer keeps is not left out, but lacks the others."""
    faults = {name: np.array([*one.left_out], dtype=str) for name, one in layers.items()}
    shared = shared_names(faults)
    reasons: dict[str, dict[str, str]] = {}
    for name, one in layers.items():
        is_kept = np.zeros(len(faults[name]), dtype=bool)
        for other in (other for other in layers if other != name):
            keys = np.setdiff1d(layers[other].samples, one.samples).tolist()
            is_there = match_identifiers(faults[name].tolist(), keys).keys != ""
            _refuse_other_class(name, other, faults[name][is_there], one.left_out, settings)
            is_kept |= is_there
        for sample, own in zip(shared[name][~is_kept], faults[name][~is_kept], strict=True):
            reasons.setdefault(str(sample), {})[name] = one.left_out[own]
    return {sample: _in_words(reasons[sample], len(layers)) for sample in sorted(reasons)}


def _refuse_other_class(
    layer: str, other: str, samples: np.ndarray, reasons: Mapping[str, str], settings: LayeredInput
) -> None:
    excluded = f'"{settings.outcome.column}" is '
    if clashing := [one for one in samples if reasons[one].startswith(excluded)]:
        raise InputError(
            f'the layers "{layer}" and "{other}" disagree on the outcome of {quoted(clashing)}. '
            f"The second keeps them, but in the first, {reasons[clashing[0]]}. Correct it, or "
            'give all layers one sheet as "samples".'
        )


def _in_words(reasons: Mapping[str, str], n_layers: int) -> str:
    if len(reasons) == n_layers and len(set(reasons.values())) == 1:
        return next(iter(reasons.values()))
    return "; ".join(f'{why} (layer "{name}")' for name, why in reasons.items())
