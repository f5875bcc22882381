"""The commands that train and study."""

from pathlib import Path
from typing import Annotated

import typer

from . import shell
from .shell import app, progress_bar


@app.command()
def train(
    method: Annotated[str, typer.Argument(help="physio, steering, fusion, or another that `list` names.")],
    out: shell.File,
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[TARGET...]", help="To learn from; `standard` unless given.")
    ] = None,
    drivers: shell.Drivers = None,
    seed: shell.Seed = None,
    personal: Annotated[
        bool, typer.Option("--personal", help="For one driver, from other drives or a --span.")
    ] = False,
    driver: Annotated[int | None, typer.Option(metavar="N", help="Whose personal model; 0 unless given.")] = None,
    false_alarms_per_hour: Annotated[float, typer.Option(metavar="X", help="The most allowed in training.")] = 1.0,
    overrides: shell.Overrides = None,
    scoring: shell.Rules = None,
    columns: shell.Columns = None,
    rate: shell.Rate = None,
    kss: shell.Ratings = None,
    encoding: shell.Encoding = "utf-8-sig",
    span: shell.Span = None,
    jobs: shell.Jobs = None,
) -> None:
    """Train a detector on scenarios or rated recordings, and write it as a model file."""
    from ..studies import training

    with progress_bar("Driving, then fitting") as progress:
        model = training.train(
            method,
            targets or "standard",
            out,
            drivers=drivers,
            seed=seed,
            personal=personal,
            driver=driver,
            false_alarms_per_hour=false_alarms_per_hour,
            overrides=overrides or (),
            scoring=scoring or (),
            reading=shell.reading(columns, rate, kss, encoding, span),
            jobs=jobs,
            progress=progress,
        )
    print(f"Trained on {model.trained_on.hours:g} hours, with {len(model.members[0].features)} features.")
    print(f"Wrote {out}. Score it with: drowsebench run TARGET --detector {out}")
