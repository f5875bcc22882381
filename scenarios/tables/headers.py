"""The first lines of a table: which is the header, what parts its cells, and whether a row of units follows."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from .cells import EMPTY

NUMERIC = r'\s*"?[-+\N{MINUS SIGN}]?[.,]?\d'
_SEPARATORS = ";\t|,"
_RARE_SEPARATORS = " #:"  # which titles have too, so they count only where no other does and the rows bear them out
_COMMENT = r"\s*(#+|%|//)\s*(\w+:=\s*)?"  # as numpy and BioSPPy put before their headings
_NUMERIC_UNITS = r"1 ?(-|to) ?9|1/[a-z]+"  # that of a rating, and those of rates
_WRAPPED_LINES = 20
_SHIMMER_FORMATS = {"CAL", "RAW", "UNCAL"}

Known = Callable[[str], bool]


class Header(NamedTuple):
    hits: int  # how many of its headings are known
    line: int  # counted from 1; the cells start below it
    separator: str
    headings: list[str]


_NO_HEADER = Header(hits=0, line=0, separator="", headings=[])


def cells_of(text: str, separator: str) -> list[str]:
    return next(
        csv.reader([text.strip() if separator == " " else text], delimiter=separator, skipinitialspace=True), []
    )


def find_header(head: list[str], known: Known) -> Header:
    """The line and separator that give the most known headings. A title may name a channel too."""
    best, best_rank = _NO_HEADER, (0, True, True)
    for line, text in _with_wrapped_headings(head):
        for separator, headings in _splits(text):
            hits = sum(known(each) for each in headings if not re.fullmatch(r"[\d\W]*", each))
            if not hits:
                continue
            row = next((each for each in head[line:] if re.match(NUMERIC, each)), text)
            width = len(cells_of(row, separator))
            if (separator == " " and width == 1) or (separator in "#:" and width != len(headings)):
                continue
            rank = (hits, separator not in _RARE_SEPARATORS, width == len(headings))
            if rank[:2] > best_rank[:2] or (rank > best_rank and line == best.line):
                best, best_rank = Header(hits=hits, line=line, separator=separator, headings=headings), rank
    return best


def _with_wrapped_headings(head: list[str]) -> Iterator[tuple[int, str]]:
    """Each line with its number. One that leaves a quote open takes in those up to its end, unless samples come."""
    for line, text in enumerate(head, 1):
        count = 0
        below = takewhile(lambda each: not re.match(NUMERIC, each), head[line : line + _WRAPPED_LINES])
        joined = text
        while joined.count('"') % 2 and (more := next(below, None)) is not None:
            joined, count = f"{joined.rstrip()} {more}", count + 1
        yield (line, text) if joined.count('"') % 2 else (line + count, joined)


def _splits(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each way to part a line into headings, those with more of them first."""
    comment = re.match(_COMMENT, text)
    for line in [text[comment.end() :], text] if comment else [text]:
        separators = [each for each in _SEPARATORS if each in line]
        separators = separators or [";", *(each for each in _RARE_SEPARATORS if each in line.strip())]
        yield from sorted(((each, cells_of(line, each)) for each in separators), key=lambda split: -len(split[1]))


def numbered_header(head: list[str]) -> Header:
    """A header of 1, 2 and so on, above the first line that starts with a number."""
    for line, text in enumerate(head):
        if re.match(NUMERIC, text):
            below = next((each for each in head[line + 1 :] if each.strip()), text)
            common = [each for each in _SEPARATORS if each in text.strip()]
            rare = [each for each in _RARE_SEPARATORS if each in text.strip() and each in below.strip()]
            separator = [*common, *rare, ";"][0]
            numbers = [str(at + 1) for at in range(len(cells_of(text, separator)))]
            return Header(hits=0, line=line, separator=separator, headings=numbers)
    return _NO_HEADER


def _is_sample(cell: str) -> bool:
    return re.match(NUMERIC, cell) is not None and not re.fullmatch(_NUMERIC_UNITS, cell)


def with_units(head: list[str], header: Header) -> tuple[Header, list[str]]:
    """The header down to the last line before the samples, and each column's unit: "" unless a row below gives it.

    Shimmer has a further row that says which columns are calibrated. It becomes the end of each heading.
    """
    blank = [""] * len(header.headings)
    units = blank
    for line, text in enumerate(head[header.line :], header.line + 1):
        comment = re.match(r"(?i)\s*#+ (units?:=?\s*)?", text)
        written = cells_of(text[comment.end() :] if comment else text, header.separator)
        cells = ["" if cell.strip() in EMPTY else cell.strip() for cell in [*written, *blank][: len(blank)]]
        if comment and not (len(written) == len(blank) and (comment[1] or (len(blank) > 1 and ":" not in text))):
            header = header._replace(line=line)
        elif any(map(_is_sample, cells)) or text.count('"') % 2:  # the latter starts a note of several lines
            break
        elif any(cells) and {*cells} - {""} <= _SHIMMER_FORMATS:
            headings = [f"{name.strip()} {cell}".strip() for name, cell in zip(header.headings, cells, strict=True)]
            header = header._replace(line=line, headings=headings)
        elif any(cells) and units is blank:
            header, units = header._replace(line=line), cells
    return header, units
