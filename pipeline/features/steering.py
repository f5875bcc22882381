"""The 36 steering features of Arefnezhad et al. (2019): 18 measures of the angle and of its velocity."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ..signals import VEHICLE_HZ, Floats, kernel, vector_kernel
from .entropy import sample_entropies
from .table import FeatureStream, FeatureTable, known_means, no_signal

MEASURES = (
    "range",
    "sd",
    "energy",
    "zero_crossing_rate",
    "q1",
    "q2",
    "q3",
    "katz_dimension",
    "skewness",
    "kurtosis",
    "sample_entropy",
    "shannon_entropy",
    "frequency_variability",
    "spectral_entropy",
    "spectral_flux",
    "spectral_centroid",
    "dominant_frequency",
    "mean_psd",
)
Spectra = NDArray[np.complex128]
STEP = 90  # samples
WINDOW = 180  # samples
HISTOGRAM_BINS = 16
STILL_RANGE = 1e-9  # less than this is rounding error
# A Hann low-pass (-3 dB at 5.4 Hz) on the differences. Being finite, it gives exactly 0 once the wheel is held.
VELOCITY_TAPS = np.hanning(9)[1:-1] / np.hanning(9).sum() * VEHICLE_HZ
# The paper's drivers cruised on a motorway.
LOWEST_SPEED_MPS = 65 / 3.6  # under this, Regulation (EU) 2021/1341 lets a warning system switch off
STEADY_MPS2 = 0.3  # the speed is steady if it changes by less than this,
STEADY_STEPS = 4  # over this many steps


class SteeringStream(FeatureStream):
    step_s = STEP / VEHICLE_HZ
    names_by_channel: ClassVar = {
        "steering": tuple(f"{signal}_{name}" for signal in ("angle", "velocity") for name in MEASURES)
    }

    def __init__(self) -> None:
        super().__init__()
        self._past = np.full(STEP + len(VELOCITY_TAPS), np.nan)

    def _rows(self, time_s: Floats, steps: dict[str, Floats]) -> FeatureTable:
        angle = np.concatenate([self._past, steps["steering"].ravel()])
        self._past = angle[-len(self._past) :]
        full = time_s >= WINDOW / VEHICLE_HZ
        windows = _windows(angle, len(VELOCITY_TAPS) + STEP * np.flatnonzero(full))
        angles = windows[:, 0]
        values = measure(windows.reshape(-1, WINDOW)).reshape(-1, len(self.names))
        values[np.isnan(angles).any(axis=1)] = np.nan
        return FeatureTable(
            time_s=time_s[full], names=self.names, values=values, no_signal={"steering": no_signal(angles)}
        )


class SteeringAtSpeedStream(SteeringStream):
    """The same features, but NaN where the speed shows that the method does not apply. Without a speed, it applies."""

    context = ("speed",)

    def __init__(self) -> None:
        super().__init__()
        self._past_speeds_mps = np.full(STEADY_STEPS, np.nan)

    def _rows(self, time_s: Floats, steps: dict[str, Floats]) -> FeatureTable:
        table = super()._rows(time_s, steps)
        speeds_mps = np.concatenate([self._past_speeds_mps, known_means(np.array(steps["speed"]))])
        self._past_speeds_mps = speeds_mps[-STEADY_STEPS:]
        rows = np.arange(len(time_s) - len(table.time_s), len(time_s))
        recent = speeds_mps[rows[:, None] + np.arange(STEADY_STEPS + 1)]
        slowest, fastest = np.fmin.reduce(recent, axis=1), np.fmax.reduce(recent, axis=1)
        changing = fastest - slowest > STEADY_MPS2 * STEADY_STEPS * self.step_s
        table.values[(slowest < LOWEST_SPEED_MPS) | changing] = np.nan
        return table


@kernel
def velocity(angle_deg: Floats) -> Floats:
    """Degrees a second, from the past alone. A jump across a gap is no movement."""
    changes = np.zeros(len(angle_deg))
    for n in range(len(angle_deg) - 1):
        change = angle_deg[n + 1] - angle_deg[n]
        changes[n + 1] = 0.0 if np.isnan(change) else change
    speed = np.zeros(len(angle_deg))
    for k, tap in enumerate(VELOCITY_TAPS):
        later = speed[k:]
        for n in range(len(later)):
            later[n] += tap * changes[n]
    return speed


@kernel
def _windows(angle_deg: Floats, starts: NDArray[np.intp]) -> Floats:
    """From each start, a window of the angle and one of its velocity."""
    windows = np.empty((len(starts), 2, WINDOW))
    for signal, values in enumerate((angle_deg, velocity(angle_deg))):
        for row, start in enumerate(starts):
            window = values[start:]
            for n in range(WINDOW):
                windows[row, signal, n] = window[n]
    return windows


def measure(windows: Floats) -> Floats:
    """The measures of each row, after its mean is removed. A still row has Katz dimension 1, and 0 for the rest."""
    values = np.zeros((len(windows), len(MEASURES)))
    values[:, MEASURES.index("katz_dimension")] = 1.0
    moves = np.ptp(windows, axis=1) > STILL_RANGE
    x = windows[moves]
    x -= x.mean(axis=1, keepdims=True)
    orders = np.argsort(x, axis=1)
    shape = _shape_measures(x, orders)
    spectral = _spectral_measures(np.fft.rfft(x), np.fft.rfft(x.reshape(len(x), 2, x.shape[1] // 2)))
    values[moves] = np.column_stack([shape[:, :-1], sample_entropies(x, orders), shape[:, -1], spectral])
    return values


@kernel
def _shape_measures(windows: Floats, orders: NDArray[np.intp]) -> Floats:
    """For each row: the first ten of MEASURES, range to kurtosis, then Shannon entropy. `orders` sorts each row."""
    out = np.empty((len(windows), 11))
    n = windows.shape[1]
    for row in range(len(windows)):
        x, order = windows[row], orders[row]
        squares = cubes = fourths = path_length = farthest = crossings = 0.0
        counts = np.zeros(HISTOGRAM_BINS)
        lowest = x[order[0]]
        span = x[order[-1]] - lowest
        for i in range(n):
            square = x[i] * x[i]
            squares += square
            cubes += square * x[i]
            fourths += square * square
            farthest = max(farthest, abs(x[i] - x[0]))
            counts[min(int((x[i] - lowest) / span * HISTOGRAM_BINS), HISTOGRAM_BINS - 1)] += 1
            if i:
                path_length += abs(x[i] - x[i - 1])
                crossings += (x[i] < 0) != (x[i - 1] < 0)
        variance = squares / n
        out[row, 0] = span
        out[row, 1] = np.sqrt(variance)
        out[row, 2] = squares
        out[row, 3] = crossings * VEHICLE_HZ / n
        for quarter in range(1, 4):
            below, part = divmod(quarter * (n - 1), 4)
            out[row, 3 + quarter] = x[order[below]] + part / 4 * (x[order[below + 1]] - x[order[below]])
        extent = np.log(farthest * (n - 1) / path_length)
        out[row, 7] = np.log(n - 1) / extent if abs(extent) > 1e-9 else 1.0  # Katz dimension
        out[row, 8] = cubes / n / variance**1.5  # skewness
        out[row, 9] = fourths / n / variance**2 - 3  # kurtosis
        out[row, 10] = _entropy(counts)
    return out


@vector_kernel
def _spectral_measures(spectra: Spectra, halves: Spectra) -> Floats:
    """For each window, the last six of MEASURES, from the Fourier transforms of it and of its halves."""
    out = np.empty((len(spectra), 6))
    bins = spectra.shape[1]
    n = 2 * (bins - 1)
    bin_hz = VEHICLE_HZ / n
    unwindowed, power = np.empty(bins), np.empty(bins)
    before, after = np.empty(halves.shape[2]), np.empty(halves.shape[2])
    for row in range(len(spectra)):
        total = _hann_power(spectra[row], power)
        first_moment = second_moment = 0.0
        for k in range(bins):
            unwindowed[k] = _squared_size(spectra[row, k]) * (2 if 0 < k < bins - 1 else 1)
            first_moment += power[k] * k
            second_moment += power[k] * k * k
        centre = first_moment / total
        floor = total * 1e-20  # a half that is still has no spectrum, only rounding error
        total_before = max(_hann_power(halves[row, 0], before), floor)
        total_after = max(_hann_power(halves[row, 1], after), floor)
        flux = 0.0
        for k in range(len(before)):
            flux += (after[k] / total_after - before[k] / total_before) ** 2
        out[row, 0] = (second_moment / total - centre**2) * bin_hz**2
        out[row, 1] = _entropy(unwindowed) / np.log(2)
        out[row, 2] = flux
        out[row, 3] = centre * bin_hz
        out[row, 4] = np.argmax(power) * bin_hz
        out[row, 5] = total / bins / (VEHICLE_HZ * n * 3 / 8)
    return out


@vector_kernel
def _hann_power(spectrum: Spectra, power: Floats) -> float:
    """Fill `power` with the one-sided power after a Hann window, without the mean. Returns its sum."""
    last = len(spectrum) - 1
    # The window is applied to the spectrum, as a blend of each bin with its neighbours.
    power[0] = (0.5 * spectrum[1].real) ** 2
    power[1] = 2 * _squared_size(0.5 * spectrum[1] - 0.25 * spectrum[2])
    for k in range(last - 2):
        power[k + 2] = 2 * _squared_size(0.5 * spectrum[k + 2] - 0.25 * (spectrum[k + 1] + spectrum[k + 3]))
    power[last] = _squared_size(0.5 * spectrum[last] - 0.5 * spectrum[last - 1].real)
    return _sum(power)


@vector_kernel
def _squared_size(value: complex) -> float:
    return value.real**2 + value.imag**2


@vector_kernel
def _sum(values: Floats) -> float:
    """Unlike an array's own sum, this one uses vector instructions."""
    total = 0.0
    for k in range(len(values)):
        total += values[k]
    return total


@vector_kernel
def _entropy(weights: Floats) -> float:
    """Shannon entropy, in nats, of the weights as shares of their sum."""
    total = _sum(weights)
    entropy = 0.0
    for weight in weights:
        if weight > 0:
            entropy -= weight / total * np.log(weight / total)
    return entropy
