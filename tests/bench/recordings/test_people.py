"""Recordings of one person count as one person, and road drives get the road's limits."""

import numpy as np
import pandas as pd
import pytest

from drowsebench import bench
from drowsebench.bench.drives.targets import DriveOptions, plan
from drowsebench.scenarios import InputError

DETECTOR = """
    class Level:
        channels = ("eda",)

        def update(self, block):
            return bool(block["eda"].mean() > 8)
"""


@pytest.fixture
def study(write, tmp_path, in_this_process):
    """Ten drives from KSS 3 to 8. The detector warns in the first four, which makes a sensitivity of 40%."""
    write("level.py", DETECTOR)
    (tmp_path / "study").mkdir()
    time_s = np.arange(1200.0)
    for number in range(10):
        eda = 5 + 5 * (number < 4) * (time_s > 620) + 0.1 * np.random.default_rng(number).standard_normal(1200)
        kss = pd.Series({0: 3, 300: 3, 600: 7, 800: 8, 1199: 8}, index=range(1200))
        frame = pd.DataFrame({"time_s": time_s, "eda_us": eda, "kss": kss})
        frame.to_csv(tmp_path / "study" / f"d{number}.csv", index=False)
    return lambda **options: bench.run("study", "level.py:Level", **options)


def index(people, setting="simulator"):
    return "record,person,setting\n" + "".join(f"d{n},{who},{setting}\n" for n, who in enumerate(people))


def test_ten_recordings_of_two_people_give_no_verdict_and_a_wide_interval(study, write, cli):
    write("index.csv", index("AAaaBBBBBB"))
    unknown, known = study(out="before"), study(index="index.csv", baseline="before")
    assert (unknown.ddaw.people, unknown.ddaw.passed) == (10, False)
    assert (known.ddaw.people, known.ddaw.passed, known.ddaw.mean) == (2, None, 50)
    assert known.intervals["in_time_rate"] == (0, 1) != unknown.intervals["in_time_rate"]
    assert known.comparison.outcome == "same"
    assert "10 recordings count as 10 people" in cli("run", "study", "--detector", "level.py:Level").stdout


def test_only_a_study_that_is_all_on_the_road_gets_the_laxer_limits(study, write):
    write("study/index.csv", index(range(10), "Road"))
    road = study().ddaw
    assert (road.mean, road.mean_limit, road.bound_limit, road.passed) == (40, 35, 17.5, True)
    write("study/index.csv", index(range(10), "road").replace("road", "simulator", 1))
    mixed = study().ddaw
    assert (mixed.mean_limit, mixed.bound_limit, mixed.passed) == (40, 20, False)


def listed(*targets, **options):
    return [each.listing.person for each in plan(DriveOptions(targets=targets, **options)).sources]


@pytest.mark.parametrize(
    "text",
    [
        "record,set,person\nd0,lab,007\nd1,lab,NA\n",
        "Sleep study, spring\n\nRecord;Person;Notes\r\nd0;007;\r\n;;\r\nd1;NA;late\r\n",
        "File\tParticipant\nD0.csv\t007\nstudy\\d1.csv\tNA\n",
        "Filename,Participant ID\nd0,007\nd1,NA\n",
    ],
)
def test_an_index_reads_as_people_type_it(study, write, text):
    assert listed("study/d0.csv", "study/d1.csv", index=write("who.csv", text)) == ["007", "NA"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("record,person\nd1,A\n", "has no record 'd0'"),
        ("record,person\nd0,A\nd0,B\n", "line 3: lists 'd0' again"),
        ("record,person\nd0,\n", "a person in every row"),
        ("record,person,setting\nd0,A,track\n", "road or simulator"),
        ("record,set\nd0,A\n", "needs a header row with record and person"),
    ],
)
def test_an_index_that_leaves_doubt_is_refused(study, write, text, cause):
    with pytest.raises(InputError, match=cause):
        listed("study/d0.csv", index=write("who.csv", text))


def test_two_parts_of_one_recording_are_one_person(study, cli):
    for name, span in (("first", ":600"), ("second", "600:")):
        assert cli("generate", "study/d0.csv", "--span", span, "--out", name).returncode == 0
    results = bench.run(["first", "second", "study/d1.csv"], "level.py:Level")
    first, second, other = (drive.person for drive in results.drives)
    assert first == second != other


def test_training_counts_people_and_not_recordings(study, write):
    write("study/index.csv", index("AAAAABBBBB"))
    with pytest.raises(InputError, match="got 2 driver"):
        bench.train("svm", "study")


@pytest.mark.parametrize("folders", [("day", "night"), ("north/day", "south/day")])
def test_an_index_above_the_recordings_knows_them_by_their_paths(study, write, tmp_path, folders):
    paths = [f"study/{folder}/d{number}.csv" for number, folder in enumerate([*folders, "other"])]
    for path in map(tmp_path.joinpath, paths):
        path.parent.mkdir(parents=True)
        (tmp_path / "study" / path.name).rename(path)
    write("study/index.csv", f"File name,Subject ID\n{folders[0]}/d0.csv,A\n{folders[1]}/d1,B\nd2,C\n")
    assert listed(*paths) == ["A", "B", None]
    assert listed(*paths, index="study/index.csv") == ["A", "B", "C"]
    assert listed(paths[0], index=write("who.csv", f"path,driver\n{tmp_path / paths[0]},A\n")) == ["A"]
