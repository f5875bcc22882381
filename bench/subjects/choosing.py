"""From the options of a run to its subject."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ...pipeline import Detector
from ...pipeline.loading import model_file
from ...scenarios import InputError
from .direct import Direct
from .subject import Subject

USUAL_TIMEOUT_S = 30.0  # for a detector; a unit file has its own


def choose_subject(
    detector: str | Callable[..., Detector] | None,
    params: Mapping[str, Any],
    timeout_s: float | None = None,
    *,
    unit: str | Path | None = None,
    via: str = "direct",
    against: str | None = None,
    score_tolerance: float | None = None,
    quantise: bool = False,
    clock: str | None = None,
    time_scale: float | None = None,
) -> Subject:
    if timeout_s is not None and not 0 < timeout_s < 1e6:
        raise InputError(f"--timeout: got {timeout_s}; allowed: more than 0 seconds")
    for name, value, allowed in (("via", via, ("direct", "hil")), ("clock", clock, ("lockstep", "realtime"))):
        if value is not None and value not in allowed:
            raise InputError(f"--{name}: got {value!r}; allowed: {', '.join(allowed)}")
    if against is not None and unit is None:
        raise InputError("--against: compares a unit with a detector; give --unit too")
    if score_tolerance is not None and (against is None or not 0 <= score_tolerance < math.inf):
        raise InputError(f"--score-tolerance: got {score_tolerance}; allowed: 0 or more, with --against")
    wired = unit is not None or via == "hil"
    if quantise and wired:
        raise InputError("--quantise: is for a direct run; on wires, the devices quantise")
    if not wired and (clock is not None or time_scale is not None):
        raise InputError("--clock and --time-scale: are for a run with --via hil or --unit")
    if unit is not None:
        if detector is not None or (params and against is None) or via == "hil":
            raise InputError("--unit: takes the place of --detector, --param and --via")
        from .parity import UnitAgainstDetector
        from .unit import OutsideUnit

        outside = OutsideUnit.load(Path(unit), clock, time_scale, timeout_s)
        if against is None:
            return outside
        model_file(against)
        return UnitAgainstDetector(outside, Direct(against, params, timeout_s or USUAL_TIMEOUT_S), score_tolerance)
    if detector is None:
        raise InputError("nothing to test: give --detector or --unit")
    if isinstance(detector, str):
        model_file(detector)
    direct = Direct(detector, params, timeout_s or USUAL_TIMEOUT_S, quantise)
    if wired:
        from .behind_wires import DetectorBehindWires

        return DetectorBehindWires.around(direct, clock or "lockstep", time_scale)
    return direct
