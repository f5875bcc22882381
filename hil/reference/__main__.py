"""The reference unit as `--via hil` starts it: the file that the bench has just written, then the ports in order."""

import pickle
import sys
from pathlib import Path

from .closing import ending_on_request
from .unit import Ports, serve

if __name__ == "__main__":
    setup, alarm, *ports = sys.argv[1:]
    with Path(setup).open("rb") as file:
        sys.path[:] = pickle.load(file)  # so that the detector's modules are found as in the bench
        load, devices, lockstep, time_scale = pickle.load(file)
    wheel = ports.pop() if len(ports) > len(devices) else None
    with ending_on_request(Path(setup).parent):
        serve(load(), Ports(alarm, tuple(zip(devices, ports, strict=True)), wheel), lockstep, time_scale)
