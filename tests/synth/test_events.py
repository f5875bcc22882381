"""Each event against the same drive without it."""

import numpy as np
import pytest

from drowsebench.scenarios import KINDS
from drowsebench.synth import simulate

QUIET = {"startle": 0, "yawn": 0, "microsleep": 0}
TRUE_WHEEL = {"steering": {"ideal": True}}  # the steps of its sensor would drown those of a held wheel
DRIVERS = range(8)


def part(drive, channel, start_s, end_s):
    signal = drive.signals[channel]
    return signal.values[int(start_s * signal.rate_hz) : int(end_s * signal.rate_hz)]


def intervals(times_s, start_s, end_s):
    return np.diff(times_s[(times_s > start_s) & (times_s < end_s)])


MEASURES = {
    "heart rate": lambda drive, *at: 1 / intervals(drive.truth.beats_s, *at).mean(),
    "heart unevenness": lambda drive, *at: np.diff(intervals(drive.truth.beats_s, *at)).std(),
    "breath rate": lambda drive, *at: 1 / intervals(drive.truth.breaths_s, *at).mean(),
    "breath unevenness": lambda drive, *at: intervals(drive.truth.breaths_s, *at).std(),
    "breath size": lambda drive, *at: np.ptp(part(drive, "resp", *at)),
    "eda": lambda drive, *at: part(drive, "eda", *at).mean(),
    "ppg top": lambda drive, *at: np.quantile(part(drive, "ppg", *at), 0.95),
    "ppg swing": lambda drive, *at: part(drive, "ppg", *at).std(),
    "wheel": lambda drive, *at: np.abs(np.diff(part(drive, "steering", *at))).mean(),
    "wheel swing": lambda drive, *at: np.ptp(part(drive, "steering", *at)),
    "lane": lambda drive, *at: part(drive, "lane_offset", *at).std(),
    "speed": lambda drive, *at: part(drive, "speed", *at).mean(),
    "eyelid": lambda drive, *at: np.median(part(drive, "eyelid", *at)),
    "eye quality": lambda drive, *at: part(drive, "eye_quality", *at).mean(),
    "speed swing": lambda drive, *at: part(drive, "speed", *at).std(),
}
# Kind, its duration, the seconds after its start to look at, and the range of the ratio to the plain drive.
EXPECTED = [
    ("microsleep", 4, (1, 3.5), {"wheel": (0, 0.15)}),
    ("microsleep", 4, (4, 12), {"wheel swing": (1.2, 20), "eda": (1.02, 2)}),
    ("yawn", 6, (0, 7), {"breath size": (1.6, 4), "heart rate": (1.02, 1.2), "eda": (1.005, 1.3)}),
    (
        "startle",
        2,
        (0, 6),
        {"heart rate": (1.03, 1.3), "eda": (1.02, 2), "wheel swing": (1.4, 9), "ppg top": (0, 0.99)},
    ),
    ("rest-break", 200, (40, 190), {"speed": (0, 1e-9), "wheel": (0, 0.05), "heart rate": (1.04, 1.2)}),
    ("caffeine", 60, (900, 1400), {"eda": (1.05, 1.3)}),
    ("talking", 200, (10, 200), {"breath unevenness": (1.5, 5), "heart rate": (1.02, 1.1)}),
    ("distraction", 100, (0, 100), {"lane": (1.3, 5)}),
    ("lane-change", 30, (0, 45), {"lane": (2, 9)}),
    ("jam", 300, (40, 300), {"speed": (0.05, 0.4)}),
    ("town", 300, (40, 300), {"speed": (0.15, 0.5), "wheel swing": (10, 500)}),
    ("roadworks", 300, (40, 300), {"speed": (0.6, 0.75)}),
    ("cruise-control", 300, (40, 300), {"speed swing": (0, 0.4)}),
    ("lane-centring", 300, (40, 300), {"lane": (0, 0.8)}),
    ("crosswind", 300, (10, 300), {"wheel": (1.1, 3), "lane": (1.15, 3)}),
    ("cabin-heat", 1200, (600, 1200), {"eda": (1.3, 1.8), "heart rate": (1.04, 1.1)}),
    ("relaxing", 900, (300, 900), {"heart rate": (0.9, 0.97), "breath rate": (0.8, 0.92), "eda": (0.6, 0.9)}),
    ("ectopic-beats", 300, (0, 300), {"heart unevenness": (2, 12)}),
    ("movement", 30, (1, 30), {"ppg swing": (1.3, 20)}),
    ("loose-electrode", 60, (0, 60), {"eda": (0, 0.5)}),
    ("belt-slip", 100, (10, 100), {"breath size": (0, 0.6)}),
    ("clipping", 60, (0, 60), {"ppg top": (0, 0.85)}),
    ("yawn", 6, (2.5, 3.5), {"eyelid": (0.3, 0.5)}),
    ("eyes-shut", 4, (1, 3.5), {"wheel": (0, 0.15), "eyelid": (0, 0.1), "eye quality": (0.99, 1.01)}),
    ("long-blink", 0.8, (0, 0.8), {"eyelid": (0, 0.1), "wheel": (1, 1)}),
    ("glance-down", 2, (0.5, 2), {"eyelid": (0.3, 0.45), "eye quality": (0.7, 0.85), "wheel": (0, 0.5)}),
    ("distraction", 20, (0.3, 1.5), {"eyelid": (0.2, 0.6)}),
    ("squinting", 60, (1, 60), {"eyelid": (0.55, 0.65)}),
    ("face-lost", 10, (0, 10), {"eyelid": (0, 0), "eye quality": (0, 0.1)}),
]


@pytest.fixture(scope="module")
def plain(steady):
    return [simulate(steady(duration=1500, rates=QUIET, sensors=TRUE_WHEEL), driver) for driver in DRIVERS]


def test_every_kind_is_covered():
    assert {kind for kind, *_ in EXPECTED} == set(KINDS)


@pytest.mark.parametrize(("kind", "duration_s", "after_s", "ratios"), EXPECTED)
def test_an_event_shows_where_it_should(steady, plain, kind, duration_s, after_s, ratios):
    events = [{"at": 100, "kind": kind, "duration": duration_s}]
    scenario = steady(duration=1500, rates=QUIET, sensors=TRUE_WHEEL, events=events)
    drives, at = [simulate(scenario, driver) for driver in DRIVERS], [100 + each for each in after_s]
    assert [(event.kind, event.start_s) for event in drives[0].truth.events] == [(kind, 100)]
    for name, (low, high) in ratios.items():
        ratio = np.median(
            [MEASURES[name](new, *at) / MEASURES[name](old, *at) for new, old in zip(drives, plain, strict=True)]
        )
        assert low <= ratio <= high, name


def test_rates_follow_the_kss(steady):
    def per_hour(kind, kss, **fields):
        drives = [simulate(steady(kss, 3600, **fields), driver, channels=["speed"]) for driver in range(20)]
        return np.mean([sum(event.kind == kind for event in drive.truth.events) for drive in drives])

    assert per_hour("microsleep", 3) == 0
    assert per_hour("microsleep", 7) < per_hour("microsleep", 9) == pytest.approx(42, rel=0.25)
    assert per_hour("microsleep", 9, driver={"effect": 0}) == 0
    assert per_hour("lane-change", 3, rates={"lane-change": [2, 10]}) == pytest.approx(2, abs=1)
    assert per_hour("lane-change", 9, rates={"lane-change": [2, 10]}) == pytest.approx(9.4, abs=2)
