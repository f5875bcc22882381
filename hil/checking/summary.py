"""What went over each line in the check, and what a pass leaves open."""

from ..canbus import slcan
from ..session.timing import moment_s
from ..units.cables import Can
from ..units.decoders import StatusFrameDecoder
from ..units.status import LinkStatus
from .findings import LineFindings
from .piece import LEAST_REPORTS, Piece
from .words import in_hex, quoted, readable_lines


def line_findings(piece: Piece) -> tuple[LineFindings, ...]:
    cables = piece.unit.own_cables
    return tuple(
        LineFindings(
            name=name,
            address=link.address,
            sent=_traffic(link.sent_bytes, link.first_sent, isinstance(cables.get(name), Can)),
            heard=_traffic(link.heard_bytes, link.first_heard, isinstance(cables.get(name), Can)),
            understood=_understood(piece, name, link),
        )
        for name, link in piece.last.links.items()
    )


def unverified(piece: Piece) -> tuple[str, ...]:
    """Each begins with "that"."""
    unit, heard = piece.unit, piece.last.heard
    open_points = []
    if unit.clock == "realtime" and (piece.answered_s is None or piece.answered_s < piece.last.time_s / 2):
        open_points.append("that it stays alive: it did not keep answering. Have it repeat its state")
    if not heard["scores"]:
        unseen = [cable.name for cable in unit.cables if cable.name not in piece.read_at_s]
        reads = f"reads {' and '.join(unseen)}, or " if unseen else ""
        why = "it may still be learning. --play 6min waits longer" if _can_score(piece) else "[alarm] describes none"
        open_points.append(f"that it {reads}decodes the frames: it gave no score; {why}")
    else:
        open_points.append("that its scores follow from the frames: `run --against` shows that")
    if len(piece.reports) < LEAST_REPORTS and (unit.clock == "realtime" or piece.should_report_time):
        open_points.append(f"that it keeps up: it gave {'its time too seldom' if piece.reports else 'no time'}")
    if unheard := [
        key for key in ("on", "off") if key not in heard["states"] and not (key == "off" and unit.alarm.hold)
    ]:
        open_points.append(f"that an alarm is understood when it goes {' or '.join(unheard)}: hil-smoke shows that")
    if _can_name_states(piece) and not heard["named_states"]:
        open_points.append("that a state is understood: the suite ncap shows that")
    if heard["unknown_state"]:
        open_points.append(f"that this names no state: {quoted(heard['unknown_state'])}")
    if heard["not_understood"]:
        open_points.append(f"that this means nothing: {', '.join(map(quoted, heard['not_understood']))}")
    if piece.worst_lateness_s > (unit.max_lateness or moment_s(unit.time_scale)):
        open_points.append(f"that this machine can keep time: it was {1000 * piece.worst_lateness_s:.0f} ms late")
    return tuple(open_points)


def _can_score(piece: Piece) -> bool:
    alarm = piece.unit.alarm
    return bool(alarm.score or alarm.profile or alarm.decoder or (alarm.signals and alarm.signals.score))


def _can_name_states(piece: Piece) -> bool:
    alarm = piece.unit.alarm
    in_frames = isinstance(piece.decoder, StatusFrameDecoder) and piece.decoder.profile.state
    return bool(alarm.describes_states or in_frames or (alarm.signals and alarm.signals.state))


def _traffic(size: int, first: bytes, is_can: bool) -> str:
    if not size:
        return "nothing"
    if is_can and (frames := slcan.Reader().feed(first)):
        return f"{size:,} bytes: frames {', '.join(sorted({f'0x{frame.identifier:X}' for frame in frames}))}"
    lines = readable_lines(first)
    if sum(map(len, lines)) < len(first) / 2:
        return f"{size:,} bytes: {in_hex(first)}"
    return f"{size:,} bytes: {', '.join(map(quoted, lines[:3]))}{' ...' if len(lines) > 3 else ''}"


def _understood(piece: Piece, name: str, link: LinkStatus) -> str:
    parts = []
    if name in piece.read_at_s:
        parts.append("the unit does not read" if name in piece.unread_lines else "the unit reads")
    elif link.sent_bytes and name != "alarm":
        parts.append("this kind of port cannot tell whether the unit reads")
    if name == piece.last.alarm_link:
        parts.append(_answers(piece))
    return "; ".join(parts) or "nothing"


def _answers(piece: Piece) -> str:
    status, heard = piece.last, piece.last.heard
    if not status.ready:
        return "nothing"
    parts = ["ready"]
    if piece.unit.clock == "lockstep" and not piece.failure:
        parts.append("each step acknowledged")
    parts.append(f"answers: {heard['answers']}")
    parts += [f"alarm {state}" for state in heard["states"]]
    parts += [f"state {state}" for state in heard["named_states"]]
    if heard["scores"] or heard["blank_scores"]:
        parts.append(f"scores: {heard['scores']}" if heard["scores"] else "no score yet")
    if heard["unavailable"]:
        parts.append(heard["unavailable"])
    if piece.reports:
        parts.append("time {1:g} s at {0:.1f} s".format(*piece.reports[-1]))
    return ", ".join(parts)
