"""Rules that name an eye closure while it goes on. Nothing here is trained."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..detector import STATES
from ..features.lids import Lid, seen
from ..signals import CAMERA_HZ, Floats, kernel

CLOSURE_STEP_S = 0.1  # between decisions; Euro NCAP's timing tolerance is 0.2 s

# From Euro NCAP's Driver Engagement protocol, as others summarise it.
LIMITS_S = {"microsleep": 1.0, "sleep": 3.0, "unresponsive": 6.0}
# Levels of the lid are on the driver's own scale.
SHUTS_BELOW = 0.2  # the 80% closed of PERCLOS (Wierwille et al. 1994)
# The rest were chosen on synthetic training drivers.
OPENS_ABOVE = 0.25
OPENS_AFTER_S = 0.1  # a few noisy frames do not end a closure,
LOST_AFTER_S = 0.2  # nor do a few dropped ones
# A camera can read a deep glance down as nearly shut, so the lid's mean must be lower. No glance lasts six seconds.
MEAN_BELOW = {"microsleep": 0.1, "sleep": 0.1, "unresponsive": SHUTS_BELOW}

_RULES = np.array([(LIMITS_S[state] * CAMERA_HZ, MEAN_BELOW[state]) for state in STATES])  # by depth, from 1
_OPENS_AFTER, _LOST_AFTER = round(OPENS_AFTER_S * CAMERA_HZ), round(LOST_AFTER_S * CAMERA_HZ)  # samples


class ClosureWatch:
    def __init__(self) -> None:
        self._lid = Lid()
        self._closure = np.zeros(5)
        self._samples = 0

    def push(self, signals: Mapping[str, Floats]) -> tuple[Floats, NDArray[np.int8]]:
        """The end of each step that these samples complete, and the `depth_of` the state then."""
        eyelid = np.asarray(signals["eyelid"], np.float64)
        quality = np.asarray(signals.get("eye_quality", np.nan), np.float64)
        depths = _depths(self._lid.push(seen(eyelid, quality)), self._closure)
        size, before = round(CLOSURE_STEP_S * CAMERA_HZ), self._samples
        self._samples += len(eyelid)
        ends = np.arange(before // size + 1, self._samples // size + 1) * size
        return ends / CAMERA_HZ, depths[ends - before - 1]


@kernel
def _depths(lid: Floats, closure: Floats) -> NDArray[np.int8]:
    """For each sample, the depth of the state. It deepens only on a sample in which the eye is seen shut.

    `closure` carries the samples since the eye shut (0 while it is open), those since it was last seen shut, the sum
    and the count of those in which it was, and the depth.
    """
    length, doubtful, total, count, depth = closure
    depths = np.zeros(len(lid), np.int8)
    for place, opening in enumerate(lid):
        if opening < (OPENS_ABOVE if length else SHUTS_BELOW):
            length, doubtful, total, count = length + 1, 0, total + opening, count + 1
            for rule in range(int(depth), len(_RULES)):
                if length >= _RULES[rule, 0] and total / count < _RULES[rule, 1]:
                    depth = rule + 1
        elif length:
            length, doubtful = length + 1, doubtful + 1
            if doubtful > (_LOST_AFTER if np.isnan(opening) else _OPENS_AFTER):
                length = total = count = depth = 0
        depths[place] = depth
    for place, value in enumerate((length, doubtful, total, count, depth)):
        closure[place] = value
    return depths
