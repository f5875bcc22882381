"""What the boards are doing, and when the run will end: a table for a terminal, and plain lines for a log."""

import time
from datetime import datetime, timedelta
from functools import cached_property

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from ....hil.units.banner import escaped
from ..real_time import busy_after, plays_s
from .dispatch import Dispatch, drive_label
from .glances import Glance
from .station import Station

_QUIET_S = 5.0  # of wall time: a longer silence is shown
_STAGES = {
    "opening": "opening ports",
    "resetting": "resetting",
    "starting": "waiting for ready",
    "ending": "ending",
    "done": "scoring",
}


class LiveView:
    def __init__(self, dispatch: Dispatch, at_once: int) -> None:
        self._dispatch = dispatch
        self._at_once = at_once
        self._unit = dispatch.stations[0].board.unit

    def table(self) -> RenderableType:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
        for heading in ("Board", "Drive", "Time", "Alarm", "Link", "Done"):
            table.add_column(heading, no_wrap=heading not in ("Drive", "Link"))
        for station in self._dispatch.stations:
            cells = [Text(escaped(cell)) for cell in self._cells(station)]
            cells[3].stylize("bold yellow" if cells[3].plain != "off" else "")
            table.add_row(*cells, style="red" if station.set_aside else None)
        return Group(table, Text(self._outlook()))

    def lines(self) -> str:
        rows = []
        for station in self._dispatch.stations:
            label, drive, clock, alarm, link, done = self._cells(station)
            parts = [drive, clock, alarm and f"alarm {alarm.lower()}", link, f"done {done}"]
            rows.append(escaped(f"  {label}: {'; '.join(filter(None, parts))}"))
        return "\n".join([f"{time.strftime('%H:%M')} {self._outlook()}", *rows])

    def left_s(self) -> float | None:
        """The wall time until the run ends. None until lockstep has shown its pace, or if no board is left."""
        dispatch, pace = self._dispatch, self._pace()
        busy_s = sorted(
            (self._rest_s(each, pace or 0) for each in dispatch.stations if not each.set_aside), reverse=True
        )
        if pace is None or not (busy_s := busy_s[: self._at_once]):
            return None
        return max(busy_after(busy_s, [self._planned_s[key] * pace for key in list(dispatch.waiting)]))

    @cached_property
    def _planned_s(self) -> dict[int, float]:
        """Each drive's plays, in drive time."""
        sources = self._dispatch.sources
        return dict(zip(sources, map(sum, plays_s(list(sources.values()))), strict=True))

    def _pace(self) -> float | None:
        """Wall time for each second of the plan: as measured, once a drive has ended."""
        if took_s := dict(self._dispatch.took_s):
            return sum(took_s.values()) / sum(self._planned_s[key] for key in took_s)
        return 1 / self._unit.time_scale if self._unit.clock == "realtime" else None

    def _rest_s(self, station: Station, pace: float) -> float:
        key, glance = station.drive, station.glance
        if key is None:
            return 0.0
        of_play_s = (glance.duration_s - glance.time_s) * pace if glance else 0.0
        return max(self._planned_s[key] * pace - station.busy_s, of_play_s)

    def _outlook(self) -> str:
        dispatch = self._dispatch
        playing = sum(each.drive is not None for each in dispatch.stations)
        count = f"Drives left: {len(dispatch.waiting) + playing} of {len(dispatch.sources)}."
        if (left_s := self.left_s()) is None:
            return count
        end = datetime.now().astimezone() + timedelta(seconds=left_s)
        return f"{count} The run ends in about {_clock(left_s)}, on {end:%A at %H:%M}."

    def _cells(self, station: Station) -> list[str]:
        key, glance = station.drive, station.glance
        done = f"{station.finished}, {station.broken} broken" if station.broken else str(station.finished)
        if station.set_aside:
            return [station.label, "set aside", "", "", station.set_aside[:80], done]
        if key is None:
            return [station.label, station.activity, "", "", "", done]
        drive = drive_label(self._dispatch.sources[key])
        if glance is None or glance.stage != "playing":
            return [station.label, drive, "", "", _STAGES[glance.stage] if glance else "making the drive", done]
        clock = f"{_clock(glance.time_s)}/{_clock(glance.duration_s)}"
        alarm = ", ".join(filter(None, ["ON" if glance.alarm else "off", glance.state]))
        return [station.label, drive, clock, alarm, self._link(glance), done]

    def _link(self, glance: Glance) -> str:
        parts = [f"{glance.sent_bytes / 1000:,.0f} kB sent"]
        if glance.dropped_bytes:
            parts.append(f"{glance.dropped_bytes:,} B dropped")
        if self._unit.clock == "realtime":
            quiet_s = (glance.time_s - (glance.understood_s or 0)) / self._unit.time_scale
            parts.append(f"{1000 * glance.lateness_s:.0f} ms late")
            if quiet_s > _QUIET_S:
                parts.append(f"quiet for {quiet_s:.0f} s")
        return ", ".join(parts)


def _clock(duration_s: float) -> str:
    """Such as 4:05 or 12:04:05."""
    minutes, seconds = divmod(round(duration_s), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"
