"""Long runs of a unit: the shared play without faults, a budget, and one version from start to end."""

import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from drowsebench import bench
from drowsebench.bench.drives.captures import RUN_BYTES
from drowsebench.bench.runs import execution
from drowsebench.bench.runs.unit_versions import version_in
from drowsebench.bench.workers.local import Workers, guarded
from drowsebench.scenarios import InputError

# It says the next line of banners.txt, or the last, and dies at "die". In lockstep it warns from its 4,000th byte.
UNIT = """
import socket, sys
with open("starts.log", "a") as log:
    start = log.tell()
    log.write(".")
banners = open("banners.txt").read().splitlines()
banner = banners[min(start, len(banners) - 1)]
if banner == "die":
    sys.exit(1)
body = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
print(banner, "READY", sep="\\n", flush=True)
if sys.argv[2] == "lockstep":
    heard = 0
    for line in sys.stdin:
        _, step, _, size = line.split()
        heard += len(body.recv(int(size), socket.MSG_WAITALL)) if int(size) else 0
        print("ALARM", "ON" if heard > 4000 else "OFF", "\\nACK", step, flush=True)
while body.recv(10000):
    print("ALARM OFF", flush=True)
"""
WIRING = '[[sensor]]\nchannels = ["eda"]\nport = "listen://127.0.0.1:0"\n[alarm]'
PATTERN = 'version = "firmware {value}"'
REAL_TIME = {"clock": "realtime", "keys": "max_lateness = 60", "overrides": ["duration=1"]}


@pytest.fixture
def run(write, monkeypatch):
    monkeypatch.setattr(Workers, "map", lambda self, task, items: enumerate(guarded(task, each) for each in items))
    write("unit.py", UNIT)
    write("a.toml", "duration = 20\n[sleepiness]\nkss = [[0, 3]]")
    write("b.toml", "duration = 20\n[sleepiness]\nkss = [[0, 4]]")
    for name, lasts_s in (("brief", 2), ("long", 5)):
        write(
            f"{name}.toml",
            f'extends = "a.toml"\n[[faults]]\nkind = "dropout"\nchannel = "eda"\nat = 1\nduration = {lasts_s}',
        )

    def run(banners=("firmware 1",), targets="a.toml", clock="lockstep", keys="", **options):
        write("starts.log", "")
        write("banners.txt", "\n".join(banners))
        command = f'command = ["{{python}}", "-SE", "unit.py", "{{body.port}}", "{clock}"]'
        write("unit.toml", f'{command}\nclock = "{clock}"\nstep = 1\n{keys}\n{WIRING}')
        return bench.run(targets, **{"unit": "unit.toml", "drivers": 3, "jobs": 1, "out": "out"} | options)

    return run


def starts():
    return len(Path("starts.log").read_text())


def stop_after(count):
    def progress(done, total):
        if done == count:
            raise KeyboardInterrupt

    return progress


@pytest.mark.slow
def test_the_fault_free_drive_is_played_once_for_each_driver_with_the_same_results(run, monkeypatch):
    options = {"targets": ["brief.toml", "long.toml"], "drivers": 2, "scoring": ["warm_up=0"]}
    shared = run(**options)
    assert starts() == 4 + 2
    monkeypatch.setattr(execution, "sharing_fault_free", lambda sources, _: execution.as_planned(sources))
    each_its_own = run(**options)
    assert starts() == 4 + 4
    assert shared.scenarios == each_its_own.scenarios
    long = shared.scenarios["long"]
    assert long.without_faults["alarm_share_of_alert_time"] > long.summary["alarm_share_of_alert_time"] > 0


@pytest.mark.slow
def test_a_fault_free_play_that_broke_breaks_its_drives_and_is_all_that_resume_plays(run):
    options = {"targets": ["brief.toml", "long.toml"], "drivers": 1}
    broken = run(["die", "firmware 1"], **options)
    assert [drive.error.partition(":")[0] for drive in broken.drives] == ["in the play without faults"] * 2
    assert [len(drive.diagnostics["alarms_until_then"]) for drive in broken.drives] == [1, 1]  # their own
    assert run(resume=True, **options).verdict == "pass"
    assert starts() == 1 + 2 + 1  # after the greeting, and the two drives that lockstep repeats


@pytest.mark.slow
def test_resume_refuses_another_firmware_and_estimates_only_what_is_left(run):
    said = []
    with pytest.raises(KeyboardInterrupt):
        run(progress=stop_after(2), announce=said.append, **REAL_TIME)
    with pytest.raises(InputError, match="now says 'firmware 2' in place of 'firmware 1'"):
        run(["firmware 2"], resume=True, **REAL_TIME)
    assert run(resume=True, announce=said.append, **REAL_TIME).verdict == "pass"
    assert [line.partition("(")[2].partition(",")[0] for line in said] == ["3 drives", "1 drive"]
    assert len(list(Path("out/captures").rglob("console.txt"))) == 3


@pytest.mark.slow
def test_drives_of_another_version_are_errors_and_resume_drives_them_again(run):
    mixed = run(["firmware 2 at 9:01", "firmware 1 at 9:02", "firmware 1 at 9:03"], keys=PATTERN)
    assert [drive.status for drive in mixed.drives] == ["error", "ok", "ok"]
    assert "'2' in place of '1'" in mixed.drives[0].error
    assert mixed.drives[0].diagnostics["version"] == "2"
    again = run(keys=PATTERN, resume=True)
    assert (again.verdict, [drive.diagnostics["version"] for drive in again.drives]) == ("pass", ["1"] * 3)


def test_without_a_pattern_a_changed_banner_fails_the_run_and_says_so_at_once(run):
    said = []
    mixed = run(["build 7, boot 1", "build 7, boot 2", "build 8, boot 3"], announce=said.append)
    assert (mixed.verdict, [drive.status for drive in mixed.drives]) == ("fail", ["ok"] * 3)
    assert "at 1 of 3 starts it said 'build 8, *' in place of 'build 7, *'" in mixed.reasons[0]
    assert said[0].startswith("This run may not pass")


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("fw 1.2 boot count: 7", "fw 1.2 boot count: 8", True),
        ("S/N 00A1F3, uptime 0.31 s", "S/N 77B2C0, uptime 0.4 s", True),
        ("[00:00:00.012,000] <inf> fw 3", "[00:00:00.015,000] <inf> fw 3", True),
        ("I (31) app: fw 3", "I (35) app: fw 3", True),
        ("2025-01-02 03:04:05,678 opened /dev/pts/3", "2025-01-02 04:00:00,001 opened /dev/pts/12", True),
        ("fw 1.2 boot count: 7", "fw 1.3 boot count: 7", False),
        ("firmware 7", "firmware 8", False),
        ("boot 1.2", "boot 1.3", False),
        ("bootloader 2", "bootloader 3", False),
        ("serial v1.2", "serial v2.2", False),
        ("serial v1", "serial v2", False),
        ("serial-bridge-fw3", "serial-bridge-fw4", False),
        ("build id 3fa9c1", "build id 3fa9c2", False),
        ("built 2025-01-02 03:04:05", "built 2025-01-02 03:09:05", False),
        ("[1.2.3] ready", "[1.2.4] ready", False),
        ("fw 1", "", False),
    ],
)
def test_counters_and_serial_numbers_are_no_version_and_all_else_may_be(one, other, is_same):
    assert (version_in({"banner": one}) == version_in({"banner": other})) == is_same


@pytest.mark.slow
def test_a_budget_is_recorded_kept_on_resume_and_compared_on_its_own_drives(run):
    options = {"targets": ["a.toml", "b.toml"], "drivers": 2, **REAL_TIME}
    run(**options, out="whole")
    options |= {"budget_s": 35, "baseline": "whole", "exact": True}  # each drive counts as 1 s, and 10 s to start
    with pytest.raises(KeyboardInterrupt):
        run(progress=stop_after(1), **options)
    results = run(resume=True, jobs=2, **options)
    assert [(drive.scenario, drive.driver) for drive in results.drives] == [("a", 0), ("a", 1), ("b", 1)]
    assert [each.label for each in results.run.budget.left_out] == ["b, driver 0"]
    assert (results.verdict, results.comparison.outcome) == ("pass", "same")
    assert "--budget" not in results.run.replay
    assert "took 3 of 4 drives" in Path("out/summary.md").read_text()
    with pytest.raises(InputError, match="cannot be the baseline: it has no b, driver 0"):
        run(**options | {"budget_s": None, "baseline": "out", "out": "next"})


def test_a_budget_is_refused_where_wall_time_cannot_be_known(run, cli):
    with pytest.raises(InputError, match="wall time is not known before"):
        run(budget_s=3600)
    assert "wall time is not known" in cli("run", "a.toml", "--detector", "steering", "--budget", "10h").stderr
    assert "--budget: got 0" in cli("run", "a.toml", "--detector", "steering", "--budget", "0s").stderr


def test_captures_of_an_earlier_run_go_and_a_folder_of_the_users_stays(run, write):
    run(drivers=2)
    run(drivers=1)
    assert [path.name for path in Path("out/captures/a").iterdir()] == ["driver-0"]
    mine = write("theirs/captures/mine.txt", "kept")
    with pytest.raises(InputError, match="the bench did not write it"):
        run(out="theirs")
    assert mine.read_text() == "kept"


@pytest.mark.slow
def test_units_side_by_side_may_differ_in_version_and_share_a_budget(run, cli):
    run(["firmware 1"], drivers=1, **REAL_TIME)
    Path("new.toml").write_text(Path("unit.toml").read_text())
    Path("banners.txt").write_text("\n".join(["", "firmware 1", "firmware 1", "firmware 2"]))
    units = ("--unit", "unit.toml", "--unit", "new.toml")
    done = cli("run", "a.toml", "--set", "duration=1", *units, "--jobs", "1", "--budget", "45s")
    assert done.returncode == 0, done.stderr
    assert "took 2 of" in done.stdout
    for label, banner in (("unit", "firmware 1"), ("new", "firmware 2")):
        assert banner in Path(f"out/{label}/captures/a/driver-1/console.txt").read_text()
    assert not Path("out/captures").exists()


def with_readings(*builds):
    return [f"build {build} offset {11 * start - 20} mV" for start, build in enumerate(builds)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("banners", "verdict"),
    [
        (with_readings(*[7] * 6), "pass"),
        (with_readings(7, *[8] * 5), "fail"),
        (["build 7", "build 8"] * 3, "fail"),  # two images that boot in turn
    ],
)
def test_a_number_that_changes_at_every_start_is_no_version_and_hides_none(run, banners, verdict):
    assert run(banners, drivers=2).verdict == verdict


@pytest.mark.slow
def test_resume_passes_over_a_reading_in_the_banner_but_not_over_the_build_beside_it(run):
    with pytest.raises(KeyboardInterrupt):
        run(["build 7 offset 500 mV"], drivers=2, progress=stop_after(1))
    with pytest.raises(InputError, match=r"'build 8 offset \* mV' in place of 'build 7 offset \* mV'"):
        run(with_readings(*[8] * 20), drivers=2, resume=True)
    assert run(with_readings(*[7] * 20), drivers=2, resume=True).verdict == "pass"


@pytest.mark.parametrize(
    ("limit", "budget_s", "refusal"),
    [
        ("signal_lost_share<=0.1", 15, "holds no drive of b, which has a limit"),
        ("false_alarms<=1", 35, "count towards the limit false_alarms<=1"),
        ("b:false_alarms==0", 25, "count towards the limit b:false_alarms==0"),
    ],
)
def test_a_budget_does_not_help_a_limit_by_leaving_drives_out(run, limit, budget_s, refusal):
    with pytest.raises(InputError, match=refusal):
        run(targets=["a.toml", "b.toml"], drivers=2, budget_s=budget_s, require=[limit], **REAL_TIME)


def test_what_a_user_has_put_among_the_captures_outlasts_the_next_run(run, write):
    run(drivers=1, capture=True)
    shutil.copytree("out/captures/a", "out/captures/monday")
    notes = write("out/captures/a/driver-0/notes.txt", "kept")
    run(drivers=1)
    assert notes.read_text() == "kept"
    assert sorted(path.name for path in notes.parent.iterdir()) == ["console.txt", "notes.txt"]
    assert Path("out/captures/monday/driver-0/bytes.cap").exists()


@pytest.mark.slow
def test_the_captures_of_a_run_are_bounded_also_over_a_resume(run, monkeypatch):
    run(drivers=1, capture=True)
    one = Path("out/captures/a/driver-0/bytes.cap").stat().st_size
    monkeypatch.setitem(RUN_BYTES, "bytes", 2.5 * one)
    with pytest.raises(KeyboardInterrupt):
        run(drivers=4, capture=True, progress=stop_after(1))
    results = run(drivers=4, capture=True, resume=True)
    assert sorted(path.parent.name for path in Path("out").rglob("bytes.cap")) == ["driver-0", "driver-1"]
    assert len(list(Path("out").rglob("console.txt"))) == 4
    assert [drive.diagnostics["capture"]["has_bytes"] for drive in results.drives] == [True, True, False, False]
    assert "no room for its bytes" in Path("out/summary.md").read_text()


@pytest.mark.slow
def test_a_run_that_is_killed_lets_go_of_its_unit(run):
    run(drivers=1, **REAL_TIME)
    words = ["run", "a.toml", "--set", "duration=600", "--unit", "unit.toml", "--drivers", "1", "--out", "killed"]
    command = psutil.Popen([sys.executable, "-m", "drowsebench.bench", *words])
    console = Path("killed/unfinished/captures/a/driver-0/console.txt")
    while command.poll() is None and not (console.exists() and "ALARM" in console.read_text()):
        time.sleep(0.1)
    offspring = command.children(recursive=True)
    units = [each for each in offspring if "unit.py" in each.cmdline()]
    command.kill()
    command.wait()
    _, still_driven = psutil.wait_procs(units, timeout=30)
    for each in offspring:
        with suppress(psutil.Error):
            each.kill()
    assert units and not still_driven
