"""Sums, XORs and any CRC, by the parameters that CRC catalogues use."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Literal, Self

import anycrc  # type: ignore[import-untyped]
from pydantic import Field, model_validator

from ...scenarios.files import Section


class Checksum(Section):
    kind: Literal["sum", "xor", "crc"]
    bits: Literal[8, 16, 32] = 8
    polynomial: int | None = Field(None, gt=0)
    initial: int = Field(0, ge=0)
    reflected: bool = False
    final_xor: int = Field(0, ge=0)
    skip: int = Field(0, ge=0, description="Bytes at the start of the frame that it leaves out")
    byte_order: Literal["little", "big"] | None = Field(None, description="That of the frame, unless given")
    prefix: str = Field("", description="In a line of text, what comes before its hexadecimal digits")

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if (self.kind == "crc") != (self.polynomial is not None) or (self.reflected and self.kind != "crc"):
            raise ValueError("a crc needs a polynomial, and only a crc takes polynomial and reflected")
        for name in ("polynomial", "initial", "final_xor"):
            if (value := getattr(self, name) or 0) >> self.bits:
                raise ValueError(f"{name}: got {value:#x}; allowed: up to {self.bits} bits")
        return self

    def function(self) -> Callable[[bytes], int]:
        """A function that gives the checksum of a frame's bytes, from its start up to the checksum's place."""
        initial = self.initial
        final_xor = self.final_xor
        skip = self.skip
        if self.kind == "sum":
            modulus = 2**self.bits
            return lambda data: (sum(data[skip:], initial) % modulus) ^ final_xor
        if self.kind == "xor":
            return lambda data: reduce(operator.xor, data[skip:], initial) ^ final_xor
        crc = anycrc.CRC(
            width=self.bits,
            poly=self.polynomial,
            init=initial,
            refin=self.reflected,
            refout=self.reflected,
            xorout=final_xor,
        )
        return lambda data: crc.calc(data[skip:])
