import os

import pytest

from drowsebench.hil.units.file import load_boards, load_unit
from drowsebench.scenarios import InputError

SHARED = 'reset = ["reset", "{board}"]\n[[sensor]]\n[alarm]\n'
LEFT = '[[board]]\nname = "left"\nports = { body = "/dev/a", alarm = "listen://127.0.0.1:4000" }\n'
RIGHT = '[[board]]\nname = "right"\nports = { body = "/dev/c", alarm = "/dev/d" }\n'


def test_each_board_is_a_whole_unit(write):
    path = write("pool.toml", SHARED + LEFT + RIGHT + 'reset = { text = "R\\n" }')
    left, right = load_boards(path)
    assert (left.board_name, left.reset, left.sensor[0].port) == ("left", ("reset", "left"), "/dev/a")
    assert (right.board_name, right.reset, right.alarm.port) == ("right", b"R\n", "/dev/d")
    assert load_unit(path, board="right") == right


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("/dev/d", "/dev/a", "board right: ports.alarm: got '/dev/a', which board left has too"),
        ("/dev/d", "spy:///dev/a?color", "which board left has too"),
        ("/dev/d", "socket://localhost:4000", "which board left has too"),
        ("/dev/d", "/dev/c", "board right: body.port: got '/dev/c' twice"),
        ('"{board}"', '"all"', "is the same command as for board left"),
        ('"right"', '"Left"', "which is taken"),
        ('"right"', '"../up"', "board[1].name"),
        ('body = "/dev/c"', 'bdy = "/dev/c"', "did you mean 'body'"),
        ('body = "/dev/c",', "", "board right: sensor[0].port: is missing"),
        ("[[sensor]]", '[[sensor]]\nname = "board"', "sensor.name: got 'board'"),
    ],
)
def test_a_pool_that_cannot_work_is_refused(write, old, new, complaint):
    with pytest.raises(InputError) as refusal:
        load_boards(write("pool.toml", (SHARED + LEFT + RIGHT).replace(old, new)))
    assert complaint in str(refusal.value)


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_a_link_to_another_boards_port_is_refused(write, tmp_path):
    (tmp_path / "by-id").symlink_to("/dev/a")
    with pytest.raises(InputError, match="which board left has too"):
        load_boards(write("pool.toml", SHARED + LEFT + RIGHT.replace("/dev/d", "./by-id")))


@pytest.mark.parametrize(
    ("pattern", "version"),
    [("fw {value}", "1.2-rc1, 0.9"), ("(built {value})", "3 May"), ("model {value}", None)],
)
def test_the_version_is_found_in_the_banner(write, pattern, version):
    unit = load_unit(write("unit.toml", f'version = "{pattern}"\n{SHARED}{LEFT}'))
    assert unit.version_in("fw 1.2-rc1 (built 3 May)\nradio fw 0.9\nREADY") == version
