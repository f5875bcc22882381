"""Where a scenario's script lies in one drive."""

from dataclasses import dataclass

from ..scenarios import Event, Scenario
from ..scenarios.faults import Fault
from ..scenarios.quantities import MAX_DURATION_S, bounds
from .random_streams import RandomStreams


@dataclass(frozen=True, kw_only=True)
class Story:
    """The script lasts `length_s`, and begins `shift_s` into the drive. The drive ends when the script does."""

    length_s: int
    shift_s: int

    @classmethod
    def drawn(cls, scenario: Scenario, streams: RandomStreams) -> "Story":
        length_s = round(streams.draw(scenario.duration, "duration"))
        shift_s = round(streams.draw(scenario.sleepiness.shift, "shift"))
        return cls(length_s=length_s, shift_s=max(shift_s, 1 - length_s))

    @property
    def drive_s(self) -> int:
        return self.length_s + self.shift_s

    def placed(self, at_s: float, lasts_s: float) -> tuple[float, float]:
        """The start and the length in the drive of something scripted.

        What is scripted at 0 belongs to the start of the drive. It stays there, and if it lasted throughout it still
        does. Nothing is lost to a negative shift: what would come before the start comes at the start.
        """
        if at_s > 0:
            return max(at_s + self.shift_s, 0.0), lasts_s
        return 0.0, max(lasts_s, self.drive_s) if lasts_s >= self.length_s else lasts_s

    def notices(self, scenario: Scenario) -> tuple[str, ...]:
        """What does not move may lie past the end of a drive that its shift has made shorter."""
        scripted: tuple[Event | Fault, ...] = (*scenario.events, *scenario.faults)
        kinds = dict.fromkeys(each.kind for each in scripted if not each.moves and bounds(each.at)[1] >= self.drive_s)
        return tuple(f"the drive can end before its {kind} begins" for kind in kinds)

    def with_fault_placed(self, fault: Fault) -> Fault:
        """A settled fault at its time in the drive."""
        if not self.shift_s or (fault.at and not fault.moves):
            return fault
        start_s, end_s = fault.span_s
        at_s, lasts_s = self.placed(start_s, min(end_s - start_s, MAX_DURATION_S))
        return fault.model_copy(update={"at": at_s, "duration": fault.duration and lasts_s})
