"""A run's drives, episodes, closures and false events as DataFrames.

Each row has its drive's place, scenario, driver, world, road, vehicle and traits. Each kind of event or fault has a
column: a count for a drive, and for an episode or a false alarm whether there was one around it. The rows add up to the
summary's counts, or with several worlds to each world's.
"""

from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

import pandas as pd

from ...scenarios import KINDS, InputError
from ...scenarios.driver import Driver
from ...scenarios.files import choices
from ...scenarios.metrics import METRICS
from .drive_results import DriveResult
from .moments import Moment
from .results import Results
from .tally import EpisodeResult

Row = dict[str, Any]

_DRIVE = ["drive", "scenario", "driver", "world", "road", "vehicle"]
_MOMENT = ["events", "speed_kmh", "bends_deg_per_km"]
_OWN_COLUMNS = {
    "drives": ["status", "error", "board", "duration_s", "alarms", *METRICS, "events"],
    "episodes": [*(each.name for each in fields(EpisodeResult)), "detected", *_MOMENT],
    "false_alarms": ["start_s", "end_s", "kss", *_MOMENT],
    "closures": ["state", "start_s", "end_s", "latency_s", "detected"],
    "false_states": ["state", "start_s", "end_s"],
}
_TEXT = {"scenario", "world", "road", "vehicle", "status", "error", "board", "events", "state"}
_TYPES = {"drive": "int64", "driver": "Int64"} | dict.fromkeys(("in_time", "detected", "before_departure"), "bool")


def frame(results: Results, name: str) -> pd.DataFrame:
    """The columns are the same whatever the run and the age of its file, but for one more for each kind of fault."""
    if name not in _OWN_COLUMNS:
        raise InputError(f"table: got {name!r}; {choices(str(name), _OWN_COLUMNS)}")
    kinds = list(dict.fromkeys([*KINDS, *sorted({kind for drive in results.drives for kind in drive.events or ()})]))
    rows_of = {
        "drives": _drive_rows,
        "episodes": _episode_rows,
        "false_alarms": _false_alarm_rows,
        "closures": _closure_rows,
        "false_states": _false_state_rows,
    }[name]
    rows = [
        {"drive": place} | {key: getattr(drive, key) for key in _DRIVE[1:]} | results.traits_of(drive) | row
        for place, drive in enumerate(results.drives)
        for row in rows_of(drive, kinds)
    ]
    events = [_event_column(kind) for kind in kinds if "events" in _OWN_COLUMNS[name]]
    columns = [*_DRIVE, *_OWN_COLUMNS[name], *events, *Driver.model_fields]
    types = {column: "float64" for column in columns if column not in _TEXT} | _TYPES
    if name == "drives":
        counts = [key for key, metric in METRICS.items() if metric.unit == "count"]
        types |= dict.fromkeys(["alarms", *counts, *events], "Int64")
    else:
        types |= dict.fromkeys(events, "boolean")
    return pd.DataFrame(rows, columns=columns).astype({key: types[key] for key in columns if key in types})


def _drive_rows(drive: DriveResult, kinds: list[str]) -> Iterator[Row]:
    row: Row = {key: getattr(drive, key) for key in ("status", "error", "board", "duration_s")} | drive.metrics
    if drive.status == "ok":
        row["alarms"] = len(drive.alarms)
    if drive.events is not None:
        row["events"] = ", ".join(drive.events)
        row |= {_event_column(kind): drive.events.get(kind, 0) for kind in kinds}
    yield row


def _episode_rows(drive: DriveResult, kinds: list[str]) -> Iterator[Row]:
    moments = {moment.start_s: moment for moment in drive.episodes}
    for episode in drive.tally.episodes if drive.tally else ():
        row = asdict(episode) | {"detected": episode.latency_s is not None}
        yield row | _surroundings(moments[episode.onset_s], kinds) if episode.onset_s in moments else row


def _false_alarm_rows(drive: DriveResult, kinds: list[str]) -> Iterator[Row]:
    """An older file says only how many false alarms a drive had, so each has a row without its time."""
    levels = sorted((drive.kss_from_s or {}).items(), reverse=True)
    for moment in drive.false_alarms:
        kss = next((level for from_s, level in levels if from_s <= moment.start_s), None)
        yield {"start_s": moment.start_s, "end_s": moment.end_s, "kss": kss} | _surroundings(moment, kinds)
    if drive.tally:
        yield from ({} for _ in range(drive.tally.false_alarms - len(drive.false_alarms)))


def _closure_rows(drive: DriveResult, kinds: list[str]) -> Iterator[Row]:
    """One for each state that a closure qualifies for. Their times are kept only if the detector names states."""
    for state, own in drive.closures.states.items() if drive.closures else ():
        yield from ({"state": state, "detected": each.latency_s is not None} | asdict(each) for each in own.results)
        yield from ({"state": state, "detected": False} for _ in range(own.closures - len(own.results)))


def _false_state_rows(drive: DriveResult, kinds: list[str]) -> Iterator[Row]:
    for state, own in drive.closures.states.items() if drive.closures else ():
        yield from ({"state": state, "start_s": start_s, "end_s": end_s} for start_s, end_s in own.false_events)


def _surroundings(moment: Moment, kinds: list[str]) -> Row:
    row = {
        "events": ", ".join(moment.events),
        "speed_kmh": moment.speed_kmh,
        "bends_deg_per_km": moment.bends_deg_per_km,
    }
    return row | {_event_column(kind): kind in moment.events for kind in kinds}


def _event_column(kind: str) -> str:
    """Such as event_lane_change or fault_dropout, which `query` takes without quoting."""
    return (kind.replace(": ", "_") if ": " in kind else f"event_{kind}").replace("-", "_")
