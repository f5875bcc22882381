"""Rules that name an eye closure while it goes on. Nothing here is trained."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..detector import STATES
from ..features.lids import Lid, seen
from ..signals import CAMERA_HZ, Floats, kernel

CLOSURE_STEP_S = 0.1  # between decisions; Euro NCAP's timing tolerance is 0.2 s

# Euro NCAP's Driver Engagement protocol, as others summarise it.
LIMITS_S = {"microsleep": 1.0, "sleep": 3.0, "unresponsive": 6.0}
# Shares of the driver's usual opening. The first is the 80% closed of PERCLOS (Wierwille 1994); the rest are assumed.
SHUTS_BELOW = 0.1
OPENS_ABOVE = 0.15
OPENS_AFTER_S = 0.05  # one noisy frame does not end a closure,
LOST_AFTER_S = 0.2  # nor do a few dropped ones

_LIMITS = np.array([round(LIMITS_S[state] * CAMERA_HZ) for state in STATES])  # in samples, as are the next two
_OPENS_AFTER, _LOST_AFTER = round(OPENS_AFTER_S * CAMERA_HZ), round(LOST_AFTER_S * CAMERA_HZ)


class ClosureWatch:
    def __init__(self) -> None:
        self._lid = Lid()
        self._counts = np.zeros(3, np.int64)
        self._samples = 0

    def push(self, signals: Mapping[str, Floats]) -> tuple[Floats, NDArray[np.int8]]:
        """The end of each step that these samples complete, and the `depth_of` the state then."""
        eyelid = np.asarray(signals["eyelid"], np.float64)
        quality = np.asarray(signals.get("eye_quality", np.nan), np.float64)
        depths = _depths(self._lid.push(seen(eyelid, quality)), self._counts)
        size, before = round(CLOSURE_STEP_S * CAMERA_HZ), self._samples
        self._samples += len(eyelid)
        ends = np.arange(before // size + 1, self._samples // size + 1) * size
        return ends / CAMERA_HZ, depths[ends - before - 1]


@kernel
def _depths(lid: Floats, counts: NDArray[np.int64]) -> NDArray[np.int8]:
    """For each sample, the depth of the state. It deepens only on a sample in which the eye is seen shut.

    `counts` carries the samples since the eye shut (0 while it is open) and since it was seen shut, and the depth.
    """
    length, doubtful, depth = counts
    depths = np.zeros(len(lid), np.int8)
    for place, share in enumerate(lid):
        if share < (OPENS_ABOVE if length else SHUTS_BELOW):
            length, doubtful = length + 1, 0
            while depth < len(_LIMITS) and length >= _LIMITS[depth]:
                depth += 1
        elif length:
            length, doubtful = length + 1, doubtful + 1
            if doubtful > (_LOST_AFTER if np.isnan(share) else _OPENS_AFTER):
                length = depth = 0
        depths[place] = depth
    counts[0], counts[1], counts[2] = length, doubtful, depth
    return depths
