"""Check boards: before a run, and in a run to tell a dead board from a drive that would break any board."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from ....hil.checking import Findings, Trouble, check_unit
from ....hil.units.status import DriveError
from ....pipeline import Signal
from ....scenarios import InputError
from ...drives.targets import Source
from ...workers import Broken, in_fresh_process
from ..unit import OutsideUnit

_RETRY_S = 0.5


def check_each(boards: Sequence[OutsideUnit], least_s: float) -> Iterator[Findings]:
    """One at a time, so that a board which is wired to another's port gets no frames."""
    for board in boards:
        work = partial(_check, board, least_s)
        try:
            findings = in_fresh_process(work) if board.runs_users_code else work()
        except InputError as error:
            if len(boards) == 1:
                raise
            findings = Findings(board=board.unit.board_name, trouble=Trouble("the unit does not start", str(error)))
        if isinstance(findings, Broken):
            raise findings.as_error()
        yield findings


def fails_check(board: OutsideUnit) -> str | None:
    """Why it is dead, or None. It has its timeout to come back, as a board on USB loses its port in a restart."""
    deadline = time.perf_counter() + board.unit.timeout
    while (why := _why_not_alive(board)) and time.perf_counter() < deadline:
        time.sleep(_RETRY_S)
    return why


def fails_known_drive(board: OutsideUnit, source: Source, duration_s: float) -> str | None:
    """Why it breaks the start of a drive that a board has finished, or None. The drive's faults are left out."""
    drive = source.load(board.profile().channels)
    start = {
        name: Signal(signal.values[: round(duration_s * signal.rate_hz)], signal.rate_hz)
        for name, signal in drive.signals.items()
    }
    patient = replace(board, unit=board.unit.model_copy(update={"max_lateness": 3600.0}))
    try:
        patient.respond(replace(drive, signals=start, faults=()))
    except DriveError as error:
        return f"it also breaks a drive that had gone well: {error}"
    return None


def _check(board: OutsideUnit, least_s: float = 0.0) -> Findings:
    board.profile()  # refuses what a run would, such as a device class that is too fast for its line
    with board.watching_users_code():
        return check_unit(board.unit, board.path.parent, board.decoder(), least_s)


def _why_not_alive(board: OutsideUnit) -> str | None:
    try:
        findings = _check(board)
    except InputError as error:  # its adapter or its program has gone
        return str(error)
    return None if findings.is_alive or not findings.trouble else " ".join(findings.trouble.evidence.split())
