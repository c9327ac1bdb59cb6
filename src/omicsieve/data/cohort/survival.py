"""Coding times and events, and the split into long-term and short-term survivors."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from omicsieve.core.errors import InputError, quoted
from omicsieve.core.outcome import Outcome
from omicsieve.data.cohort.classes import MIN_CLASS_SIZE
from omicsieve.data.cohort.join import SampleInfo
from omicsieve.data.cohort.labels import Column, counted, label_key
from omicsieve.data.cohort.missing_codes import measurements
from omicsieve.data.cohort.questions import Question, inline
from omicsieve.data.cohort.settings import LongTerm, OutcomeInput
from omicsieve.data.read.cells import fold, fold_words, to_number

LONG_TERM_LABELS = ("short_term", "long_term")
TIME_NAME = re.compile(r"(^|_)(\w*time|days|months|years|survival|follow_?up)(_|$)")
_EVENT = re.compile(
    r"(dead|died)\b.*|deceased|death|event|relapsed?|recurred.*|recurrence|progressed|progression"
)
_CENSORED = re.compile(
    r"alive.*|living|censored|(disease|progression|relapse|recurrence|event).?free"
    r"|not?.(event|dead|relapsed?|recurred|recurrence|progressed|progression)"
)
# cBioPortal writes 1:DECEASED.
_NUMBERED = re.compile(r"(\d+) ?[:=] ?(\D.*)")
_YES, _NO = {"1", "true", "yes", "t", "y"}, {"0", "false", "no", "f", "n"}
# In a column with such a name, 1 often means that there was no event.
_REVERSED_NAME = re.compile(
    r"cens|cnsr|alive|living|surviv(ed|or|ing)|free|remission|cured|ongoing|absen|stable|^non"
    r"|(^|_)(no[nt]?|without|never|well)(_|$)|^survi(val|ves?)$"
)
_EVENT_NAME = re.compile(r"events?|died|dead|deaths?|deceased|(relaps|recurr|progress|mortal)\w*")
_NEUTRAL_NAME = re.compile(
    r"is|has|had|any|of|status|flag|ind\w*|observed|occurred|overall|disease|cancer|tumou?r|patient"
    r"|hospital|os|dss|[deprf]f[si]|\d+\w*"
)
_DATE_FORMATS = ("%Y%m%d", "%d%m%Y", "%m%d%Y")


def code_survival(info: SampleInfo, settings: OutcomeInput, *, is_public: bool) -> Outcome:
    """Return a time and event for every sample of the matrix, and leave out those without."""
    event = info.column(str(settings.event))
    labels = event.outcomes(settings.event_value)
    columns = [info.column(name) for name in settings.time]
    has_time = ~np.all([column.missing() for column in columns], axis=0)
    described = info.kept & (labels != "")
    is_clear = np.array([marks_event(label) is not None for label in labels], dtype=bool)
    counts = Counter(labels[described & (has_time | is_clear)])
    meanings = _declared(event, counts, settings) if settings.event_value else _usual(event, counts)
    events = np.isin(labels, meanings)
    if info.use is not None:
        info.use.positive, info.use.negative = meanings, sorted(set(counts) - set(meanings))
    # The times of events are those that the censored samples lack.
    columns.sort(key=lambda column: np.sum(described & ~events & ~column.missing()))
    time, last_seen = columns[0], columns[-1]
    if time is last_seen:
        times = _times(time, info.kept, is_public)
    else:
        times = np.where(
            events,
            _times(time, info.kept & events, is_public),
            _times(last_seen, info.kept & ~events, is_public),
        )
    _refuse_one_sided_gaps(info, settings, np.isnan(times), events, described)
    info.leave_out(
        np.isnan(times), [f'no value of "{(last_seen, time)[int(one)].name}"' for one in events]
    )
    info.leave_out(labels == "", f'no value of "{event.name}"')
    # A user can correct their own file, but not a public one.
    if (negative := info.kept & (times < 0)).any() and not is_public:
        codes = inline({time.name: np.unique(times[negative]).tolist()})
        raise time.error(
            f"the time is negative for {quoted(info.samples[negative])}. "
            f"Correct it. If it stands for a missing value, add the line `missing: {codes}`."
        )
    info.leave_out(negative, f'"{time.name}" is negative')
    counts = Counter(labels[info.kept])
    if (n_events := int(events[info.kept].sum())) < MIN_CLASS_SIZE:
        raise event.too_few(
            f"there are {n_events} events, but a survival outcome needs at least {MIN_CLASS_SIZE}",
            f'The values are {counted(counts) or "all missing"}. Check "event_value".',
        )
    if set(times[info.kept]) <= {0, 1}:
        raise time.error('the only times are 0 and 1. Check that "time" names the follow-up.')
    info.notes.append(f'An event is {quoted(meanings)} in "{event.name}".')
    if time is not last_seen:
        info.notes.append(
            f'Events take their time from "{time.name}", others from "{last_seen.name}".'
        )
    if len(censored := sorted(set(counts) - set(meanings))) > 1:
        info.notes.append(f"All of {quoted(censored, 10)} count as censored.")
    return Outcome("survival", times, events=events)


def split_long_term(
    info: SampleInfo, survival: Outcome, settings: OutcomeInput, cut: LongTerm
) -> Outcome:
    before = cut.after if cut.before is None else cut.before
    times, events = survival.values, np.asarray(survival.events)
    longest = times[info.kept].max()
    if info.use is not None:
        info.use.times = times[info.kept]
    is_long, is_short = times > cut.after, events & (times < before)
    info.leave_out(~is_long & ~events, f"censored by time {cut.after:g}")
    info.leave_out(
        ~is_long & ~is_short, f"had the event between times {before:g} and {cut.after:g}"
    )
    n_long, n_short = int(is_long[info.kept].sum()), int(is_short[info.kept].sum())
    if min(n_long, n_short) < MIN_CLASS_SIZE:
        raise info.column(settings.time[0]).too_few(
            f'"long_term" gives {n_long} long-term and {n_short} short-term survivors, but each '
            f"class needs at least {MIN_CLASS_SIZE}, and the longest time is {longest:g}",
            "Give the cuts in the units of this column.",
        )
    return Outcome("binary", is_long.astype(np.int64), labels=LONG_TERM_LABELS)


def _times(column: Column, used: np.ndarray, is_public: bool) -> np.ndarray:
    times = column.numbers(used)
    known = times[used & ~np.isnan(times)]
    written = pd.Series([f"{time:08.0f}" for time in known if time > 1e6], dtype=object)
    dates = (pd.to_datetime(written, format=form, errors="coerce") for form in _DATE_FORMATS)
    is_date = any(one.dt.year.between(1900, 2100).sum() > len(written) / 2 for one in dates)
    # Years, and a spreadsheet's numbers of days, lie close together and far from zero.
    if is_date or (len(known) > 5 and known.min() > max(1900, 2 * np.ptp(known))):
        raise column.error(
            f"values such as {known.max():.0f} look like dates. Give the time from the start of "
            "follow-up to the event or the last visit, such as the days between two dates."
        )
    return times if is_public else measurements(column, used & ~(times < 0), may_pile_up=True)


def _refuse_one_sided_gaps(
    info: SampleInfo,
    settings: OutcomeInput,
    is_gap: np.ndarray,
    events: np.ndarray,
    described: np.ndarray,
) -> None:
    """Leaving out most of the living, or most of the dead, would bias every estimate."""
    for who, own in (("censored samples", ~events), ("events", events)):
        gaps, other_gaps = is_gap[described & own], is_gap[described & ~own]
        if gaps.sum() < MIN_CLASS_SIZE or not len(other_gaps):
            continue
        if gaps.mean() - other_gaps.mean() > (0.25 if gaps.sum() >= 10 else 0.5):
            fault = (
                f"{info.column(settings.time[0]).title}: {gaps.sum():,} of the {len(gaps):,} {who} "
                "have no time, and leaving them out would bias the results."
            )
            if len(settings.time) > 1:
                raise InputError(f"{fault} Add their times, or remove their rows.")
            other = _other_times(info, settings, described & own & is_gap)
            both = [settings.time[0], other or "THE_OTHER_COLUMN"][:: -1 if own is events else 1]
            raise Question(
                f"{fault} If their times are in another column, write `time: {inline(both)}`. "
                "Otherwise add their times, or remove their rows.",
                {"outcome": {"time": both}} if other else {},
            )


def _other_times(info: SampleInfo, settings: OutcomeInput, lacking: np.ndarray) -> str | None:
    """Suggest a column that has numbers for the samples that lack a time."""
    names = [
        name
        for sheet in info.sheets
        for name, cells in sheet.frame.items()
        if name not in settings.columns()
        and TIME_NAME.search(fold(name))
        and (cells[lacking].map(to_number) >= 0).mean() > 0.5
    ]
    return max(
        names, key=lambda name: bool(re.search("follow|last|death", fold(name))), default=None
    )


def _declared(event: Column, counts: Counter[str], settings: OutcomeInput) -> list[str]:
    meanings = event.find(settings.event_value, "event_value", may_lack=len(counts) < 2)
    others = [label for label in counts if label not in meanings]
    if len(others) > 1 and (lone := [label for label in others if counts[label] == 1]):
        raise event.error(
            f"{quoted(sorted(lone))} has 1 sample, and may be a typo. The values are "
            f'{counted(counts)}. Correct it, or leave it out with "where".'
        )
    return meanings


def marks_event(label: str) -> bool | None:
    """Say what a label means, or None if it could mean either. Words overrule a number."""
    key = label_key(label)
    if numbered := _NUMBERED.fullmatch(key):
        key = numbered[2]
    if key in _YES or _EVENT.fullmatch(key):
        return True
    return False if key in _NO or _CENSORED.fullmatch(key) else None


def _usual(event: Column, counts: Counter[str]) -> list[str]:
    meanings = {label: marks_event(label) for label in sorted(counts)}
    keys = {label: label_key(label) for label in meanings}
    events = [label for label, meaning in meanings.items() if meaning]
    if unclear := [label for label, meaning in meanings.items() if meaning is None]:
        raise event.error(
            f'"{unclear[0]}" may or may not mark an event. The values are {counted(counts)}. '
            'Correct a typo, or set "event_value" to the values that mark the event.'
        )
    numbers = {(found[1], meanings[one]) for one in keys if (found := _NUMBERED.match(keys[one]))}
    answers = {key.rpartition(":")[2].strip() for key in keys.values()} & (_YES | _NO)
    name = fold_words(event.name)
    is_reversed = bool(_REVERSED_NAME.search(name))
    # 1 is an event by convention, but "yes" and "true" answer whatever the column's name asks.
    words = [word for word in name.split("_") if not _NEUTRAL_NAME.fullmatch(word)]
    if words:
        is_open = bool(answers - {"0", "1"}) and not all(map(_EVENT_NAME.fullmatch, words))
    else:
        is_open = bool(answers - {"0", "1", "true", "false"})
    if (answers and is_reversed) or is_open or len(numbers) > len(dict(numbers)):
        others = [label for label in meanings if label not in events]
        likely, other = (others, events) if is_reversed else (events, others)
        raise Question(
            f"{event.title}: the event could be either of {counted(counts)}. Say which with "
            f'"event_value" in the outcome: `event_value: {inline(likely)}` or '
            f"`event_value: {inline(other)}`.",
            {"outcome": {"event_value": likely}},
        )
    return events
