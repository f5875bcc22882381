"""The commands that train and study."""

from typing import Annotated

import typer

from .shell import Drivers, File, Jobs, Overrides, Seed, app, progress_bar


@app.command()
def train(
    method: Annotated[str, typer.Argument(help="physio or steering.")],
    out: File,
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[TARGET...]", help="Unless given, `training`.")
    ] = None,
    drivers: Drivers = None,
    seed: Seed = None,
    jobs: Jobs = None,
    overrides: Overrides = None,
    false_alarms_per_hour: Annotated[float, typer.Option(help="The most that the threshold allows in training.")] = 1.0,
) -> None:
    """Train a detector on drivers that no run draws, and write it as a model file."""
    from ..studies import training

    with progress_bar("Driving") as progress:
        training.train(
            method,
            targets or "training",
            out,
            drivers=drivers,
            seed=seed,
            jobs=jobs,
            overrides=overrides or (),
            false_alarms_per_hour=false_alarms_per_hour,
            progress=progress,
        )
    print(f"Wrote {out}. Score it with: drowsebench run standard --detector {out}")
