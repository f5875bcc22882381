"""The commands that write drives and features."""

import sys
from typing import Annotated, Literal

import typer

from . import shell
from .shell import Drivers, File, Folder, Jobs, Overrides, Seed, Targets, app, progress_bar

SplitOption = Annotated[
    Literal["train", "test"], typer.Option(help="train: drivers that no run draws; test: a run's own.")
]


def note(notice: str) -> None:
    from ..reports.formatting import printable

    print(f"Note: {printable(notice)}", file=sys.stderr)


@app.command()
def generate(
    targets: Targets,
    out: Folder,
    format: Annotated[
        Literal["csv", "parquet", "edf", "mdf"], typer.Option(help="edf: EDF+; mdf: ASAM MDF 4.")
    ] = "csv",
    drivers: Drivers = None,
    seed: Seed = None,
    split: SplitOption = "train",
    jobs: Jobs = None,
    overrides: Overrides = None,
    world: shell.OneWorld = None,
    columns: shell.Columns = None,
    rate: shell.Rate = None,
    kss: shell.Ratings = None,
    encoding: shell.Encoding = "utf-8-sig",
    span: shell.Span = None,
    clocks: shell.Clocks = None,
    dbc: shell.Dbc = None,
) -> None:
    """Write drives, a folder each, which `run` reads back."""
    from ..drives import exports

    with progress_bar("Writing") as progress:
        folders = exports.generate(
            targets,
            out,
            format=format,
            drivers=drivers,
            seed=seed,
            split=split,
            jobs=jobs,
            overrides=overrides or (),
            world=world,
            reading=shell.reading(columns, rate, kss, encoding, span, clocks, dbc),
            progress=progress,
            announce=note,
        )
    print(f"Wrote {folders[0]}" + (f" and {len(folders) - 1} more" if len(folders) > 1 else ""))


@app.command()
def features(
    targets: Targets,
    sets: Annotated[
        list[str], typer.Option("--set", metavar="SET", help="physio, steering, eyes; also KEY=VALUE, as in run.")
    ],
    out: File,
    drivers: Drivers = None,
    seed: Seed = None,
    split: SplitOption = "train",
    jobs: Jobs = None,
    world: shell.OneWorld = None,
    columns: shell.Columns = None,
    rate: shell.Rate = None,
    kss: shell.Ratings = None,
    encoding: shell.Encoding = "utf-8-sig",
    span: shell.Span = None,
    clocks: shell.Clocks = None,
    dbc: shell.Dbc = None,
) -> None:
    """Write features and the sleepiness as CSV or Parquet."""
    from ..drives import exports

    overrides = [each for each in sets if "=" in each]
    feature_set = " and ".join(each for each in sets if "=" not in each)  # two are then refused, with both names
    with progress_bar("Extracting") as progress:
        notices = exports.features(
            targets,
            feature_set,
            out,
            drivers=drivers,
            seed=seed,
            split=split,
            jobs=jobs,
            overrides=overrides,
            world=world,
            reading=shell.reading(columns, rate, kss, encoding, span, clocks, dbc),
            progress=progress,
        )
    for notice in notices:
        note(notice)
    print(f"Wrote {out}")
