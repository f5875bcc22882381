"""The firmware on a Cortex-M4F under QEMU: an hour of drives in all, as its UART carries some 40 kB a second."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from drowsebench.bench.subjects import SubjectOptions, choose_subject
from drowsebench.hil.wires.links import UnitError
from drowsebench.pipeline import Signal

pytestmark = pytest.mark.emulated

DAMAGE = [
    ("unplug", 200, 20),
    ("lost-frames", 320, 20),
    ("bit-flips", 360, 20),
    ("garbage", 400, 20),
    ("overrun", 440, 20),
]


@pytest.fixture
def unit(firmware, needs):
    needs("qemu-system-arm", "arm-none-eabi-gcc")
    return lambda name: firmware(name, "cortex-m4") / "cortex-m4.toml"


@pytest.mark.parametrize(("name", "driver"), [("physio", 1), ("steering", 0), ("steering", 1)])
def test_it_equals_its_model_and_fits_a_small_part(unit, drive, validate, name, driver):
    parity, failed, found = validate(unit(name), name, drive(1200, *DAMAGE, driver=driver), timeout_s=60)
    assert not failed and parity.starts and parity.scores.largest_difference < 1e-4
    used = found["used"]
    assert 10_000 < used["flash_bytes"] <= 256_000 and 10_000 < used["ram_bytes"] <= 64_000
    assert 1000 < used["stack_bytes"] < 12_000
    assert 1e6 < used["instructions_per_step"] < 80e6 * parity.step_s / 2


def test_fusion_equals_its_model_from_four_devices_and_fits_a_small_part(unit, drive, validate):
    damage = [(kind, 130 + 15 * k, 10) for k, kind in enumerate(("lost-frames", "bit-flips", "delay", "bursts"))]
    parity, failed, found = validate(unit("fusion"), "fusion", drive(210, *damage), timeout_s=60)
    assert not failed and parity.scores.seconds > 120 and parity.scores.largest_difference < 1e-4
    used = found["used"]
    assert 200_000 < used["flash_bytes"] <= 256_000 and 50_000 < used["ram_bytes"] <= 64_000
    assert 1000 < used["stack_bytes"] < 10_000 and 1e6 < used["instructions_per_step"] < 80e6


def test_the_fastest_pulse_that_it_follows_fits_too(unit, drive, validate):
    calm = drive(130)
    time_s = calm.signals["ppg"].time_s
    racing = Signal(np.sin(2 * np.pi * (3.3 * time_s + time_s**2 / 1000)), 64)  # rising, which is slowest to sort
    _, failed, found = validate(unit("physio"), "physio", replace(calm, signals=calm.signals | {"ppg": racing}))
    assert not failed
    assert found["used"]["stack_bytes"] < 12_000 and found["used"]["instructions_per_step"] < 80e6


def test_instructions_are_counted_rightly(unit, make, drive, validate, tmp_path):
    folder = shutil.copytree(unit("steering").parent, tmp_path / "firmware")
    before = validate(folder / "cortex-m4.toml", "steering", drive(6))[2]["used"]["instructions_per_step"]
    source, line = folder / "core/detector.c", "    FEATURE_SET.step(read, row);"
    loop = 'unsigned turns = 5000000; __asm volatile("1: subs %0, #1\\n bne 1b" : "+r"(turns) : : "cc");'
    source.write_text(source.read_text().replace(line, line + loop))
    make(folder, "cortex-m4")
    after = validate(folder / "cortex-m4.toml", "steering", drive(6))[2]["used"]["instructions_per_step"]
    assert after - before == pytest.approx(10_000_000, rel=0.03)


def test_a_stack_overflow_is_an_error_and_says_so(unit, make, drive, tmp_path):
    folder = shutil.copytree(unit("steering").parent, tmp_path / "firmware")
    script = folder / "ports/mps2/link.ld"
    script.write_text(script.read_text().replace("+= 12K", "+= 2K"))
    make(folder, "cortex-m4")
    with pytest.raises(UnitError, match="FAULT the processor faulted"):
        choose_subject(SubjectOptions(unit=folder / "cortex-m4.toml")).respond(drive(6))


def test_real_time_needs_a_true_clock(unit, drive):
    counting, plain = unit("steering"), unit("steering").with_name("plain.toml")
    with pytest.raises(UnitError, match="without -icount"):
        choose_subject(SubjectOptions(unit=counting, clock="realtime")).respond(drive(210))

    plain.write_text("max_lateness = 600\n" + counting.read_text().replace('"-icount", "shift=0",', ""))
    said, _ = choose_subject(SubjectOptions(unit=plain, clock="realtime")).respond(drive(16))
    late_s = said.time_s - 1.5 * np.arange(1, len(said.time_s) + 1)
    # A stall delays some answers, and a slow clock all of them. So the promptest from 6 s on judges the clock.
    assert late_s.min() > -0.1 and late_s[3:].min() < 0.6
    assert "instructions_per_step" not in said.diagnostics["used"]
