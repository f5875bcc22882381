"""Results of version 0.1 were counted by laxer rules. Beside a newer run of the same drive, they are counted again."""

import numpy as np
from numpy.typing import NDArray

from ...scenarios import Scoring
from .drive_results import DriveResult
from .metrics import Pool, Scored
from .tally import tally
from .truth import ground_truth


def kss_changes(levels: NDArray[np.int8]) -> dict[int, int]:
    """The level from each second at which it changes."""
    return {int(second): int(levels[second]) for second in np.flatnonzero(np.diff(levels, prepend=-1))}


def counted_alike(drive: DriveResult, other: DriveResult, rules: Scoring) -> DriveResult:
    """`drive`, counted by the rules of `other` if only that one has kept the true KSS."""
    if drive.kss_from_s is not None or other.kss_from_s is None or other.duration_s is None:
        return drive
    if drive.alarms == other.alarms:
        return drive.model_copy(update={"tally": other.tally, "metrics": other.metrics})
    starts_s = sorted(other.kss_from_s)  # a tool that tidies JSON may have put them in the order of their text
    lengths_s = np.diff([*starts_s, max(int(other.duration_s), starts_s[-1] + 1)])
    levels = np.repeat([other.kss_from_s[start_s] for start_s in starts_s], lengths_s).astype(np.int8)
    counts = tally(ground_truth(levels, other.duration_s, rules), np.reshape(drive.alarms, (-1, 2)), rules)
    scored = Scored(drive.person, counts, other.duration_s, drive.metrics["signal_lost_share"])
    return drive.model_copy(update={"tally": counts, "metrics": Pool([scored]).metrics()})
