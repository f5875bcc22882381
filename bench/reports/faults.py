"""What each fault did to the signals, when, and what that did to the alarms."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import zip_longest

from ...hil.devices.shipped import USUAL_LINES
from ...hil.samples import reached_channels
from ...scenarios.faults import KINDS, Fault
from ..scoring.assessment import Driven
from ..scoring.outcome import Outcome
from .formatting import ReportTable, clock

_EFFECTS = {
    "lost-frames": "loses {share:.2%} of the frames of {channels}",
    "dropout": "silences {channels}",
    "unplug": "unplugs the line of {channels}",
    "bit-flips": "flips a bit in {share:.2%} of the frames of {channels}",
    "garbage": "puts up to {size_bytes:g} bytes of noise before {share:.2%} of the frames of {channels}",
    "overrun": "loses all but {size_bytes:g} bytes of {channels} in each {every:g} s",
    "delay": "delays {channels} by {by:g} s",
    "bursts": "holds back {channels} for a burst every {every:g} s",
    "clock-drift": "puts the clock of {channels} off by {ppm:+g} ppm",
    "wrong-range": "gives the wheel a range of {range_deg:g} degrees, which scales the steering angle",
    "dead-zone": "shrinks the steering angle by {width_deg:g} degrees towards the centre",
    "jitter-filter": "smooths away changes of the steering angle under {width_deg:g} degrees",
    "stuck-axis": "holds the steering angle still",
    "startup-zeros": "holds the steering angle at 0",
}
SAME_WITHIN_S = 1  # in real time, no two plays are closer
_MOST_VARIANTS = 3  # of a fault whose time or size is drawn for each driver


def fault_in_words(fault: Fault, read: Collection[str]) -> str:
    """What it does to the channels that the subject reads."""
    channels = [name for name in reached_channels(fault, USUAL_LINES.values()) if name in read]
    if not channels:
        return "reaches no channel that is read"
    numbers = {name: fault.number(name) for name in KINDS[fault.kind].defaults}
    words = _EFFECTS[fault.kind].format(channels=", ".join(channels), **numbers).replace(".00%", "%")
    return f"{words}, which a timeline's signals do not show" if KINDS[fault.kind].needs_wires else words


def first_change_s(outcome: Outcome) -> float | None:
    """When the alarm first differs from that of the same drive without its faults. None if it never does."""
    if outcome.alarms_without_faults is None:
        return None
    ours, theirs = outcome.alarms.ravel(), outcome.alarms_without_faults.ravel()
    for with_s, without_s in zip_longest(ours.tolist(), theirs.tolist(), fillvalue=math.inf):
        if abs(with_s - without_s) > SAME_WITHIN_S:
            return float(min(with_s, without_s))
    return None


def fault_spans(outcome: Outcome) -> dict[tuple[str, str], list[tuple[float, float]]]:
    """The starts and ends of a drive's faults, by kind and effect. One that starts after the drive's end has none."""
    found: dict[tuple[str, str], list[tuple[float, float]]] = {}
    for kind, start_s, end_s, effect in outcome.faults:
        spans = found.setdefault((kind, effect), [])
        if start_s < end_s:
            spans.append((start_s, end_s))
    return found


def fault_story(outcome: Outcome) -> list[str]:
    """Of a drive that was also played without its faults."""
    sentences = [
        f"The fault {kind}, {_when(spans)}: it {effect}." for (kind, effect), spans in fault_spans(outcome).items()
    ]
    if (change_s := first_change_s(outcome)) is None:
        return [*sentences, f"Without the faults, the alarms are the same to within {SAME_WITHIN_S} s."]
    return [*sentences, f"The alarms first differ from those without the faults at {clock(change_s)}."]


def faults_table(drives: Sequence[Driven]) -> ReportTable:
    """A row for each fault of each scenario. It leads to the drives, with those whose alarms changed first."""
    found = defaultdict(list)
    changes_s = {}
    for place, drive in enumerate(drives):
        if isinstance(drive.outcome, Outcome):
            changes_s[place] = first_change_s(drive.outcome)
            for number, ((kind, effect), spans) in enumerate(fault_spans(drive.outcome).items()):
                found[drive.scenario, number, kind].append((place, _when(spans), effect))
    rows, links = [], {}
    for row, ((scenario, _, kind), members) in enumerate(found.items()):
        places, times, effects = zip(*members, strict=True)
        changed_s = [at_s for place in places if (at_s := changes_s[place]) is not None]
        changed = f"{len(changed_s)}/{len(places)}", clock(min(changed_s)) if changed_s else "-"
        rows.append([scenario, kind, _variants(effects), _variants(times), *changed])
        links[row] = sorted(places, key=lambda place: changes_s[place] is None)
    headings = ["Scenario", "Fault", "What it does", "When", "Drives with other alarms", "First change"]
    note = "Each drive is also played without any of its faults. The last two columns compare with that."
    return ReportTable("", headings, rows, note, drives=links)


def _when(spans: Sequence[tuple[float, float]]) -> str:
    times = " and ".join(f"from {clock(start_s)} to {clock(end_s)}" for start_s, end_s in spans[:_MOST_VARIANTS])
    return f"{times}, and later" if spans[_MOST_VARIANTS:] else times or "after the drive's end"


def _variants(texts: Sequence[str]) -> str:
    different = list(dict.fromkeys(texts))
    return "; or ".join(different) if len(different) <= _MOST_VARIANTS else f"{different[0]}, or the like"
