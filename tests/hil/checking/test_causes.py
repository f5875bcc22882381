"""Each story is a small fake unit with one thing wrong."""

import itertools
import re
import socket
from contextlib import closing

import pytest
import serial

from drowsebench.hil.checking.words import near_miss, readable_lines

TIMED = 'score = "SCORE {value}"\ntime = "TIME {value}"'
BAUDS = (9600, 19200, 38400, 57600, 115200, 230400, 460800, 921600)
PROGRAM = 'command = ["{{python}}", "unit.py", "{{body}}"]\ntimeout = 30\n{keys}\n[[sensor]]\nport = "{port}"\n[alarm]'
OPENING = "import sys, time, serial\nport = serial.serial_for_url(sys.argv[1])\nprint('READY')\n"


def learning(time_s):
    return f"ALARM OFF SCORE nan TIME {time_s:.2f}\n".encode()


def test_the_model_of_a_uart_gives_what_was_worked_by_hand(uart):
    assert uart(b"READY\n", 9600, 9600) == uart(b"READY\n", 9600, 9800) == b"READY\n"
    # At half the rate, 0xFF's start bit covers the receiver's start bit and its first data bit.
    assert uart(b"\xff", 57600, 115200) == b"\xfe"
    assert uart(b"\x00", 9600, 115200) == b"\x00"


@pytest.mark.parametrize("banner", [b"READY\n", b"READY\r\n", b"monitor 2.1.0 (c) 2026\r\nsensors ok\r\nREADY\r\n"])
def test_a_banner_at_any_wrong_baud_rate_is_noise_and_no_words(uart, banner):
    assert readable_lines(banner)[-1] == "READY"
    for sent, heard in itertools.permutations(BAUDS, 2):
        assert readable_lines(uart(banner, sent, heard)) == [], (sent, heard)


def test_a_score_that_is_not_there_yet_is_no_near_miss():
    assert near_miss(["ALARM OFF SCORE -- TIME 4", "SCORE n/a"], "SCORE {value}") is None
    assert near_miss(["ALARM OFF score=0.25"], "SCORE {value}") == "ALARM OFF score=0.25"


@pytest.mark.parametrize("baud", [9600, pytest.param(230400, marks=pytest.mark.slow)])
def test_a_wrong_baud_rate(check, board, uart, baud):
    found = check(board(greeting=uart(b"fw 1.2\r\nREADY\r\n", baud, 115200)))
    assert found.trouble.cause == "the baud rate"
    assert "115200" in found.trouble.advice
    assert not found.is_alive


@pytest.mark.slow
@pytest.mark.parametrize(
    ("wires", "evidence"),
    [
        ({"answers": None}, "it has said nothing"),
        ({"alarm": "alarm"}, "sent on alarm came back on the same port"),
        ({"body": "alarm", "answers": None}, "sent on body came back on alarm"),
        ({"body": "body"}, "sent on body came back on the same port"),
        ({"body": "console", "alarm": "frames", "answers": "body"}, "'READY' came on body"),
    ],
)
def test_crossed_wires(check, board, wires, evidence):
    trouble = check(board(wires=wires)).trouble
    assert trouble.cause == "crossed wires"
    assert evidence in trouble.evidence


@pytest.mark.slow
@pytest.mark.parametrize(
    ("story", "heard", "expected"),
    [
        ({"greeting": b"\xff\x00\xe0\nboot\nSystem ready.\n"}, "System ready.", "ready = 'READY'"),
        ({"greeting": b"READY"}, "READY", "did not count"),
        ({"answer": lambda _: b"Alarm off\n"}, "Alarm off", "off = 'ALARM OFF'"),
        ({"answer": lambda _: b"drowsy=0\n"}, "drowsy=0", "on = 'ALARM ON'"),
        (
            {"answer": lambda s: b"ALARM OFF score=0.5 TIME %f\n" % s, "alarm_keys": TIMED},
            "score=0.5",
            "score = 'SCORE {value}'",
        ),
        ({"keys": 'version = "firmware {value}"'}, "fw 1.2", "version = 'firmware {value}'"),
    ],
)
def test_other_words_are_shown_beside_those_expected(check, board, story, heard, expected):
    trouble = check(board(**story)).trouble
    assert trouble.cause == "other words"
    assert heard in trouble.evidence
    assert expected in trouble.evidence


def test_a_missing_port_and_a_busy_one(check, board):
    text = board()
    body, alarm = re.findall(r'port = "(.*)"', text)
    missing = check(text.replace(alarm, "./unplugged")).trouble
    assert (missing.cause, "unplugged" in missing.evidence) == ("a missing port", True)
    with serial.Serial(body, exclusive=True):
        busy = check(text).trouble
    assert (busy.cause, body in busy.evidence) == ("a busy port", True)
    with closing(socket.create_server(("127.0.0.1", 0))) as taken:
        assert check(text.replace(body, f"listen://127.0.0.1:{taken.getsockname()[1]}")).trouble.cause == "a busy port"


def test_a_reset_command_that_fails_is_not_taken_for_silence(check, board):
    trouble = check(board().replace('{ text = "RESET\\n" }', '["{python}", "-c", "exit(7)"]')).trouble
    assert trouble.cause == "the unit does not start"
    assert "exit status 7" in trouble.evidence


@pytest.mark.slow
def test_a_board_that_is_still_learning_passes_and_what_is_open_is_said(check, board):
    found = check(board(answer=learning, keys='version = "fw {value}"', alarm_keys=TIMED))
    assert (found.trouble, found.is_alive, found.version) == (None, True, "1.2")
    body, alarm = found.lines
    assert "AA 55" in body.sent
    assert "'RESET'" in alarm.sent
    assert "'READY'" in alarm.heard
    assert "no score yet" in alarm.understood
    assert found.unverified[0].startswith("that it reads body, or decodes the frames")


@pytest.mark.slow
def test_a_board_that_speaks_only_on_a_change_is_not_said_to_be_alive(check, board):
    found = check(board())
    assert found.trouble is None
    assert found.unverified[0].startswith("that it stays alive")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "alarm_keys", "cause"),
    [
        (lambda s: b"", 'silence = "2s"', "the unit has stopped"),
        (lambda s: learning(s) * (s < 2), TIMED, "the unit has stopped"),
        (lambda s: learning(0), TIMED, "the unit's time"),
        (lambda s: learning(s / 3), TIMED, "the unit's time"),
        (lambda s: learning(s * 1000 + 1000), TIMED, "the unit's time"),
    ],
)
def test_a_board_that_stops_or_does_not_keep_up(check, board, answer, alarm_keys, cause):
    assert check(board(answer=answer, alarm_keys=alarm_keys)).trouble.cause == cause


@pytest.mark.slow
@pytest.mark.parametrize("port", ["pty", "listen://127.0.0.1:0"])
@pytest.mark.parametrize(
    ("keys", "loop"),
    [
        ("", "while True: print('ALARM OFF'); time.sleep(0.2)"),
        ('clock = "lockstep"\nstep = "2s"', "for line in sys.stdin: print('ALARM OFF\\nACK', line.split()[1])"),
    ],
)
def test_a_program_that_answers_but_reads_nothing(check, write, needs, port, keys, loop):
    needs("/proc/net/tcp")
    write("unit.py", OPENING + loop)
    text = PROGRAM.format(keys=keys, port=port).replace("[alarm]", 'channels = ["eda"]\n[alarm]')
    found = check(text)
    assert (found.trouble.cause, found.is_alive) == ("the unit does not read", False)


@pytest.mark.parametrize(
    ("script", "cause"), [("exit('no licence')", "the unit does not start"), (OPENING, "the unit has stopped")]
)
def test_a_program_that_ends(check, write, script, cause):
    write("unit.py", script)
    assert check(PROGRAM.format(keys="", port="listen://127.0.0.1:0")).trouble.cause == cause


@pytest.mark.slow
def test_a_unit_on_can_with_another_identifier(check, write, root):
    write("car.dbc", (root / "examples/can/car.dbc").read_text(encoding="utf-8"))
    write("monitor.py", "import sys\nopen(sys.argv[1], 'wb', buffering=0).write(b't1232FFFF\\r')\ninput()")
    trouble = check("timeout = 4\n" + (root / "examples/can/unit.toml").read_text(encoding="utf-8")).trouble
    assert trouble.cause == "other words"
    assert "0x123" in trouble.evidence
    assert "MonitorStatus" in trouble.evidence


@pytest.mark.slow
@pytest.mark.parametrize("example", ["can/unit.toml", "unit/lockstep.toml"])
def test_the_examples_pass_while_they_learn(cli, root, example):
    done = cli("check", "--unit", root / "examples" / example, "--timeout", "60s")
    assert (done.returncode, "it gave no score" in done.stdout) == (0, True), done.stdout
