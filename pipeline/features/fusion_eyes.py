"""The features of `fusion` and of `eyes`, side by side."""

from typing import ClassVar

import numpy as np

from ..signals import Floats
from .eyes import EyeStream
from .fusion_2 import Fusion2Stream
from .table import FeatureTable


class FusionEyesStream(Fusion2Stream):
    context = (*Fusion2Stream.context, *EyeStream.context)
    # The eyes come first, so that of two members with as many channels, the one with eyes votes.
    names_by_channel: ClassVar = EyeStream.names_by_channel | Fusion2Stream.names_by_channel

    def __init__(self) -> None:
        super().__init__()
        self._eyes = EyeStream()

    def _rows(self, time_s: Floats, steps: dict[str, Floats]) -> FeatureTable:
        eyes, others = self._eyes._rows(time_s, steps), super()._rows(time_s, steps)
        values = np.hstack([eyes.values, others.values])
        return FeatureTable(time_s=time_s, names=self.names, values=values, no_signal=eyes.no_signal | others.no_signal)
