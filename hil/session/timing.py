"""How fast the bench and the unit were in one drive."""

from dataclasses import dataclass, field

LATE_WALL_S, LATE_DRIVE_S = 0.5, 5.0  # a write later than either is an error, and so is a p99 of a fifth of that


@dataclass
class Timing:
    """All in wall time."""

    lateness_s: list[float] = field(default_factory=list)  # of each of the bench's writes
    responses_s: list[float] = field(default_factory=list)
    response_is_lower_bound: bool = False
    blocked_s: float = 0.0  # how long the bench has waited for room in the unit's ports
    backlog_s: float = 0.0  # how long after the drive's end the unit was still reading it

    @property
    def stall_s(self) -> float:
        """The bench's worst lateness, as far as the unit cannot have caused it."""
        return max(max(self.lateness_s, default=0) - self.blocked_s, 0)


def moment_s(time_scale: float) -> float:
    """The wall time that is too short to matter at this time scale."""
    return min(LATE_WALL_S, LATE_DRIVE_S / time_scale)
