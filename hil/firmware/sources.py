"""The firmware's files, for a user who has only the installed package."""

from pathlib import Path

from ...pipeline.features import FEATURE_SETS
from .device import DEVICES, FIRMWARE_SETS

_FOLDER = Path(__file__).parent
_LONGEST_STEP_S = 2.0
_UNIT = """\
clock = "lockstep"
step = "{step_s:g}s"

{cables}[alarm]
score = "SCORE {{value}}"
time = "TIME {{value}}"
silence = "{silence_s:g}s"
"""
_CABLE = """\
{section}
port = "listen://127.0.0.1:0"

"""
_HOST = """\
# The firmware as a process, under the sanitizers. Build it with `make host`.
command = ["build/host", {ports}]
"""
_QEMU = """\
# The firmware on an emulated Cortex-M4F. Build it with `make cortex-m4`.
command = [
    "qemu-system-arm", "-machine", "mps2-an386", "-display", "none", "-monitor", "none", "-nic", "none", "-no-reboot",
    "-kernel", "build/cortex-m4.elf",
    "-icount", "shift=0",   # counts instructions; leave it out for real time
    "-chardev", "stdio,id=console,signal=off", "-serial", "chardev:console",
    # A multiplexer only serves as a buffer, which is quicker. 256 is no byte, so none escapes.
    "-echr", "256",
{uarts}]
"""
_UART = """\
    "-chardev", "socket,id={cable},host=127.0.0.1,port={{{cable}.port}},mux=on", "-serial", "chardev:{cable}",
"""


def sources() -> dict[Path, str]:
    """By their paths within the firmware's folder."""
    paths = [_FOLDER / "Makefile"]
    paths += [path for part in ("core", "features", "ports") for path in (_FOLDER / part).rglob("*.*")]
    return {
        path.relative_to(_FOLDER): path.read_text(encoding="utf-8")
        for path in sorted(paths)
        if path.suffix in ("", ".c", ".h", ".ld")
    }


def unit_files(feature_set: str) -> dict[Path, str]:
    """One for each port, to lie beside the sources."""
    devices = DEVICES[FIRMWARE_SETS[feature_set]]
    step_s = FEATURE_SETS[feature_set].step_s
    unit = _UNIT.format(
        step_s=min(step_s, _LONGEST_STEP_S),
        cables="".join(_CABLE.format(section=each.section) for each in devices),
        silence_s=max(10, 3 * step_s),
    )
    host = _HOST.format(ports=", ".join(f'"{{{each.cable}.port}}"' for each in devices))
    qemu = _QEMU.format(uarts="".join(_UART.format(cable=each.cable) for each in devices))
    return {Path("host.toml"): host + unit, Path("cortex-m4.toml"): qemu + unit}
