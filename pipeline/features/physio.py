"""The 15 features of Huang and Deng (2022), from skin conductance, breathing and pulse.

The paper takes each from 2 s, which cannot resolve a rate or a band of heart-rate variability. So only skin conductance
has that window here. Rates and amplitudes are of 60 s, and a mean rate is 60 over the mean interval. The three ratios
are of 120 s: LF over HF, and LF and HF each over all power up to 0.4 Hz.
"""

from typing import ClassVar

import numpy as np

from ..signals import Floats
from .entropy import fuzzy_entropies, wavelet_entropies
from .heart import HeartStream
from .peaks import BREATH, PULSE, PeakFinder
from .rhythms import Cycles, band_ratios, rates_and_heights
from .table import FeatureTable, no_signal


class PhysioStream(HeartStream):
    step_s = 2.0
    names_by_channel: ClassVar = {
        "eda": ("eda_mean", "eda_sd", "eda_fuzzy_entropy", "eda_wavelet_entropy"),
        "resp": ("breath_rate_mean", "breath_rate_sd", "breath_amplitude_mean", "breath_amplitude_sd"),
        "ppg": (
            "heart_rate_mean",
            "heart_rate_sd",
            "pulse_amplitude_mean",
            "pulse_amplitude_sd",
            "sympathetic_vagal_ratio",
            "sympathetic_ratio",
            "vagal_ratio",
        ),
    }

    def __init__(self) -> None:
        super().__init__()
        self._breaths = Cycles(PeakFinder(BREATH))

    def _rows(self, time_s: Floats, steps: dict[str, Floats]) -> FeatureTable:
        breaths = self._breaths.push(steps["resp"], time_s)
        pulses = self._pulses.push(steps["ppg"], time_s)
        no_breath, no_pulse = self._breaths.lost_at(time_s), self._pulses.lost_at(time_s)
        values = [
            _eda_features(steps["eda"]),
            np.where(no_breath[:, None], np.nan, rates_and_heights(breaths, time_s, BREATH.outlier_ratio)),
            np.where(no_pulse[:, None], np.nan, rates_and_heights(pulses, time_s, PULSE.outlier_ratio)),
            np.where(no_pulse[:, None], np.nan, band_ratios(pulses, time_s, PULSE.outlier_ratio)),
        ]
        silent = {name: no_signal(samples) for name, samples in steps.items()}
        silent["resp"] |= no_breath
        silent["ppg"] |= no_pulse
        return FeatureTable(time_s=time_s, names=self.names, values=np.concatenate(values, axis=1), no_signal=silent)


def _eda_features(windows: Floats) -> Floats:
    """For each row: mean, SD, fuzzy and wavelet entropy. A lost sample makes all NaN, and a flat row the entropies."""
    values = np.full((len(windows), 4), np.nan)
    values[:, 0] = windows.mean(axis=1)
    values[:, 1] = windows.std(axis=1)
    varies = windows.max(axis=1) - windows.min(axis=1) > 1e-12
    centred = windows[varies] - values[varies, :1]
    values[varies, 2] = fuzzy_entropies(centred)
    values[varies, 3] = wavelet_entropies(centred)
    return values
