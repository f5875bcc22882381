"""From how the piece went to the likeliest cause. Each function looks for one kind, and the first that finds wins."""

from ..canbus import slcan
from . import crossings, hearing
from .findings import Trouble
from .piece import LEAST_REPORTS, QUIET_WALL_S, Piece
from .ports import knock, port_trouble
from .words import likeliest, quoted

_PACE_SHARE, _PACE_WALL_S = 0.1, 0.6  # by which a unit's time may stray; the latter covers how often it is looked at
_SENSOR_WIRE = "the wire from the adapter's TX to the board's RX, its baud rate, and the device's profile"


def likely_cause(piece: Piece) -> Trouble | None:
    status = piece.last
    if piece.failure:
        if status.exit_status is not None:
            return Trouble("the unit has stopped" if status.ready else "the unit does not start", piece.failure)
        if status.stage == "opening":
            return port_trouble(piece.unit, piece.folder) or Trouble("the unit does not start", piece.failure)
        if status.stage == "resetting":
            return Trouble("the unit does not start", piece.failure, "Check the unit file's reset.")
        if not status.ready:
            return _not_ready(piece, piece.failure)
        if status.stage == "starting":
            return _not_started(piece, piece.failure)
    finders = (
        crossings.echoed_frames,
        hearing.misspelt,
        _not_reading,
        hearing.never_understood,
        _wrong_time,
        _broken_off,
        _fell_silent,
        hearing.never_a_time,
    )
    return next(filter(None, (find(piece) for find in finders)), None)


def _not_ready(piece: Piece, failure: str) -> Trouble:
    unit, links = piece.unit, piece.last.links
    answers = links[piece.last.alarm_link or "alarm"]
    said = answers.first_heard.replace(answers.first_sent, b"")  # a console may echo the reset message
    if unit.alarm.signals:  # commands to the adapter are none of the unit's words
        said = b"".join(frame.text for frame in slcan.Reader().feed(answers.first_heard))
    if trouble := crossings.swapped(piece, {name: link.first_heard for name, link in links.items()}):
        return trouble
    knocked = knock(unit, piece.folder)
    if trouble := crossings.swapped(piece, knocked):
        return trouble
    if said.strip(b"\r\n"):
        return hearing.instead_of_ready(piece, said)
    if unit.command:
        return Trouble("the unit does not start", failure, "Run its command by hand, and see that it flushes.")
    return crossings.echoed_knock(knocked) or crossings.silence(piece, failure)


def _not_started(piece: Piece, failure: str) -> Trouble:
    """It said that it was ready, but gave no version, did not connect or sent no start command."""
    if piece.unit.version and not piece.last.version:
        lines = piece.last.banner.splitlines() or [""]
        numbered = [line for line in lines if any(map(str.isdigit, line))]
        heard = quoted(likeliest(numbered or lines, piece.unit.version))
        evidence = f"heard     {heard}\nexpected  version = {piece.unit.version!r}"
        return Trouble("other words", evidence, "The version must come no later than the ready line.")
    return Trouble("the unit does not read", failure, "Check both wires of that device, and their baud rate.")


def _not_reading(piece: Piece) -> Trouble | None:
    if not piece.unread_lines:
        return None
    name = piece.unread_lines[0]
    return Trouble(
        "the unit does not read",
        f"the bytes that are sent on {name} ({piece.last.links[name].address}) pile up unread",
        "It has hung, reads another port, or is too slow for this time scale.",
    )


def _wrong_time(piece: Piece) -> Trouble | None:
    """Its time must advance as the drive's does. A constant delay is the unit's own affair."""
    if not piece.reports:
        return None
    unit, now_s = piece.unit, piece.last.time_s
    (first_at_s, first_s), (last_at_s, last_s) = piece.reports[0], piece.reports[-1]
    in_real_time = unit.clock == "realtime"
    still_s = (piece.answered_s or 0) - last_at_s
    if still_s > ((QUIET_WALL_S - 1) * unit.time_scale if in_real_time else now_s / 2) and not piece.may_be_quiet:
        evidence = f"its time stood still at {last_s:g} s, while the drive went on to {now_s:.0f} s"
        return Trouble("the unit's time", evidence, f"It probably decodes no frame: check {_SENSOR_WIRE}.")
    slack_s = (_PACE_WALL_S + piece.worst_lateness_s) * unit.time_scale if in_real_time else now_s / 3
    passed_s, advance_s = last_at_s - first_at_s, last_s - first_s
    is_ahead = last_s > 2 * (last_at_s + slack_s)
    is_off_pace = abs(advance_s - passed_s) > _PACE_SHARE * passed_s + slack_s
    if is_ahead or (is_off_pace and len(piece.reports) >= LEAST_REPORTS):
        return Trouble(
            "the unit's time",
            f"its time went from {first_s:g} to {last_s:g}, and the drive from {first_at_s:.1f} to {last_at_s:.1f} s",
            f"It must count seconds of the drive, at time_scale = {unit.time_scale:g}. "
            "If it does, it loses frames or cannot keep up.",
        )
    return None


def _broken_off(piece: Piece) -> Trouble | None:
    if not piece.failure:
        return None
    never_answered = piece.answered_s is None and not piece.unit.command
    advice = f"If it waits for frames, check {_SENSOR_WIRE}." if never_answered else ""
    return Trouble("the unit has stopped", piece.failure, advice)


def _fell_silent(piece: Piece) -> Trouble | None:
    """A run would wait longer, or not notice at all."""
    quiet_from_s, now_s = piece.answered_s or 0, piece.last.time_s
    if piece.unit.clock == "lockstep" or piece.may_be_quiet or not piece.should_keep_speaking:
        return None
    if now_s - quiet_from_s < (QUIET_WALL_S - 1) * piece.unit.time_scale:
        return None
    return Trouble(
        "the unit has stopped",
        f"it got ready, but gave no answer from {quiet_from_s:.0f} s to {now_s:.0f} s of the drive",
        f"If it waits for frames, check {_SENSOR_WIRE}. If it may be quiet for so long, give [alarm] silence.",
    )
