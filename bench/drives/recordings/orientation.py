"""Which way up a signal is. A clear case of the wrong way is refused, with the --column that settles it."""

from collections.abc import Mapping, Sequence

import numpy as np

from ....pipeline import Signal
from ....pipeline.signals import CHANNELS, Floats
from ....scenarios import InputError
from .flaws import about_channel
from .formats.part import Part, Trace

WINDOW_S = 10
MOST_WINDOWS = 360  # spread over the recording
PULSE_BAND_HZ = (0.5, 8.0)
LEAST_SKEW = 0.1  # noise and sine waves have none, either way up
WRONG_BY_CHANCE = 0.3  # of the windows of a wristband that is the right way up, at the most
CLEAR_CORRELATION = 0.3  # on a steady bend the two correlate by only about 0.5, and elsewhere by 0.9
WALKING_MPS = 3  # slower than this, the vehicle may be reversing


def check_orientation(parts: Sequence[Part], signals: Mapping[str, Signal]) -> None:
    """Refuse a pulse that is upside down, and a wheel that turns against the yaw rate."""
    holders = {name: part for part in parts for name in part.traces}
    if "ppg" in signals:
        with about_channel("ppg"):
            _check_pulse(holders["ppg"], signals["ppg"])
    if "steering" in signals and "yaw_rate" in signals:
        with about_channel("steering", "yaw_rate"):
            _check_turns(holders["steering"], holders["yaw_rate"], signals)


def _check_pulse(part: Part, ppg: Signal) -> None:
    trace = part.traces["ppg"]
    if part.from_known_device or trace.unit.typed_sign or not is_upside_down(ppg):
        return
    raise InputError(
        f"{part.path}: {trace.label}: the pulse looks upside down, with sharp troughs and fast falls. "
        f"Turn it over with {_option('ppg', trace, '-')}, or keep it as it is with {_option('ppg', trace, '+')}"
    )


def is_upside_down(ppg: Signal) -> bool:
    """A pulse has sharp peaks and rises faster than it falls. So its waveform and its slope are both skewed upwards."""
    from scipy.signal import butter, sosfiltfilt
    from scipy.special import bdtrc

    windows = _varying_windows(ppg.values, ppg.rate_hz)
    if not len(windows):
        return False
    pulses = sosfiltfilt(butter(2, PULSE_BAND_HZ, "bandpass", fs=ppg.rate_hz, output="sos"), windows)
    wrong = np.count_nonzero((_skew(pulses) < -LEAST_SKEW) & (_skew(np.diff(pulses)) < -LEAST_SKEW))
    chance_of_so_many = bdtrc(wrong - 1, len(windows), WRONG_BY_CHANCE)
    return bool(wrong > len(windows) / 2 and chance_of_so_many < 0.01)


def _check_turns(wheel_part: Part, yaw_part: Part, signals: Mapping[str, Signal]) -> None:
    wheel, yaw = wheel_part.traces["steering"], yaw_part.traces["yaw_rate"]
    signs = (wheel.unit.typed_sign, yaw.unit.typed_sign)
    if "+" in signs or all(signs) or not _turn_against_each_other(signals):
        return
    if "-" in signs:
        flipped, other, trace = ("steering", "yaw_rate", yaw) if signs[0] else ("yaw_rate", "steering", wheel)
        advice = (
            f"--column turns only {flipped} over. Turn {other} over too with {_option(other, trace, '-')}, "
            f"or keep it as it is with {_option(other, trace, '+')}"
        )
    else:
        advice = (
            f"Turn over the one in which right is positive, with {_option('steering', wheel, '-')} or "
            f"{_option('yaw_rate', yaw, '-')}, or keep both as they are with {_option('steering', wheel, '+')}"
        )
    raise InputError(
        f"{wheel_part.path}: {wheel.label} turns left when {yaw.label} turns right; left is positive in both. {advice}"
    )


def _turn_against_each_other(signals: Mapping[str, Signal]) -> bool:
    """Judged on the mean of each second in which the vehicle moves forwards, so a sensor's lag does not matter."""
    wheel, yaw = _each_second(signals["steering"]), _each_second(signals["yaw_rate"])
    usable = np.isfinite(wheel + yaw)
    if "speed" in signals:
        usable &= ~(_each_second(signals["speed"]) < WALKING_MPS)
    wheel, yaw = wheel[usable], yaw[usable]
    if len(wheel) < WINDOW_S or not (np.ptp(wheel) and np.ptp(yaw)):
        return False
    by_chance = 3 / len(wheel) ** 0.5
    return bool(np.corrcoef(wheel, yaw)[0, 1] < -max(CLEAR_CORRELATION, by_chance))


def _option(channel: str, trace: Trace, sign: str) -> str:
    unit = trace.unit.spelling or CHANNELS[channel].unit or "1"
    return f'--column "{channel}={trace.label.strip()}:{sign}{unit}"'


def _each_second(signal: Signal) -> Floats:
    rate_hz = round(signal.rate_hz)
    means: Floats = signal.values[: len(signal.values) // rate_hz * rate_hz].reshape(-1, rate_hz).mean(axis=1)
    return means


def _varying_windows(values: Floats, rate_hz: float) -> Floats:
    """A row for each window that is neither flat nor has a gap."""
    size = round(WINDOW_S * rate_hz)
    windows = values[: len(values) // size * size].reshape(-1, size)
    windows = windows[:: len(windows) // MOST_WINDOWS + 1]
    varying: Floats = windows[np.ptp(windows, axis=1) > 0]
    return varying


def _skew(rows: Floats) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    skew: Floats = (centred**3).mean(axis=1) / centred.std(axis=1) ** 3
    return skew
