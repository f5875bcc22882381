"""What the commands share: the application, common options, the progress bar and the printing of results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, overload

import typer
from typer.core import TyperOption

from .help_layout import GroupedCommands, GroupedOptions

if TYPE_CHECKING:
    from rich.console import Console

    from ..drives.recordings import Reading
    from ..runs.runner import Watch
    from ..runs.side_by_side import SideBySide
    from ..scoring.results import Results

app = typer.Typer(
    help="A test bench for driver-drowsiness detectors. Start with `drowsebench demo`.",
    epilog="`drowsebench COMMAND --help` lists a command's options.",
    cls=GroupedCommands,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("drowsebench", version("drowsebench"))
        raise typer.Exit


@app.callback()
def _before_any_command(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


class NoSilentRepeats(GroupedOptions):
    """Refuses two values for an option that takes one. The parser alone would drop all but the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        collector = copy(self)
        collector.params = [copy(param) for param in self.params]
        singles = [each for each in collector.params if isinstance(each, TyperOption) and not each.multiple]
        for option in singles:
            option.multiple = True
        given, _, _ = collector.make_parser(ctx).parse_args(list(args))
        for option in singles:
            if len(values := dict.fromkeys(given.get(str(option.name), ()))) > 1:
                from ...scenarios import InputError

                raise InputError(f"{option.opts[0]}: takes one value, and got {' and '.join(map(repr, values))}")
        return super().parse_args(ctx, args)


Targets = Annotated[
    list[str], typer.Argument(metavar="TARGET...", help="Scenarios, suites or recordings; a.csv+b.csv is one drive.")
]
Drivers = Annotated[int | None, typer.Option(metavar="N", help="Drivers for each scenario.")]
Seed = Annotated[int | None, typer.Option(metavar="S", help="Another seed gives other drivers.")]
Jobs = Annotated[int | None, typer.Option(metavar="J", help="Worker processes; all cores unless given.")]
Folder = Annotated[Path, typer.Option("--out", metavar="DIR", help="Where to write.")]
File = Annotated[Path, typer.Option("--out", metavar="FILE", help="Where to write.")]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a scenario field: driver.effect=0.")
]
OneWorld = Annotated[
    str | None, typer.Option("--world", metavar="NAME|FILE", help="How clearly sleepiness shows; `list` names them.")
]
Rules = Annotated[
    list[str] | None, typer.Option("--scoring", metavar="KEY=VALUE", help="Change a scoring rule: in_time=2min.")
]
Columns = Annotated[
    list[str] | None, typer.Option("--column", metavar="CHANNEL=NAME:UNIT", help="Map a column of a recording.")
]
Rate = Annotated[float | None, typer.Option(metavar="HZ", help="The rate of a recording that has no times.")]
Ratings = Annotated[
    str | None,
    typer.Option("--kss", metavar="FILE|KSS", help="A recording's ratings (time_s,kss), or one rating for all: 3."),
]
Index = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Whose each recording is: a table of record, person and setting.")
]
Dbc = Annotated[
    list[str] | None,
    typer.Option("--dbc", metavar="[BUS=]FILE", help="Describes a CAN log: a DBC file, or a unit file that names one."),
]
Encoding = Annotated[str, typer.Option(metavar="NAME", help="Of a recording's text, such as gbk.")]
Span = Annotated[str | None, typer.Option(metavar="FROM:TO", help="Use only this part of a recording: 20min:1h.")]
Clocks = Annotated[
    str | None, typer.Option(metavar="HOW", help="Of joined files: together (ignore them), or the zone, as +01:00.")
]
Requirements = Annotated[
    list[str] | None,
    typer.Option("--require", metavar="LIMIT", help='Such as "in_time_rate>=0.8" or "SCENARIO:recall>0.5".'),
]
Tolerances = Annotated[
    list[str] | None, typer.Option("--tolerance", metavar="METRIC=X", help="How much worse than the baseline may pass.")
]
Params = Annotated[
    list[str] | None,
    typer.Option("--param", metavar="NAME=VALUE", help="For the detector's class, or a variable of an FMU or library."),
]
Timeout = Annotated[
    str | None, typer.Option(metavar="TIME", help="A longer wait is a hang. Unless given: 30s, or a unit file's own.")
]
Exact = Annotated[bool, typer.Option("--exact", help="Fail on any alarm that differs from the baseline.")]


def reading(
    columns: list[str] | None,
    rate: float | None,
    kss: str | None,
    encoding: str,
    span: str | None,
    clocks: str | None,
    dbc: list[str] | None,
) -> "Reading":
    from ..drives.recordings import Reading

    return Reading(
        columns=tuple(columns or ()),
        rate_hz=rate,
        kss=kss,
        encoding=encoding,
        span=span,
        clocks=clocks,
        dbc=tuple(dbc or ()),
    )


def params(texts: list[str] | None) -> dict[str, Any]:
    from ...scenarios.files import assignments

    return assignments(texts or (), "--param")


def spec_options(context: typer.Context) -> dict[str, Any]:
    """Those of the command's parameters that are options of a run's spec, apart from the targets and the detector."""
    from dataclasses import fields

    from ..runs.spec import RunSpec

    given = context.params | {
        "params": params(context.params["params"]),
        "reading": reading(
            *(context.params[name] for name in ("columns", "rate", "kss", "encoding", "span", "clocks", "dbc"))
        ),
        "timeout_s": time_option("--timeout", context.params.get("timeout")),
        "budget_s": time_option("--budget", context.params.get("budget")),
    }
    names = given.keys() - {"targets", "detector"}
    return {each.name: given[each.name] for each in fields(RunSpec) if each.name in names}


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    with live_display(label) as (progress, _):
        yield progress


@contextmanager
def live_display(label: str) -> Iterator[tuple[Callable[[int, int], None], "Watch"]]:
    """A progress bar, and a way to put a table in its place. On standard error, and only if that is a terminal."""
    from rich.live import Live
    from rich.progress import MofNCompleteColumn, Progress

    screen = console(stderr=True)
    bar = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=screen)
    task = bar.add_task(label, total=None)
    tables: list[Callable[[], Any]] = [lambda: None]
    live = Live(console=screen, transient=True, get_renderable=lambda: tables[-1]() or bar)
    with live if screen.is_terminal else nullcontext():
        yield (lambda done, total: bar.update(task, completed=done, total=total)), tables.append


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    return Console(stderr=stderr, highlight=False, width=None if stream.isatty() else 120)


def show(results: "Results", out: Path | None = None) -> None:
    from ..reports.terminal import print_errors, print_summary

    print_errors(results, console(stderr=True))
    print_summary(results, console())
    if out:
        print(f"Wrote {out / 'report.html'}, with results.json, junit.xml and summary.md beside it")


def show_variants(found: "SideBySide") -> None:
    """The ranking, and why each variant failed or broke."""
    from ..reports.formatting import reasons
    from ..reports.side_by_side import print_ranking
    from ..reports.terminal import plain, print_errors

    screen, errors = console(), console(stderr=True)
    for label, results in found.results.items():
        if results.verdict == "error":
            errors.print(plain(f"{label}:", "bold"))
            print_errors(results, errors)
    print_ranking(found.ranking, found.results, screen)
    for label, results in found.results.items():
        if results.verdict != "pass":
            first, *more = reasons(results)
            rest = f" Its own report has {len(more)} more." if more else ""
            verdict = plain(f"{results.verdict.upper()}:", "bold red")
            screen.print(verdict, plain(f"{label}: {first.rstrip('.')}.{rest}"), soft_wrap=True)


@overload
def time_option(name: str, text: str) -> float: ...
@overload
def time_option(name: str, text: str | None) -> float | None: ...
def time_option(name: str, text: str | None) -> float | None:
    from ...scenarios import InputError, seconds

    try:
        return None if text is None else seconds(text)
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
