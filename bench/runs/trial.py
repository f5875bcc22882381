"""One drive through one subject. This is all that a worker does in a run."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...pipeline.features.table import no_signal
from ...pipeline.signals import CHANNELS, Floats, Signal
from ...scenarios import InputError, Scoring
from ...scenarios.quantities import bounds
from ..drives.targets import Source
from ..drives.unseen import check_unseen
from ..scoring.outcome import EXCERPT_HZ, EXCERPT_S, Outcome
from ..scoring.truth import ground_truth, levels
from ..subjects import Profile, Subject

FLAT_S = 30  # a signal that stays the same for this long counts as lost; speed may well do so


def trial(subject: Subject, profile: Profile, rules: Scoring, source: Source) -> Outcome:
    drive = source.load(profile.channels)
    missing = [name for name in profile.channels if name not in drive.signals]
    if len(missing) == len(profile.channels) or set(missing) - set(profile.optional_channels):
        wants = "one of" if len(profile.optional_channels) == len(profile.channels) else "the channels"
        raise InputError(
            f"{source.name}: the detector needs {wants} {', '.join(profile.channels)}; "
            f"the recording has {', '.join(drive.signals)}"
        )
    notices = [*drive.notices, *check_unseen(source, drive, profile.trained_on)]
    response, received = subject.respond(drive)
    received = {name: received[name] for name in profile.channels if name in received}
    end_s = drive.duration_s
    scores = response.score_at(np.arange(int(end_s), dtype=np.float64))
    alarms, kss = response.alarms(end_s), None if drive.kss is None else levels(drive.kss.values)
    onsets_s = [] if kss is None else [episode.onset_s for episode in ground_truth(kss, end_s, rules).episodes]
    excerpt_s = max(min([*onsets_s, *alarms[:, 0].tolist(), end_s / 2][0] - EXCERPT_S / 2, end_s - EXCERPT_S), 0)
    marks = [(event.kind, event.start_s, event.end_s) for event in drive.truth.events]
    for fault in drive.faults:
        start_s = bounds(fault.at)[0]
        marks.append((f"fault: {fault.kind}", start_s, min(start_s + bounds(fault.duration or end_s)[0], end_s)))
    return Outcome(
        duration_s=end_s,
        alarms=alarms,
        levels=kss,
        scores=None if np.isnan(scores).all() else scores.astype(np.float32),
        lost_share=_lost_share(received),
        alarms_without_faults=subject.respond(replace(drive, faults=()))[0].alarms(end_s) if drive.faults else None,
        reports=drive.reports,
        marks=marks,
        excerpt_s=excerpt_s,
        excerpts=np.array([_excerpt(signal, excerpt_s) for signal in received.values()], np.float32),
        excerpt_channels=list(received),
        missing_channels=missing,
        notices=notices,
        diagnostics=response.diagnostics,
    )


def _excerpt(signal: Signal, start_s: float) -> Floats:
    time_s = start_s + np.arange(EXCERPT_S * EXCERPT_HZ) / EXCERPT_HZ
    return signal.values[np.minimum((time_s * signal.rate_hz).astype(np.int64), len(signal.values) - 1)]


def _lost_share(signals: Mapping[str, Signal]) -> float:
    shares = []
    for name, signal in signals.items():
        lost, size = np.isnan(signal.values), round(FLAT_S * signal.rate_hz)
        if not CHANNELS[name].may_be_constant:
            whole = len(lost) // size * size
            lost[:whole] |= np.repeat(no_signal(signal.values[:whole].reshape(-1, size)), size)
        shares.append(lost.mean())
    return float(np.mean(shares))
