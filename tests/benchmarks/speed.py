"""A driver-hour beside NeuroKit2 and antropy, and the other speed targets. The best CPU time, on one thread."""

import subprocess
import sys
import time
import warnings

import antropy
import neurokit2 as nk
import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy import signal, stats
from targets import judge
from threadpoolctl import threadpool_limits

from drowsebench.bench.subjects import Direct, SubjectOptions
from drowsebench.pipeline import extract
from drowsebench.pipeline.features.peaks import RHYTHMS, PeakFinder
from drowsebench.pipeline.models.fitting import fit_network
from drowsebench.pipeline.models.selection import NeuroFuzzySelector
from drowsebench.scenarios import load_scenario
from drowsebench.synth import simulate

SIX = ("eda", "resp", "ppg", "steering", "lane_offset", "speed")
HOUR = load_scenario("ring-gradual", ["duration=1h", "sleepiness.kss=[[0, 3], [3600, 9]]"])


def best_s(job, repeats, clock=time.process_time):
    times_s = []
    for _ in range(repeats):
        started_s = clock()
        job()
        times_s.append(clock() - started_s)
    return min(times_s)


def peer_signals():
    for simulate_one in (nk.ppg_simulate, nk.rsp_simulate):
        simulate_one(duration=3600, sampling_rate=64, random_state=0)
    nk.eda_simulate(duration=3600, sampling_rate=64, scr_number=200, random_state=0)


def peer_physio(signals):
    nk.ppg_process(signals["ppg"], 64), nk.rsp_process(signals["resp"], 64), nk.eda_process(signals["eda"], 64)
    for window in signals["eda"].reshape(-1, 128):
        nk.entropy_fuzzy(window)


def lean_physio(signals):
    """Only the beats and the breaths: no rates, spectra or entropies."""
    nk.ppg_findpeaks(nk.ppg_clean(signals["ppg"], 64), 64), nk.rsp_findpeaks(nk.rsp_clean(signals["resp"], 64), 64)


def beats_and_breaths(signals):
    """The same job as `lean_physio`, and our check of the signals' quality with it."""
    for channel, rhythm in RHYTHMS.items():
        PeakFinder(rhythm).push(signals[channel])


def peer_measures(x):
    """The 18 measures of one window, or of every row."""
    x = x - x.mean(axis=-1, keepdims=True)
    hz, power = signal.periodogram(x, 60, "hann")
    centroid = power @ hz / power.sum(axis=-1)
    halves = signal.periodogram(x.reshape(*x.shape[:-1], 2, 90), 60, "hann")[1]
    return [
        *(np.ptp(x, axis=-1), x.std(axis=-1), (x * x).sum(axis=-1), np.percentile(x, [25, 50, 75], axis=-1)),
        *(antropy.num_zerocross(x), antropy.katz_fd(x), antropy.spectral_entropy(x, 60)),
        *(stats.skew(x, axis=-1), stats.kurtosis(x, axis=-1), centroid, power.argmax(axis=-1), power.mean(axis=-1)),
        *(power @ hz**2, (np.diff(halves / halves.sum(axis=-1, keepdims=True), axis=-2) ** 2).sum(axis=-1)),
        [(antropy.sample_entropy(row), np.histogram(row, 16)) for row in np.atleast_2d(x)],
    ]


def peer_steering(angle, batched):
    for values in (angle, np.gradient(angle) * 60):
        windows = sliding_window_view(values, 180)[::90]
        for each in [windows] if batched else windows:
            peer_measures(each)


def against_peers():
    signals = {name: each.values for name, each in simulate(HOUR, channels=SIX).signals.items()}
    jobs = {
        "generate": (lambda: simulate(HOUR, channels=SIX), peer_signals, None, 6),
        "physio": (lambda: extract("physio", signals), lambda: peer_physio(signals), lambda: lean_physio(signals), 70),
        "steering": (
            lambda: extract("steering", signals),
            lambda: peer_steering(signals["steering"], batched=False),
            lambda: peer_steering(signals["steering"], batched=True),
            70,
        ),
    }
    total = np.zeros(2)
    for name, (ours, peer, lean, target) in jobs.items():
        ours_s, peer_s = best_s(ours, 15), best_s(peer, 3)
        total += ours_s, peer_s
        aside = f"; their leanest calls {best_s(lean, 3) / ours_s:.1f} times" if lean else ""
        yield f"{name}: {ours_s * 1000:.0f} ms, peers {peer_s:.2f} s{aside}", peer_s / ours_s, ">=", target
    yield f"the whole: {total[0] * 1000:.0f} ms, peers {total[1]:.2f} s", total[1] / total[0], ">=", 100
    ours_s, peer_s = best_s(lambda: beats_and_breaths(signals), 15), best_s(lambda: lean_physio(signals), 3)
    yield f"beats and breaths alone: {ours_s * 1000:.1f} ms, peers {peer_s:.2f} s", peer_s / ours_s, ">=", 10


class Trivial:
    channels = SIX

    def update(self, block):
        return False


def other_targets():
    def drive():
        Direct.of(SubjectOptions(detector=Trivial)).respond(simulate(HOUR, channels=SIX))

    yield "a trivial detector on six channels, generated and stepped, s a driver-hour", best_s(drive, 9), "<=", 0.1
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(35_000, 36))
    drowsy = rows[:, :3].sum(axis=1) + rng.normal(size=len(rows)) > 0
    few = rows[:2000, :15], drowsy[:2000], np.arange(2000) % 4 == 0
    yield "a 15-20-10-1 network on 2,000 rows, s", best_s(lambda: fit_network(*few, 0, False), 5), "<=", 0.2
    yield "the selector on 35,000 windows, s", best_s(lambda: NeuroFuzzySelector().fit(rows, drowsy), 1), "<=", 120
    words = [sys.executable, "-m", "drowsebench.bench", "--help"]
    help_s = best_s(lambda: subprocess.run(words, check=True, capture_output=True), 7, time.perf_counter)
    yield "--help, s of wall time", help_s, "<=", 0.3


if __name__ == "__main__":
    torch.set_num_threads(1)
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        judge(against_peers(), other_targets())
