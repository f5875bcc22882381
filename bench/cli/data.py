"""The commands that write drives and features."""

import sys
from typing import Annotated, Literal

import typer

from .shell import Drivers, File, Folder, Jobs, Overrides, Seed, Targets, app, progress_bar

Split = Annotated[Literal["train", "test"], typer.Option(help="train: drivers that no run draws; test: a run's own.")]


@app.command()
def generate(
    targets: Targets,
    out: Folder,
    drivers: Drivers = None,
    seed: Seed = None,
    split: Split = "train",
    jobs: Jobs = None,
    overrides: Overrides = None,
) -> None:
    """Write drives, a folder each, which `run` reads back."""
    from .. import exports

    with progress_bar("Writing") as progress:
        folders = exports.generate(
            targets,
            out,
            drivers=drivers,
            seed=seed,
            split=split,
            jobs=jobs,
            overrides=overrides or (),
            progress=progress,
        )
    print(f"Wrote {folders[0]}" + (f" and {len(folders) - 1} more" if len(folders) > 1 else ""))


@app.command()
def features(
    targets: Targets,
    sets: Annotated[
        list[str], typer.Option("--set", metavar="SET", help="physio or steering; also KEY=VALUE, as in run.")
    ],
    out: File,
    drivers: Drivers = None,
    seed: Seed = None,
    split: Split = "train",
    jobs: Jobs = None,
) -> None:
    """Write a CSV of features and, where known, the KSS."""
    from .. import exports

    feature_set, overrides = (
        " and ".join(each for each in sets if "=" not in each),
        [each for each in sets if "=" in each],
    )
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
            progress=progress,
        )
    for notice in notices:
        print(f"Note: {notice}", file=sys.stderr)
    print(f"Wrote {out}")
