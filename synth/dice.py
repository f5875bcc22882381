"""Randomness by name: every source has a stream of its own, so that adding one leaves the others as they were."""

import hashlib
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..scenarios import Draw

Split = Literal["test", "train"]


@dataclass(frozen=True)
class Dice:
    key: str

    def within(self, name: str) -> "Dice":
        return Dice(f"{self.key}/{name}")

    def stream(self, name: str) -> np.random.Generator:
        return np.random.default_rng(self._number(name))

    def share(self, name: str) -> float:
        """Uniform between 0 and 1, and always the same for this name."""
        return (self._number(name) % 2**52 + 0.5) / 2**52

    def draw(self, value: float | Draw, name: str) -> float:
        return value.quantile(self.share(name)) if isinstance(value, Draw) else value

    def _number(self, name: str) -> int:
        return int.from_bytes(hashlib.blake2b(f"{self.key}/{name}".encode(), digest_size=16).digest())
