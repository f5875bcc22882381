"""Quotation marks that quote nothing, such as a ditto mark. A CSV reader would take all up to the next as one cell."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence

DITTO = '"'
_NOTE_LINES = 200  # the most that one quoted cell may have
_NUMBER = r'\s*("?)[-+]?[.,]?\d[\d\s.,:/TZeE+-]*\1'  # or a time
_INSIDE = r'(?:[^"]|"")*+'


def _is_spaced(cells: list[str]) -> bool:
    return len(cells) > 1 and cells[1].startswith(" ")


class Quoting:
    """The quotes in the rows of a table with this separator and this many columns."""

    def __init__(self, separator: str, width: int) -> None:
        self._separator, self._width = separator, width
        apart = re.escape(separator)
        self._quoted = re.compile(rf' *"{_INSIDE}" *?(?={apart}|$)')
        self._cell = re.compile(rf"{self._quoted.pattern}|[^{apart}\n]*")
        cell = rf'(?>{self._quoted.pattern}| *+(?!")[^{apart}\n]*)'
        self._closed = re.compile(rf"{cell}(?:{apart}{cell})*\n?")

    def are_plain(self, lines: Iterable[str]) -> bool:
        """Whether every quote is closed on its own line."""
        return all(map(self._is_plain, lines))

    def mended(self, lines: Sequence[str]) -> Iterator[str]:
        """The lines, with each stray quote written as the text that it is. A note of several lines stays one cell."""
        at = 0
        while at < len(lines):
            if self._is_plain(lines[at]):
                count = 1
                yield lines[at]
            elif count := self._lines_of_row(lines[at : at + _NOTE_LINES]):
                yield from lines[at : at + count]
            else:
                count = 1
                yield self._separator.join(map(self._as_text, self._cells(lines[at]))) + "\n"
            at += count

    def _is_plain(self, line: str) -> bool:
        return '"' not in line or (self._closed.fullmatch(line) is not None and not self._has_two_dittos(line))

    def _has_two_dittos(self, line: str) -> bool:
        """Whether the row has all its cells only if two lone quotes do not quote what lies between them."""
        cells = line.split(self._separator)
        return len(cells) == self._width and [cell.strip() for cell in cells].count(DITTO) > 1

    def _lines_of_row(self, lines: Sequence[str]) -> int:
        """How many lines the row takes that starts with an open quote. 0 if that quote is a stray one."""
        if self._has_two_dittos(lines[0]):
            return 0
        first = self._cells(lines[0])
        is_ditto = DITTO in map(str.strip, first)
        for count, line in enumerate(lines[1:], 2):
            if (is_ditto or '"' in line) and self._are_rows(first, self._cells(line)):
                if count == 2 and not is_ditto and self._closes_note(lines[0], line):
                    raise csv.Error(
                        f"the quotes in {lines[0].strip()[:60]!r} and {line.strip()[:60]!r} may hold one note of two "
                        "lines, or be stray ones in two rows; put the note on one line, or take the quotes out"
                    )
                return 0
            if '"' in line and self._closed.fullmatch("".join(lines[:count])):
                return count
            if line.count('"') % 2:
                break
        return 0

    def _closes_note(self, first: str, later: str) -> bool:
        return DITTO not in map(str.strip, self._cells(later)) and self._closed.fullmatch(first + later) is not None

    def _are_rows(self, first: list[str], later: list[str]) -> bool:
        """Whether both lines are rows by themselves: with numbers in the same column, or else with all their cells."""
        opened = next((at for at, cell in enumerate(first) if self._as_text(cell) != cell), 0)
        is_ditto = first[opened].strip() == DITTO
        if not is_ditto and _is_spaced(later) and not _is_spaced(first):
            return False  # its commas are those of a sentence
        numeric = [at for at, cell in enumerate(first) if re.fullmatch(_NUMBER, cell)]
        if not numeric:
            return len(first) == len(later) == self._width
        alike = any(re.fullmatch(_NUMBER, later[at]) for at in numeric if at < len(later))
        return alike and (len(later) > opened or is_ditto)

    def _cells(self, line: str) -> list[str]:
        """The cells as they are written, where a quote counts only if it is closed on this line."""
        line = line.rstrip("\n")
        if self._has_two_dittos(line):
            return line.split(self._separator)
        cells, at = [], 0
        while at <= len(line) and (cell := self._cell.match(line, at)):
            cells.append(cell[0])
            at = cell.end() + 1
        return cells

    def _as_text(self, cell: str) -> str:
        if not cell.lstrip().startswith('"') or self._quoted.fullmatch(cell):
            return cell
        return '"' + cell.strip().replace('"', '""') + '"'
