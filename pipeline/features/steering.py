"""The 36 steering features of Arefnezhad et al. (2019): 18 measures of the angle and of its velocity."""

from typing import ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..signals import VEHICLE_HZ, Floats, kernel
from .entropy import sample_entropies
from .table import FeatureStream, FeatureTable, no_signal

MEASURES = (
    *("range", "sd", "energy", "zero_crossing_rate", "q1", "q2", "q3", "katz_dimension", "skewness", "kurtosis"),
    *("sample_entropy", "shannon_entropy", "frequency_variability", "spectral_entropy", "spectral_flux"),
    *("spectral_centroid", "dominant_frequency", "mean_psd"),
)
Spectra = NDArray[np.complex128]
STEP, WINDOW = 90, 180
HISTOGRAM_BINS = 16
STILL_RANGE = 1e-9  # less than this is rounding error
# A Hann low-pass (-3 dB at 5.4 Hz) on the differences. Being finite, it gives exactly 0 once the wheel is held.
VELOCITY_TAPS = np.hanning(9)[1:-1] / np.hanning(9).sum() * VEHICLE_HZ


class SteeringStream(FeatureStream):
    step_s = STEP / VEHICLE_HZ
    names_by_channel: ClassVar = {
        "steering": tuple(f"{of}_{name}" for of in ("angle", "velocity") for name in MEASURES)
    }

    def __init__(self) -> None:
        super().__init__()
        self._past = np.full(STEP + len(VELOCITY_TAPS), np.nan)

    def _rows(self, time_s: Floats, steps: dict[str, Floats]) -> FeatureTable:
        angle = np.concatenate([self._past, steps["steering"].ravel()])
        self._past = angle[-len(self._past) :]
        full = time_s >= WINDOW / VEHICLE_HZ
        angles, velocities = (
            sliding_window_view(signal[len(VELOCITY_TAPS) :], WINDOW)[::STEP][full]
            for signal in (angle, velocity(angle))
        )
        whole = ~np.isnan(angles).any(axis=1)
        values = np.full((len(angles), len(self.names)), np.nan)
        values[whole] = np.hstack([measure(angles[whole]), measure(velocities[whole])])
        return FeatureTable(time_s[full], self.names, values, {"steering": no_signal(angles)})


@kernel
def velocity(angle_deg: Floats) -> Floats:
    """Degrees a second, from the past alone. A jump across a gap is no movement."""
    speed = np.zeros(len(angle_deg))
    for n in range(len(angle_deg)):
        for k in range(min(n, len(VELOCITY_TAPS))):
            change = angle_deg[n - k] - angle_deg[n - k - 1]
            if not np.isnan(change):
                speed[n] += VELOCITY_TAPS[k] * change
    return speed


def measure(windows: Floats) -> Floats:
    """The measures of each row, after its mean is removed. A still row has Katz dimension 1, and 0 for the rest."""
    values = np.zeros((len(windows), len(MEASURES)))
    values[:, MEASURES.index("katz_dimension")] = 1.0
    moves = np.ptp(windows, axis=1) > STILL_RANGE
    x = windows[moves]
    x -= x.mean(axis=1, keepdims=True)
    half = x.shape[1] // 2
    orders = np.argsort(x, axis=1)
    shape = _shape_measures(x, orders)
    spectral = _spectral_measures(np.fft.rfft(x), np.fft.rfft(x[:, :half]), np.fft.rfft(x[:, half:]))
    values[moves] = np.column_stack([shape[:, :-1], sample_entropies(x, orders), shape[:, -1], spectral])
    return values


@kernel
def _shape_measures(windows: Floats, orders: NDArray[np.intp]) -> Floats:
    """From range to kurtosis, then Shannon entropy."""
    out = np.empty((len(windows), 11))
    n = windows.shape[1]
    for row in range(len(windows)):
        x, order = windows[row], orders[row]
        squares = cubes = fourths = path = reach = crossings = 0.0
        counts = np.zeros(HISTOGRAM_BINS)
        least, span = x[order[0]], x[order[-1]] - x[order[0]]
        for i in range(n):
            square = x[i] * x[i]
            squares += square
            cubes += square * x[i]
            fourths += square * square
            reach = max(reach, abs(x[i] - x[0]))
            counts[min(int((x[i] - least) / span * HISTOGRAM_BINS), HISTOGRAM_BINS - 1)] += 1
            if i:
                path += abs(x[i] - x[i - 1])
                crossings += (x[i] < 0) != (x[i - 1] < 0)
        variance = squares / n
        out[row, 0], out[row, 1], out[row, 2] = span, np.sqrt(variance), squares
        out[row, 3] = crossings * VEHICLE_HZ / n
        for quarter in range(1, 4):
            below, part = divmod(quarter * (n - 1), 4)
            out[row, 3 + quarter] = x[order[below]] + part / 4 * (x[order[below + 1]] - x[order[below]])
        extent = np.log(reach * (n - 1) / path)
        out[row, 7] = np.log(n - 1) / extent if abs(extent) > 1e-9 else 1.0
        out[row, 8] = cubes / n / variance**1.5
        out[row, 9] = fourths / n / variance**2 - 3
        out[row, 10] = _entropy(counts)
    return out


@kernel
def _spectral_measures(spectra: Spectra, first_halves: Spectra, second_halves: Spectra) -> Floats:
    """From frequency variability to mean PSD, given the plain Fourier transforms of each window and its halves."""
    out = np.empty((len(spectra), 6))
    bins = spectra.shape[1]
    n = 2 * (bins - 1)
    plain, power = np.empty(bins), np.empty(bins)
    before, after = np.empty(first_halves.shape[1]), np.empty(first_halves.shape[1])
    for row in range(len(spectra)):
        total = _hann_power(spectra[row], power)
        first = second = 0.0
        for k in range(bins):
            plain[k] = (spectra[row, k].real ** 2 + spectra[row, k].imag ** 2) * (2 if 0 < k < bins - 1 else 1)
            first += power[k] * k
            second += power[k] * k * k
        centre, bin_hz = first / total, VEHICLE_HZ / n
        floor = total * 1e-20  # a half that is still has no spectrum, only rounding error
        old = max(_hann_power(first_halves[row], before), floor)
        new = max(_hann_power(second_halves[row], after), floor)
        flux = 0.0
        for k in range(len(before)):
            flux += (after[k] / new - before[k] / old) ** 2
        out[row, 0] = (second / total - centre**2) * bin_hz**2
        out[row, 1] = _entropy(plain) / np.log(2)
        out[row, 2], out[row, 3], out[row, 4] = flux, centre * bin_hz, np.argmax(power) * bin_hz
        out[row, 5] = total / bins / (VEHICLE_HZ * n * 3 / 8)
    return out


@kernel
def _hann_power(spectrum: Spectra, power: Floats) -> float:
    """One-sided power with the mean removed and a Hann window, which blends neighbouring bins. Returns its sum."""
    last = len(spectrum) - 1
    total = 0.0
    for k in range(last + 1):
        here = spectrum[k] if k else 0j
        left = spectrum[k - 1] if k > 1 else (0j if k else spectrum[1].conjugate())
        right = spectrum[k + 1] if k < last else left.conjugate()
        blend = 0.5 * here - 0.25 * (left + right)
        power[k] = (blend.real**2 + blend.imag**2) * (2 if 0 < k < last else 1)
        total += power[k]
    return total


@kernel
def _entropy(weights: Floats) -> float:
    total, entropy = weights.sum(), 0.0
    for weight in weights:
        if weight > 0:
            entropy -= weight / total * np.log(weight / total)
    return entropy
