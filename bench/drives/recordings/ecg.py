"""The R peaks of an ECG. SleepECG finds them; as it finds some in any noise too, each is then judged by its shape."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ....pipeline.beats import LONGEST_INTERVAL_S
from ....pipeline.signals import Flags, Floats
from .resampling import UNEVEN_S, UNEVEN_STEPS, usual_step_s

WORKING_HZ = 200  # or up to twice that
QRS_BAND_HZ = (5, 30)
SHORTEST_PIECE_S = 4
STAMP_SMOOTHING_S = 2  # a radio's stamps jitter, and the samples do not
WINDOW_S, MARGIN_S = 20, 3  # the search starts anew in each window, so that an artefact spoils no later threshold
QRS_S, FLANK_S = 0.06, 0.25  # to either side of a peak
NEIGHBOURS = 9  # the beats around a peak, whose rhythm and shapes are judged with it
LEAST_SIZE = 0.25  # of the usual beat; a smaller peak is the T wave, or the ringing of the filter
LEAST_LIKENESS = 0.7  # the correlation of a beat with the usual one in its window
LEAST_PROMINENCE = 5.0  # its size over the median of its flanks
RHYTHM_RATIO = 1.35  # most intervals are within this factor of the one before; those of crackle are not


def find_beats(time_s: Floats, ecg: Floats) -> tuple[Floats, Flags]:
    """The times of the sound beats, and for each whether the next follows it without a gap or a doubtful one."""
    known = ~np.isnan(ecg)
    time_s, ecg = time_s[known], ecg[known]
    longest_step_s = max(UNEVEN_STEPS * usual_step_s(time_s), UNEVEN_S)
    alive = ~_is_flat(time_s, ecg)
    time_s, ecg = time_s[alive], ecg[alive]
    gaps = np.diff(time_s) > longest_step_s
    beats_s, is_followed = [np.empty(0)], [np.empty(0, bool)]
    for start, stop in pairwise([0, *(np.flatnonzero(gaps) + 1), len(ecg)]):
        if stop > start and time_s[stop - 1] - time_s[start] >= SHORTEST_PIECE_S:
            peaks_s, is_sound = _peaks_of_piece(time_s[start:stop], ecg[start:stop])
            beats_s.append(peaks_s[is_sound])
            is_followed.append(np.append(is_sound[1:], False)[: len(is_sound)][is_sound])
    return np.concatenate(beats_s), np.concatenate(is_followed)


def _is_flat(time_s: Floats, ecg: Floats) -> Flags:
    """For each sample, whether it lies in a run of equal ones that outlasts any interval."""
    starts = np.flatnonzero(np.diff(ecg, prepend=np.nan) != 0)
    counts = np.diff(starts, append=len(ecg))
    return np.repeat(time_s[starts + counts - 1] - time_s[starts] > LONGEST_INTERVAL_S, counts)


def _peaks_of_piece(time_s: Floats, ecg: Floats) -> tuple[Floats, Flags]:
    """The times of the peaks in samples without a gap, and whether each is a sound beat."""
    from scipy.ndimage import uniform_filter1d
    from scipy.signal import butter, resample_poly, sosfiltfilt

    own_hz = (len(ecg) - 1) / (time_s[-1] - time_s[0])
    up, down = math.ceil(WORKING_HZ / own_hz), max(int(own_hz / WORKING_HZ), 1)
    rate_hz = round(own_hz * up / down)
    band = butter(3, QRS_BAND_HZ, "bandpass", fs=rate_hz, output="sos")
    qrs = sosfiltfilt(band, resample_poly(ecg - ecg[0], up, down, padtype="line"))
    if np.quantile(qrs, 0.995) < -np.quantile(qrs, 0.005):  # the search looks for peaks, not for troughs
        qrs = -qrs
    window, margin = WINDOW_S * rate_hz, MARGIN_S * rate_hz
    places, sound = [], []
    for start in range(0, len(qrs), window):
        first = max(min(start - margin, len(qrs) - window), 0)
        peaks, is_sound = _judged_peaks(qrs[first : start + window + margin], rate_hz)
        own = (first + peaks >= start - QRS_S * rate_hz) & (first + peaks < start + window)
        places.append(first + peaks[own])
        sound.append(is_sound[own])
    found = np.concatenate(places)
    is_new = np.diff(found, prepend=-np.inf) > QRS_S * rate_hz  # two windows may both find a beat at their border
    even_s = np.linspace(time_s[0], time_s[-1], len(time_s))
    smooth_s = even_s + uniform_filter1d(time_s - even_s, round(STAMP_SMOOTHING_S * own_hz))
    return np.interp(found[is_new] * down / up, np.arange(len(time_s)), smooth_s), np.concatenate(sound)[is_new]


def _judged_peaks(qrs: Floats, rate_hz: int) -> tuple[Floats, Flags]:
    """The peaks in a window of the filtered ECG, in samples and their fractions, and whether each is a sound beat."""
    from sleepecg.heartbeats import detect_heartbeats

    half, flank = round(QRS_S * rate_hz), round(FLANK_S * rate_hz)
    peaks = detect_heartbeats(qrs, rate_hz)
    peaks = peaks[(peaks > flank + half) & (peaks < len(qrs) - flank - half - 1)]
    if len(peaks) < 4:
        return np.empty(0), np.empty(0, bool)
    places = _aligned(qrs, peaks, half)
    shapes = qrs[places.round().astype(int)[:, None] + np.arange(-flank, flank + 1)]
    is_near = np.abs(np.arange(-flank, flank + 1)) <= 2 * half
    sizes, usual = np.abs(shapes[:, is_near]).max(axis=1), np.median(shapes, axis=0)
    flanks = np.median(np.abs(shapes[:, ~is_near]), axis=1)
    norms = np.linalg.norm(shapes, axis=1) * np.linalg.norm(usual)
    changes = np.pad(np.abs(np.diff(np.log(np.diff(peaks)))), 1, mode="edge")
    looks_sound = (
        (shapes @ usual > LEAST_LIKENESS * norms)
        & (sizes > LEAST_PROMINENCE * flanks)
        & (sizes > LEAST_SIZE * np.median(sizes))
        & (_share_around(changes < np.log(RHYTHM_RATIO)) > 0.5)
    )
    return places, looks_sound & (_share_around(looks_sound) > 0.5)


def _share_around(flags: Flags) -> Floats:
    """For each peak, the share of its neighbours that have the flag."""
    counts = [np.convolve(each, np.ones(NEIGHBOURS))[NEIGHBOURS // 2 :] for each in (flags, np.ones(len(flags)))]
    shares: Floats = (counts[0] / counts[1])[: len(flags)]
    return shares


def _aligned(qrs: Floats, peaks: NDArray[np.intp], half: int) -> Floats:
    """Where each beat best matches the usual one. The peak alone may jump between R and S, as if the rhythm did."""
    offsets = np.arange(-half, half + 1)
    around = peaks[:, None] + offsets
    tips = peaks + offsets[qrs[around].argmax(axis=1)]
    match = np.correlate(qrs, np.median(qrs[tips[:, None] + offsets], axis=0), "same")
    best = peaks + offsets[match[around].argmax(axis=1)]
    before, at, after = match[best - 1], match[best], match[best + 1]
    curvature = before - 2 * at + after
    shift = np.divide(before - after, 2 * curvature, out=np.zeros(len(best)), where=curvature < 0)
    places: Floats = best + np.clip(shift, -0.5, 0.5)
    return places
