"""Bytes came on the alarm's link, and did not mean what the unit file describes: other words, or mere noise."""

from ..canbus import slcan
from ..canbus.decoder import CanDecoder
from ..units.cables import AlarmCable
from ..units.decoders import StatusFrameDecoder, TextDecoder
from .findings import Trouble
from .piece import Piece
from .words import in_hex, likeliest, near_miss, quoted, readable_lines

_LITERALLY = "The text must match literally, in upper or lower case as written."
_CHATTER_LINES, _NOISE_BYTES = 3, 8  # less may be a remark of a unit that is still learning, or a device's command


def instead_of_ready(piece: Piece, data: bytes) -> Trouble:
    alarm = piece.unit.alarm
    if isinstance(piece.decoder, CanDecoder):
        return _other_frames(piece.decoder, data)
    if not (isinstance(piece.decoder, TextDecoder) and (lines := readable_lines(data))):
        return _no_messages(piece, data, alarm.ready)
    line = likeliest(lines, alarm.ready)
    if alarm.ready in line:
        return Trouble("other words", f"heard {quoted(line)}, but it did not count", _why_not_counted(alarm))
    answers = any(alarm.on in each or alarm.off in each for each in lines)
    advice = "It answers, so either ready has other words, or the reset does not reach it." if answers else _LITERALLY
    return Trouble("other words", _beside(line, alarm, "ready"), advice)


def misspelt(piece: Piece) -> Trouble | None:
    """A line would have matched, but for its case and punctuation."""
    alarm, heard = piece.unit.alarm, piece.last.heard
    misses = {key: line for key, line in heard["misspelt"].items() if key not in heard["states"]}
    lines = _lines_after_ready(piece)
    if alarm.score and not (heard["scores"] or heard["blank_scores"]):
        misses["score"] = near_miss(lines, alarm.score)
    if alarm.time and not piece.reports:
        misses["time"] = near_miss(lines, alarm.time)
    found = [_beside(line, alarm, key) for key, line in misses.items() if line]
    return Trouble("other words", "\n".join(found), _LITERALLY) if found else None


def never_understood(piece: Piece) -> Trouble | None:
    """It went on speaking after it was ready, and none of that was an answer."""
    alarm, data = piece.unit.alarm, _said_after_ready(piece)
    if piece.answered_s is not None:
        return None
    if isinstance(piece.decoder, CanDecoder):
        keeps_sending = len(slcan.Reader().feed(data)) > _CHATTER_LINES
        return _other_frames(piece.decoder, data) if piece.should_keep_speaking and keeps_sending else None
    quotes = piece.last.heard["not_understood"]
    if not isinstance(piece.decoder, TextDecoder):
        return _no_messages(piece, data, alarm.off) if quotes else None
    if len(data.strip()) >= _NOISE_BYTES and not readable_lines(data):
        return _no_messages(piece, data, alarm.off)
    if quotes and (piece.should_keep_speaking or len(_lines_after_ready(piece)) >= _CHATTER_LINES):
        evidence = _beside(likeliest(quotes, alarm.off), alarm, "on", "off", "score", "time", "alive")
        return Trouble("other words", evidence, f"{_LITERALLY} Name lines that mean nothing in [alarm] ignore.")
    return None


def never_a_time(piece: Piece) -> Trouble | None:
    alarm = piece.unit.alarm
    if not alarm.time or piece.reports or piece.answered_s is None or piece.may_be_quiet:
        return None
    line = likeliest(_lines_after_ready(piece) or [""], alarm.time)
    return Trouble("other words", _beside(line, alarm, "time"), "No line had a time. Mend that text, or take it out.")


def _beside(line: str, alarm: AlarmCable, *keys: str) -> str:
    expected = ", ".join(f"{key} = {getattr(alarm, key)!r}" for key in keys if getattr(alarm, key))
    return f"heard     {quoted(line)}\nexpected  {expected}"


def _other_frames(decoder: CanDecoder, data: bytes) -> Trouble:
    if missing := decoder.diagnose(data):
        return Trouble("other words", missing, "Check the DBC file, and that the unit is on this bus.")
    heard = "\n".join(f"heard     {line}" for line in list(dict.fromkeys(decoder.describe(data)))[:3])
    return Trouble("other words", heard, "These are not the values that [alarm.signals] names.")


def _no_messages(piece: Piece, data: bytes, text: str) -> Trouble:
    alarm, decoder, lines = piece.unit.alarm, piece.decoder, readable_lines(data)
    sync = decoder.profile.frame.sync if isinstance(decoder, StatusFrameDecoder) else b""
    if lines or alarm.port == "stdout" or (sync and data.count(sync) > 1):
        expected = f"the frames of {alarm.profile or alarm.decoder}" if alarm.profile or alarm.decoder else repr(text)
        evidence = f"heard     {quoted(lines[0]) if lines else in_hex(data)}\nexpected  {expected}"
        return Trouble("other words", evidence, "Check the layout of its messages, their checksum and their flags.")
    cable = piece.unit.own_cables.get(alarm.port, alarm)
    return Trouble(
        "the baud rate",
        f"heard only noise on {piece.last.alarm_link}: {in_hex(data)}",
        f"The bench listens at {cable.baud} baud, with parity {cable.parity}; give it the board's. "
        "If those are right, the unit sends frames that [alarm] does not describe.",
    )


def _why_not_counted(alarm: AlarmCable) -> str:
    too_soon = "within [alarm] boot" if alarm.boot else "before the reset"
    return f"The line must end in a line feed or a carriage return, and must not come {too_soon}."


def _said_after_ready(piece: Piece) -> bytes:
    data = piece.last.links[piece.last.alarm_link or "alarm"].first_heard
    if isinstance(piece.decoder, TextDecoder) and (ready := piece.unit.alarm.ready.encode()):
        return data.partition(ready)[2].replace(b"\r", b"\n").partition(b"\n")[2]
    return data


def _lines_after_ready(piece: Piece) -> list[str]:
    """Without the last, which may be cut short, acknowledgements, and those that are to be ignored."""
    lines = readable_lines(_said_after_ready(piece).rpartition(b"\n")[0] + b"\n")
    return [line for line in lines if not any(text in line for text in ("ACK ", *piece.unit.alarm.ignore))]
