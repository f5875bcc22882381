"""One drive through one subject. This is all that a worker does in a run."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...pipeline.beats import BEATS, beats_stand_in
from ...pipeline.signals import Floats
from ...scenarios import InputError, Scoring
from ...synth import Drive
from ..drives.captures import capture_folder
from ..drives.plays import WITHOUT_FAULTS, SharingDrive
from ..drives.store import DriveStore
from ..drives.targets import Source
from ..drives.unseen import check_unseen
from ..scoring.outcome import Outcome
from ..scoring.truth import slow_spans
from ..subjects import Profile, Subject
from ..subjects.behind_wires import DetectorBehindWires
from ..subjects.footprint import Footprint
from ..subjects.subject import OnWires
from ..workers import Broken
from .isolation import Examined, isolated
from .observing import main_channels, observe
from .spoilt import without_its_fault_free_play

Trial = tuple[Outcome | Broken, Footprint]


def trial(
    examined: Examined, rules: Scoring, source: Source, keep_in: Path | None = None, store: DriveStore | None = None
) -> Trial:
    """A drive with faults is played a second time without them, unless it shares that play with others.

    `keep_in` is the folder of the run's journal.
    """
    profile, label = examined.profile, f"{source.name} {source.driver}"
    drive = store.load(source, profile.channels) if store else source.load(profile.channels)
    if profile.on_beats and beats_stand_in(drive.signals):
        profile = profile.on_beats
    _require_channels(drive, profile)
    drive = replace(drive, notices=(*drive.notices, *_unread_beats(drive, profile)))
    drive = replace(drive, notices=(*drive.notices, *check_unseen(source, drive, profile.trained_on)))
    slow = None if drive.kss is None else slow_spans(drive, rules)
    subject = _for_one_play(examined, keep_in, source.name, source)
    outcome, footprint = isolated(examined, partial(_play, subject, profile, rules, drive, slow), label)
    if isinstance(outcome, Broken) or not drive.faults or isinstance(source, SharingDrive):
        return outcome, footprint
    subject = _for_one_play(examined, keep_in, source.name + WITHOUT_FAULTS, source)
    alarms, more = isolated(examined, partial(_alarms, subject, replace(drive, faults=())), label)
    if isinstance(alarms, Broken):
        own = without_its_fault_free_play(outcome, alarms)
        return replace(own, unit=alarms.unit, bench_was_late=alarms.bench_was_late), footprint | more
    return replace(outcome, alarms_without_faults=alarms), footprint | more


def _for_one_play(examined: Examined, keep_in: Path | None, name: str, source: Source) -> Subject:
    subject = examined.subject
    if examined.preloads and isinstance(subject, DetectorBehindWires):
        subject = replace(subject, preloaded_needs=examined.profile.needs)
    if keep_in is None or not isinstance(subject, OnWires):
        return subject
    folder = keep_in / capture_folder(name, source.driver, source.world_name)
    shutil.rmtree(folder, ignore_errors=True)  # what an earlier try at this drive left
    return subject.keeping_in(folder)


def _require_channels(drive: Drive, profile: Profile) -> None:
    channels = main_channels(profile)
    missing = {name for name in profile.channels if name not in drive.signals}
    if missing >= set(channels) or missing - set(profile.optional_channels):
        wants = "one of" if set(channels) <= set(profile.optional_channels) else "the channels"
        raise InputError(
            f"{drive.name}: the detector needs {wants} {', '.join(channels)}; "
            f"the recording has {', '.join(drive.signals)}" + "".join(f"; {n}" for n in _unread_beats(drive, profile))
        )


def _unread_beats(drive: Drive, profile: Profile) -> list[str]:
    """A notice if the drive has heartbeats, and the subject wants a PPG instead."""
    if BEATS not in drive.signals or BEATS in profile.channels or "ppg" not in profile.channels:
        return []
    if "ppg" in drive.signals:
        return ["took the heart from the PPG; for the heartbeats, give --column ppg="] if profile.on_beats else []
    if profile.trained_on:
        return [
            "the heartbeats go unread: a model takes them in place of a PPG only without wires and --quantise, "
            "and one that an older release made has to be trained again"
        ]
    return [f"the heartbeats go unread: they are no PPG; a detector that runs without wires can ask for {BEATS}"]


def _alarms(subject: Subject, drive: Drive) -> Floats:
    response, _ = subject.respond(drive)
    return response.alarms(drive.duration_s)


def _play(subject: Subject, profile: Profile, rules: Scoring, drive: Drive, slow: Floats | None) -> Outcome:
    return observe(drive, *subject.respond(drive), profile, rules, slow)
