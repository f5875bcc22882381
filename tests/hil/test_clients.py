"""The libraries that people read real devices with, unmodified, on our emulated ones."""

import os
import threading
from contextlib import closing

import numpy as np
import pytest

from drowsebench.hil.session import play
from drowsebench.hil.units.file import Unit
from drowsebench.hil.wires.line import Line
from drowsebench.hil.wires.links import Pty, UnitError
from drowsebench.pipeline import Signal

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")


def test_pyshimmer_reads_the_shimmer(waves):
    import serial
    from pyshimmer import EChannelType, ShimmerBluetooth
    from pyshimmer.dev.channels import ESensorGroup

    from drowsebench.hil.devices.shimmer import Shimmer

    signals, packets, done = waves(2), [], threading.Event()
    with closing(Pty("shimmer")) as link:
        line = Line(Shimmer(signals), link, 0, signals, (), 2)

        def device():
            while not done.is_set():
                link.write(line.hear(link.read(0.01)), 30)
                if line.device.streaming:
                    link.write(line.take(2), 30)

        def client():
            with ShimmerBluetooth(serial.Serial(link.address, 115200)) as shimmer:
                shimmer.set_sampling_rate(64)
                shimmer.set_sensors([ESensorGroup.GSR, ESensorGroup.CH_A7, ESensorGroup.CH_A13])
                rates.append(shimmer.get_sampling_rate())
                shimmer.add_stream_callback(packets.append)
                shimmer.start_streaming()
                shimmer.stop_streaming()

        rates, threads = [], [threading.Thread(target=each, daemon=True) for each in (client, device)]
        for thread in threads:
            thread.start()
        threads[0].join(30)
        done.set()
        threads[1].join()
    assert rates == [64]
    assert [each[EChannelType.TIMESTAMP] for each in packets] == list(range(0, 128 * 512, 512))
    for name, channel in (("resp", EChannelType.EXTERNAL_ADC_7), ("ppg", EChannelType.INTERNAL_ADC_13)):
        assert [(each[channel] - 2048) / 256 for each in packets] == pytest.approx(signals[name].values, abs=0.002)
    gsr = np.array([each[EChannelType.GSR_RAW] for each in packets])
    skin_kohm = np.array([40.2, 287, 1000, 3300])[gsr >> 14] / ((gsr & 4095) * 3 / 4095 / 0.5 - 1)
    assert 1000 / skin_kohm == pytest.approx(signals["eda"].values, abs=0.003)


def test_an_unmodified_pygame_script_sees_a_g29_that_is_right_from_its_first_frame(write, tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    write(
        "game.py",
        """
        import sys, time, pygame
        pygame.init()
        pygame.joystick.quit()
        pygame.joystick.init()
        pygame.display.set_mode((9, 9))
        wheel = pygame.joystick.Joystick(0)
        first = [round(wheel.get_axis(axis), 3) for axis in range(wheel.get_numaxes())]
        print("READY")
        while wheel.get_axis(0) < 0:
            pygame.event.pump()
            time.sleep(0.005)
        guid = wheel.get_guid()
        sys.exit(f"{wheel.get_name()} {guid[8:12]} {guid[16:20]} {wheel.get_numbuttons()} {first} {wheel.get_axis(0)}")
        """,
    )
    unit = Unit(command=["game.py"], wheel={"port": "sdl"}, alarm={}, timeout=60, max_lateness=600)
    with pytest.raises(UnitError) as ending:
        play(unit, tmp_path, {"steering": Signal(np.repeat([45, -112.5], [6, 3600]), 60)}, ())
    assert "Logitech G29 Driving Force Racing Wheel 6d04 4fc2 25 [-0.1, 1.0, 1.0, 1.0] 0.25" in str(ending.value)
