"""What a unit says of itself until it is ready, and the version in that."""

import re
from collections.abc import Callable

from ..wires.links import UnitError
from .file import Unit

KEPT_CHARACTERS = 2000  # half from its start and half from its end
_SEARCHED_BYTES = 1_000_000


class Banner:
    def __init__(self, unit: Unit, describe: Callable[[bytes], list[str]] | None = None) -> None:
        """`describe` turns frames into lines, of which the banner has each once."""
        self._describe = describe
        self._unit = unit
        ready = unit.alarm.ready
        self._ready_line = re.compile(re.escape(ready.encode()) + rb"[^\r\n]*") if ready else None
        self._said = bytearray()

    def add(self, data: bytes) -> None:
        self._said += data[: _SEARCHED_BYTES - len(self._said)]

    def end(self) -> None:
        """The unit is ready. What came in the same breath after that line is about the drive."""
        if self._ready_line and (found := [*self._ready_line.finditer(self._said)]):
            del self._said[found[-1].end() :]

    @property
    def said(self) -> bytes:
        return bytes(self._said)

    @property
    def text(self) -> str:
        whole, half = self._whole(), KEPT_CHARACTERS // 2
        if len(whole) <= KEPT_CHARACTERS:
            return whole
        return f"{whole[:half]}\n[{len(whole) - KEPT_CHARACTERS} characters are left out]\n{whole[-half:]}"

    @property
    def version(self) -> str | None:
        return self._unit.version_in(self._whole())

    def require_version(self) -> None:
        if self._unit.version and not self.version:
            raise UnitError(f"version: {self._unit.version!r} matches nothing that the unit said until it was ready")

    def _whole(self) -> str:
        if self._describe:
            return "\n".join(map(escaped, dict.fromkeys(self._describe(self.said))))
        lines = (line.decode(errors="backslashreplace") for line in self._said.splitlines())
        return "\n".join(escaped(line.rstrip()) for line in lines if line.strip())


def escaped(text: str) -> str:
    """Control characters, which could steer a terminal, are spelt out."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() or each == "\t" else ascii(each)[1:-1] for each in text)
