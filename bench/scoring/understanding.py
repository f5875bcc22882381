"""Whether a unit was understood, judged over all drives of a run.

One drive cannot tell, as a sound unit may have nothing to say in it.
"""

from collections.abc import Sequence
from typing import Literal

from .results import Check, DriveResult, Record

AlarmState = Literal["on", "off"]


class Heard(Record):
    """What the bench made of a unit's messages in one drive. It is kept in the drive's diagnostics."""

    messages: int  # that were understood
    answers: int  # those of them with an alarm state, a score, a time or a sign of life
    states: list[AlarmState]
    not_understood: list[str]  # the first few things
    misspelt: dict[AlarmState, str]  # a line that would have given the state, but for its case and punctuation
    unavailable: str | None  # its words for having no alarm state to give


def misunderstandings(drives: Sequence[DriveResult]) -> list[Check]:
    """A failed check if the alarms that were scored may not be those that the unit meant, and else none."""
    detail = _misunderstanding(drives)
    return [Check(name="the unit was understood", passed=False, detail=detail)] if detail else []


def _misunderstanding(drives: Sequence[DriveResult]) -> str | None:
    heard = [Heard.model_validate(drive.diagnostics["heard"]) for drive in drives if "heard" in drive.diagnostics]
    if not heard:
        return None
    states = {state for each in heard for state in each.states}
    for each in heard:
        for state, line in each.misspelt.items():
            if state not in states:
                return (
                    f"[alarm] {state} never matched, but the unit said {line!r}; the text must match literally, "
                    "in upper or lower case as written. If that line is no alarm state, name it in [alarm] ignore"
                )
    tallies = [drive.tally for drive in drives if drive.tally]
    unavailable = next((each.unavailable for each in heard if each.unavailable), None)
    if unavailable and not states and any(tally.alert_s or tally.episodes for tally in tallies):
        return (
            f"the unit gave no alarm state in any drive, only {unavailable!r}; it may lack a signal that it needs. "
            "If that value means no alarm, give the alarm's signal lost = []"
        )
    if any(each.answers for each in heard):
        return None
    if quotes := list(dict.fromkeys(text for each in heard for text in each.not_understood)):
        return (
            "the unit was never understood: it gave no alarm state, score or time in any drive, but said "
            f"{', '.join(map(repr, quotes[:3]))}; check that [alarm] describes its messages, and the baud rate. "
            "Name lines that mean nothing in [alarm] ignore"
        )
    if not any(each.messages for each in heard) and any(tally.episodes for tally in tallies):
        return (
            "the unit was never heard, not even while the driver was drowsy, so nothing shows that it is alive; "
            "check the alarm's port and wiring, and on CAN the message's identifier"
        )
    return None
