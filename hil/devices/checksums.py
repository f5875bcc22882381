"""Sums, XORs and any CRC, by the parameters that CRC catalogues use."""

import binascii
import operator
from collections.abc import Callable
from functools import reduce
from typing import Literal, Self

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
        """From a frame, up to its checksum, to that checksum."""
        initial, final, skip, mask = self.initial, self.final_xor, self.skip, (1 << self.bits) - 1
        if self.kind == "sum":
            return lambda data: sum(data[skip:], initial) & mask ^ final
        if self.kind == "xor":
            return lambda data: reduce(operator.xor, data[skip:], initial) ^ final
        if (self.bits, self.polynomial, self.reflected) == (16, 0x1021, False):
            return lambda data: binascii.crc_hqx(data[skip:], initial) ^ final

        shift, table = self.bits - 8, [self._divided(byte) for byte in range(256)]
        order = bytes(_mirrored(byte, 8) if self.reflected else byte for byte in range(256))

        def crc(data: bytes) -> int:
            value = initial
            for byte in data[skip:].translate(order):
                value = table[value >> shift ^ byte] ^ value << 8 & mask
            return (_mirrored(value, self.bits) if self.reflected else value) ^ final

        return crc

    def _divided(self, byte: int) -> int:
        value = byte << self.bits - 8
        for _ in range(8):
            value <<= 1
            if value >> self.bits:
                value ^= 1 << self.bits | (self.polynomial or 0)
        return value


def _mirrored(value: int, bits: int) -> int:
    return int(f"{value:0{bits}b}"[::-1], 2)
