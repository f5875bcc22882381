"""A drive in real time: send each frame when it is due, and watch both the unit and the bench's own lateness."""

import math
import time
from functools import partial

from ..answer import Answer
from ..canbus.decoder import CanDecoder
from ..captures.file import LinkEvent
from ..clocks import POLL_S, RealTime
from ..health import spread_ms
from ..units.status import LateBenchError
from ..wires.line import Line
from ..wires.links import UnitError
from .connection import Connection
from .timing import LATE_DRIVE_S, Timing, moment_s


class RealTimeDrive:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._unit = unit = connection.unit
        self._clock = RealTime(unit.time_scale)
        self._timing = Timing(lateness_s=self._clock.lateness_s)
        self._max_lateness_s = unit.max_lateness or moment_s(unit.time_scale)
        self._silence_s = unit.alarm.silence
        decoder = connection.transcript.decoder
        if isinstance(decoder, CanDecoder) and decoder.cycle_s and not self._silence_s:
            self._silence_s = unit.timeout + decoder.cycle_s / unit.time_scale
        self._troubles: dict[str, float] = {}  # when each that still lasts began
        self._understood_at = self._sent_at = time.perf_counter()

    def play(self, duration_s: float) -> Timing:
        connection = self._connection
        timeout_s = self._unit.timeout
        self._clock.play(connection.lines, duration_s, self._send, self._poll, self._plug)
        overrun_s = (self._clock.now_s - duration_s) / self._unit.time_scale
        self._poll()
        if lateness_ms := spread_ms(self._clock.lateness_s):
            _check_lateness("p99 lateness", lateness_ms["p99"] / 1000, self._max_lateness_s / 5)
        for line in connection.lines:
            if line.plugged:
                connection.wait(
                    line.link.connect, f"the unit did not come back to {line.link}", timeout_s, self._linger
                )
        ended_at = time.perf_counter()
        for line in connection.lines:  # a short drive fits in the port's buffer
            connection.wait(partial(_is_read, line), f"the unit stopped reading {line.link}", timeout_s, self._linger)
        self._timing.backlog_s = min(overrun_s, self._timing.blocked_s) + time.perf_counter() - ended_at
        return self._timing

    def _send(self, line: Line, data: bytes) -> None:
        self._connection.traffic.time_s = self._clock.now_s
        self._connection.lateness_s = self._clock.lateness_s[-1]
        _check_lateness("lateness", self._clock.lateness_s[-1], self._max_lateness_s)
        if not (line.plugged and line.link.connect()):
            line.drop(data)
            return
        started_at = time.perf_counter()
        self._connection.send(line, data)
        self._sent_at = time.perf_counter()
        took_s = self._sent_at - started_at
        if took_s > POLL_S:
            self._timing.blocked_s += took_s
        if took_s > self._max_lateness_s:
            raise UnitError(f"the unit held up {line.link}, or the bench stalled, for {took_s:.2f} s")

    def _plug(self, line: Line, connected: bool) -> None:
        if connected != line.plugged:
            self._connection.traffic.note(LinkEvent.PLUGGED if connected else LinkEvent.UNPLUGGED, line.link)
        line.plug(connected)

    def _poll(self) -> None:
        connection = self._connection
        connection.traffic.time_s = self._clock.now_s
        if data := connection.read():
            now_s = self._clock.now_s
            answers = connection.hear(data, now_s)
            if any(map(self._is_sign_of_life, answers)):
                self._understood_at = time.perf_counter()
            decisions = [each for each in answers if (each.alarm, each.score, each.state) != (None, None, None)]
            self._time_responses(decisions, now_s)
        unplugged = [line.link for line in connection.lines if not line.plugged]
        if connection.alarm_link in unplugged:
            self._understood_at = time.perf_counter()
        if self._silence_s and time.perf_counter() - self._understood_at > self._silence_s:
            raise UnitError(
                f"the unit said nothing on {connection.alarm_link} for {self._silence_s:g} s that was understood; "
                "it has died, or [alarm] does not describe its messages"
            )
        self._tolerate(f"a line on {connection.alarm_link} did not end", connection.line_is_unfinished)
        for link in connection.links.values():
            self._tolerate(f"the unit did not come back to {link}", link not in unplugged and not link.connect())

    def _is_sign_of_life(self, answer: Answer) -> bool:
        """On CAN only the alarm's own signal is, as another node may send the others."""
        return answer.alarm is not None or not self._unit.alarm.signals

    def _time_responses(self, answers: list[Answer], now_s: float) -> None:
        times_s = [each.time_s for each in answers if each.time_s is not None and math.isfinite(each.time_s)]
        if max(times_s, default=0) > now_s + LATE_DRIVE_S:
            raise UnitError(f"alarm.time: got {max(times_s):g} at {now_s:.0f} s; allowed: seconds of the drive so far")
        self._timing.responses_s += [(now_s - time_s) / self._unit.time_scale for time_s in times_s]
        if answers and not times_s and not self._unit.alarm.time:
            self._timing.response_is_lower_bound = True
            self._timing.responses_s.append(time.perf_counter() - self._sent_at)

    def _tolerate(self, trouble: str, lasts: bool) -> None:
        """A trouble becomes an error once it has lasted for the unit's timeout."""
        if not lasts:
            self._troubles.pop(trouble, None)
        elif time.perf_counter() - self._troubles.setdefault(trouble, time.perf_counter()) > self._unit.timeout:
            raise UnitError(f"{trouble} within {self._unit.timeout:g} s")

    def _linger(self) -> None:
        self._connection.traffic.time_s = self._clock.now_s
        self._connection.listen(self._clock.now_s)


def _check_lateness(what: str, late_s: float, allowed_s: float) -> None:
    if late_s > allowed_s:
        raise LateBenchError(
            f"the bench could not keep time: {what} {1000 * late_s:.0f} ms, allowed {1000 * allowed_s:.0f} ms; "
            "lower the time scale, the jobs or the machine's load"
        )


def _is_read(line: Line) -> bool:
    return line.link.unread_bytes() == 0
