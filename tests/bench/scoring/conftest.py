import pytest


@pytest.fixture
def write_unit(write):
    """Write unit.toml and its program, which says "ALARM OFF" at each step, and `on` from 20 s."""

    def write_unit(on="ALARM ON"):
        write(
            "unit.py",
            f"""
            import socket, sys
            cable = socket.create_connection(("127.0.0.1", int(sys.argv[1]))).makefile("rb")
            print("READY")
            for line in sys.stdin:
                _, number, time_s, size = line.split()
                cable.read(int(size))
                print("{on}" if float(time_s) >= 20 else "ALARM OFF")
                print("USED stack_bytes", 2000 - int(number))
                print("ACK", number)
            """,
        )
        write(
            "unit.toml",
            """
            command = ["{python}", "unit.py", "{body.port}"]
            clock = "lockstep"
            sensor = [{ port = "listen://127.0.0.1:0" }]
            alarm = {}
            """,
        )

    return write_unit
