"""The eyelid on the driver's own scale: 1 at their usual opening, and 0 where their blinks reach."""

import numpy as np

from ..signals import CAMERA_HZ, Floats, kernel

# All are assumed, but for the ten minutes, which Euro NCAP allows a system to learn its driver.
LEAST_QUALITY = 0.5  # under this, the camera's report of the lid is not believed
USUAL_S = 600  # the scale is learnt from this many seconds of open eyes, and then stays
OPEN_ABOVE = 0.3  # on the scale so far
BLINK_FROM, BLINK_TO = 0.7, 0.4  # a second holds a blink if it starts and ends above the one, and dips under the other
ASSUMED = 2  # the scale starts from this many openings of 1 and blinks to 0, so eyes that are shut at once show as shut


class Lid:
    """Takes the upper quartile of the openings and the lower one of the blinks, so glances and squints move neither."""

    def __init__(self) -> None:
        self._openings = np.ones(ASSUMED)  # the mean of each second's open samples, in order of size
        self._bottoms = np.zeros(ASSUMED)  # the least of each second with a blink, in order of size
        self._second = np.empty(0)  # the samples of the second that is under way

    def push(self, eyelid: Floats) -> Floats:
        """Each sample on the scale as it stood before the sample's second."""
        samples = np.concatenate([self._second, eyelid])
        scaled, self._openings, self._bottoms = _scaled(samples, self._openings, self._bottoms, CAMERA_HZ)
        self._second = samples[len(samples) - len(samples) % CAMERA_HZ :].copy()
        return scaled[len(samples) - len(eyelid) :]


def seen(eyelid: Floats, quality: Floats) -> Floats:
    """The eyelid, with NaN where its quality is low. A quality that is not known holds nothing back."""
    return np.where((quality < LEAST_QUALITY) | np.isinf(eyelid), np.nan, eyelid)


@kernel
def _scaled(samples: Floats, openings: Floats, bottoms: Floats, rate_hz: int) -> tuple[Floats, Floats, Floats]:
    scaled = np.empty(len(samples))
    for start in range(0, len(samples), rate_hz):
        usual, shut = openings[3 * len(openings) // 4], bottoms[len(bottoms) // 4]
        second = samples[start : start + rate_hz]
        lid = (second - shut) / (usual - shut)
        for place, share in enumerate(lid):
            scaled[start + place] = share
        if len(second) == rate_hz and len(openings) < USUAL_S and np.sum(lid > OPEN_ABOVE) > rate_hz / 2:
            openings = _inserted(openings, np.mean(second[lid > OPEN_ABOVE]))
            if lid[0] > BLINK_FROM and lid[-1] > BLINK_FROM and np.nanmin(lid) < BLINK_TO:
                bottoms = _inserted(bottoms, np.nanmin(second))
    return scaled, openings, bottoms


@kernel
def _inserted(ordered: Floats, value: float) -> Floats:
    longer = np.full(len(ordered) + 1, value)
    for place, each in enumerate(ordered):
        longer[place + (each > value)] = each
    return longer
