"""The kinds of port that pyserial opens by a URL."""

import socket
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from types import SimpleNamespace

import pytest
from serial import rfc2217

from drowsebench.hil.captures import read_capture
from drowsebench.hil.session import play
from drowsebench.hil.units.file import Unit
from drowsebench.hil.wires.links import Port, Pty, UnitError

EVERY_BYTE = bytes(range(256))  # with 255, which Telnet has to escape


class Board(SimpleNamespace):
    """The serial port behind the server, with a board on it that boots when DTR is released."""

    def __init__(self):
        super().__init__(baudrate=9600, bytesize=8, parity="N", stopbits=1, cts=0, dsr=0, ri=0, cd=0)
        self.heard, self.dtr_states, self.reads = b"", [], threading.Event()
        self.reads.set()

    def __setattr__(self, name, value):
        if name == "dtr":
            self.dtr_states.append(value)
            if self.dtr_states[-3:] == [False, True, False]:
                self.say(b"board 1.2\r\nREADY\r\n")
        super().__setattr__(name, value)

    def reset_input_buffer(self):
        pass

    reset_output_buffer = reset_input_buffer


@contextmanager
def served(board):
    """The URL of pyserial's own server on loopback."""

    def serve():
        with suppress(OSError), server.accept()[0] as client:
            board.hang_up = lambda: client.shutdown(socket.SHUT_RDWR)
            manager = rfc2217.PortManager(board, SimpleNamespace(write=client.sendall))
            board.say = lambda data: client.sendall(b"".join(manager.escape(data)))
            while board.reads.wait(60) and (data := client.recv(4096)):
                board.heard += b"".join(manager.filter(data))

    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield f"rfc2217://127.0.0.1:{server.getsockname()[1]}"
        finally:
            board.reads.set()
            with suppress(OSError, AttributeError):
                board.hang_up()
            thread.join()


def read_all(link, size):
    data = b""
    while len(data) < size and (more := link.read(10)):
        data += more
    return data


pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:serial")


def test_a_board_behind_rfc_2217_is_reset_by_dtr_and_gets_every_byte(tmp_path, waves):
    with served(board := Board()) as url:
        wiring = {"sensor": [{"port": url, "baud": 230400}], "alarm": {"port": "body"}, "max_lateness": 600}
        unit = Unit(reset="dtr", version="board {value}", **wiring)
        response, _ = play(unit, tmp_path, waves(1), (), keep_in=tmp_path)
    assert response.diagnostics["version"] == "1.2"
    assert board.baudrate == 230400
    assert len(board.heard) == 192 * 9
    assert board.heard == read_capture(tmp_path).sent("body")


def test_rfc_2217_reads_all_that_came_and_ends_a_write_that_stalls_and_sees_a_server_go():
    with served(board := Board()) as url, closing(Port("body", url, 115200, "none", 0.3)) as port:
        assert port.connect()
        board.say(EVERY_BYTE)
        port.pulse("rts")  # whose answers come after those bytes, which it forgets
        board.say(EVERY_BYTE)
        while port._serial.in_waiting < 256:
            pass
        assert port.read() == EVERY_BYTE
        board.reads.clear()
        with pytest.raises(UnitError, match=r"stopped reading body \(rfc2217.*no room for 0.3 s"):
            for _ in range(1000):
                port.write(bytes(100_000), 0.3)
        board.hang_up()
        with pytest.raises(UnitError, match="lost body"):
            port.read(10)


@pytest.mark.parametrize(
    "url", ["{}", "spy://{}?file=spy.txt", "alt://{}", "alt://{}?class=PosixPollSerial", "alt://{}?class=VTIMESerial"]
)
def test_a_device_under_each_url_carries_bytes_both_ways_and_ends_a_write_that_stalls(url, write):
    with ExitStack() as stack:
        board = stack.enter_context(closing(Pty("adapter")))
        port = stack.enter_context(closing(Port("body", url.format(board.address), 115200, "none", 0.1)))
        if "class=" in url:
            assert not port.connect() and "leave class out" in port.refusal
            return
        assert port.connect(), port.refusal
        assert port.read() == b""
        port.write(EVERY_BYTE, 1)
        board.write(EVERY_BYTE, 1)
        assert read_all(board, 256) == read_all(port, 256) == EVERY_BYTE
        with pytest.raises(UnitError, match="stopped reading body"):
            for _ in range(100):
                port.write(bytes(5000), 0.1)


def test_a_loop_gives_back_what_it_got_and_ends_a_write_that_stalls():
    with closing(Port("body", "loop://", 10_000_000, "none", 0.05)) as port:
        assert port.connect()
        port.write(EVERY_BYTE, 1)
        assert port.read() == EVERY_BYTE
        with pytest.raises(UnitError, match="stopped reading body"):
            port.write(bytes(5000), 0.05)


@pytest.mark.parametrize(
    ("url", "why"),
    [
        ("hwgrep://no-such-adapter", "no ports found"),
        ("spy://missing?colour", "expected a string in the form"),
        ("cp2110://0000:0000:00", "hidapi|open"),
    ],
)
def test_a_url_that_leads_nowhere_is_an_ordinary_failure(url, why, tmp_path, waves):
    with pytest.raises(UnitError, match=f"cannot open body.*({why})"):
        play(Unit(sensor=[{"port": url}], alarm={"port": "body"}), tmp_path, waves(1), ())
