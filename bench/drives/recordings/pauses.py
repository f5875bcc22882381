"""Where a recording pauses: no channel has a signal, so nobody is known to be driving."""

import numpy as np

from ....pipeline import CHANNELS, Signal
from ....pipeline.signals import Flags
from ....synth import Drive
from ...scoring.spans import seconds_in, spans_of

SHORTEST_GAP_S = 120  # a shorter gap is a loss of signal, which a detector has to bear
SHORTEST_FLAT_S = 900  # some recorders fill a pause with zeros, or with the last sample


def paused_seconds(drive: Drive) -> Flags:
    """For each whole second of the drive, whether it lies in a pause.

    States have no say beside other channels, as a logger goes on repeating them.
    """
    count = int(drive.duration_s)
    empty, flat = np.ones(count, bool), np.ones(count, bool)
    measured = [signal for name, signal in drive.signals.items() if not CHANNELS[name].is_state]
    for signal in measured or drive.signals.values():
        is_empty, changes = _by_second(signal, count)
        empty &= is_empty
        flat &= ~changes
    paused = _lasting(empty, SHORTEST_GAP_S)
    # Without any change there is no driving to pause between: that is a dead sensor, and counts as lost signal.
    if not flat.all() and any(is_waveform(name) for name in drive.signals):
        paused |= _lasting(flat, SHORTEST_FLAT_S)
    return paused


def is_waveform(channel: str) -> bool:
    """Whether the channel keeps changing during any drive, and so differs between any two."""
    return not (CHANNELS[channel].is_state or CHANNELS[channel].may_be_constant)


def _by_second(signal: Signal, count: int) -> tuple[Flags, Flags]:
    """For each second: whether it has no sample, and whether the signal changes in it or since the one before."""
    rows = signal.values[: round(count * signal.rate_hz)].reshape(count, -1)
    low, high = np.fmin.reduce(rows, axis=1), np.fmax.reduce(rows, axis=1)
    ripple = 1e-9 * np.fmax.reduce(np.abs(high))  # what a filter leaves on a constant
    return np.isnan(high), (high - low > ripple) | (np.abs(np.diff(high, prepend=np.nan)) > ripple)


def _lasting(seconds: Flags, least_s: float) -> Flags:
    spans = spans_of(seconds)
    return seconds_in(spans[spans[:, 1] - spans[:, 0] >= least_s], len(seconds))
