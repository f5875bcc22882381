"""The commands that test a detector."""

import json
import sys
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from . import shell
from .shell import app, show, time_option

DEMO = {  # by folder: what a run shows, and its words
    "detectors": (
        "Which detector is best? Three shipped ones meet the same drivers, beside a timer that reads no signal.",
        "standard --detector fusion --detector physio --detector eyes --drivers 6",
    ),
    "worlds": (
        "How far does a score depend on the model of the drivers? Five worlds span what studies have found.",
        "sudden-onset coach-recovery --detector fusion --world all --drivers 6",
    ),
    "wires": (
        "Does a detector work behind emulated devices? This checks the wires only: the signs are exaggerated.",
        "hil-smoke --detector physio --via hil",
    ),
}


@app.command()
def demo(out: shell.Folder = Path("out/demo")) -> None:
    """Show the whole product in about a minute."""
    from ..outputs import command_line

    print("Three short runs follow. So few drivers give only rough scores. A new installation also has to compile.")
    for name, (purpose, arguments) in DEMO.items():
        words = ["run", *arguments.split(), "--out", str(out / name)]
        print(f"\n{purpose}\n$ {command_line(['drowsebench', *words])}\n", flush=True)
        if exit_status := app(words, standalone_mode=False):
            raise typer.Exit(exit_status)
    print("\nOpen the reports:")
    for name in DEMO:
        print(f"  {(out / name / 'report.html').absolute().as_uri()}")
    print("Now yours: drowsebench run standard --detector my_file.py:MyDetector --out out/mine")


@app.command("list")
def list_shipped() -> None:
    """List the shipped scenarios, suites, worlds and detectors."""
    from ...pipeline.models import TrainedDetector, load_model, shipped_models
    from ...pipeline.models.methods import METHODS
    from ...scenarios import load_scenario, load_suite, load_world, shipped_scenarios, shipped_suites, shipped_worlds

    detectors = {name: TrainedDetector(load_model(path)) for name, path in shipped_models().items()}
    for heading, entries in {
        "Scenarios": {name: load_scenario(name).description for name in shipped_scenarios()},
        "Suites": {name: load_suite(name).description for name in shipped_suites()},
        "Worlds": {name: load_world(name).description for name in shipped_worlds()},
        "Detectors": {name: f"Reads {', '.join(each.channels)}" for name, each in detectors.items()},
    }.items():
        print(heading, *(f"  {name:22}{text}" for name, text in entries.items()), sep="\n")
    print(
        "Methods for train",
        textwrap.indent(textwrap.fill(", ".join(METHODS), 100, break_on_hyphens=False), "  "),
        sep="\n",
    )


@app.command()
def run(
    context: typer.Context,
    targets: shell.Targets,
    detectors: Annotated[
        list[str] | None,
        typer.Option(
            "--detector",
            metavar="D",
            help="A shipped name, a model file, file.py:Class, module:Class, an FMU or a C library; can be repeated.",
        ),
    ] = None,
    out: shell.Folder = Path("out"),
    drivers: shell.Drivers = None,
    seed: shell.Seed = None,
    jobs: shell.Jobs = None,
    params: shell.Params = None,
    sweep: Annotated[
        list[str] | None, typer.Option(metavar="NAME=V1,V2", help="Run side by side with each value of a parameter.")
    ] = None,
    overrides: shell.Overrides = None,
    world: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|FILE", help="Drive in this world; can be repeated. all: each that `list` names."),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="SCENARIO", help="Drive only this; can be repeated.")
    ] = None,
    driver: Annotated[int | None, typer.Option(metavar="N", help="Drive only this driver.")] = None,
    scoring: shell.Rules = None,
    require: shell.Requirements = None,
    baseline: Annotated[Path | None, typer.Option(metavar="RESULTS", help="Fail if worse than this run.")] = None,
    tolerances: shell.Tolerances = None,
    exact: shell.Exact = False,
    units: Annotated[
        list[Path] | None,
        typer.Option("--unit", metavar="FILE", help="A program or board, in place of --detector; can be repeated."),
    ] = None,
    board: Annotated[str | None, typer.Option(metavar="NAME", help="Drive only on this board of a pool.")] = None,
    via: Annotated[Literal["direct", "hil"], typer.Option(help="hil: behind the emulated hardware.")] = "direct",
    against: Annotated[str | None, typer.Option(metavar="D", help="The detector that the unit should equal.")] = None,
    score_tolerance: Annotated[
        float | None, typer.Option(metavar="X", help="For --against; 0.05% of the scores' range unless given.")
    ] = None,
    quantise: Annotated[bool, typer.Option("--quantise", help="Round samples as the devices would.")] = False,
    clock: Annotated[Literal["lockstep", "realtime"] | None, typer.Option(help="The clock of a unit.")] = None,
    time_scale: Annotated[float | None, typer.Option(metavar="X", help="Run real time this much faster.")] = None,
    capture: Annotated[bool, typer.Option("--capture", help="Keep the bytes both ways, for every drive.")] = False,
    faults: Annotated[Path | None, typer.Option(metavar="FILE", help="[[faults]] to lay over every drive.")] = None,
    columns: shell.Columns = None,
    rate: shell.Rate = None,
    kss: shell.Ratings = None,
    encoding: shell.Encoding = "utf-8-sig",
    span: shell.Span = None,
    clocks: shell.Clocks = None,
    dbc: shell.Dbc = None,
    index: shell.Index = None,
    timeout: shell.Timeout = None,
    budget: Annotated[
        str | None, typer.Option(metavar="TIME", help="In real time, drive only what fits into this: 10h.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Drive on this Dask cluster.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the unfinished run in --out.")] = False,
) -> None:
    """Score a detector or a unit on scenarios or recordings.

    Several detectors or units are run side by side, and ranked. The exit status is 0 for a pass, 1 if a limit or the
    baseline failed, 2 for bad input, and 3 if the detector, the unit or the bench broke.
    """
    from ..runs import runner
    from ..runs.variants import parse_sweeps

    detectors, units = list(dict.fromkeys(detectors or ())), list(dict.fromkeys(units or ()))
    options = shell.spec_options(context)
    options.update(out=out, jobs=jobs, scheduler=scheduler, resume=resume)
    options.update(announce=lambda message: print(message, file=sys.stderr, flush=True))
    if sweep or len(detectors) > 1 or len(units) > 1:
        raise typer.Exit(_run_side_by_side(targets, detectors, units, parse_sweeps(sweep or ()), options))
    detector, unit = next(iter(detectors), None), next(map(str, units), None)
    with shell.live_display("Driving") as (progress, watch), _earlier_reports(out):
        results = runner.run(targets, detector, unit=unit, progress=progress, watch=watch, **options)
    show(results, out)
    raise typer.Exit(results.exit_status)


def _run_side_by_side(
    targets: list[str], detectors: list[str], units: list[Path], sweep: dict[str, list[Any]], options: dict[str, Any]
) -> int:
    from ..runs.side_by_side import side_by_side

    out = options["out"]
    with shell.live_display("Driving") as (progress, watch), _earlier_reports(out):
        found = side_by_side(targets, detectors, units=units, sweep=sweep, progress=progress, watch=watch, **options)
    shell.show_variants(found)
    print(f"Wrote {out / 'report.html'}, and each variant's own reports to {out / 'LABEL'}")
    return found.exit_status


@app.command()
def score(
    kss: Annotated[str, typer.Option(metavar="FILE|KSS", help="CSV of time_s,kss, or one rating for the drive: 3.")],
    alarms: Annotated[Path, typer.Option(metavar="FILE", help="CSV of start_s,end_s, and with --closures also state.")],
    out: shell.Folder = Path("out"),
    closures: Annotated[
        Path | None, typer.Option(metavar="FILE", help="CSV of start_s,end_s of true eye closures.")
    ] = None,
    duration: Annotated[str | None, typer.Option(metavar="TIME", help="Unless given, the last KSS row.")] = None,
    scoring: shell.Rules = None,
    require: shell.Requirements = None,
) -> None:
    """Score alarms that were raised elsewhere."""
    from ..runs import outside

    duration_s = time_option("--duration", duration)
    results = outside.score(
        kss, alarms, out, closures=closures, duration_s=duration_s, scoring=scoring or (), require=require or ()
    )
    show(results, out)
    raise typer.Exit(results.exit_status)


@app.command()
def compare(
    baseline: Annotated[Path, typer.Argument(metavar="A", help="The earlier results.json, or its folder.")],
    candidates: Annotated[list[Path], typer.Argument(metavar="B...", help="Later ones, on the same drives.")],
    tolerances: shell.Tolerances = None,
    exact: shell.Exact = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write a page that ranks all the runs.")] = None,
) -> None:
    """Compare stored runs of the same drives.

    It says whether each B is better than A, the same or worse, and on which drives.
    """
    from ..reports.formatting import printable
    from ..runs.stored import compare_runs
    from ..scoring import gates

    if out is None and len(candidates) == 1:
        results = gates.compare(baseline, candidates[0], tolerances or (), exact)
        show(results)
        raise typer.Exit(results.exit_status)
    found = compare_runs([baseline, *candidates], tolerances or (), exact, out)
    (first, before), *later = found.results.items()
    if len(later) == 1 and before.verdict != "error":
        show(later[0][1])
    shell.show_variants(found)
    for label, results in later:
        if results.comparison:
            print(printable(f"{results.verdict.upper()}: {label} against {first}: {results.comparison.outcome}"))
    if before.verdict == "fail":
        print(printable(f"{first} is the baseline here, so what it fails does not set the exit status."))
    if out:
        print(f"Wrote {out / 'report.html'}, with summary.md beside it")
    raise typer.Exit(found.exit_status if before.verdict == "error" else max(each.exit_status for _, each in later))


@app.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from ...scenarios import scenario_schema

    print(json.dumps(scenario_schema(), indent=1))


@app.command()
def constants(
    section: Annotated[
        str | None, typer.Argument(metavar="[SECTION]", help="Such as driver, heart or eyes.camera; all unless given.")
    ] = None,
    world: shell.OneWorld = None,
) -> None:
    """Print the generator's traits and constants.

    Each comes with its meaning, its unit, and whether it is measured, published or assumed. The section `driver` can be
    pasted into a scenario, and any other into a world file.
    """
    from ...scenarios import load_world
    from ...scenarios.world.listing import listing

    print(listing(load_world(world or "central"), section))


@app.command()
def header() -> None:
    """Print drowsebench.h, for a detector in a C library."""
    print((Path(__file__).parents[1] / "subjects" / "compiled" / "drowsebench.h").read_text(encoding="utf-8"), end="")


@contextmanager
def _earlier_reports(out: Path) -> Iterator[None]:
    """A run that stops leaves earlier reports whole, and they must not pass for its own."""
    try:
        yield
    except Exception as error:
        if (out / "report.html").exists() or (out / "results.json").exists():
            error.add_note(f"The reports in {out} are those of an earlier run.")
        raise
