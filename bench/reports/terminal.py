"""The summary that a run prints. All of the user's text goes in as plain text, never as markup."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..scoring.results import Results
from .formatting import ReportTable, headline, printable, reasons, remarks, standing
from .states import microsleep_line
from .tables import MOST_DRIVES, ddaw_line, tables

_COLOURS = {"pass": "green", "fail": "red", "error": "red", "scored": "default"}
_STYLES = {None: None, "total": "bold", "faint": "dim", "bad": "red"}


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def print_table(table: ReportTable, console: Console) -> None:
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False)
    for index, heading in enumerate(table.headings):
        widest = max((len(row[index]) for row in table.rows), default=0)
        # A long heading wraps, so that the figures need not.
        grid.add_column(
            plain(heading), justify="right" if index else "left", overflow="fold", max_width=max(widest, 12)
        )
    for number, row in enumerate(table.rows):
        grid.add_row(*map(plain, row), style=_STYLES[table.emphasis.get(number)])
    console.print(plain(f"\n{table.title}", "bold"), grid)
    if table.note:
        console.print(plain(table.note, "dim"))


def print_summary(results: Results, console: Console) -> None:
    console.print(plain(headline(results), "bold"))
    for table in tables(results):
        print_table(table, console)
    if results.comparison and (worse := results.comparison.worse_drives):
        console.print(f"\nDrives that got worse: {len(worse)}", style="bold")
        for each in worse[:MOST_DRIVES]:
            console.print(plain(f"{each.label}: {each.how}"), plain(f"\n  {each.replay}", "dim"), soft_wrap=True)
    console.print()
    if line := microsleep_line(results):
        console.print(plain(line))
    if results.ddaw and results.ddaw.passed is not None:
        console.print(plain(ddaw_line(results)))
    for remark in remarks(results):
        console.print(plain(f"Note: {remark}", "yellow"), soft_wrap=True)
    word = standing(results)
    for reason in reasons(results):
        console.print(plain(f"{word.upper()}:", f"bold {_COLOURS[word]}"), plain(reason), soft_wrap=True)


def print_errors(results: Results, console: Console) -> None:
    """Each broken drive in a line with its replay command, after the traceback of the first."""
    broken = [drive for drive in results.drives if drive.broke]
    if broken and broken[0].traceback:
        console.print(plain(broken[0].traceback.rstrip(), "dim"), soft_wrap=True)
    for drive in broken[:MOST_DRIVES]:
        console.print(plain(f"{drive.label}: {drive.error}", "red"), soft_wrap=True)
        if replay := results.run.replay_command(drive):
            console.print(plain(f"  {replay}", "dim"), soft_wrap=True)
    if len(broken) > MOST_DRIVES:
        console.print(f"and {len(broken) - MOST_DRIVES} more, in results.json")
