"""summary.md, for a pull request."""

import re

from ..scoring.results import Results
from .formatting import ReportTable, headline, printable, reasons, remarks, standing
from .states import microsleep_line
from .tables import MOST_DRIVES, ddaw_line, tables

_MOST_ROWS = 60  # a comment on GitHub holds 65,536 characters
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;", "@": "@&#8203;"}  # the last keeps a name from calling someone


def summary(results: Results) -> str:
    blocks = [
        f"<!-- made by {results.made_by} -->",
        f"## drowsebench: {standing(results).upper()}",
        text(headline(results)),
    ]
    blocks.append(_bullets([*reasons(results), *remarks(results)]))
    blocks += map(table, tables(results))
    if broken := [drive for drive in results.drives if drive.broke]:
        blocks.append("### Drives that broke")
        for drive in broken[:MOST_DRIVES]:
            blocks += _drive(f"{drive.label}: {drive.error}", results.run.replay_command(drive))
    if results.comparison and (worse := results.comparison.worse_drives):
        blocks.append(f"### Drives that got worse: {len(worse)}")
        for each in worse[:MOST_DRIVES]:
            blocks += _drive(f"{each.label}: {each.how}", each.replay)
    return "\n\n".join(filter(str.strip, [*blocks, text(microsleep_line(results)), text(ddaw_line(results))])) + "\n"


def table(content: ReportTable) -> str:
    rows = [content.headings, *content.rows[:_MOST_ROWS]]
    lines = ["| " + " | ".join(map(text, row)) + " |" for row in rows]
    lines.insert(1, "|---|" + "--:|" * (len(content.headings) - 1))
    left_out = len(content.rows) - _MOST_ROWS
    more = f" {left_out} more rows are left out." if left_out > 0 else ""
    return "\n\n".join(filter(None, [f"### {text(content.title)}", "\n".join(lines), text(content.note + more)]))


def text(words: str) -> str:
    """On one line, with nothing left that Markdown or HTML would act on."""
    line = " ".join(printable(words).split())
    escaped = re.sub(r"[\\`*\[\]|~#$!]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", r"\\\g<0>", line)
    return "".join(_ENTITIES.get(char, char) for char in escaped)


def _drive(words: str, replay: str) -> list[str]:
    """The command is an indented block, which has no fence that its content could close."""
    return [f"Drive {text(words)}", "    " + " ".join(printable(replay).splitlines())]


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {text(line)}" for line in lines[:_MOST_ROWS])
