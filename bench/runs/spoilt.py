"""A drive that was played to its end, and still counts as broken."""

from typing import Any

from ..scoring.outcome import Outcome
from ..workers import Broken


def spoilt(outcome: Outcome, cause: str, trace: str = "") -> Broken:
    """It keeps what ran it, and its own alarms."""
    said = outcome.diagnostics
    details: dict[str, Any] = {name: said[name] for name in ("banner", "version", "capture") if name in said}
    details |= {"broke_at_s": outcome.duration_s, "alarms_until_then": outcome.alarms.tolist()}
    return Broken(cause, trace, board=said.get("board"), details=details)


def without_its_fault_free_play(outcome: Outcome, play: Broken) -> Broken:
    where = f", on board {play.board}" if play.board else ""
    return spoilt(outcome, f"in the play without faults: {play.cause}{where}", play.trace)
