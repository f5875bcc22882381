"""Randomness by name: every source has a stream of its own, so that adding one leaves the others as they were."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..scenarios import Draw
from ..scenarios.faults import Fault

Split = Literal["test", "train"]


@dataclass(frozen=True)
class RandomStreams:
    """Independent random streams, by name.

    Everything that it gives depends only on its key and on the name that is asked for.
    """

    key: str

    def within(self, name: str) -> "RandomStreams":
        """The streams of one part, whose names cannot clash with those of another."""
        return RandomStreams(f"{self.key}/{name}")

    def stream(self, name: str) -> np.random.Generator:
        return np.random.default_rng(self._number(name))

    def uniform(self, name: str) -> float:
        """One number between 0 and 1."""
        return (self._number(name) % 2**52 + 0.5) / 2**52

    def draw(self, value: float | Draw, name: str) -> float:
        """A fixed value as it is, or one sample of a draw."""
        return value.quantile(self.uniform(name)) if isinstance(value, Draw) else value

    def settle(self, faults: Iterable[Fault]) -> tuple[Fault, ...]:
        """The faults with a number in place of each draw, and with a seed where they have none."""
        settled: list[Fault] = []
        for fault in faults:
            own = self.within(f"{fault.kind} {sum(each.kind == fault.kind for each in settled)}")
            numbers = {name: own.draw(value, name) for name, value in fault if isinstance(value, Draw)}
            seed = own._number("seed") % 2**32 if fault.seed is None else fault.seed
            settled.append(fault.model_copy(update={**numbers, "seed": seed}))
        return tuple(settled)

    def _number(self, name: str) -> int:
        return int.from_bytes(hashlib.blake2b(f"{self.key}/{name}".encode(), digest_size=16).digest())
