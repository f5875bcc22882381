"""Tell noise from words, and find the line that a pattern was probably meant for."""

import re
from difflib import SequenceMatcher

from ..units.banner import escaped

_SHOWN = 60  # characters of a line, or three times the bytes


def readable_lines(data: bytes) -> list[str]:
    """The lines that are text throughout. At a wrong baud rate a few bytes may be letters, but hardly a whole line."""
    *whole, rest = re.split(rb"[\r\n]", re.sub(rb"\x1b\[[\d;]*m", b"", data))  # without a terminal's colours
    lines = [each.decode(errors="replace").strip() for each in whole]
    if re.search(rb"[A-Za-z]{4}", rest):
        lines.append(rest.decode(errors="replace").strip())
    texts = [line for line in lines if line and line.replace("\t", " ").isprintable() and "\ufffd" not in line]
    return texts if any(len(line) > 3 for line in texts) or texts == lines else []


def likeliest(lines: list[str], pattern: str) -> str:
    return max(lines, key=lambda line: SequenceMatcher(None, line.lower(), pattern.lower()).ratio())


def near_miss(lines: list[str], pattern: str) -> str | None:
    """A line with a number where a pattern such as "SCORE {value}" would have it, but for case and punctuation."""
    if not (words := re.findall(r"[^\W_]+", pattern.partition("{value}")[0])):
        return None
    loosely = re.compile(r"(?<![^\W_])" + r"[\W_]*".join(words) + r"\w{0,3}\W*\d", re.IGNORECASE)
    return next((line for line in lines if loosely.search(line)), None)


def quoted(line: str) -> str:
    return f"'{escaped(line[:_SHOWN])}{'...' if len(line) > _SHOWN else ''}'"


def in_hex(data: bytes) -> str:
    most = _SHOWN // 5
    return data[:most].hex(" ").upper() + (" ..." if len(data) > most else "")
