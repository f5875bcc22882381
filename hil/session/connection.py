"""The bench's hold on a unit during one drive: its links, its program, and what it has said."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..answer import Answer, Decoder
from ..canbus.bus import Bus
from ..canbus.decoder import CanDecoder
from ..captures.file import LinkEvent
from ..captures.writing import ConsoleWriter
from ..clocks import POLL_S
from ..units.banner import Banner
from ..units.decoders import TextDecoder
from ..units.file import Unit
from ..units.forking import ForkedUnit
from ..units.program import Program, fill_placeholders, under_launcher
from ..units.status import DriveStatus, Stage, Watcher
from ..units.transcript import Transcript
from ..wires.line import Line
from ..wires.links import UnitError
from ..wiring import connect
from .explaining import last_frames, last_words
from .timing import moment_s
from .traffic import Traffic

WATCH_EVERY_S = 0.25  # of wall time


class Connection:
    """Starts the unit's program, if it has one. `stack` ends that, and closes the links."""

    def __init__(
        self,
        unit: Unit,
        folder: Path,
        lines: list[Line],
        decoder: Decoder,
        stack: ExitStack,
        status: DriveStatus,
        watch: Watcher | None = None,
        console: ConsoleWriter | None = None,
    ) -> None:
        self.traffic = Traffic(unit.timeout, self.check_program)
        self.lateness_s = 0.0
        self.banner = Banner(unit, decoder.describe if isinstance(decoder, CanDecoder) else None)
        self.devices_reply = True
        self._last_meaning = ""
        self._status = status
        self._watch = watch
        self._console = console
        self._watched_at = 0.0
        self.unit = unit
        self.lines = lines
        self._folder = folder
        self._stack = stack
        self.links = {line.link.name: line.link for line in lines}
        if "alarm" in unit.own_cables and unit.alarm.port != "stdout":
            self.links["alarm"] = connect("alarm", unit.alarm, folder, unit.timeout, stack)
        self.program = self._launch_unit(unit.command) if unit.command else None
        if self.program and unit.alarm.port == "stdout":
            self.links["alarm"] = self.program
        self.alarm_link = self.links.get("alarm") or self.links[unit.alarm.port]
        if isinstance(decoder, CanDecoder) and isinstance(self.alarm_link, Bus):
            self.alarm_link.wanted = decoder.messages
        # What a unit prints right after READY arrives in the first step, or in the first moment.
        banner_s = unit.step if unit.clock == "lockstep" else moment_s(unit.time_scale) * unit.time_scale
        self.transcript = Transcript(decoder, unit.alarm.hold, str(self.alarm_link), banner_s)

    @property
    def line_is_unfinished(self) -> bool:
        decoder = self.transcript.decoder
        return isinstance(decoder, TextDecoder) and decoder.unfinished

    def enter(self, stage: Stage) -> None:
        self._status = replace(self._status, stage=stage, banner=self.banner.text, version=self.banner.version)
        self._tell_watcher()

    def begin_drive(self) -> None:
        if not isinstance(self.transcript.decoder, TextDecoder):  # whose lines are in the console already
            self._log(self.alarm_link.name, f"{self.banner.text}\n".encode())
        self.traffic.note(LinkEvent.STARTED, self.alarm_link)
        self.enter("playing")

    def stop(self) -> DriveStatus:
        """How the drive stands where it goes no further."""
        self._status = replace(self._status, exit_status=self.program.exit_status() if self.program else None)
        self.enter(self._status.stage)
        status = self.status()
        if status.stage not in ("playing", "ending"):
            return status
        return replace(status, alarms=self.transcript.response().alarms(status.time_s).tolist())

    def status(self) -> DriveStatus:
        transcript = self.transcript
        dropped = {line.link.name: line.dropped_bytes for line in self.lines}
        return replace(
            self._status,
            time_s=min(self.traffic.time_s, self._status.duration_s),
            ready=transcript.ready,
            alarm=transcript.log.alarm_at(self.traffic.time_s),
            score=transcript.log.score,
            state=transcript.state_log.state_at(self.traffic.time_s),
            reported_time_s=transcript.reported_time.last_s,
            lateness_s=self.lateness_s,
            understood_s=transcript.understood_s,
            links={name: self.traffic.status(link, dropped.get(name, 0)) for name, link in self.links.items()},
            alarm_link=self.alarm_link.name,
            heard=transcript.summary(),
            capture=self._kept(),
        )

    def launch_helper(self, command: Sequence[str]) -> Program:
        """Start a program beside the unit, such as the one that resets it."""
        helper = Program(self._with_addresses(command), self._folder, log=partial(self._log, "reset"))
        return self._stack.enter_context(closing(helper))

    def send(self, line: Line, data: bytes) -> None:
        self.traffic.write(line.link, data)
        line.sent_bytes += len(data)

    def read(self, wait_s: float = 0.0) -> bytes:
        """What came on the alarm's link. Meanwhile the devices answer the unit's commands."""
        said = self.traffic.read(self.alarm_link, wait_s)
        if said and isinstance(self.transcript.decoder, TextDecoder):
            self._log(self.alarm_link.name, said)
        others = self.traffic.read_other_nodes(self.alarm_link) if isinstance(self.alarm_link, Bus) else b""
        if not self.transcript.ready:
            self.banner.add(others + said)
        if self._watch and time.perf_counter() - self._watched_at > WATCH_EVERY_S:
            self._tell_watcher()
        self.serve_devices(said)
        return said

    def serve_devices(self, on_alarm_link: bytes = b"") -> None:
        """Pass the unit's commands to the devices, and their replies back. One may share the alarm's link."""
        for line in self.lines:
            data = on_alarm_link if line.link is self.alarm_link else self.traffic.read(line.link)
            if data and self.devices_reply and (reply := line.hear(data)):
                self.traffic.write(line.link, reply)
        if not on_alarm_link:
            self.check_program()

    def listen(self, time_s: float = 0.0, wait_s: float = POLL_S) -> None:
        """Add what the unit says to the transcript, at this drive time."""
        if data := self.read(wait_s):
            self.hear(data, time_s)

    def hear(self, data: bytes, time_s: float) -> list[Answer]:
        answers = self.transcript.hear(data, time_s)
        if not isinstance(self.transcript.decoder, TextDecoder):
            self._log_messages(answers, time_s)
        return answers

    def idle(self) -> None:
        self.check_program()
        time.sleep(POLL_S)

    def check_program(self) -> None:
        if self.program and self.program.exit_status() is not None:
            raise UnitError("the unit's program ended")

    def wait(
        self, done: Callable[[], bool], trouble: str, timeout_s: float, meanwhile: Callable[[], None] | None = None
    ) -> None:
        """Listen, or call `meanwhile`, until `done`. If that takes too long, `trouble` is the error."""
        deadline = time.perf_counter() + timeout_s
        while not done():
            if time.perf_counter() > deadline:
                raise UnitError(f"{trouble} within {timeout_s:g} s")
            (meanwhile or self.listen)()

    def explain(self, error: UnitError) -> str:
        """The error, with the unit's last output. If its program has ended, that is the cause."""
        cause, decoder = str(error), self.transcript.decoder
        answers, printed = self.transcript.tail, b""
        if self.program:
            if (status := self.program.exit_status(0.2)) is not None:
                when = f" at {round(self.traffic.time_s, 1):g} s of the drive" if self.traffic.time_s else ""
                cause = f"the unit's program ended with exit status {status}{when}"
            answers += self._read_the_rest(self.program)
            printed = self.program.tail
        if isinstance(decoder, CanDecoder):
            if not self.transcript.ready and (why := decoder.diagnose(self.banner.said)):
                cause += f": {why}"
            quote = " | ".join(filter(None, [last_frames(decoder, answers), last_words(printed)]))
        else:
            quote = last_words(answers + b"\n" + printed)
        if quote:
            return f"{cause}; its last output: {quote}"
        return cause if answers or self.banner.said else f"{cause}; it has said nothing"

    def _kept(self) -> dict[str, object]:
        if not (self._console and (capture := self.traffic.capture)):
            return {}
        return {"has_bytes": True, "bytes_cut_s": capture.cut_s, "console_cut_s": self._console.cut_s}

    def _read_the_rest(self, program: Program) -> bytes:
        said = self.traffic.read(program)
        self._log(program.name, said)
        return said

    def _log_messages(self, answers: Sequence[Answer], time_s: float) -> None:
        """Frames go to the console as what they mean, and only when that changes."""
        for answer in answers:
            if self._console and (meaning := answer.meaning) and meaning != self._last_meaning:
                self._console.add_line(time_s, self.alarm_link.name, meaning)
                self._last_meaning = meaning

    def _log(self, source: str, data: bytes) -> None:
        if self._console:
            self._console.add(self.traffic.time_s, source, data)

    def _tell_watcher(self) -> None:
        if self._watch:
            self._watched_at = time.perf_counter()
            self._watch(self.status())

    def _launch_unit(self, command: Sequence[str]) -> Program:
        words = self._with_addresses(command)
        if self.unit.wheel and self.unit.wheel.port == "sdl":
            words = under_launcher(words, self.links["wheel"].address)
        program = Program(
            words,
            self._folder,
            answers=self.unit.alarm.port == "stdout",
            log=partial(self._log, "program"),
            forked=isinstance(self.unit, ForkedUnit),
        )
        return self._stack.enter_context(closing(program))

    def _with_addresses(self, command: Sequence[str]) -> list[str]:
        return fill_placeholders(
            command, {"alarm": "stdout"} | {name: link.address for name, link in self.links.items()}
        )
