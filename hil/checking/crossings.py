"""Crossed wires: the unit's answers on another port, or the bench's own bytes coming back."""

from collections.abc import Mapping

from ..units.decoders import StatusFrameDecoder, TextDecoder
from .findings import Trouble
from .piece import Piece
from .ports import knock_message
from .words import quoted

_ECHO_BYTES = 24  # this much of what was sent does not come back by chance


def swapped(piece: Piece, heard: Mapping[str, bytes]) -> Trouble | None:
    links, name = piece.last.links, piece.last.alarm_link or "alarm"
    for other, data in heard.items():
        if other != name and (answer := _answer_in(piece, data)):
            return Trouble(
                "crossed wires",
                f"{answer} came on {other} ({links[other].address}), and not on {name} ({links[name].address})",
                "The two ports are swapped: exchange them in the unit file.",
            )
    return None


def echoed_knock(heard: Mapping[str, bytes]) -> Trouble | None:
    loops = [(sender, hearer) for sender in heard for hearer in heard if knock_message(sender) in heard[hearer]]
    return _echo(*loops[0]) if loops else None


def echoed_frames(piece: Piece) -> Trouble | None:
    links = piece.last.links
    for cable in piece.unit.cables:
        sent = links[cable.name].first_sent[:_ECHO_BYTES]
        for hearer, link in links.items():
            if len(sent) == _ECHO_BYTES and sent in link.first_heard:
                return _echo(cable.name, hearer)
    return None


def silence(piece: Piece, failure: str) -> Trouble:
    """Nothing at all came from a board."""
    unit = piece.unit
    if unit.alarm.signals:
        advice = ["Check CAN high and low, the termination, the bit rate, and the identifier of its message."]
    else:
        advice = ["Only silence came. The board's TX goes to the adapter's RX; check also the ground and the power."]
    if unit.reset in (None, "none"):
        advice.append("It may also have got ready before the bench listened: give the unit file a reset.")
    elif isinstance(unit.reset, bytes) and not unit.alarm.signals:
        advice.append("At a wrong baud rate, too, the board would not know the reset message.")
    return Trouble("crossed wires", failure, " ".join(advice))


def _answer_in(piece: Piece, data: bytes) -> str | None:
    alarm = piece.unit.alarm
    if isinstance(piece.decoder, StatusFrameDecoder):
        return "a status frame" if StatusFrameDecoder(piece.decoder.profile).feed(data) else None
    said = [text for text in (alarm.ready, alarm.on, alarm.off) if text and text.encode() in data]
    return quoted(said[0]) if said and isinstance(piece.decoder, TextDecoder) else None


def _echo(sender: str, hearer: str) -> Trouble:
    where = "on the same port" if sender == hearer else f"on {hearer}"
    return Trouble(
        "crossed wires",
        f"what the bench sent on {sender} came back {where}, as an echo",
        "An adapter's TX is joined to an adapter's RX, or the board's port is in a mode that echoes.",
    )
