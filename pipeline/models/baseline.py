"""Features as changes from the driver's own first minutes, because people differ far more than sleepiness shows."""

import numpy as np

from ..features import FeatureStream, FeatureTable
from ..signals import Floats, kernel

SETTLE_S = 60.0  # of usable rows, before a baseline is trusted

# Sizes are compared as ratios, which also cancels the gain of a sensor. A size of zero has no ratio.
_SIZES = ("_mean", "_sd", "_ratio", "_energy", "_range", "_psd", "_level")
SIZE_FLOOR = 1e-12


class Baseline:
    """Without `baseline_s` nothing is subtracted; nor is it ever from a feature that is named a level."""

    def __init__(self, stream: FeatureStream, baseline_s: float | None) -> None:
        self._channels = [channel for channel, names in stream.names_by_channel.items() for _ in names]
        self.sizes = np.array([name.endswith(_SIZES) for name in stream.names])
        self.kurtoses = np.array([name.endswith("_kurtosis") for name in stream.names])
        self._centred = np.array([baseline_s is not None and not name.endswith("_level") for name in stream.names])
        self.rows = tuple(round(each / stream.step_s) for each in (min(SETTLE_S, baseline_s or 0), baseline_s or 0))
        self._sums, self._counts = np.zeros(len(stream.names)), np.zeros(len(stream.names))

    def push(self, table: FeatureTable) -> Floats:
        """The table's values less their baselines. NaN where the channel has no signal, or no baseline yet."""
        values = np.where(np.column_stack([table.no_signal[name] for name in self._channels]), np.nan, table.values)
        values[:, self.sizes] = np.log(np.where(values[:, self.sizes] > SIZE_FLOOR, values[:, self.sizes], np.nan))
        values[:, self.kurtoses] = np.log(values[:, self.kurtoses] + 3)
        centred = _centre(np.ascontiguousarray(values), self._sums, self._counts, *self.rows)
        return np.where(self._centred, centred, values)


@kernel
def _centre(values: Floats, sums: Floats, counts: Floats, least: int, most: int) -> Floats:
    out = np.full(values.shape, np.nan)
    for row in range(len(values)):
        for k in range(values.shape[1]):
            if counts[k] < most and not np.isnan(values[row, k]):
                sums[k] += values[row, k]
                counts[k] += 1
            if counts[k] >= least:
                out[row, k] = values[row, k] - sums[k] / counts[k]
    return out
