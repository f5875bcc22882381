"""The summary that a run prints. All of the user's text goes in as plain text, never as markup."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..scoring.results import Results
from .hardware import hardware_tables
from .wording import COLUMNS, blind_name, cells, figure, interval_cells, printable, remarks, verdict_line

_COLOURS = {"pass": "green", "fail": "red", "error": "red"}
_MOST_ERRORS = 5


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def table(*headings: str) -> Table:
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        grid.add_column(heading, justify="right" if index else "left", overflow="fold")
    return grid


def print_summary(results: Results, console: Console) -> None:
    hours = sum(drive.duration_s or 0 for drive in results.drives) / 3600
    cost = f", {results.cpu_ms_per_step:.2g} ms of CPU a step" if results.cpu_ms_per_step else ""
    count = f"{len(results.drives)} drive" + "s" * (len(results.drives) != 1)
    console.print(plain(f"{results.run.detector}: {count}, {hours:.1f} hours{cost}", "bold"))
    if results.baselines:
        console.print(_metrics(results))
        console.print("Latency runs from the onset of drowsiness, so a negative one is an early warning.", style="dim")
    if unrated := [drive for drive in results.drives if drive.status == "ok" and drive.tally is None]:
        grid = table("Recording", "Minutes", "Alarms", "First at", "Signal lost")
        for drive in unrated:
            first = f"{drive.alarms[0][0]:.0f} s" if drive.alarms else "-"
            lost = figure("signal_lost_share", drive.metrics["signal_lost_share"])
            grid.add_row(plain(drive.label), f"{(drive.duration_s or 0) / 60:.1f}", str(len(drive.alarms)), first, lost)
        console.print(grid)
    for each in hardware_tables(results):
        grid = table(*each.headings)
        for row in each.rows:
            grid.add_row(*map(plain, row))
        console.print(plain(each.title, "bold"), grid, plain(each.note, "dim"))
    for remark in remarks(results):
        console.print(plain(f"Note: {remark}", "yellow"))
    console.print(
        plain(f"{results.verdict.upper()}: ", f"bold {_COLOURS[results.verdict]}") + plain(verdict_line(results))
    )


def print_errors(results: Results, console: Console) -> None:
    """Each broken drive in a line, after the traceback of the first."""
    broken = [drive for drive in results.drives if drive.status == "error"]
    if broken and broken[0].traceback:
        console.print(plain(broken[0].traceback.rstrip(), "dim"), soft_wrap=True)
    for drive in broken[:_MOST_ERRORS]:
        console.print(plain(f"{drive.label}: {drive.error}", "red"), soft_wrap=True)
    if len(broken) > _MOST_ERRORS:
        console.print(f"and {len(broken) - _MOST_ERRORS} more, in results.json")


def _metrics(results: Results) -> Table:
    grid = table("", *(heading.replace(" ", "\n", 1) for heading in COLUMNS.values()))
    if len(results.scenarios) > 1:
        for name, group in results.scenarios.items():
            grid.add_row(plain(name), *cells(group.summary))
        grid.add_section()
    grid.add_row("Detector", *cells(results.summary), style="bold")
    if results.intervals:
        grid.add_row("  95% interval", *interval_cells(results.intervals), style="dim")
    grid.add_section()
    grid.add_row("Blind baselines")
    for key, blind in results.baselines.items():
        grid.add_row(f"  {blind_name(key, blind)}", *cells(blind.metrics))
    return grid
