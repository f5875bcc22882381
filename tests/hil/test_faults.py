"""What faults do, and how the reference unit comes through them. The bytes go straight from line to decoder."""

import numpy as np
import pytest

from drowsebench.hil import apply_faults, quantise
from drowsebench.hil.clocks import lockstep
from drowsebench.hil.devices import g29
from drowsebench.hil.devices.codec import codec_for
from drowsebench.hil.devices.profile import load_profile
from drowsebench.hil.devices.recorders import Batch, Recorders
from drowsebench.hil.devices.shipped import USUAL_LINES
from drowsebench.hil.reference.deciding import Decider
from drowsebench.hil.samples import distort
from drowsebench.hil.wires.line import Line
from drowsebench.pipeline import CHANNELS, Signal
from drowsebench.pipeline.signals import BODY
from drowsebench.scenarios import InputError, load_suite
from drowsebench.scenarios.faults import KINDS, Fault, load_faults


def fault(kind, **keys):
    return Fault(**{"kind": kind, "at": 4, "duration": 4, "seed": 1} | keys)


class Keeper:
    step_s = 1.0

    def __init__(self, channels):
        self.channels, self.blocks = tuple(channels), []

    def update(self, block):
        self.blocks.append(block)


def through_the_wires(signals, faults, profiles=tuple(USUAL_LINES)):
    """The samples that a detector gets, and the lines."""
    devices = [*(Recorders(load_profile(name), signals) for name in profiles), g29.G29()]
    sent, duration_s = distort(signals, faults, USUAL_LINES.values(), 900), next(iter(signals.values())).duration_s
    for device in devices:
        device.streaming = True
    lines = [Line(device, None, 0, sent, faults, duration_s) for device in devices]
    keeper, reports = Keeper(signals), codec_for(g29.REPORT)
    decider = Decider(keeper, [device.streams for device in devices], 0)

    def exchange(number, time_s, parts):
        batches = [device.read(part) for device, part in zip(devices[:-1], parts, strict=False)]
        angles = np.array([(32768 - row[0]) * 900 / 65536 for row in reports.feed(parts[-1])])
        batches.append({0: Batch({"steering": angles})} if len(angles) else {})
        decider.add(batches, time_s)
        list(decider.answers(time_s))

    lockstep(lines, duration_s, 1.0, exchange)
    return {name: np.concatenate([block[name] for block in keeper.blocks]) for name in signals}, lines


def same(first, second):
    return np.array_equal(first, second, equal_nan=True)


@pytest.mark.parametrize("kind", [name for name, kind in KINDS.items() if not kind.needs_wires])
@pytest.mark.parametrize("at", [0, 4.3])
def test_a_sample_fault_is_the_same_with_and_without_wires(waves, kind, at):
    signals, faults = waves(12), [fault(kind, at=at, channel="ppg" if kind == "dropout" else None)]
    direct, clean = quantise(apply_faults(signals, faults)), quantise(signals)
    got, _ = through_the_wires(signals, faults)
    assert all(same(got[name], direct[name].values) for name in signals)
    assert {name for name in signals if not same(got[name], clean[name].values)} == set(
        filter(faults[0].befalls, signals)
    )
    assert all(same(got[name][-120:], clean[name].values[-120:]) for name in signals)


@pytest.mark.parametrize("kind", ["bit-flips", "garbage", "overrun"])
def test_damaged_frames_become_gaps_and_time_stays_put(waves, kind):
    signals = waves(12)
    got, lines = through_the_wires(
        signals, [fault(kind, **{"size_bytes": 300} if kind == "overrun" else {"share": 0.2})]
    )
    delivered = quantise({name: signal for line in lines for name, signal in line.delivered().items()})
    for name in set(signals) - {"steering"}:
        assert same(got[name], delivered[name].values)
        lost_s = np.flatnonzero(np.isnan(got[name])) / CHANNELS[name].rate_hz
        assert (len(lost_s) == 0) if kind == "garbage" else (3.98 < lost_s.min() < lost_s.max() < 8)
    assert all(harm.hits > 10 for harm in lines[0].damages.values())
    assert lines[0].dropped_bytes == 9 * sum(np.isnan(got[name]).sum() for name in BODY)


LATE = [fault("delay", by=0.4), fault("delay", by=2), fault("bursts", every=0.7)]


@pytest.mark.parametrize("trouble", LATE, ids=lambda each: each.kind)
def test_frames_up_to_two_seconds_late_keep_their_places(waves, trouble):
    """The wheel's too, as the streams with a counter show that all are held up."""
    signals = waves(12)
    got, _ = through_the_wires(signals, [trouble])
    assert [name for name, sent in quantise(signals).items() if not same(got[name], sent.values)] == []


@pytest.mark.parametrize(
    ("channel", "trouble"),
    [("steering", each) for each in LATE] + [("eda", fault("delay", by=3)), ("eda", fault("delay", at=0, by=1))],
)
def test_a_stream_that_was_taken_for_lost_comes_back_into_step(waves, channel, trouble):
    signals = waves(16)
    got, _ = through_the_wires(signals, [trouble.model_copy(update={"channel": channel})])
    sent = quantise(signals)
    assert [name for name in signals if not same(got[name], sent[name].values)] == [channel]
    after = 11 * CHANNELS[channel].rate_hz
    assert same(got[channel][after:], sent[channel].values[after:])


@pytest.mark.parametrize("ppm", [-20_000, 20_000])
def test_what_a_drifting_clock_delivers_is_what_the_unit_gets(ppm):
    ramp = Signal(np.arange(20 * 64) / 64, 64)
    got, lines = through_the_wires({"eda": ramp}, [fault("clock-drift", ppm=ppm, duration=16)], ["kingfar"])
    delivered = quantise(lines[0].delivered())["eda"].values
    assert same(got["eda"][: 19 * 64], delivered[: 19 * 64])
    assert delivered[14 * 64] == pytest.approx(4 + 10 / (1 + ppm / 1e6), abs=0.001)  # the fault has its effect
    assert np.isnan(delivered).sum() == (20 if ppm < 0 else 0)  # 2% of 1024 frames are never sent


@pytest.mark.parametrize("ppm", [-100_000, 100_000])
def test_a_clock_that_is_far_out_is_slipped_into_step(ppm):
    ramp = Signal(np.arange(40 * 64) / 64, 64)
    got, _ = through_the_wires({"eda": ramp}, [fault("clock-drift", ppm=ppm, duration=28)], ["kingfar"])
    ahead_s = (got["eda"] - ramp.values[: len(got["eda"])])[-180:-1]
    assert np.ptp(ahead_s) < 0.02 and -1.02 < ahead_s.mean() < 2.02


def test_a_silent_stream_holds_the_answers_up_for_two_seconds_only():
    decider = Decider(Keeper(["eda"]), [Recorders(load_profile("kingfar"), ["eda"]).streams], 0)
    decider.add([{0: Batch({"eda": np.ones(64)}, np.arange(64), 65536)}], 1)
    assert [len(list(decider.answers(now_s))) for now_s in range(1, 7)] == [1, 0, 0, 3, 1, 1]


@pytest.mark.parametrize("profile", ["binary-profile.toml", "text-profile.toml"])
def test_other_profiles_keep_time_through_a_silence_longer_than_their_counter(waves, root, profile):
    signals, path = waves(20, BODY), root / "examples/unit" / profile
    got, lines = through_the_wires(signals, [fault("unplug", duration=11)], [path])
    for name, signal in quantise(apply_faults(signals, [fault("unplug", duration=11)]), [lines[0].device]).items():
        assert same(got[name], signal.values)


def test_the_reference_unit_gives_no_score_for_a_detector_without_one():
    class Plain(Keeper):
        def update(self, block):
            return False

    assert list(Decider(Plain(["eda"]), [], 0).answers(1)) == ["ALARM OFF TIME 1.0\n"]


def test_a_fault_repeats_with_its_seed_whatever_the_steps(waves):
    def sent(seed, steps):
        faults = [fault("garbage", seed=seed), fault("bit-flips", seed=seed), fault("overrun")]
        line = Line(Recorders(load_profile("kingfar"), BODY), None, 0, waves(9), faults, 9)
        return b"".join(line.take(time_s) for time_s in np.linspace(0, 9, steps))

    assert sent(1, 2) == sent(1, 50) != sent(2, 2)


@pytest.mark.parametrize(
    ("kind", "keys", "expected"),
    [
        ("wrong-range", {"range_deg": 450}, [2, 2.8, 3.6, 6, -16, 450]),
        ("dead-zone", {"width_deg": 2}, [0, 0, 0, 1, -6, 298]),
        ("jitter-filter", {"width_deg": 1}, [1, 1, 1.2, 2.1, -8, 300]),
        ("stuck-axis", {}, [1] * 6),
        ("startup-zeros", {}, [0] * 6),
    ],
)
def test_what_each_fault_does_to_the_wheel(kind, keys, expected):
    angles = np.array([np.nan, 1, 1.4, 1.8, 3, -8, 300])
    after = apply_faults({"steering": Signal(angles, 60)}, [fault(kind, at=0, **keys)])["steering"].values
    assert after == pytest.approx([np.nan, *expected], nan_ok=True)
    assert angles[-1] == 300


def test_a_fault_of_the_wires_is_refused_without_them(waves):
    with pytest.raises(InputError, match="got garbage, delay, which needs --via hil"):
        apply_faults(waves(1), [fault("garbage"), fault("unplug"), fault("delay")])


def test_the_faults_suite_has_every_kind():
    assert {each.kind for scenario in load_suite("faults").scenarios for each in scenario.faults} == set(KINDS)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ('kind = "lost-frame"', "did you mean 'lost-frames'"),
        ('kind = "dropout"', "channel: is missing"),
        ('kind = "garbage"\nchannel = "steering"', "got 'steering' for garbage"),
        ('kind = "delay"\nshare = 0.1', "share: delay does not take it; it takes: by"),
        ('kind = "lost-frames"\nshare = 5', "share: got 5; allowed"),
        ('kind = "unplug"\nduration = 0', "duration: got 0; allowed"),
    ],
)
def test_a_wrong_fault_is_explained(write, keys, complaint):
    with pytest.raises(InputError, match=rf"faults\.toml: faults\[0\].*{complaint}"):
        load_faults(write("faults.toml", f"[[faults]]\n{keys}"))
