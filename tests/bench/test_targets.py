"""Which drives a plan holds, and that none of them counts twice."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from drowsebench import bench
from drowsebench.bench import Reading
from drowsebench.bench.drives.recordings import find_recordings
from drowsebench.bench.drives.targets import DriveOptions, plan
from drowsebench.scenarios import InputError

pytestmark = pytest.mark.usefixtures("in_this_process", "write")

SUITE = """
    scenarios = ["ring-alert", "ring-gradual", "sudden-onset"]
    drivers = 2

    [limits]
    precision = ">=0.5"
    "ring-alert" = { false_alarms = "<=1" }
    "ring-gradual" = { recall = ">=0.5" }
"""


def names(*targets, **options):
    return [each.name for each in plan(DriveOptions(targets=targets, **options)).sources]


@pytest.mark.parametrize(
    ("only", "limits"),
    [
        (["ring-gradual"], {"recall"}),
        (["ring-gradual", "ring-alert"], {"recall", "false_alarms"}),
        (["sudden-onset", "sudden-onset"], set()),
        (["ring-alert", "ring-gradual", "sudden-onset"], {"recall", "false_alarms"}),
    ],
)
def test_only_picks_every_name_and_keeps_the_limits_about_them(write, only, limits):
    planned = plan(DriveOptions(targets=write("suite.toml", SUITE), only=only))
    assert [(each.name, each.driver) for each in planned.sources] == [(a, b) for a in sorted(set(only)) for b in (0, 1)]
    assert {each.metric for each in planned.limits} == limits


def test_only_refuses_an_unknown_name_among_known_ones():
    with pytest.raises(InputError, match="--only: got 'ring-alret'"):
        names("standard", only=["ring-alret", "ring-gradual"])


def person(name, seed):
    """Ten minutes of skin conductance, beside a flat pulse and a speed that everyone has."""
    time_s = np.arange(6000) / 10
    eda = 5 + np.random.default_rng(seed).normal(size=6000).cumsum() / 100
    frame = pd.DataFrame({"time_s": time_s, "eda": eda, "ppg": 1.0, "speed": 20 + np.sin(time_s / 9)})
    Path(name).parent.mkdir(exist_ok=True)
    frame.to_csv(name, index=False)
    return frame


def exported(source, format="csv", span=None, out="export"):
    return bench.generate(source, out, format=format, reading=Reading(span=span))[0]


COPIES = {
    "renamed": lambda frame: shutil.copy("a.csv", "b.csv"),
    "gzipped": lambda frame: frame.to_csv("b.csv.gz", index=False) or "b.csv.gz",
    "rounded": lambda frame: frame.round(3).to_csv("b.csv", sep=";", decimal=",", index=False) or "b.csv",
    "cut short": lambda frame: frame[:2000].to_csv("b.csv", index=False) or "b.csv",
    "one channel": lambda frame: frame[["time_s", "eda"]].to_csv("b.csv", index=False) or "b.csv",
    "edf": lambda frame: shutil.copy(exported("a.csv", "edf") / "drive.edf", "b.edf"),
    "mdf": lambda frame: shutil.copy(exported("a.csv", "mdf") / "drive.mf4", "b.mf4"),
    "a later part": lambda frame: exported("a.csv", span="200:"),
}


@pytest.mark.parametrize("copy", COPIES)
def test_a_copy_is_no_second_person(copy):
    path = COPIES[copy](person("a.csv", 0))
    person("c.csv", 1)
    with pytest.raises(InputError, match=r"is the same drive as a\.csv"):
        names("a.csv", "c.csv", path)


def test_copies_without_a_waveform_are_known_by_their_bytes(write):
    write("p1/drive.csv", "time_s,eda\n0,5\n1,5\n"), write("p2/drive.csv", "time_s,eda\n0,5\n1,5\n")
    with pytest.raises(InputError, match="is the same drive as"):
        names("p1", "p2")


def test_other_people_and_other_parts_of_a_file_are_no_copies():
    for seed in range(5):
        person(f"study/{seed}.csv", seed)
    assert len(names("study")) == 5
    (whole,) = find_recordings(Path("study/0.csv"))
    early, late, middle = (replace(whole, name=span, reading=Reading(span=span)) for span in (":300", "300:", "99:400"))
    assert names(early, late) == [":300", "300:"]
    assert len(names(exported(early, out="early"), exported(late, out="late"))) == 2
    with pytest.raises(InputError, match="is the same drive as"):
        names(early, middle)


def test_an_export_is_no_second_person_beside_its_scenario(write):
    write("short.toml", 'duration = "2min"\nsleepiness.kss = [[0, 3]]')
    shutil.copy("short.toml", "renamed.toml")
    first, second = bench.generate("short.toml", "drives", split="test", drivers=2)
    loose = shutil.copy(first / "vehicle.csv", "loose.csv")
    again = shutil.copytree(first, "again/short-000")
    beside_scenario = [("renamed.toml", first), ("short.toml", first / "body.csv"), ("short.toml", loose)]
    for targets in [*beside_scenario, (first, loose), (first, again)]:
        with pytest.raises(InputError, match="is the same drive as"):
            names(*targets, drivers=1)
    assert len(names("short.toml", second, drivers=1)) == len(names(second, loose)) == 2


def test_one_driver_under_other_faults_is_no_copy(write):
    write("plain.toml", 'duration = "2min"\nsleepiness.kss = [[0, 3]]')
    write("faulty.toml", Path("plain.toml").read_text() + '\nfaults = [{ at = "9s", kind = "unplug" }]')
    bench.generate(["plain.toml", "faulty.toml"], "drives")
    assert names("drives") == names("drives", reading=Reading(span="5:")) == ["faulty", "plain"]


@pytest.mark.parametrize(
    "words",
    [
        ("run", "study", "--detector", "physio"),
        ("train", "svm", "study", "--out", "model.json"),
        ("calibrate", "study"),
        ("realism", "study"),
    ],
    ids=lambda words: words[0],
)
def test_every_command_that_counts_people_refuses_copies(cli, words):
    for name in "abc":
        person(f"study/{name}.csv", 0)
    done = cli(*words)
    assert done.returncode == 2 and "is the same drive as" in done.stderr
