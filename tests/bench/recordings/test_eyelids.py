"""Eye trackers' files, and the eyes in exports."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from drowsebench.bench.drives.recordings import Reading
from drowsebench.bench.drives.recordings.assembly import assemble
from drowsebench.bench.drives.recordings.cropping import crop
from drowsebench.bench.drives.recordings.folders import read_folder, write_folder
from drowsebench.bench.drives.recordings.formats import read_part
from drowsebench.scenarios import InputError, Scenario
from drowsebench.synth import simulate

pytestmark = pytest.mark.usefixtures("write")

TIME_S = np.arange(1200) / 60
# Open, but for a blink at 3 s and a closure from 6 to 8 s.
OPENING = np.interp(TIME_S, [3, 3.1, 3.35, 5.9, 6, 8, 8.3], [1, 0, 1, 1, 0, 0, 1])
LOST = (TIME_S >= 12) & (TIME_S < 15)


def read(columns, *options, every=1):
    pd.DataFrame({"time_s": TIME_S} | columns)[::every].to_csv("eyes.csv", index=False)
    return assemble("eyes", [read_part(Path("eyes.csv"), Reading(columns=options))], Reading())


@pytest.mark.parametrize(
    ("heading", "values", "options"),
    [
        ("eyelid", OPENING, ()),
        ("Eye Openness (%)", 100 * OPENING, ()),
        ("EyelidOpening", OPENING, ()),
        ("eyelid_closure", 1 - OPENING, ()),
        ("shut", 1 - OPENING, ("eyelid=shut:closure",)),
        ("Shut (%)", 100 - 100 * OPENING, ("eyelid=Shut:closure%",)),
        ("eyelid (mm)", 12.5 * OPENING, ("eyelid=eyelid:0.08",)),
    ],
)
def test_each_scale_gives_the_same_opening(heading, values, options):
    drive = read({heading: values}, *options)
    np.testing.assert_allclose(drive.signals["eyelid"].values, OPENING, atol=1e-9)
    assert not drive.notices


@pytest.mark.parametrize(
    ("heading", "values", "words"),
    [
        ("eyelid", 100 * OPENING, "eyelid=eyelid:%"),
        ("eyelid", 12.5 * OPENING, 'eyelid=eyelid:0.08"'),
        ("EyelidOpening", 0.01 * OPENING, 'eyelid=EyelidOpening:100"'),
        ("eyelid (mm)", 12.5 * OPENING, "1 over that of open eyes"),
        ("eyelid", 1 - OPENING, "eyelid=eyelid:closure"),
        ("eyelid (%)", 100 - 95 * OPENING, "closure%"),
        ("eyelid", 8 - 7 * OPENING, "closure in place of opening"),
    ],
)
def test_another_scale_is_never_guessed(heading, values, words):
    with pytest.raises(InputError, match=words):
        read({heading: values})


@pytest.mark.parametrize("every", [1, 2])
@pytest.mark.parametrize("quality", [{}, {"eye_quality": np.where(LOST, np.nan, 1)}])
@pytest.mark.parametrize(("heading", "scale", "code"), [("eyelid", 1, 0), ("eyelid", 1, -1), ("eyelid (%)", 100, -1)])
def test_a_lost_face_is_a_gap_and_a_closure_is_not(heading, scale, code, quality, every):
    drive = read({heading: np.where(LOST, code, scale * OPENING)} | quality, every=every)
    eyelid = drive.signals["eyelid"].values
    assert np.isnan(eyelid[LOST]).all() and np.isnan(eyelid).sum() <= LOST.sum() + 2
    assert (eyelid[360:480] == 0).all() and any("lost face" in notice for notice in drive.notices)


def test_a_loss_that_the_quality_tells_stays_as_it_is():
    drive = read({"EyelidOpening": np.where(LOST, 0, OPENING), "EyelidOpeningQ": 1.0 - LOST})
    assert (drive.signals["eyelid"].values[LOST] == 0).all() and (drive.signals["eye_quality"].values[LOST] == 0).all()
    assert not drive.notices


def test_a_face_that_is_lost_while_squinting_is_a_gap_too():
    squinting = np.where((TIME_S > 11) & (TIME_S < 16), 0.5, OPENING)
    assert np.isnan(read({"eyelid": np.where(LOST, 0, squinting)}).signals["eyelid"].values[LOST]).all()


def test_a_slow_tracker_gets_notices():
    assert [notice[:18] for notice in read({"eyelid": OPENING}, every=6).notices] == [
        "eyelid has 10 samp",
        "there is no eye_qu",
    ]


@pytest.fixture(scope="module")
def drive():
    events = [{"at": at, "kind": "eyes-shut", "duration": 4} for at in (8, 20, 29.7)]
    events.append({"at": 15, "kind": "face-lost", "duration": 2})
    scenario = Scenario(name="eyes", duration=40, sleepiness={"kss": [[0, 3]]}, events=events)
    return simulate(scenario, channels=["eyelid", "eye_quality"])


@pytest.mark.parametrize("format", ["csv", "edf", "mdf"])
def test_an_export_keeps_the_eyes_and_their_closures(drive, format):
    write_folder(drive, Path("d"), format)
    again = read_folder(Path("d"), Reading())
    assert again.truth.closures_s.tolist() == [[8, 12], [20, 24], [29.7, 33.7]]
    for name, signal in drive.signals.items():
        np.testing.assert_allclose(again.signals[name].values, signal.values, atol=1e-4)


def test_an_export_without_its_quality_has_a_gap_for_a_lost_face(drive):
    write_folder(drive, Path("d"))
    eyelid = read_folder(Path("d"), Reading(columns=("eye_quality=",))).signals["eyelid"].values
    assert np.isnan(eyelid[15 * 60 : 17 * 60]).all() and (eyelid[8 * 60 + 1 : 12 * 60] < 0.3).all()


def test_the_closures_of_an_older_export_are_unknown(drive):
    write_folder(drive, Path("d"))
    manifest = json.loads(Path("d/drive.json").read_text())
    del manifest["closures_s"]
    Path("d/drive.json").write_text(json.dumps(manifest))
    assert read_folder(Path("d"), Reading()).truth.closures_s is None


def test_a_span_has_what_is_left_of_each_closure(drive):
    assert crop(drive, 10, 30).truth.closures_s.tolist() == [[0, 2], [10, 14]]
    assert crop(drive, 13, 19).truth.closures_s.shape == (0, 2)
