import time
from collections import deque
from types import SimpleNamespace

import pytest

from drowsebench.bench.drives.targets import DriveOptions, plan
from drowsebench.bench.subjects import SubjectOptions, choose_subject
from drowsebench.bench.subjects.boards import subject
from drowsebench.bench.subjects.boards.glances import Glance
from drowsebench.bench.subjects.boards.live import LiveView
from drowsebench.bench.subjects.boards.station import Station


def test_the_end_and_the_lines_of_a_hand_worked_night(pool):
    """Drives of 20 min at 10x take 120 s. Board a has 90 s to go, b 30 s, and c is dead; three drives wait."""
    boards = choose_subject(SubjectOptions(unit=pool(a="", b="", c=""), clock="realtime", time_scale=10)).boards
    stations = [Station(name, board, can_die=True) for name, board in zip("abc", boards, strict=True)]
    for key, time_s in enumerate((300, 900)):
        link = {"sent_bytes": 518_400, "dropped_bytes": 9, "lateness_s": 0.002, "understood_s": time_s - 70}
        stations[key].drive, stations[key].started_at = key, time.perf_counter() - time_s / 10
        stations[key].glance = Glance(stage="playing", time_s=time_s, duration_s=1200, alarm=bool(key), **link)
    stations[2].set_aside = "it says \x1b[2J"
    sources = dict(enumerate(plan(DriveOptions(targets="hil-drowsy", drivers=5)).sources))
    view = LiveView(SimpleNamespace(stations=stations, sources=sources, waiting=deque([2, 3, 4]), took_s={}), 3)
    for station in stations:
        station.inbox.close()
    assert view.left_s() == pytest.approx(30 + 2 * 120)
    first, _, b, c = view.lines().splitlines()
    assert "Drives left: 5 of 5. The run ends in about 4:30" in first
    assert b.startswith(
        "  b: hil-drowsy, driver 1; 15:00/20:00; alarm on; 518 kB sent, 9 B dropped, 2 ms late, quiet for 7 s"
    )
    assert "set aside" in c
    assert "\x1b" not in c


@pytest.mark.usefixtures("in_this_process")
def test_a_log_gets_plain_lines_now_and_then(pool, cli, monkeypatch):
    pool(a="")
    monkeypatch.setattr(subject, "FIRST_LINES_S", 0)
    done = cli("run", "short.toml", "--unit", "pool.toml", "--drivers", 2)
    assert done.stderr.count("Drives left: 2 of 2") == done.stderr.count("\n  a: ") == 1
