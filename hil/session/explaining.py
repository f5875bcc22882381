"""The last that a unit said before it failed, short enough for an error message."""

import re

from ..canbus.decoder import CanDecoder
from ..units.banner import escaped

_LINES, _CHARACTERS, _FRAMES = 4, 300, 2
_PLACE = re.compile(r'  File "(?:.*[/\\])?(.+)", line (\d+).*')
_NO_NEWS = re.compile(r"\s*|ACK \d+|Traceback \(most recent call last\):")


def last_words(output: bytes) -> str:
    """Its last lines. Of a Python traceback among them, only the innermost place and the error stay."""
    lines: list[str] = []
    in_traceback = False
    for line in output.decode(errors="backslashreplace").splitlines():
        if place := _PLACE.fullmatch(line):
            lines = lines[:-1] if in_traceback else lines
            lines.append(f"{place[1]}, line {place[2]}")
            in_traceback = True
        elif not (in_traceback and line.startswith(" ")) and not _NO_NEWS.fullmatch(line):
            lines.append(line)
            in_traceback = False
    return escaped(" | ".join(lines[-_LINES:]))[-_CHARACTERS:]


def last_frames(decoder: CanDecoder, text: bytes) -> str:
    """The signals of the last frames that differ from each other."""
    newest_first = list(dict.fromkeys(reversed(decoder.describe(text))))
    return escaped(" | ".join(frame[:_CHARACTERS] for frame in reversed(newest_first[:_FRAMES])))
