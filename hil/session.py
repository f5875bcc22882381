"""One drive of one unit: wire it, start it, play the drive and listen."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from ..pipeline.signals import Signal
from ..pipeline.stepping import Response
from ..scenarios.faults import Fault
from . import health
from .answer import Decoder
from .canbus.bus import Bus
from .canbus.decoder import CanDecoder
from .clocks import POLL_S, RealTime, lockstep
from .notices import as_diagnostics
from .samples import misfits, quantise
from .units.decoders import TextDecoder, decoder_for
from .units.file import Unit
from .units.program import Program, filled, under_launcher
from .units.transcript import Transcript
from .wires.line import Line
from .wires.links import Port, UnitError
from .wiring import connect, wire

LATE_WALL_S, LATE_DRIVE_S = 0.5, 5.0  # a write later than either is an error, and so is a p99 of a fifth of that
_STATUS_BOOT_S = 0.5  # status frames from before a reset say "ready" too


def play(
    unit: Unit,
    folder: Path,
    signals: Mapping[str, Signal],
    faults: Sequence[Fault],
    start_timeout_s: float = 0.0,
    decoder: Decoder | None = None,
) -> tuple[Response, dict[str, Signal]]:
    """What the unit said, and the signals as they reached it. Paths in `unit` start from `folder`."""
    duration_s = min(signal.duration_s for signal in signals.values())
    with ExitStack() as stack:
        lines = wire(unit, folder, signals, faults, stack)
        session = _Session(unit, folder, lines, decoder or decoder_for(unit.alarm, folder, unit.can), stack)
        try:
            session.start(max(start_timeout_s, unit.timeout))
            session.drive(duration_s)
        except UnitError as error:
            raise UnitError(session.explain(error)) from None
    transcript = session.transcript
    delivered = {name: signal for line in lines for name, signal in line.delivered().items()}
    received = quantise(delivered, [line.device for line in lines])
    notices = [
        *health.fault_notices(faults, lines, delivered, duration_s),
        *health.answer_notices(unit, transcript),
        *health.line_notices(lines),
        *misfits(delivered, received),
    ]
    diagnostics = {
        "clock": unit.clock,
        "lines": health.traffic(lines),
        **health.wheel(lines),
        "lateness_ms": health.spread_ms(session.clock.lateness_s),
        "response_ms": health.spread_ms(session.responses_s),
        "response_is_lower_bound": session.guessed,
        "used": transcript.used,
        **as_diagnostics(notices),
    }
    return replace(transcript.response(), diagnostics=diagnostics), received


class _Session:
    def __init__(self, unit: Unit, folder: Path, lines: list[Line], decoder: Decoder, stack: ExitStack) -> None:
        self.lines, self.clock = lines, RealTime(unit.time_scale)
        self.responses_s: list[float] = []
        self.guessed = False
        self._unit, self._folder, self._stack = unit, folder, stack
        self._late_s = unit.max_lateness or min(LATE_WALL_S, LATE_DRIVE_S / unit.time_scale)
        self._since: dict[str, float] = {}  # when each trouble that still lasts began
        self._heard_at = self._sent_at = time.monotonic()
        self._links = {line.link.name: line.link for line in lines}
        if "alarm" in unit.own_cables and unit.alarm.port != "stdout":
            self._links["alarm"] = connect("alarm", unit.alarm, folder, unit.timeout, stack)
        self._program = self._launch(unit.command) if unit.command else None
        if self._program and unit.alarm.port == "stdout":
            self._links["alarm"] = self._program
        self._alarm = self._links.get("alarm") or self._links[unit.alarm.port]
        self.transcript = Transcript(decoder, unit.alarm.hold, str(self._alarm))
        self._silence_s = unit.alarm.silence
        if isinstance(decoder, CanDecoder):
            if decoder.cycle_s and not self._silence_s:
                self._silence_s = unit.timeout + decoder.cycle_s / unit.time_scale
            if isinstance(self._alarm, Bus):
                self._alarm.wanted = decoder.messages

    def start(self, timeout_s: float) -> None:
        unit = self._unit
        for link in self._links.values():
            if isinstance(link, Port):
                if not (link.connect() or self._program):
                    raise UnitError(f"cannot open {link}: {link.refusal}")
                self._wait(link.connect, f"cannot open {link}", timeout_s, self._idle)
        self._reset()
        boot_s = unit.alarm.boot or (_STATUS_BOOT_S if (unit.alarm.profile or unit.alarm.signals) and unit.reset else 0)
        booted_at = time.monotonic() + boot_s
        while time.monotonic() < booted_at:
            self._serve(POLL_S)
        self.transcript.ready = not unit.alarm.ready
        if unit.wheel and unit.wheel.port == "sdl":
            wheel = self.lines[-1]
            self._wait(lambda: wheel.heard_bytes > 0, f"the script did not connect to {wheel.link}", timeout_s)
            wheel.link.write(wheel.first_frame(), unit.timeout)
        self._wait(lambda: self.transcript.ready, f"the unit did not get ready on {self._alarm}", timeout_s)
        for line in self.lines:
            self._wait(line.link.connect, f"the unit did not connect to {line.link}", unit.timeout)
            self._wait(_streams(line), f"the unit sent no start command to {line.link}", unit.timeout)
        self._listen(wait_s=0)

    def drive(self, duration_s: float) -> None:
        unit, self._heard_at = self._unit, time.monotonic()
        if unit.clock == "lockstep":
            lockstep(self.lines, duration_s, unit.step, self._exchange)
        else:
            self.clock.play(self.lines, duration_s, self._send_on_time, self._poll)
            self._poll()
            self._check_lateness((health.spread_ms(self.clock.lateness_s) or {"p99": 0})["p99"] / 1000, "p99 ", 5)
            for line in (line for line in self.lines if line.plugged):
                self._wait(line.link.connect, f"the unit did not come back to {line.link}", unit.timeout, self._linger)
            for line in self.lines:  # a short drive fits in the port's buffer
                self._wait(_emptied(line), f"the unit stopped reading {line.link}", unit.timeout, self._linger)
        decoder = self.transcript.decoder
        if isinstance(decoder, TextDecoder) and decoder.unfinished:
            trouble = f"a line on {self._alarm} did not end"
            self._wait(lambda: not decoder.unfinished, trouble, unit.timeout, lambda: self._listen(duration_s, POLL_S))
        self.transcript.check(duration_s)

    def explain(self, error: UnitError) -> str:
        """With the unit's last output. If its program has ended, that is the cause, whatever showed first."""
        status = self._program.exit_status(0.2) if self._program else None
        cause = str(error) if status is None else f"the unit's program ended with exit status {status}"
        last = (
            self.transcript.tail + self._program.read() + self._program.tail if self._program else self.transcript.tail
        )
        text = " | ".join(filter(None, last.decode(errors="backslashreplace").splitlines()[-8:]))[-800:]
        return f"{cause}; " + (f"its last output: {text}" if text else "it has said nothing")

    def _launch(self, command: Sequence[str], beside_the_unit: bool = False) -> Program:
        unit = self._unit
        words = filled(command, {"alarm": "stdout"} | {name: link.address for name, link in self._links.items()})
        if unit.wheel and unit.wheel.port == "sdl" and not beside_the_unit:
            words = under_launcher(words, self._links["wheel"].address)
        answers = unit.alarm.port == "stdout" and not beside_the_unit
        return self._stack.enter_context(closing(Program(words, self._folder, answers)))

    def _reset(self) -> None:
        reset, timeout_s = self._unit.reset, self._unit.timeout
        if reset in (None, "none"):
            return
        self._wait(self._alarm.connect, f"the unit did not connect to {self._alarm}", timeout_s, self._idle)
        self._wait(lambda: not self._alarm.read(), f"the unit floods {self._alarm}", timeout_s, self._check_program)
        if isinstance(reset, bytes):
            self._alarm.write(reset, timeout_s)
        elif isinstance(reset, tuple):
            helper = self._launch(reset, beside_the_unit=True)
            if (status := helper.exit_status(timeout_s)) != 0:
                how = f"did not end in {timeout_s:g} s" if status is None else f"ended with exit status {status}"
                raise UnitError(f"the reset command {how}: {helper.tail.decode(errors='replace')}")
        elif reset and isinstance(self._alarm, Port):
            self._alarm.pulse(reset)

    def _exchange(self, number: int, time_s: float, parts: list[bytes]) -> None:
        started_at, transcript, timeout_s = time.monotonic(), self.transcript, self._unit.timeout
        transcript.ack = None
        self._alarm.write(
            f"STEP {number} {time_s!r} {' '.join(str(len(part)) for part in parts)}\n".encode(), timeout_s
        )
        for line, part in zip(self.lines, parts, strict=True):
            self._send(line, part)
        self._wait(
            lambda: transcript.ack is not None and (transcript.ack - number) % 256 == 0,
            f"the unit did not acknowledge step {number}, at {time_s:g} s, on {self._alarm}",
            timeout_s,
            lambda: self._listen(time_s, 0.05),
        )
        self.responses_s.append(time.monotonic() - started_at)
        self._serve(alarm=False)  # the commands that it sent before its acknowledgement

    def _send(self, line: Line, data: bytes) -> None:
        line.link.write(data, self._unit.timeout)
        line.sent_bytes += len(data)

    def _send_on_time(self, line: Line, data: bytes) -> None:
        self._check_lateness(self.clock.lateness_s[-1])
        if line.plugged and line.link.connect():
            started_at = time.monotonic()
            self._send(line, data)
            self._sent_at = time.monotonic()
            if self._sent_at - started_at > self._late_s:
                raise UnitError(
                    f"the unit held up {line.link}, or the bench stalled, for {self._sent_at - started_at:.2f} s"
                )
        else:
            line.drop(data)

    def _check_lateness(self, late_s: float, what: str = "", share: int = 1) -> None:
        if late_s > self._late_s / share:
            raise UnitError(
                f"the bench could not keep time: {what}lateness {1000 * late_s:.0f} ms, allowed "
                f"{1000 * self._late_s / share:.0f} ms; lower the time scale, the jobs or the machine's load"
            )

    def _poll(self) -> None:
        unit, data = self._unit, self._serve()
        if data:
            arrived_at, now_s = time.monotonic(), self.clock.now_s
            answers = self.transcript.hear(data, now_s)
            if not unit.alarm.signals or any(each.alarm is not None for each in answers):  # no other frame will do
                self._heard_at = arrived_at
            timed = [each.time_s for each in answers if each.time_s is not None and math.isfinite(each.time_s)]
            if max(timed, default=0) > now_s + LATE_DRIVE_S:
                raise UnitError(
                    f"alarm.time: got {max(timed):g} at {now_s:.0f} s; allowed: seconds of the drive so far"
                )
            self.responses_s += [(now_s - time_s) / unit.time_scale for time_s in timed]
            if answers and not timed and not unit.alarm.time:
                self.guessed = True
                self.responses_s.append(arrived_at - self._sent_at)
        decoder, away = self.transcript.decoder, [line.link for line in self.lines if not line.plugged]
        if self._alarm in away:
            self._heard_at = time.monotonic()
        if self._silence_s and time.monotonic() - self._heard_at > self._silence_s:
            raise UnitError(f"the unit said nothing on {self._alarm} for {self._silence_s:g} s")
        self._bear(f"a line on {self._alarm} did not end", isinstance(decoder, TextDecoder) and decoder.unfinished)
        for link in self._links.values():
            self._bear(f"the unit did not come back to {link}", link not in away and not link.connect())

    def _bear(self, trouble: str, lasts: bool) -> None:
        if not lasts:
            self._since.pop(trouble, None)
        elif time.monotonic() - self._since.setdefault(trouble, time.monotonic()) > self._unit.timeout:
            raise UnitError(f"{trouble} within {self._unit.timeout:g} s")

    def _serve(self, wait_s: float = 0.0, alarm: bool = True) -> bytes:
        """Let the devices answer the unit's commands. Returns what came on the alarm's link."""
        said = self._alarm.read(wait_s) if alarm else b""
        for line in self.lines:
            data = said if line.link is self._alarm else line.link.read()
            if data and (reply := line.hear(data)):
                line.link.write(reply, self._unit.timeout)
        if not said:
            self._check_program()
        return said

    def _listen(self, time_s: float = 0.0, wait_s: float = POLL_S) -> None:
        if data := self._serve(wait_s):
            self.transcript.hear(data, time_s)

    def _linger(self) -> None:
        self._listen(self.clock.now_s)

    def _idle(self) -> None:
        self._check_program()
        time.sleep(POLL_S)

    def _check_program(self) -> None:
        if self._program and self._program.exit_status() is not None:
            raise UnitError("the unit's program ended")

    def _wait(
        self, done: Callable[[], bool], trouble: str, timeout_s: float, meanwhile: Callable[[], None] | None = None
    ) -> None:
        deadline = time.monotonic() + timeout_s
        while not done():
            if time.monotonic() > deadline:
                raise UnitError(f"{trouble} within {timeout_s:g} s")
            (meanwhile or self._listen)()


def _streams(line: Line) -> Callable[[], bool]:
    return lambda: line.device.streaming


def _emptied(line: Line) -> Callable[[], bool]:
    return lambda: line.link.unread_bytes() == 0
