"""The commands that read what went over the wires in a drive."""

import math
from pathlib import Path
from typing import Annotated

import typer

from .data import note
from .shell import app, time_option

CaptureFolder = Annotated[
    Path, typer.Argument(metavar="CAPTURE", help="A drive's folder, such as out/captures/night/driver-3.")
]


@app.command("show-capture")
def show_capture(
    folder: CaptureFolder,
    link: Annotated[str | None, typer.Option(metavar="NAME", help="Only this one, such as body or alarm.")] = None,
    span: Annotated[str, typer.Option(metavar="FROM:TO", help="Only this part of the drive: 340s:343s.")] = ":",
    width: Annotated[int, typer.Option(metavar="N", min=1, max=1024, help="Bytes in a row; best a frame's.")] = 16,
    blf: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write all CAN frames to a new file instead.")
    ] = None,
) -> None:
    """Print the bytes that went over the wires in a drive.

    Each row has its time in the drive, and > for bytes to the unit or < for bytes from it.
    """
    from ...hil.captures import read_capture
    from ...hil.captures.blf import write_blf
    from ...hil.captures.listing import listing
    from ...scenarios import InputError
    from ..outputs import claim, staged

    first, colon, last = span.partition(":")
    start_s = time_option("--span", first) if first else 0.0
    end_s = time_option("--span", last) if last else math.inf
    capture = read_capture(folder)
    if not colon or start_s > min(end_s, capture.end_s):
        raise InputError(f"--span: got {span!r}; allowed: FROM:TO within the capture's {capture.end_s:g} s")
    if blf:
        claim(blf)
        with staged(blf) as draft:
            write_blf(capture, draft)
        print(f"Wrote {blf}")
    else:
        for line in listing(capture, link, start_s, end_s, width):
            print(line)
    if capture.shortfall:
        note(capture.shortfall)


@app.command("play-capture")
def play_capture(
    folder: CaptureFolder,
    unit: Annotated[str, typer.Option(metavar="FILE", help="The unit file. The clock is that of the capture.")],
    board: Annotated[str | None, typer.Option(metavar="NAME", help="Of a pool; the first unless given.")] = None,
    timeout: Annotated[str | None, typer.Option(metavar="TIME", help="Longer, for a unit in a debugger.")] = None,
) -> None:
    """Send a unit captured bytes again, and print its console."""
    from ...hil.captures import read_capture
    from ...hil.session.replaying import first_difference, replay
    from ...hil.units.banner import escaped
    from ..subjects.options import SubjectOptions
    from ..subjects.unit import OutsideUnit

    capture = read_capture(folder)
    clock, time_scale, timeout_s = capture.header.clock, capture.header.time_scale, time_option("--timeout", timeout)
    subject = OutsideUnit.of(
        SubjectOptions(unit=unit, board=board, clock=clock, time_scale=time_scale, timeout_s=timeout_s)
    )
    if capture.shortfall:
        note(capture.shortfall)
    again = replay(capture, subject.unit, subject.path.parent, subject.decoder(), lambda line: print(line, flush=True))
    print(f"Played {capture.end_s:g} s of the drive again.")
    if clock == "lockstep" and (difference := first_difference(capture, again)):
        time_s, was, now = difference
        print(f"The unit's answers first differ at {time_s:g} s: '{escaped(was)}' then, and '{escaped(now)}' now.")
    elif clock == "lockstep":
        print("The unit's answers are those of the capture.")
