"""A model is not scored on what it has learnt from, in whatever form that comes back."""

import shutil
from pathlib import Path

import pytest

from drowsebench import bench
from drowsebench.bench import Reading
from drowsebench.bench.drives.targets import DriveOptions, plan
from drowsebench.bench.drives.unseen import check_unseen
from drowsebench.bench.workers import Workers
from drowsebench.pipeline.models import load_model, shipped_models
from drowsebench.scenarios import InputError

SCENARIO = 'duration = "4min"\nsleepiness.kss = [[0, 3], [119, 3], [120, 9]]'
FILES = {"csv": "vehicle.csv", "edf": "drive.edf", "mdf": "drive.mf4"}


@pytest.fixture(scope="module", autouse=True)
def exports(tmp_path_factory):
    """Two drivers of short.toml in each format, in their folders and as loose files such as loose/1.edf."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("unseen"))
        patch.setattr(Workers, "map", lambda self, task, items: enumerate(map(task, items)))
        Path("short.toml").write_text(SCENARIO)
        Path("other.toml").write_text(SCENARIO.replace("119", "100"))
        Path("loose").mkdir()
        for format, file in FILES.items():
            for driver, folder in enumerate(
                bench.generate("short.toml", format, format=format, drivers=2, split="test")
            ):
                shutil.copy(folder / file, f"loose/{driver}{Path(file).suffix}")
        shutil.copy("csv/short-000/kss.csv", "kss.csv")
        yield


def trained_on(target, **options):
    return bench.train("steering-five", target, personal=True, scoring=["warm_up=0"], **options).trained_on


def check(target, training, driver=None, **options):
    (source,) = plan(DriveOptions(targets=target, driver=driver, drivers=2, **options)).sources
    return check_unseen(source, source.load(("steering",)), training)


def forms(driver):
    folders = [f"{format}/short-00{driver}" for format in FILES]
    return [*folders, *(f"loose/{driver}{Path(file).suffix}" for file in FILES.values())]


@pytest.mark.parametrize("learnt", ["loose/0.csv+kss.csv", "loose/0.edf"])
def test_a_drive_that_was_learnt_from_its_files_is_refused_in_every_form(learnt):
    training = trained_on(learnt)
    for target, driver in [("short.toml", 0), *((form, None) for form in forms(0))]:
        with pytest.raises(InputError, match="the model was trained on 0 s to 240 s"):
            check(target, training, driver)
    for target, driver in [("short.toml", 1), *((form, None) for form in forms(1))]:
        assert "made for another driver" in check(target, training, driver)[0]


def test_a_model_without_probes_still_knows_exact_copies():
    training = trained_on("loose/0.csv+kss.csv")
    stretch = training.recordings[0].model_dump(exclude={"probes"})
    released = type(training).model_validate(training.model_dump(exclude={"generated"}) | {"recordings": [stretch]})
    for target, driver in [("short.toml", 0), ("loose/0.mf4", None)]:
        with pytest.raises(InputError, match="the model was trained on"):
            check(target, released, driver)


def test_the_drive_json_beside_a_file_says_who_drove():
    training = trained_on("csv/short-000/vehicle.csv+kss.csv").model_copy(update={"personal": False, "recordings": ()})
    for target, driver in [("other.toml", 0), ("edf/short-000/drive.edf", None)]:
        with pytest.raises(InputError, match="trained on driver 0 of seed 0"):
            check(target, training, driver)


def test_the_loose_files_of_a_generated_drive_that_was_learnt_are_refused():
    training = bench.train("steering-five", "short.toml", drivers=3, scoring=["warm_up=0"]).trained_on
    for format, file in FILES.items():
        folder = bench.generate("short.toml", f"learnt-{format}", format=format)[0]
        with pytest.raises(InputError, match="is an export of a generated drive that the model was trained on"):
            check(shutil.copy(folder / file, file), training)
    assert [check(form, training) for form in forms(0)] == [[]] * 6


def test_a_part_that_was_exported_is_known_in_its_recording():
    (part,) = bench.generate("loose/0.csv+kss.csv", "part", reading=Reading(span="45:"))
    training = trained_on(part)
    with pytest.raises(InputError, match="trained on 45 s to 240 s"):
        check("loose/0.edf", training)
    assert "this same driver" in check("loose/0.edf", training, reading=Reading(span=":45"))[0]


def test_a_camera_file_is_known_by_its_eyelid_alone():
    shutil.copy("csv/short-000/camera.csv", "eyes.csv")
    shutil.copy("csv/short-001/camera.csv", "other-eyes.csv")
    Path("eyes-cut.csv").write_text("".join(Path("eyes.csv").read_text().splitlines(keepends=True)[:9000]))
    assert len(plan(DriveOptions(targets=["eyes.csv", "other-eyes.csv"])).sources) == 2
    with pytest.raises(InputError, match="is the same drive as"):
        plan(DriveOptions(targets=["eyes.csv", "eyes-cut.csv"]))


@pytest.mark.parametrize("name", shipped_models())
def test_a_shipped_model_knows_each_drive_that_it_learnt_from(name):
    training = load_model(shipped_models()[name]).trained_on
    assert len(training.generated) >= 0.95 * len(training.people) > 0
