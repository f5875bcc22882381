"""The commands that work with hardware."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from . import shell
from .shell import app, time_option

if TYPE_CHECKING:
    from ...hil.checking import Findings

Sensors = Annotated[
    list[str] | None, typer.Option("--sensor", metavar="DEVICE=PORT", help="Such as kingfar=/dev/ttyUSB0.")
]
Baud = Annotated[int | None, typer.Option(metavar="N", min=50, help="Of every serial port; 115200 unless given.")]
TimeScale = Annotated[float | None, typer.Option(metavar="X", min=0.01, max=1000, help="This much faster than life.")]


@app.command("check")
def check_wiring(
    unit: Annotated[Path, typer.Option(metavar="FILE", help="The unit file of a program, a board or a pool.")],
    board: Annotated[str | None, typer.Option(metavar="NAME", help="Check only this board of a pool.")] = None,
    play: Annotated[str, typer.Option(metavar="TIME", help="Play at least this much, to wait for a score.")] = "0s",
    clock: Annotated[Literal["lockstep", "realtime"] | None, typer.Option(help="As for run.")] = None,
    time_scale: TimeScale = None,
    timeout: Annotated[str | None, typer.Option(metavar="TIME", help="In place of the unit file's.")] = None,
) -> None:
    """Check a unit's wiring, and name the likely cause of a fault."""
    from ...scenarios import InputError
    from ..reports.wiring_check import print_findings, print_verdict
    from ..subjects import SubjectOptions
    from ..subjects.boards.diagnosis import check_each
    from ..subjects.boards.subject import UnitOnBoards

    if not 0 <= (least_s := time_option("--play", play)) <= 3600:
        raise InputError(f"--play: got {play!r}; allowed: up to 1h")
    timeout_s = time_option("--timeout", timeout)
    options = SubjectOptions(unit=unit, board=board, clock=clock, time_scale=time_scale, timeout_s=timeout_s)
    console, found = shell.console(), []
    for findings in check_each(UnitOnBoards.of(options).units, least_s):
        print_findings(findings, str(unit), console)
        found.append(findings)
    causes = {each.board: each.trouble.cause for each in found if each.trouble}
    reasons = [f"board {name}: {cause}" if name else cause for name, cause in causes.items()]
    reasons += _other_versions([each for each in found if each.is_alive])
    print_verdict(reasons, console)
    raise typer.Exit(3 if reasons else 0)


def _other_versions(boards: "list[Findings]") -> list[str]:
    """A run would not pass on boards that differ."""
    from ..runs.unit_versions import version_in

    versions = {each.board: version_in(vars(each)) for each in boards}
    return [
        f"board {board} differs from board {boards[0].board}: it says {version.difference(first)}"
        for board, version in versions.items()
        if version != (first := versions[boards[0].board])
    ]


@app.command()
def emulate(
    scenario: Annotated[str, typer.Argument(metavar="SCENARIO", help="A scenario or a recording.")],
    sensors: Sensors = None,
    wheel: Annotated[
        str | None, typer.Option(metavar="PORT", help='For its raw reports; or "uinput", or a gadget: /dev/hidg0.')
    ] = None,
    baud: Baud = None,
    unit: Annotated[Path | None, typer.Option(metavar="FILE", help="Take the devices from this unit file.")] = None,
    board: Annotated[str | None, typer.Option(metavar="NAME", help="Of its pool; the first unless given.")] = None,
    driver: Annotated[int | None, typer.Option(metavar="N", help="0 unless given.")] = None,
    seed: shell.Seed = None,
    overrides: shell.Overrides = None,
    world: shell.OneWorld = None,
    faults: Annotated[Path | None, typer.Option(metavar="FILE", help="[[faults]] to lay over the drive.")] = None,
    time_scale: TimeScale = None,
    wait: Annotated[str, typer.Option(metavar="TIME", help="Between saying where to connect and playing.")] = "0s",
) -> None:
    """Play a drive through emulated devices, without scoring.

    It says where to connect. The devices are kingfar, vehicle and the wheel, unless you name others.
    """
    from ...hil import emulation
    from ...hil.units.cables import Wheel
    from ...hil.units.file import Rig, load_unit
    from ...hil.wires.links import OWN_PORT
    from ...scenarios import InputError
    from ...scenarios.files import check
    from ..drives.targets import DriveOptions, plan

    changes: dict[str, Any] = {} if time_scale is None else {"time_scale": time_scale}
    if unit and (sensors or wheel or baud):
        raise InputError("--unit: takes the place of --sensor, --wheel and --baud")
    if board and not unit:
        raise InputError("--board: names a board of a unit file; give --unit too")
    if unit:
        rig: Rig = load_unit(unit, changes | {"clock": "realtime"}, board)
    else:
        if not (sensors or wheel):
            sensors = [f"kingfar={OWN_PORT}", f"vehicle={OWN_PORT}"]
            wheel = OWN_PORT
        speed = {"baud": baud} if baud else {}
        changes["sensor"] = [
            {"name": Path(device).stem, "device": device, "port": port, **speed} for device, port in _pairs(sensors)
        ]
        if wheel:
            is_joystick = check(Wheel, {"port": wheel}, "--wheel").is_joystick
            changes["wheel"] = {"port": wheel, **({} if is_joystick else speed)}
        rig = check(Rig, changes, "emulate")
        rig.require_bandwidth(Path())
    options = DriveOptions(
        targets=scenario, drivers=1, seed=seed, overrides=overrides or (), world=world, faults=faults, driver=driver
    )
    sources = plan(options).sources
    if len(sources) > 1:
        raise InputError(f"{scenario}: holds {len(sources)} drives; emulate plays one")
    drive = sources[0].load()
    folder = unit.parent if unit else Path()
    report = emulation.emulate(rig, folder, drive.signals, drive.faults, _say, time_option("--wait", wait))
    for name, line in report["lines"].items():
        print(f"{name:10}{line['sent_bytes']:,} bytes sent, {line['dropped_bytes']:,} dropped")
    if (state := report.get("wheel")) and state["commands"]:
        left_at = "range {range_deg} degrees, LEDs {leds:05b}, autocentre {autocentre:.0%}, force {force:.0%}"
        print(f"The unit left the wheel at: {left_at.format(**state)}")
    if lateness := report["lateness_ms"]:
        print("Lateness: median {median:.1f} ms, p99 {p99:.1f} ms, worst {worst:.1f} ms".format(**lateness))


@app.command()
def gadget(
    action: Annotated[Literal["up", "down"], typer.Argument(metavar="up|down")],
    controller: Annotated[str | None, typer.Option(metavar="NAME", help="If /sys/class/udc has several.")] = None,
) -> None:
    """Make this Linux board appear as a G29 wheel over USB.

    It needs root, and a USB device port. `down` removes the wheel again.
    """
    from ...hil.wires.gadget import set_up, take_down

    if action == "up":
        print(f'The wheel is up. In the unit file: [wheel] port = "{set_up(controller)}"')
    else:
        print("The wheel is down." if take_down() else "No wheel was up.")


@app.command("with-wheel", context_settings={"allow_interspersed_args": False})
def with_wheel(
    port: Annotated[str, typer.Argument(metavar="PORT", help="Of the wheel, as `emulate` prints it.")],
    script: Annotated[Path, typer.Argument(metavar="SCRIPT", exists=True, dir_okay=False)],
    arguments: Annotated[list[str] | None, typer.Argument(metavar="[ARGUMENT]...")] = None,
    baud: Baud = None,
) -> None:
    """Run a pygame script so that it sees the emulated wheel.

    The script needs no change, and takes the wheel for a G29.
    """
    from ...hil.launcher import launch

    launch(port, script, arguments or (), baud or 115200)


@app.command("unit")
def reference_unit(
    detector: Annotated[
        str, typer.Option(metavar="D", help="As for run: a name, a model, a class, an FMU or a library.")
    ],
    alarm: Annotated[str, typer.Option(metavar="PORT", help="Where it answers.")],
    sensors: Sensors = None,
    wheel: Annotated[
        str | None, typer.Option(metavar="PORT", help='Of raw reports; "joystick" for a real one.')
    ] = None,
    params: Annotated[list[str] | None, typer.Option("--param", metavar="NAME=VALUE", help="For the detector.")] = None,
    baud: Baud = None,
    range_deg: Annotated[int, typer.Option(metavar="DEG", min=40, max=900, help="Of the wheel.")] = 900,
    report_hz: Annotated[float, typer.Option(metavar="HZ", min=1, max=500, help="Of the raw reports.")] = 60,
    clock: Annotated[Literal["lockstep", "realtime"], typer.Option(help="As in the unit file.")] = "realtime",
    time_scale: TimeScale = None,
) -> None:
    """Act as a unit, with a detector of your choice.

    This reference unit reads the devices, runs the detector, and answers on a serial line.
    """
    from ...hil.reference.unit import Ports, serve
    from ...pipeline.loading import model_file
    from ...scenarios import InputError
    from ..subjects.compiled import is_compiled, load_any_detector
    from ..subjects.one_drive import OneDriveDetector

    if clock == "lockstep" and (time_scale is not None or wheel == "joystick"):
        raise InputError("--clock: lockstep takes neither --time-scale nor --wheel joystick")
    ports = Ports(
        alarm=alarm, sensors=_pairs(sensors), wheel=wheel, baud=baud or 115200, range_deg=range_deg, report_hz=report_hz
    )
    load = partial(load_any_detector, detector, shell.params(params))
    make = partial(OneDriveDetector, load) if is_compiled(detector) or not model_file(detector) else load()
    serve(make, ports, clock == "lockstep", time_scale or 1)


def _pairs(sensors: list[str] | None) -> tuple[tuple[str, str], ...]:
    from ...scenarios import InputError

    pairs = tuple((device, port) for device, _, port in (each.partition("=") for each in sensors or ()))
    for given, pair in zip(sensors or (), pairs, strict=True):
        if not all(pair):
            raise InputError(f"--sensor: got {given!r}; allowed: DEVICE=PORT, such as kingfar=/dev/ttyUSB0")
    return pairs


def _say(line: str) -> None:
    print(line, flush=True)
