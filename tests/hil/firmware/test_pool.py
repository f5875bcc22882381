"""A night on the rig, in small: three firmware processes on real-time links, one of which is killed."""

import os
import re
import socket
import subprocess
import threading
from contextlib import ExitStack, closing

import pytest
from rich.console import Console

from drowsebench import bench

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")]

# A loaded machine may be late, which is not what this is about.
SHARED = """
reset = { text = "RESET\\n" }
timeout = 8
max_lateness = 3600
version = "drowsebench-firmware {value}"
[[sensor]]
[alarm]
score = "SCORE {value}"
time = "TIME {value}"
"""


def power_up(program, name, stack):
    """A process that outlasts each drive, as a board does. Returns it, and its table for the unit file."""
    import tty

    its_end, bench_end = os.openpty()
    tty.setraw(bench_end)
    stack.callback(os.close, bench_end)
    with closing(socket.create_server(("127.0.0.1", 0))) as free:
        port = free.getsockname()[1]
    process = stack.enter_context(subprocess.Popen([program, str(port)], stdin=its_end, stdout=its_end))
    stack.callback(process.kill)
    os.close(its_end)
    ports = f'{{ body = "listen://127.0.0.1:{port}", alarm = "{os.ttyname(bench_end)}" }}'
    return process, f'[[board]]\nname = "{name}"\nports = {ports}\n'


def as_text(table):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(table or "")
    return capture.get()


def test_one_of_three_boards_is_killed_midway(firmware, write):
    night = {"targets": "hil-drowsy", "overrides": ["duration=14s"], "drivers": 4, "unit": "pool.toml", "out": "out"}
    tables, screens, over = [lambda: None], [], threading.Event()
    with ExitStack() as stack:
        boards = {name: power_up(firmware("physio") / "build/host", name, stack) for name in ("a", "b", "c")}
        write("pool.toml", SHARED + "".join(table for _, table in boards.values()))

        def kill_midway():
            while not over.wait(0.25):
                screens.append(as_text(tables[-1]()))
                if re.search(r"^b .* 0:(0[5-9]|1\d)/0:14", screens[-1], re.MULTILINE):
                    boards["b"][0].kill()

        stack.callback(over.set)
        threading.Thread(target=kill_midway).start()
        results = bench.run(**night, watch=tables.append)
        over.set()
        resumed = bench.run(**night, resume=True)

    (broken,) = [drive for drive in results.drives if drive.status == "error"]
    assert (results.verdict, broken.board, broken.driver) == ("error", "b", 1)
    assert "The board was set aside" in broken.error
    assert {drive.board for drive in results.drives if drive.status == "ok"} == {"a", "c"}
    assert any(
        re.search(r"^a +hil-drowsy, driver 0 .* off .*kB sent.*The run ends", each, re.M | re.S) for each in screens
    )
    assert [(drive.status, drive.board in "ac") for drive in resumed.drives] == [("ok", True)] * 4
    assert all(drive.diagnostics["heard"]["answers"] >= 6 for drive in resumed.drives)


def test_the_example_pool_passes_its_check(firmware, root, write, cli):
    text = (root / "examples/unit/pool.toml").read_text(encoding="utf-8")
    write("pool.toml", text.replace("../../build/firmware/physio", str(firmware("physio") / "build")))
    done = cli("check", "--unit", "pool.toml", "--board", "right")
    assert (done.returncode, "Version: " in done.stdout) == (0, True), done.stdout
