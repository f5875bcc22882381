"""The command that hands a model to the firmware."""

from pathlib import Path
from typing import Annotated

import typer

from . import shell
from .shell import app


@app.command()
def export(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="physio, steering, fusion, or a model file.")],
    out: shell.File = Path("model.h"),
    sources: Annotated[
        bool, typer.Option("--sources", help="Also write the firmware's sources and unit files, beside the header.")
    ] = False,
) -> None:
    """Write a trained model as a C header for the firmware."""
    from ..firmware import export_firmware

    beside = len(export_firmware(model, out, sources)) - 1
    print(f"Wrote {out}" + (f", and {beside} files of the firmware beside it" if beside else ""))
