"""The eyes' features and the rules for closures, on lids that are drawn by hand with straight lines."""

import numpy as np
import pytest

from drowsebench.pipeline import Signal, extract, load_detector
from drowsebench.pipeline.detector import STATES
from drowsebench.pipeline.features.blinks import find_blinks
from drowsebench.pipeline.stepping import respond

HZ = 60


def dip(at_s, down_s=0.05, bottom=0.0, closing_s=0.1, opening_s=0.2):
    """The corners of a lid that falls at `at_s`. By default it is over half shut for 0.05 + 0.05 + 0.1 s."""
    times_s = at_s + np.cumsum([0, closing_s, down_s, opening_s])
    return list(zip(times_s, [1, bottom, bottom, 1], strict=True))


def blinking(start_s, end_s, **shape):
    """15 blinks a minute, each at another point between two samples."""
    return [corner for at_s in np.arange(start_s + 1, end_s - 1, 4) for corner in dip(at_s + at_s % 7 / 420, **shape)]


def lid(duration_s, *corners):
    times_s, openings = zip(*sorted(corner for each in corners for corner in each), strict=True)
    return np.interp(np.arange(duration_s * HZ) / HZ, times_s, openings)


def namings(eyelid, quality=None):
    """Each state that `eyes` names, with its start and end."""
    signals = {"eyelid": eyelid} if quality is None else {"eyelid": eyelid, "eye_quality": quality}
    response = respond(load_detector("eyes")(), {name: Signal(values, HZ) for name, values in signals.items()})
    if response.depth is None:
        return []
    changes = np.flatnonzero(np.diff(response.depth, prepend=0))
    times_s = np.append(response.time_s[changes], np.inf)
    return [(STATES[d - 1], *times_s[k : k + 2]) for k, d in enumerate(response.depth[changes]) if d]


def test_a_blink_is_measured_as_worked_by_hand():
    ((end, duration_s, amplitude, closing, opening),) = find_blinks(lid(3, dip(1, 0.1, 0.2, 0.2, 0.4)), HZ)
    assert end / HZ == pytest.approx(1.3 + 0.4 * 3 / 8)
    assert duration_s == pytest.approx(0.2 * 3 / 8 + 0.1 + 0.4 * 3 / 8)
    assert (amplitude, closing, opening) == pytest.approx((0.8, 0.8 / 0.2, 0.8 / 0.4))


@pytest.mark.parametrize(("shut", "usual"), [(0, 1), (0, 0.5), (0, 1.4), (0.2, 0.9)])
def test_a_minute_is_measured_as_worked_by_hand_whatever_the_eyes_size(shut, usual):
    table = extract("eyes", {"eyelid": shut + (usual - shut) * lid(180, blinking(0, 180))})
    expected = {
        "perclos": 15 * (0.05 + 0.3 * 0.3) / 60,
        "long_closures_per_min": 0,
        "blink_rate_per_min": 15,
        "blink_duration_s": 0.2,
        "blink_amplitude": 1,
        "closing_speed_per_s": 10,
        "opening_speed_per_s": 5,
    }
    assert {name: table[name][-1] for name in expected} == pytest.approx(expected, rel=0.03)
    assert table["lid_opening"][-1] == pytest.approx(usual, rel=0.02)


@pytest.mark.parametrize("rate_hz", [25, 30])
@pytest.mark.parametrize("held", [True, False])
def test_a_slow_camera_measures_the_same_blinks(rate_hz, held):
    true, time_s = lid(180, blinking(0, 180)), np.arange(180 * HZ) / HZ
    frames_s = np.arange(180 * rate_hz) / rate_hz
    frames = np.interp(frames_s, time_s, true)
    eyelid = frames[np.arange(180 * HZ) * rate_hz // HZ] if held else np.interp(time_s, frames_s, frames)
    table = extract("eyes", {"eyelid": eyelid})
    assert table["blink_rate_per_min"][-1] == pytest.approx(15)
    assert table["blink_duration_s"][-1] == pytest.approx(0.2, rel=0.06)


def test_changes_are_against_the_start_which_stays():
    slow = blinking(720, 1800, down_s=0.1, closing_s=0.2, opening_s=0.4)
    table = extract("eyes", {"eyelid": lid(1800, blinking(0, 720), slow)})
    assert np.isnan(table["blink_duration_1min_change"][:9]).all()
    assert table["blink_duration_1min_change"][9:120] == pytest.approx(0, abs=0.01)
    # 75 blinks of twice the length and half the speed, and the doubt of 3 usual ones.
    assert table["blink_duration_5min_change"][-1] == pytest.approx(np.log(153 / 78), abs=0.01)
    assert table["closing_speed_5min_change"][-1] == pytest.approx(np.log(40.5 / 78), abs=0.01)
    assert table["blink_rate_5min_change"][-1] == pytest.approx(0, abs=0.01)


def test_a_long_closure_counts_as_one_and_a_glance_down_as_nothing():
    table = extract("eyes", {"eyelid": lid(120, blinking(0, 100), dip(102, 1.5), dip(108, 2, bottom=0.32))})
    assert table["long_closures_per_min"][-1] == pytest.approx(1)
    assert table["blink_rate_per_min"][-1] == pytest.approx(10)
    assert table["blink_duration_s"][-1] == pytest.approx(0.2, rel=0.01)


def test_a_lost_face_is_left_out_of_every_measure():
    eyelid, quality = lid(300, blinking(0, 300)), np.ones(300 * HZ)
    for lost in (slice(140 * HZ, 160 * HZ), slice(200 * HZ, None)):
        eyelid[lost] = quality[lost] = 0
    table = extract("eyes", {"eyelid": eyelid, "eye_quality": quality})
    at_180_s = {name: table[name][29] for name in ("perclos", "blink_rate_per_min", "long_closures_per_min")}
    assert list(at_180_s.values()) == pytest.approx([0.035, 15, 0], rel=0.03)
    assert np.isnan(table.values[-1]).all()


def test_a_stuck_camera_gives_no_score():
    response = respond(load_detector("eyes")(), {"eyelid": Signal(lid(300, blinking(0, 200)), HZ)})
    assert np.isfinite(response.score_at(np.array([60, 200]))).all()
    assert np.isnan(response.score[response.time_s > 260]).all()


@pytest.mark.parametrize("usual", [0.5, 1, 1.4])
@pytest.mark.parametrize(("shut_s", "count"), [(0.8, 0), (1.2, 1), (2.8, 1), (3.2, 2), (5.8, 2), (6.2, 3), (40, 3)])
def test_each_state_is_named_once_as_the_closure_reaches_its_limit(shut_s, count, usual):
    named = namings(usual * lid(90, blinking(0, 30), dip(29.9, shut_s)))
    assert [state for state, *_ in named] == list(STATES[:count])
    assert [start_s for _, start_s, _ in named] == pytest.approx([31, 33, 36][:count], abs=0.101)
    assert all(0 < end_s - 30 - shut_s < 0.31 for *_, end_s in named[-1:])


def test_a_driver_who_starts_with_shut_eyes_is_named_and_still_learnt():
    named = namings(lid(90, [(0, 0.03), (20, 0.03), (20.2, 1)], blinking(22, 60), dip(69.9, 1.5)))
    assert [start_s for _, start_s, _ in named] == pytest.approx([1, 3, 6, 71], abs=0.101)


def test_a_deep_glance_with_a_blink_in_it_and_a_long_squint_are_no_closures():
    glance = lid(200, blinking(0, 200)) * lid(200, dip(40, 5, bottom=0.22), dip(60, 120, bottom=0.4))
    assert namings(glance) == []


def test_a_lid_that_is_only_just_shut_passes_for_a_glance_until_no_glance_lasts_so_long():
    ((state, start_s, _),) = namings(lid(60, blinking(0, 30), dip(29.9, 10, bottom=0.15)))
    assert (state, start_s) == ("unresponsive", pytest.approx(36, abs=0.101))


@pytest.mark.parametrize(("reading", "quality"), [(0, 0.2), (np.nan, 1), (np.nan, np.nan), (-np.inf, 1)])
def test_a_face_that_is_lost_in_a_blink_is_no_closure(reading, quality):
    eyelid, qualities = lid(60, blinking(0, 30), dip(29.9, 0.3)), np.ones(60 * HZ)
    lost = slice(30 * HZ + 10, 50 * HZ)
    eyelid[lost], qualities[lost] = reading, quality
    assert namings(eyelid, qualities) == []


def test_dropped_and_noisy_frames_do_not_break_a_closure():
    eyelid = lid(60, blinking(0, 30), dip(29.9, 7))
    whole = namings(eyelid)
    eyelid[32 * HZ : 32 * HZ + 6] = np.nan
    eyelid[34 * HZ : 34 * HZ + 2] = 0.6
    assert len(whole) == 3
    assert namings(eyelid) == whole
