import os
import threading
import time
from contextlib import ExitStack, closing

import pytest

from drowsebench.hil.checking import check_unit
from drowsebench.hil.units.decoders import decoder_for
from drowsebench.hil.units.file import load_unit
from drowsebench.hil.wires.links import Pty

FILE = """
reset = {{ text = "RESET\\n" }}
{keys}
[[sensor]]
port = "{body}"
[alarm]
port = "{alarm}"
{alarm_keys}
"""


def through_a_uart(data, sent_baud, heard_baud):
    """What a receiver makes of 8N1 bytes: it waits for a falling edge, and samples the middle of its own bits."""
    bits = [bit for byte in data for bit in (0, *((byte >> place) & 1 for place in range(8)), 1)]
    own_bit, heard, free_from = sent_baud / heard_baud, [], 0.0  # times are in the sender's bits

    def level(at):
        return bits[int(at)] if at < len(bits) else 1

    for edge in range(len(bits)):
        if edge >= free_from and not bits[edge] and (edge == 0 or bits[edge - 1]) and not level(edge + own_bit / 2):
            heard.append(sum(level(edge + (place + 1.5) * own_bit) << place for place in range(8)))
            free_from = edge + 9.5 * own_bit
    return bytes(heard)


@pytest.fixture(scope="session")
def uart():
    return through_a_uart


@pytest.fixture
def check(write):
    def check(text, least_s=0):
        path = write("unit.toml", text)
        unit = load_unit(path)
        return check_unit(unit, path.parent, decoder_for(unit.alarm, path.parent, unit.can), least_s)

    return check


@pytest.fixture
def board():
    """Returns the unit file of a board on two serial ports. It says `greeting` on RESET, then `answer(seconds)`.

    `wires` maps each thing that is sent, "body", "alarm" or the board's "answers", to where it arrives.
    """
    if os.name != "posix":
        pytest.skip("needs pseudo-terminals")

    def board(greeting=b"fw 1.2\nREADY\n", answer=lambda time_s: b"", wires=(), keys="timeout = 2", alarm_keys=""):
        ports = {name: stack.enter_context(closing(Pty(name))) for name in ("body", "alarm")}
        leads = {"body": "frames", "alarm": "console", "answers": "alarm"} | dict(wires)
        done = threading.Event()

        def deliver(sender, data):
            if data and leads[sender] in ports:
                ports[leads[sender]].offer(data, 0)

        def serve():
            started_at, answered_at = None, 0
            while not done.wait(0.02):
                for name, port in ports.items():
                    deliver(name, data := port.read())
                    if leads[name] == "console" and b"RESET" in data:
                        started_at = None
                        deliver("answers", greeting)
                    elif leads[name] == "frames" and data.startswith(b"\xaa"):
                        started_at = started_at or time.perf_counter()
                if started_at and time.perf_counter() > answered_at + 0.5:
                    answered_at = time.perf_counter()
                    deliver("answers", answer(answered_at - started_at))

        thread = threading.Thread(target=serve)
        thread.start()
        stack.callback(thread.join)
        stack.callback(done.set)
        return FILE.format(body=ports["body"].address, alarm=ports["alarm"].address, keys=keys, alarm_keys=alarm_keys)

    with ExitStack() as stack:
        yield board
