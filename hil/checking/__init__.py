"""The wiring check: start a unit, play it a few seconds, and name the likely cause of what goes wrong."""

from pathlib import Path

from ..answer import Decoder
from ..units.file import Unit
from .causes import likely_cause
from .findings import Findings, Trouble
from .piece import play_piece
from .summary import line_findings, unverified

__all__ = ["Findings", "Trouble", "check_unit"]


def check_unit(unit: Unit, folder: Path, decoder: Decoder, least_s: float = 0.0) -> Findings:
    """Plays for `least_s` of drive time, or for longer if the unit has yet to show that it works."""
    piece = play_piece(unit, folder, decoder, least_s)
    trouble = likely_cause(piece)
    return Findings(
        board=unit.board_name,
        banner=piece.last.banner if piece.last.ready else "",
        version=piece.last.version,
        played_s=piece.last.time_s,
        lines=line_findings(piece),
        trouble=trouble,
        unverified=() if trouble else unverified(piece),
        is_alive=piece.failure is None and not piece.unread_lines,
    )
