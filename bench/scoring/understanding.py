"""Whether a unit was understood, judged over all drives of a run.

One drive cannot tell, as a sound unit may have nothing to say in it.
"""

from collections.abc import Sequence
from typing import Literal

from .checks import Check
from .drive_results import DriveResult
from .record import Record

AlarmState = Literal["on", "off"]


class Heard(Record):
    """What the bench made of a unit's messages in one drive. It is kept in the drive's diagnostics."""

    messages: int  # that were understood
    answers: int  # those of them with an alarm state, a score, a time or a sign of life
    scores: int
    blank_scores: int  # NaN, in place of a score
    states: list[AlarmState]
    not_understood: list[str]  # the first few things
    misspelt: dict[AlarmState, str]  # a line that would have given the state, but for its case and punctuation
    unavailable: str | None  # its words for having no alarm state to give


def misunderstandings(drives: Sequence[DriveResult]) -> list[Check]:
    """A failed check if the alarms that were scored may not be those that the unit meant, and else none."""
    wired = [drive for drive in drives if "heard" in drive.diagnostics]
    if detail := _misunderstanding(wired):
        return [Check(name="the unit was understood", passed=False, detail=detail)]
    boards = dict.fromkeys(drive.board for drive in wired if drive.board)  # the sound ones must not hide a deaf one
    details = {board: _misunderstanding([drive for drive in wired if drive.board == board]) for board in boards}
    return [
        Check(name=f"board {board} was understood", passed=False, detail=f"on board {board}, {detail}")
        for board, detail in details.items()
        if detail
    ]


def _misunderstanding(wired: Sequence[DriveResult]) -> str | None:
    heard = [Heard.model_validate(drive.diagnostics["heard"]) for drive in wired]
    detail = _misspelt(heard) or _never_understood(heard)
    if not detail and any(map(_had_to_decide, wired)):
        detail = _never_decided(heard)
    if not detail and any(drive.tally and drive.tally.episodes for drive in wired):
        detail = _never_heard(heard)
    return detail


def _had_to_decide(drive: DriveResult) -> bool:
    """Whether the drive had time that is scored, and mostly had its signals."""
    is_scored = drive.tally is not None and bool(drive.tally.alert_s or drive.tally.episodes)
    return is_scored and (drive.metrics["signal_lost_share"] or 0) < 0.5


def _misspelt(heard: Sequence[Heard]) -> str | None:
    states = {state for each in heard for state in each.states}
    for each in heard:
        for state, line in each.misspelt.items():
            if state not in states:
                return (
                    f"[alarm] {state} never matched, but the unit said {line!r}; the text must match literally, "
                    "in upper or lower case as written. If that line is no alarm state, name it in [alarm] ignore"
                )
    return None


def _never_understood(heard: Sequence[Heard]) -> str | None:
    quotes = list(dict.fromkeys(text for each in heard for text in each.not_understood))
    if not quotes or any(each.answers for each in heard):
        return None
    return (
        "the unit was never understood: it gave no alarm state, score or time in any drive, but said "
        f"{', '.join(map(repr, quotes[:3]))}; check that [alarm] describes its messages, and the baud rate. "
        "Name lines that mean nothing in [alarm] ignore"
    )


def _never_decided(heard: Sequence[Heard]) -> str | None:
    states = {state for each in heard for state in each.states}
    unavailable = next((each.unavailable for each in heard if each.unavailable), None)
    if unavailable and not states:
        return (
            f"the unit gave no alarm state in any drive, only {unavailable!r}; it may lack a signal that it needs. "
            "If that value means no alarm, give the alarm's signal lost = []"
        )
    if any(each.blank_scores for each in heard) and not any(each.scores for each in heard) and "on" not in states:
        return (
            "the unit never warned, and its score was 'nan' throughout, so it probably decodes no frame; check the "
            "device's profile, the baud rate and the wiring. If it has no score to give, take score out of [alarm]"
        )
    return None


def _never_heard(heard: Sequence[Heard]) -> str | None:
    if any(each.messages for each in heard):
        return None
    return (
        "the unit was never heard, not even while the driver was drowsy, so nothing shows that it is alive; "
        "check the alarm's port and wiring, and on CAN the message's identifier"
    )
