"""The firmware's files, for a user who has only the installed package."""

from pathlib import Path

from .device import FIRMWARE_SETS

_FOLDER = Path(__file__).parent
_CABLES = {"physio": ('[[sensor]]\ndevice = "kingfar"', "body"), "steering": ("[wheel]", "wheel")}
_UNIT = """\
clock = "lockstep"
step = "{step_s:g}s"

{section}
port = "listen://127.0.0.1:0"

[alarm]
score = "SCORE {{value}}"
time = "TIME {{value}}"
silence = "10s"
"""
_HOST = """\
# The firmware as a process, under the sanitizers. Build it with `make host`.
command = ["build/host", "{{{name}.port}}"]
"""
_QEMU = """\
# The firmware on an emulated Cortex-M4F. Build it with `make cortex-m4`.
command = [
    "qemu-system-arm", "-machine", "mps2-an386", "-display", "none", "-monitor", "none", "-nic", "none", "-no-reboot",
    "-kernel", "build/cortex-m4.elf",
    "-icount", "shift=0",   # counts instructions; leave it out for real time
    "-chardev", "stdio,id=console,signal=off", "-serial", "chardev:console",
    # The multiplexer only serves as a buffer, which is quicker. 256 is no byte, so none escapes.
    "-chardev", "socket,id=device,host=127.0.0.1,port={{{name}.port}},mux=on", "-echr", "256",
    "-serial", "chardev:device",
]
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


def unit_files(feature_set: str, step_s: float) -> dict[Path, str]:
    """One for each port, to lie beside the sources."""
    section, name = _CABLES[FIRMWARE_SETS[feature_set]]
    return {
        Path(file): (start + _UNIT).format(name=name, section=section, step_s=step_s)
        for file, start in (("host.toml", _HOST), ("cortex-m4.toml", _QEMU))
    }
