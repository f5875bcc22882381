"""A detector behind emulated wires gets what it gets directly, less what the faults cost."""

from dataclasses import replace

import numpy as np
import pytest

from drowsebench.bench.subjects import Direct, SubjectOptions, behind_wires
from drowsebench.bench.subjects.behind_wires import DetectorBehindWires
from drowsebench.pipeline import Decision
from drowsebench.pipeline.signals import USUAL_CHANNELS
from drowsebench.scenarios import load_scenario, load_suite
from drowsebench.synth import simulate

SHORT = ("hil-smoke", "--set", "duration=8")
LOOPBACK = "listen://127.0.0.1:0"
GAPS = """
import numpy as np

class Gaps:
    channels = ("ppg",)

    def update(self, block):
        return bool(np.isnan(block["ppg"]).any())
"""


def short_drive(seconds):
    return simulate(load_scenario("hil-drowsy", [f"duration={seconds}"]))


def both_ways(detector, drive):
    direct = Direct.of(SubjectOptions(detector=detector, timeout_s=120, quantise=True))
    return direct.respond(drive)[0], DetectorBehindWires.of(
        SubjectOptions(detector=detector, timeout_s=120, via="hil")
    ).respond(drive)[0]


@pytest.mark.parametrize(
    "detector", ["fusion", *(pytest.param(name, marks=pytest.mark.slow) for name in ("physio", "steering"))]
)
def test_lockstep_equals_a_direct_run_on_quantised_samples(detector):
    drive = short_drive(900)
    direct, wired = both_ways(detector, drive)
    seconds = np.arange(901.0)
    assert np.array_equal(direct.alarms(900), wired.alarms(900))
    assert np.isfinite(direct.score).sum() > 50
    assert wired.score_at(seconds) == pytest.approx(direct.score_at(seconds), abs=1e-9, nan_ok=True)


def test_each_shipped_detector_warns_in_the_wiring_check():
    (scenario,) = load_suite("hil-smoke").scenarios
    for driver in range(2):
        drive = simulate(scenario, driver=driver)
        for detector in ("physio", "steering", "fusion"):
            alarms = (
                Direct.of(SubjectOptions(detector=detector, timeout_s=120, quantise=True))
                .respond(drive)[0]
                .alarms(drive.duration_s)
            )
            assert len(alarms) and 540 < alarms[0, 0] < 900, (detector, driver)  # sleepiness rises from 540 s


def test_a_users_detector_gets_the_same_blocks_over_sockets_with_gaps_and_a_missing_channel(monkeypatch):
    class Fingerprint:
        channels, optional_channels, step_s, window_s = USUAL_CHANNELS, ("speed",), 2.25, 5.0

        def update(self, block):
            values = np.nan_to_num(np.concatenate([[block.time_s], *block.values()]), nan=99)
            return Decision(False, float(np.sum(values * np.sin(np.arange(len(values))))))

    monkeypatch.setattr(behind_wires, "OWN_PORT", LOOPBACK)  # as on Windows
    drive, luck = short_drive(20), np.random.default_rng(0)
    drive = replace(drive, signals={name: each for name, each in drive.signals.items() if name != "speed"})
    drive.signals["indicator"].values[:] = luck.integers(-1, 2, 1200)
    drive.signals["assist"].values[:] = luck.integers(0, 2, 1200)
    for each in drive.signals.values():
        each.values[luck.random(len(each.values)) < 0.03] = np.nan
        each.values[:70] = each.values[500:800] = np.nan
    direct, wired = both_ways(Fingerprint, drive)
    assert direct.time_s.tolist() == [6.75, 9, 11.25, 13.5, 15.75, 18]
    assert wired.time_s.tolist() == [6.75, 11.25, 11.25, 13.5, 15.75, 18]  # at 9 s, the gap may yet be a delay
    assert wired.score.tolist() == direct.score.tolist()


@pytest.mark.usefixtures("in_this_process")
def test_a_run_shows_the_links_what_a_fault_cost_and_which_tested_nothing(cli, write):
    write("gaps.py", GAPS)
    write(
        "faults.toml",
        """
        faults = [
            { kind = "bit-flips", at = 20, duration = 3, share = 1 },
            { kind = "stuck-axis", at = 30 },
        ]
        """,
    )
    options = ("--set", "duration=60", "--scoring", "warm_up=0", "--faults", "faults.toml")
    done = cli("run", "hil-smoke", "--detector", "gaps.py:Gaps", "--via", "hil", *options)
    (drive,) = done.results["drives"]
    assert (done.returncode, drive["alarms"]) == (0, [[23, 24]])  # for 2 s, the frames may only be late
    assert drive["metrics"]["signal_lost_share"] == pytest.approx(0.05)
    assert drive["diagnostics"]["lines"] == {"kingfar": {"sent_bytes": 60 * 64 * 9, "dropped_bytes": 3 * 64 * 9}}
    for words in ("34,560", "0.00 -> 60.00", "stuck-axis tested nothing: the subject gets no steering"):
        assert words in done.stdout


@pytest.mark.usefixtures("in_this_process")
def test_a_direct_run_has_sample_faults_and_tells_of_one_after_a_recording(cli, write):
    write("gaps.py", GAPS)
    write("drive.csv", "time_s,ppg\n" + "".join(f"{n / 64},{2000 + n % 50}\n" for n in range(640)))
    write("faults.toml", 'faults = [{ kind = "unplug", at = 2, duration = 1 }, { kind = "lost-frames", at = 60 }]')
    done = cli("run", "drive.csv", "--detector", "gaps.py:Gaps", "--faults", "faults.toml", "--quantise")
    assert done.results["drives"][0]["alarms"] == [[3, 4]]
    assert "lost-frames tested nothing: it starts at 60 s" in done.stdout
    assert "ppg does not fit its device's range" in done.stdout


def test_the_reference_unit_in_real_time_through_an_unplug(write):
    write("gaps.py", GAPS)
    scenario = load_scenario("hil-drowsy", ["duration=32", 'faults=[{ kind = "unplug", at = 2, duration = 3 }]'])
    subject = DetectorBehindWires(
        Direct.of(SubjectOptions(detector="gaps.py:Gaps", timeout_s=60)),
        {"time_scale": 8, "max_lateness": 600, "timeout": 60},
    )
    response, _ = subject.respond(simulate(scenario))
    assert response.alarm.any()
    assert not response.alarm[np.argmax(response.alarm) :].all()
    assert response.diagnostics["response_ms"]
    assert not response.diagnostics["response_is_lower_bound"]


@pytest.mark.usefixtures("in_this_process")
def test_a_detector_that_raises_behind_the_wires_gives_exit_3(cli, write):
    write("gaps.py", GAPS.replace("return", "return block.time_s > 2 and 1 / 0 or"))
    done = cli("run", *SHORT, "--detector", "gaps.py:Gaps", "--via", "hil")
    assert done.returncode == 3
    assert "ZeroDivisionError: division by zero | at 3 s of the drive" in done.results["drives"][0]["error"]
