"""The reference unit's end of a cable, and what the unit says of itself."""

import socket
import threading
from importlib.metadata import version

import pytest
import serial
import serial.rfc2217

from drowsebench.hil.reference.plug import Plug
from drowsebench.hil.reference.unit import Ports, serve


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        yield server


def test_the_port_is_set_up_only_as_it_opens(monkeypatch):
    plug, set_ups = Plug("loop://", timeout_s=0.02), []  # like a COM port, it has no descriptor
    monkeypatch.setattr(type(serial.serial_for_url("loop://")), "_reconfigure_port", lambda port: set_ups.append(port))
    plug.write(b"abcdef")
    assert [plug.read_exactly(2), plug.read(0.01), plug.read(0.01), plug.read()] == [b"ab", b"cdef", b"", b""]
    plug.write(b"g")
    with pytest.raises(TimeoutError, match="1 of 2 bytes"):
        plug.read_exactly(2)
    assert not set_ups


def test_it_waits_for_bytes_that_come_in_pieces(server):
    plug = Plug(f"socket://127.0.0.1:{server.getsockname()[1]}")
    with server.accept()[0] as cable:
        cable.sendall(b"ab")
        threading.Timer(0.05, cable.sendall, [b"cde"]).start()
        assert [plug.read_exactly(4), plug.read(10)] == [b"abcd", b"e"]
    assert plug.read(10) == b"" and not plug.connected


@pytest.mark.filterwarnings("ignore::DeprecationWarning:serial.rfc2217")
def test_it_reads_from_an_rfc2217_server(server):
    def echo():
        with server.accept()[0] as cable, cable.makefile("wb", buffering=0) as writer:
            manager = serial.rfc2217.PortManager(serial.serial_for_url("loop://"), writer)
            while data := cable.recv(1024):
                writer.write(b"".join(manager.filter(data)))

    threading.Thread(target=echo, daemon=True).start()
    plug = Plug(f"rfc2217://127.0.0.1:{server.getsockname()[1]}", greeting=b"hello")
    assert plug.read_exactly(5) == b"hello"


def test_the_unit_names_itself_before_it_is_ready(server):
    class Calm:
        channels = ("eda",)

        def update(self, block):
            return False

    ports = Ports(f"socket://127.0.0.1:{server.getsockname()[1]}", (("kingfar", "loop://"),))
    unit = threading.Thread(target=serve, args=(Calm, ports, True), daemon=True)
    unit.start()
    with server.accept()[0] as cable, cable.makefile() as lines:
        assert [next(lines), next(lines)] == [f"drowsebench-reference-unit {version('drowsebench')}\n", "READY\n"]
    unit.join(30)
