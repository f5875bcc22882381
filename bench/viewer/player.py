"""The place in the drive, and what the keys do to it."""

from dataclasses import dataclass

import pygame

from ...pipeline.signals import Floats
from .showing import Showing

KEYS = (
    "space: pause  |  left, right: seek (shift: far)  |  up, down: speed  |  "
    "O: onset  |  F: false alarm  |  D: lane departure  |  C: closure  |  Q: quit"
)
SEEK_S, FAR_SEEK_S = 10, 120
SLOWEST, FASTEST = 0.25, 256


@dataclass
class Player:
    showing: Showing
    time_s: float = 0.0
    speed: float = 1.0
    paused: bool = False
    remark: str = ""

    def advance(self, wall_s: float) -> None:
        if not self.paused:
            self.seek(self.time_s + wall_s * self.speed)

    def seek(self, time_s: float) -> None:
        self.time_s = min(max(time_s, 0), self.showing.drive.duration_s)

    def press(self, key: int, shift: bool = False) -> None:
        self.remark = ""
        match key:
            case pygame.K_SPACE:
                self.paused = not self.paused
            case pygame.K_LEFT | pygame.K_RIGHT:
                self.seek(self.time_s + (FAR_SEEK_S if shift else SEEK_S) * (1 if key == pygame.K_RIGHT else -1))
            case pygame.K_UP | pygame.K_DOWN:
                self.speed = min(max(self.speed * (2 if key == pygame.K_UP else 0.5), SLOWEST), FASTEST)
            case pygame.K_HOME:
                self.seek(0)
            case pygame.K_o:
                self._jump(self.showing.onsets_s, "onset")
            case pygame.K_f:
                self._jump(self.showing.false_alarms[:, 0], "false alarm")
            case pygame.K_d if (departures_s := self.showing.drive.truth.departures_s) is not None:
                self._jump(departures_s, "lane departure")
            case pygame.K_d:
                self.remark = "lane departures are not known"
            case pygame.K_c if self.showing.drive.truth.closures_s is not None:
                self._jump(self.showing.closures_s[:, 0], "closure")
            case pygame.K_c:
                self.remark = "closures are not known"

    def _jump(self, moments_s: Floats, name: str) -> None:
        """Seek the next of these moments, or the first if none is left."""
        if not len(moments_s):
            self.remark = f"no {name} in this drive" if self.showing.drive.kss else f"no KSS, so no {name} is known"
            return
        index = int(moments_s.searchsorted(self.time_s, "right")) % len(moments_s)
        self.seek(float(moments_s[index]))
        self.remark = f"{name} {index + 1} of {len(moments_s)}"
