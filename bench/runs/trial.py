"""One drive through one subject. This is all that a worker does in a run."""

from dataclasses import replace
from functools import partial

from ...pipeline.signals import Floats
from ...scenarios import InputError, Scoring
from ...synth import Drive
from ..drives.targets import Source
from ..drives.unseen import check_unseen
from ..scoring.outcome import Outcome
from ..scoring.truth import slow_spans
from ..subjects import Profile, Subject
from ..subjects.footprint import Footprint
from ..workers import Broken
from .isolation import Examined, isolated
from .observing import main_channels, observe

Trial = tuple[Outcome | Broken, Footprint]


def trial(examined: Examined, rules: Scoring, source: Source) -> Trial:
    """A drive with faults is played a second time without them."""
    subject, profile, label = examined.subject, examined.profile, f"{source.name} {source.driver}"
    drive = source.load(profile.channels)
    _require_channels(drive, profile)
    drive = replace(drive, notices=(*drive.notices, *check_unseen(source, drive, profile.trained_on)))
    slow = None if drive.kss is None else slow_spans(drive, rules)
    outcome, footprint = isolated(examined, partial(_play, subject, profile, rules, drive, slow), label)
    if isinstance(outcome, Broken) or not drive.faults:
        return outcome, footprint
    alarms, more = isolated(examined, partial(_alarms, subject, replace(drive, faults=())), label)
    return alarms if isinstance(alarms, Broken) else replace(outcome, alarms_without_faults=alarms), footprint | more


def _require_channels(drive: Drive, profile: Profile) -> None:
    channels = main_channels(profile)
    missing = {name for name in profile.channels if name not in drive.signals}
    if missing >= set(channels) or missing - set(profile.optional_channels):
        wants = "one of" if set(channels) <= set(profile.optional_channels) else "the channels"
        raise InputError(
            f"{drive.name}: the detector needs {wants} {', '.join(channels)}; "
            f"the recording has {', '.join(drive.signals)}"
        )


def _alarms(subject: Subject, drive: Drive) -> Floats:
    response, _ = subject.respond(drive)
    return response.alarms(drive.duration_s)


def _play(subject: Subject, profile: Profile, rules: Scoring, drive: Drive, slow: Floats | None) -> Outcome:
    return observe(drive, *subject.respond(drive), profile, rules, slow)
