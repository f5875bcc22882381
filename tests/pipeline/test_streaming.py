"""However the samples arrive, the rows and the alarms are the same, and none depends on a later sample."""

from itertools import cycle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from drowsebench.pipeline import CHANNELS, FeatureTable, Signal, extract, feature_stream, load_detector
from drowsebench.pipeline.features import FEATURE_SETS
from drowsebench.pipeline.signals import USUAL_CHANNELS
from drowsebench.pipeline.stepping import respond

SETS = {"physio": "physio", "steering": "steering-at-speed", "fusion": "fusion-2"}  # by shipped detector
NAMES = list(SETS)
LENGTHS_S = st.lists(st.floats(0, 700), min_size=1, max_size=6).filter(lambda each: np.mean(each) > 3)
GAPS = st.lists(st.tuples(st.sampled_from(USUAL_CHANNELS), st.integers(0, 70_000), st.integers(1, 3000)), max_size=4)


def pieces(signals, lengths_s):
    start_s = 0.0
    for length_s in cycle(lengths_s):
        yield {
            name: values[slice(*(int(at * CHANNELS[name].rate_hz) for at in (start_s, start_s + length_s)))]
            for name, values in signals.items()
        }
        if (start_s := start_s + length_s) * 64 >= len(signals["ppg"]):
            return


@pytest.mark.parametrize(("name", "feature_set"), [*SETS.items(), ("physio", "fusion"), ("eyes", "eyes")])
@settings(max_examples=6)
@given(lengths_s=LENGTHS_S, gaps=GAPS, absent=st.sampled_from(["speed", "eda", "lane_offset", "eye_quality"]))
def test_any_block_size_gives_the_same_features_and_alarms(drive, name, feature_set, lengths_s, gaps, absent):
    signals = {channel: signal.values.copy() for channel, signal in drive.signals.items()}
    for channel, start, length in gaps:
        signals[channel][start : start + length] = np.nan
    del signals[absent]
    stream, whole = feature_stream(feature_set), extract(feature_set, signals)
    parts = FeatureTable.joined([stream.push(piece) for piece in pieces(signals, lengths_s)])
    assert np.array_equal(parts.time_s, whole.time_s)
    assert np.array_equal(parts.values, whole.values, equal_nan=True)

    make = load_detector(name)
    detector, at_once = make(), make().decide(signals)
    in_parts = zip(*(detector.decide(piece) for piece in pieces(signals, lengths_s)), strict=True)
    for expected, found in zip(at_once, in_parts, strict=True):
        assert np.array_equal(np.concatenate(found), expected, equal_nan=True)


def test_single_samples_give_the_same_rows(signals):
    short = {name: signals[name][: 64 * 64] for name in ("eda", "resp", "ppg")}
    stream = feature_stream("physio")
    parts = FeatureTable.joined([stream.push(piece) for piece in pieces(short, [1 / 64])])
    assert np.array_equal(parts.values, extract("physio", short).values, equal_nan=True)


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_a_row_does_not_change_when_later_samples_do(signals, name):
    whole, early = extract(name, signals), extract(name, next(pieces(signals, [300])))
    assert early.time_s[-1] == 300
    assert np.array_equal(early.values, whole.values[: len(early.values)], equal_nan=True)


@pytest.mark.parametrize("name", [*NAMES, "eyes"])
def test_stepping_a_shipped_detector_equals_its_whole_drive_path(drive, name):
    inner = load_detector(name)()

    class Stepped:
        channels, step_s, update = inner.channels, inner.step_s, inner.update

    stepped, whole = respond(Stepped(), drive.signals), respond(load_detector(name)(), drive.signals)
    assert len(whole.alarms(1320))
    assert np.array_equal(stepped.alarms(1320), whole.alarms(1320))
    assert np.array_equal(stepped.score, whole.score, equal_nan=True)
    assert np.array_equal(stepped.depth, whole.depth)
    assert (whole.depth is not None) == (name == "eyes")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("level", [np.nan, 0.0, 2.5])
def test_the_alarm_ends_30_s_after_the_signal(drive, signals, name, level):
    sound = respond(load_detector(name)(), drive.signals)
    lost_s = int(sound.time_s[np.nanargmax(np.where(sound.time_s < 1260, sound.score, np.nan))])
    for channel, values in signals.items():
        values[lost_s * CHANNELS[channel].rate_hz :] = level
    response = respond(
        load_detector(name)(), {key: Signal(values, CHANNELS[key].rate_hz) for key, values in signals.items()}
    )
    assert 29 <= response.alarms(1320)[-1, 1] - lost_s <= 30 + load_detector(name)().step_s * 2
    assert np.isnan(response.score[response.time_s > lost_s + 42]).all()


@pytest.mark.parametrize(
    ("name", "channels"),
    [
        *(("physio", [each]) for each in ("eda", "resp", "ppg")),
        ("fusion", ["lane_offset"]),
        ("fusion", ["ppg", "steering"]),
    ],
)
def test_a_detector_works_on_whichever_channels_are_there(drive, name, channels):
    response = respond(load_detector(name)(), {each: drive.signals[each] for each in channels})
    assert np.nanmean(response.score[response.time_s > 900]) > np.nanmean(response.score[response.time_s < 480])


def test_under_lane_centring_fusion_goes_by_the_body_alone(signals):
    body = {name: signals[name] for name in ("eda", "resp", "ppg")}
    centred = signals | {"assist": np.ones(len(signals["assist"]))}
    one, other, by_hand = (load_detector("fusion")().push(each)[2] for each in (body, centred, signals))
    assert np.isfinite(one[-100:]).all()
    assert np.array_equal(one, other, equal_nan=True)
    assert not np.allclose(one, by_hand, equal_nan=True)


def test_the_gain_of_a_sensor_changes_nothing(signals):
    louder = signals | {"ppg": 4096 * signals["ppg"] + 2000, "resp": 0.01 * signals["resp"]}
    one, other = (load_detector("physio")().push(each)[2] for each in (signals, louder))
    assert other == pytest.approx(one, abs=1e-6, nan_ok=True)


def test_where_the_vehicle_parked_does_not_count_as_its_usual_place():
    weaving = 0.1 * np.sin(np.arange(60 * 300) / 60)
    stray = extract("fusion", {"lane_offset": np.concatenate([weaving, np.full(60 * 600, 0.8), weaving])})
    assert stray["lane_stray_short_level"][-40:] == pytest.approx(0.1 / np.sqrt(2), rel=0.1)
