"""The commands that fit and show recordings."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from . import shell
from .data import note
from .shell import app, progress_bar, time_option


@app.command()
def calibrate(
    recordings: Annotated[list[str], typer.Argument(metavar="RECORDING...", help="Of the people to fit.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The population to write; unless given, population.toml.")
    ] = None,
    scenario: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one participant as a scenario instead, and a plot.")
    ] = None,
    track: Annotated[
        Literal["ring-highway", "bus-track", "motorway", "country-road"] | None,
        typer.Option(help="The most like the road."),
    ] = None,
    vehicle: Annotated[Literal["car", "bus", "lorry"] | None, typer.Option(help="The one that was driven.")] = None,
    placement: Annotated[Literal["finger", "wrist"], typer.Option(help="Of the PPG and EDA sensors.")] = "finger",
    world: shell.OneWorld = None,
    columns: shell.Columns = None,
    rate: shell.Rate = None,
    kss: shell.Ratings = None,
    encoding: shell.Encoding = "utf-8-sig",
    span: shell.Span = None,
    clocks: shell.Clocks = None,
    dbc: shell.Dbc = None,
    index: shell.Index = None,
    jobs: shell.Jobs = None,
) -> None:
    """Fit synthetic drivers, or one participant, to recordings."""
    from ...scenarios import InputError
    from ..reports.study import print_study
    from ..studies import calibration

    if out and scenario:
        raise InputError("--out writes a population and --scenario one participant; give one of them")
    with progress_bar("Fitting") as progress:
        done = calibration.calibrate(
            recordings,
            scenario or out or "population.toml",
            participant=scenario is not None,
            track=track,
            vehicle=vehicle,
            placement=placement,
            world=world,
            reading=shell.reading(columns, rate, kss, encoding, span, clocks, dbc),
            index=index,
            jobs=jobs,
            progress=progress,
        )
    for notice in done.notices:
        note(notice)
    print_study(done.page, shell.console())
    print(f"\nWrote {', '.join(map(str, done.files))}")


@app.command()
def view(
    context: typer.Context,
    target: Annotated[str, typer.Argument(metavar="TARGET", help="A scenario, a recording, or the folder of a run.")],
    detector: Annotated[str | None, typer.Option(metavar="D", help="Whose score and alarm to show, as in run.")] = None,
    driver: Annotated[int | None, typer.Option(metavar="N", help="Of a scenario, driver 0 unless given.")] = None,
    seed: shell.Seed = None,
    only: Annotated[
        str | None, typer.Option(metavar="SCENARIO", help="The one to show of a suite, folder or run.")
    ] = None,
    at: Annotated[str, typer.Option(metavar="TIME", help="Where to start.")] = "0s",
    screenshot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write that moment as a PNG, and open no window.")
    ] = None,
    params: Annotated[
        list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="For the detector's constructor.")
    ] = None,
    overrides: shell.Overrides = None,
    world: shell.OneWorld = None,
    faults: Annotated[Path | None, typer.Option(metavar="FILE", help="[[faults]] to lay over the drive.")] = None,
    scoring: shell.Rules = None,
    columns: shell.Columns = None,
    rate: shell.Rate = None,
    kss: shell.Ratings = None,
    encoding: shell.Encoding = "utf-8-sig",
    span: shell.Span = None,
    clocks: shell.Clocks = None,
    dbc: shell.Dbc = None,
) -> None:
    """Watch a drive and a detector's alarms in a window.

    It shows the road, the wheel, the signals and the true sleepiness.
    """
    from .. import viewer

    at_s = time_option("--at", at)
    viewer.view(target, detector, at_s=at_s, screenshot=screenshot, announce=note, **shell.spec_options(context))
    if screenshot:
        print(f"Wrote {screenshot}")
