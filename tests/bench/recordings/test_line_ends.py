"""A checkout with other line ends, or a byte-order mark, is the same recording."""

import codecs
import json
import shutil
from pathlib import Path

import pytest

from drowsebench import bench
from drowsebench.bench import hashing
from drowsebench.bench.drives.recordings import Reading, find_recordings
from drowsebench.bench.drives.recordings.folders import read_manifest
from drowsebench.scenarios import InputError

RELEASED = Path(__file__).parents[2] / "released"


def as_on_windows(path, mark=codecs.BOM_UTF8):
    path.write_bytes(mark + path.read_bytes().replace(b"\n", b"\r\n"))


def test_only_text_is_hashed_by_its_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(hashing, "_CHUNK", 4)

    def digest(content):
        (tmp_path / "file").write_bytes(content)
        return hashing.hash_data([tmp_path / "file"])

    assert digest(b"a,b\n1,2\n") == digest(b"a,b\r\n1,2\r\n") == digest(codecs.BOM_UTF8 + b"a,b\r1,2\r")
    assert len({digest(each) for each in (b"a,b\n1,2\n", b"a,b\n\n1,2\n", b"a,b\n1,2\0", b"a,b\r\n1,2\0")}) == 4


@pytest.mark.parametrize("name", ["csv-000", "edf-000", "mdf-000"])
def test_a_released_folder_keeps_its_seal_and_its_hash(tmp_path, name):
    folder = Path(shutil.copytree(RELEASED / "drives" / name, tmp_path / name))
    before = find_recordings(folder)[0].digest
    for path in (*folder.glob("*.csv"), folder / "drive.json"):
        as_on_windows(path)
    assert read_manifest(folder).current_seal(folder) == read_manifest(folder).seal
    assert find_recordings(folder)[0].digest == before


@pytest.mark.usefixtures("in_this_process")
@pytest.mark.parametrize("made_on_windows", [False, True])
@pytest.mark.parametrize("run_on_windows", [False, True])
def test_a_baseline_that_hashed_every_byte_still_holds(write, made_on_windows, run_on_windows):
    def run(on_windows, out, **options):
        files = [write("skin.csv", "time_s,eda\n" + "".join(f"{at},5\n" for at in range(30)))]
        files.append(write("log.csv", "time_s,kss\n0,3\n30,3\n"))
        for path in files if on_windows else []:
            as_on_windows(path, mark=b"")
        bench.run("skin.csv", detector="physio", reading=Reading(kss=files[1]), jobs=1, out=out, **options)
        return hashing.hash_files(files, Reading().hashed_text)

    by_bytes = run(made_on_windows, "old")
    stored = json.loads(Path("old/results.json").read_text(encoding="utf-8"))
    stored["drives"][0] |= {"hash": by_bytes, "former_hashes": []}
    write("old.json", json.dumps(stored))
    run(run_on_windows, "new", baseline="old.json", exact=True)
    assert bench.compare("old.json", "new", exact=True).comparison.outcome == "same"
    stored["drives"][0]["hash"] = "another"
    with pytest.raises(InputError, match="has changed"):
        bench.compare(write("old.json", json.dumps(stored)), "new")


def test_scored_ratings_keep_their_hash(write):
    log, alarms = write("log.csv", "time_s,kss\n0,3\n900,3\n"), write("alarms.csv", "start_s,end_s\n400,410\n")
    before = bench.score(log, alarms)
    as_on_windows(log), as_on_windows(alarms)
    after = bench.score(log, alarms)
    assert (after.drives[0].hash, after.run.detector_hash) == (before.drives[0].hash, before.run.detector_hash)
    assert hashing.hash_files([log]) in after.drives[0].former_hashes
