"""Keep a drive as it plays. Nothing waits in a buffer, so a bench that is killed loses none of it."""

import re
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path

from ..units.banner import escaped
from .file import BYTES_FILE, CONSOLE_FILE, MOST_BYTES, RECORD_HEAD, CaptureHeader, LinkEvent

CONSOLE_BYTES = 8_000_000
LAST_LINES = 200  # of a console that is too long, kept besides its start
_LINE_BYTES = 400  # a longer line is folded
_ENDING_BYTES = (LAST_LINES + 1) * (10 * _LINE_BYTES + 100)  # a character that is spelt out takes up to ten
_LINE_END = re.compile(rb"[\r\n]+")
_BARE_ACK = re.compile(rb"ACK \d+")


class _BoundedFile:
    """Takes nothing more once it is full, or the disk is. That must not cost the drive."""

    def __init__(self, path: Path, room: int) -> None:
        self.cut_s: float | None = None
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("xb", buffering=0)
        self._room = room

    def add(self, time_s: float, data: bytes) -> None:
        self._room -= len(data)
        if self.cut_s is None and (self._room < 0 or not self._write(data)):
            self.cut_s = time_s

    def close(self, ending: bytes) -> None:
        if self.cut_s is None or self._room < 0:
            self._write(ending)
        self._file.close()

    def _write(self, data: bytes) -> bool:
        try:
            if self._file.write(data) == len(data):
                return True
        except OSError:
            pass
        self._room = 1 << 62  # it was not the limit, and whatever follows half a record would be misread
        return False


class BytesWriter:
    def __init__(self, folder: Path, header: CaptureHeader) -> None:
        self._file = _BoundedFile(folder / BYTES_FILE, MOST_BYTES - RECORD_HEAD.size)
        self._file.add(0.0, header.model_dump_json().encode() + b"\n")
        self._places = {name: place for place, name in enumerate(header.links)}
        self._time_s = 0.0

    @property
    def cut_s(self) -> float | None:
        return self._file.cut_s

    def add(self, time_s: float, event: LinkEvent, link: str, data: bytes) -> None:
        self._time_s = time_s
        self._file.add(time_s, RECORD_HEAD.pack(time_s, event, self._places[link], len(data)) + data)

    def close(self) -> None:
        last = (self._time_s, LinkEvent.ENDED) if self.cut_s is None else (self.cut_s, LinkEvent.CUT)
        self._file.close(RECORD_HEAD.pack(*last, 0, 0))


class ConsoleWriter:
    """A line of text for each of the unit's, after its drive time and its source. Any thread may add to it."""

    def __init__(self, folder: Path, echo: Callable[[str], None] | None = None) -> None:
        self._file = _BoundedFile(folder / CONSOLE_FILE, CONSOLE_BYTES - _ENDING_BYTES)
        self._echo = echo
        self._unfinished: dict[str, bytes] = {}
        self._last: deque[bytes] = deque(maxlen=LAST_LINES)  # of those after the cut
        self._lines_after_cut = 0
        self._time_s = 0.0
        self._lock = threading.RLock()
        self._closed = False

    @property
    def cut_s(self) -> float | None:
        return self._file.cut_s

    def add(self, time_s: float, source: str, data: bytes) -> None:
        """Text however it is cut. Lockstep's bare acknowledgements are left out."""
        with self._lock:
            *lines, rest = _LINE_END.split(self._unfinished.get(source, b"") + data)
            whole = len(rest) // _LINE_BYTES * _LINE_BYTES
            self._unfinished[source] = rest[whole:]
            for line in (*lines, rest[:whole]):
                if line and not _BARE_ACK.fullmatch(line):
                    self.add_line(time_s, source, line.decode(errors="backslashreplace"))

    def add_line(self, time_s: float, source: str, text: str) -> None:
        with self._lock:
            self._time_s = time_s = max(time_s, self._time_s)
            for start in range(0, 0 if self._closed else len(text), _LINE_BYTES):
                line = f"{time_s:10.3f}  {source:7} {escaped(text[start : start + _LINE_BYTES])}"
                if self._echo:
                    self._echo(line)
                self._file.add(time_s, data := f"{line}\n".encode())
                if self.cut_s is not None:
                    self._lines_after_cut += 1
                    self._last.append(data)

    def finish_lines(self) -> None:
        with self._lock:
            for source in list(self._unfinished):
                self.add(self._time_s, source, b"\n")

    def close(self) -> None:
        with self._lock:
            self.finish_lines()
            self._closed = True
            left_out = self._lines_after_cut - len(self._last)
            gap = f"[The console was full at {self.cut_s or 0:g} s: {left_out:,} lines are left out.]\n"
            self._file.close((gap.encode() if left_out else b"") + b"".join(self._last))
