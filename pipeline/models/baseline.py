"""Features as changes from the driver's own first minutes, because people differ far more than sleepiness shows."""

import numpy as np

from ..features import FeatureStream, FeatureTable
from ..signals import Floats, kernel

SETTLE_S = 60.0  # of usable rows, before a baseline is trusted

# Sizes are compared as ratios, which also cancels the gain of a sensor. A size of zero has no ratio.
_SIZES = ("_mean", "_sd", "_ratio", "_energy", "_range", "_psd", "_level")
SIZE_FLOOR = 1e-12


class Baseline:
    """Subtracts from each feature its mean over the first `baseline_s` of usable rows. Sizes become logarithms first.

    Nothing is subtracted if `baseline_s` is None, or from a feature whose name ends in `_level`.
    """

    def __init__(self, stream: FeatureStream, baseline_s: float | None) -> None:
        self._channels = [channel for channel, names in stream.names_by_channel.items() for _ in names]
        self.sizes = np.array([name.endswith(_SIZES) for name in stream.names])
        self.kurtoses = np.array([name.endswith("_kurtosis") for name in stream.names])
        self._has_kurtoses = bool(self.kurtoses.any())
        self.centred = np.array([baseline_s is not None and not name.endswith("_level") for name in stream.names])
        self.settle_rows = round(min(SETTLE_S, baseline_s or 0) / stream.step_s)
        self.baseline_rows = round((baseline_s or 0) / stream.step_s)
        self._sums = np.zeros(len(stream.names))
        self._counts = np.zeros(len(stream.names))

    def push(self, table: FeatureTable) -> Floats:
        """The table's values less their baselines. NaN where the channel has no signal, or no baseline yet."""
        values = np.where(np.array([table.no_signal[name] for name in self._channels]).T, np.nan, table.values)
        sizes = values[:, self.sizes]
        values[:, self.sizes] = np.log(np.where(sizes > SIZE_FLOOR, sizes, np.nan))
        if self._has_kurtoses:
            values[:, self.kurtoses] = np.log(values[:, self.kurtoses] + 3)
        centred = _centre(np.ascontiguousarray(values), self._sums, self._counts, self.settle_rows, self.baseline_rows)
        return np.where(self.centred, centred, values)


@kernel
def _centre(values: Floats, sums: Floats, counts: Floats, settle_rows: int, baseline_rows: int) -> Floats:
    """Each column less the mean of its first values, which `sums` and `counts` carry from call to call."""
    out = np.full(values.shape, np.nan)
    for row in range(len(values)):
        for k in range(values.shape[1]):
            if counts[k] < baseline_rows and not np.isnan(values[row, k]):
                sums[k] += values[row, k]
                counts[k] += 1
            if counts[k] >= settle_rows:
                out[row, k] = values[row, k] - sums[k] / counts[k]
    return out
