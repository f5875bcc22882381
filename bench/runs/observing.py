"""What scoring and the reports keep of a drive, once the subject has answered."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ...pipeline.features.peaks import RHYTHMS, lost_in_hindsight
from ...pipeline.features.table import no_signal
from ...pipeline.signals import CHANNELS, LEAST_EYE_QUALITY, Flags, Floats, Signal
from ...pipeline.stepping import Response
from ...scenarios import Scoring
from ...scenarios.faults import Fault
from ...synth import Drive
from ...synth.grid import GRID_HZ
from ..reports.faults import fault_in_words
from ..scoring.outcome import Outcome
from ..scoring.spans import spans_of
from ..scoring.states import namings_of
from ..scoring.truth import ground_truth, levels
from ..subjects import Profile
from .excerpts import excerpt_starts_s, excerpts, with_eye_excerpts

FLAT_S = 30  # a signal that stays the same for this long counts as lost


def main_channels(profile: Profile) -> list[str]:
    """Those that tell of the driver. Beside a dead wheel, a live speedometer is no signal."""
    return [name for name in profile.channels if name not in profile.context_channels]


def observe(
    drive: Drive,
    response: Response,
    received: Mapping[str, Signal],
    profile: Profile,
    rules: Scoring,
    slow: Floats | None,
) -> Outcome:
    """`received` has the signals as they reached the subject, and `slow` the spans under the activation speed."""
    received = {name: received[name] for name in profile.channels if name in received}
    end_s, route = drive.duration_s, drive.truth.route
    alarms, scores = response.alarms(end_s), response.score_at(np.arange(int(end_s), dtype=np.float64))
    kss = None if drive.kss is None else levels(drive.kss.values)
    truth = None if kss is None else ground_truth(kss, end_s, rules, slow)
    faults = [(fault.kind, *_span_s(fault, end_s), fault_in_words(fault, received)) for fault in drive.faults]
    excerpts_s = excerpt_starts_s(truth, alarms, [start_s for _, start_s, _, _ in faults], rules, end_s)
    namings = None if response.depth is None else namings_of(response.time_s, response.depth, end_s)
    decided_s, warned = _decisions(response, profile)
    was_warning = np.append(False, warned)[:-1]
    # A state, such as the indicator, says nothing of the driver by itself. It is a signal only to who reads no other.
    main = main_channels(profile)
    measured = [name for name in main if not CHANNELS[name].is_state] or main
    eyes = {name: signal for name, signal in received.items() if CHANNELS[name].group == "camera"}
    others = {name: signal for name, signal in received.items() if name not in eyes}
    outcome = Outcome(
        duration_s=end_s,
        alarms=alarms,
        levels=kss,
        scores=None if np.isnan(scores).all() else scores,
        slow=slow,
        departures_s=drive.truth.departures_s,
        closures_s=drive.truth.closures_s,
        namings=namings if namings is not None and len(namings) else None,
        first_block_s=profile.first_block_s,
        first_decision_s=float(decided_s[0]) if len(decided_s) else None,
        said_all_is_well=bool((~warned & ~was_warning).any()),
        repeated_an_alarm=bool((warned & was_warning).any()),
        no_signal=_without_signal(drive.signals, [name for name in received if name in measured], int(end_s)),
        lost_share=_lost_share(received, measured),
        reports=drive.reports,
        marks=[
            *((event.kind, event.start_s, event.end_s) for event in drive.truth.events),
            *((f"fault: {kind}", start_s, until_s) for kind, start_s, until_s, _ in faults),
        ],
        faults=faults,
        traits=drive.truth.traits,
        road=drive.origin.track if drive.origin else None,
        vehicle=route.vehicle if route else None,
        participant=drive.person if drive.origin is None else None,
        speeds_kmh=_speeds_kmh(drive),
        curvatures_per_m=route.curvature_per_m[::GRID_HZ].astype(np.float32) if route else None,
        excerpts_s=excerpts_s,
        excerpts=excerpts(list(others.values()), excerpts_s),
        excerpt_channels=list(others),
        missing_channels=[name for name in main if name not in drive.signals],
        notices=list(drive.notices),
        diagnostics=response.diagnostics,
    )
    return with_eye_excerpts(outcome, eyes, rules)


def _decisions(response: Response, profile: Profile) -> tuple[Floats, Flags]:
    """The time and alarm state of the answers that show the subject to be ready."""
    if profile.ready_when == "started":
        return np.zeros(1), np.zeros(1, dtype=np.bool_)
    if profile.ready_when == "it scores":
        counted = response.alarm | ~np.isnan(response.score)
        return response.time_s[counted], response.alarm[counted]
    return response.time_s, response.alarm


def _speeds_kmh(drive: Drive) -> NDArray[np.float32] | None:
    """Each second: the true speed, or else the recorded one."""
    speed = Signal(drive.truth.route.speed_mps, GRID_HZ) if drive.truth.route else drive.signals.get("speed")
    return None if speed is None else (speed.values[:: round(speed.rate_hz)] * 3.6).astype(np.float32)


def _span_s(fault: Fault, end_s: float) -> tuple[float, float]:
    """Within a drive that ends then. It is empty if the fault starts later."""
    start_s, until_s = fault.span_s
    return start_s, max(min(until_s, end_s), start_s)


def _lost(channel: str, signals: Mapping[str, Signal]) -> Flags:
    """For each sample, whether it is missing, in a flat block, or not the pulse, breath or face that it should be."""
    signal = signals[channel]
    lost, size = np.isnan(signal.values), round(FLAT_S * signal.rate_hz)
    if channel == "eyelid" and "eye_quality" in signals:
        lost |= signals["eye_quality"].values[: len(lost)] < LEAST_EYE_QUALITY
    if channel == "eyelid" or not CHANNELS[channel].may_be_constant:  # shut eyes are flat, but not for this long
        whole = len(lost) // size * size
        lost[:whole].reshape(-1, size)[no_signal(signal.values[:whole].reshape(-1, size))] = True
    if channel in RHYTHMS:
        rest = ~lost if lost.any() else slice(None)  # a slice spares the copies
        lost[rest] = lost_in_hindsight(signal.values[rest], RHYTHMS[channel])
    return lost


def _lost_share(signals: Mapping[str, Signal], measured: Sequence[str]) -> float:
    """The mean over channels. A state that is lost adds to it, and one that is sound does not thin it."""
    shares = {name: int(np.count_nonzero(_lost(name, signals))) / len(signals[name].values) for name in signals}
    of_measured = [share for name, share in shares.items() if name in measured] or [1.0]
    return float(max(np.mean(of_measured), np.mean(list(shares.values()))))


def _without_signal(signals: Mapping[str, Signal], channels: Sequence[str], seconds: int) -> Floats:
    """The spans of whole seconds in which all of these channels are lost."""
    silent = np.ones(seconds, dtype=np.bool_)
    for name in channels:
        if silent.any():
            rate_hz = round(signals[name].rate_hz)
            silent &= _lost(name, signals)[: seconds * rate_hz].reshape(seconds, rate_hz).all(axis=1)
    return spans_of(silent)
