"""The lines of an ASC or candump file, as python-can needs them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from ......scenarios import InputError
from ......scenarios.tables.sheets import check_size

_LONGEST_LINE = 10_000
_STAMP = re.compile(r"\s*(\d+\.\d+)(\s.*)", re.DOTALL)
_BASE = re.compile(r"\s*base\s+(hex|dec)(\s+timestamps\s+relative)?", re.IGNORECASE)
_CANDUMP_ERROR = re.compile(r"\s[23][0-9A-Fa-f]{7}#\S*")


class LogLines:
    """Each reader takes one of its generators in place of a file."""

    def __init__(self, path: Path, text: TextIO) -> None:
        self.date_line = ""
        self._path = path
        self._text = text
        self._number, self._line = 0, ""

    def of_asc(self) -> Any:
        """python-can loses a frame that follows the header at once, and takes relative times for absolute ones."""
        time_s, is_relative, has_begun = 0.0, False, False
        for line in self._lines():
            if stamp := _STAMP.match(line):
                if not has_begun:
                    yield "internal events logged\n"
                has_begun = True
                time_s = time_s + float(stamp[1]) if is_relative else 0.0
                yield f"{time_s:.6f}{stamp[2]}" if is_relative else line
            elif not has_begun and (base := _BASE.match(line)):
                is_relative = bool(base[2])
                yield line
            elif not has_begun and line.lstrip().lower().startswith("date "):
                self.date_line = line

    def of_candump(self) -> Any:
        """python-can knows no comments, and takes most kinds of error frame for data."""
        for line in self._lines():
            if not line.lstrip().startswith("#"):
                yield _CANDUMP_ERROR.sub(" 20000080#", line)

    @contextmanager
    def naming_the_line(self, notices: list[str]) -> Iterator[None]:
        """An unfinished last line is passed over, as a logger leaves one when its power goes."""
        try:
            yield
        except InputError:
            raise
        except (ValueError, IndexError):
            if self._line.endswith("\n") or len(self._line) >= _LONGEST_LINE:
                raise InputError(
                    f"{self._path}: line {self._number}: got {self._line.strip()[:80]!r}; allowed: a frame as "
                    "`candump -l` writes it, or in ASC one with a number for its identifier, not a name"
                ) from None
            notices.append("it is cut short, so it may end early")

    def _lines(self) -> Iterator[str]:
        size = 0
        while line := self._text.readline(_LONGEST_LINE):
            self._number, self._line = self._number + 1, line
            check_size(self._path, size := size + len(line))
            yield line
