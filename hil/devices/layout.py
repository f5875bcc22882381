"""A frame as data: sync, fields, checksum and end. With a separator it is a line of text."""

import re
from functools import cached_property
from itertools import groupby
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from ...scenarios.files import Section, choices
from .checksums import Checksum

DELIMITERS = {"cobs": b"\x00", "slip": b"\xc0"}
MOST_SLOTS, MOST_TEXT_SLOTS = 2048, 64


def as_bytes(value: object) -> bytes:
    match value:
        case bytes():
            return value
        case {"text": str(text), **rest} if not rest:
            return text.encode()
        case str():
            try:
                return bytes.fromhex(value)
            except ValueError:
                pass
    raise ValueError(f'got {value!r}; allowed: hexadecimal bytes such as "AA 55", or {{ text = "GO\\n" }}')


Bytes = Annotated[bytes, PlainValidator(as_bytes)]


def _field_type(name: str) -> str:
    if not re.fullmatch(r"f32|[ui]([1-9]|[12]\d|3[0-2])", name):
        raise ValueError(f"got {name!r}; allowed: u1 to u32, i1 to i32, or f32")
    return name


class Slot(Section):
    """One field of a frame."""

    name: str = Field(min_length=1)
    type: Annotated[str, AfterValidator(_field_type)] = "i32"
    value: int | None = Field(None, description="Makes it a constant, such as a length or a version")
    decimals: int = Field(0, ge=0, le=9, description="In a line of text: the count 1234 with 2 decimals is 12.34")
    repeat: int = Field(1, ge=1, le=1024, description="How often it comes in a frame, with the oldest sample first")

    @property
    def bits(self) -> int:
        return int(self.type[1:])

    @property
    def size(self) -> int:
        return self.bits // 8

    @property
    def limits(self) -> tuple[float, float]:
        half = 1 << self.bits - 1
        return {"u": (0, 2 * half - 1), "i": (-half, half - 1), "f": (-3e38, 3e38)}[self.type[0]]

    def require_fit(self, what: str, value: float) -> None:
        low, high = self.limits
        if not low <= value <= high:
            raise ValueError(f"{what}: got {value}; the {self.type} field {self.name!r} holds {low} to {high}")


class Layout(Section):
    sync: Bytes = b""
    fields: tuple[Slot, ...] = Field(min_length=1, max_length=64)
    byte_order: Literal["little", "big"] = "little"
    bit_order: Literal["msb", "lsb"] | None = Field(None, description="Where the first of a byte's fields lies")
    interleaved: bool = Field(False, description="Neighbouring fields with the same repeat take turns")
    checksum: Checksum | None = None
    stuffing: Literal["cobs", "slip"] | None = Field(None, description="Of the fields and the checksum")
    end: Bytes = b""
    separator: str | None = Field(None, min_length=1, description="Between the fields of a line of text")

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        text = self.separator is not None
        names = [slot.name for slot in self.fields]
        for index, slot in enumerate(self.fields):
            if names.count(slot.name) > 1:
                raise ValueError(f"fields[{index}].name: got {slot.name!r} twice; each field needs its own name")
            if slot.value is not None:
                slot.require_fit(f"fields[{index}].value", slot.value)
            if text and slot.type == "f32":
                raise ValueError(f"fields[{index}].type: got 'f32'; a line of text takes whole counts, with decimals")
            if not text and (slot.decimals or "type" not in slot.model_fields_set):
                raise ValueError(f"fields[{index}]: a binary field needs a type such as 'u16', and takes no decimals")
        if len(self.slots) > (most := MOST_TEXT_SLOTS if text else MOST_SLOTS):
            raise ValueError(f"fields: got {len(self.slots)} with their repeats; allowed: up to {most}")
        if text:
            self._check_text()
        else:
            self._check_binary()
        covered = sum(slot.bits for slot in self.slots) // 8 + (0 if self.stuffing else len(self.sync))
        if self.checksum and self.checksum.skip >= covered:
            raise ValueError(f"checksum.skip: got {self.checksum.skip}; allowed: under the frame's {covered} bytes")
        return self

    def _check_text(self) -> None:
        if not self.end:
            raise ValueError('end: is missing; a line of text needs one, such as { text = "\\r\\n" }')
        if set(self.separator or "") & set("0123456789.-"):
            raise ValueError(f"separator: got {self.separator!r}; allowed: text that cannot be part of a number")
        if self.stuffing or self.bit_order:
            raise ValueError("stuffing and bit_order: are for a binary frame, and this one has a separator")

    def _check_binary(self) -> None:
        if self.checksum and self.checksum.prefix:
            raise ValueError("checksum.prefix: only a line of text takes one")
        if spare := -sum(slot.bits for slot in self.slots) % 8:
            padding = f'{{ name = "padding", type = "u{spare}", value = 0 }}'
            raise ValueError(f"fields: end within a byte; fill it, as with {padding}")
        if any(len(word) > 1 and slot.type == "f32" for word in self.words for slot in word):
            raise ValueError("fields: an f32 starts within a byte; allowed: at the start of one")
        for name, given in (("sync", self.sync), ("end", self.end)):
            if self.stuffing and given not in (b"", self.delimiter):
                raise ValueError(
                    f'{name}: got "{given.hex(" ")}"; allowed with {self.stuffing}: "{self.delimiter.hex()}". '
                    "Bytes that are stuffed with the frame are fields with a value"
                )

    @cached_property
    def slots(self) -> tuple[Slot, ...]:
        """The fields in the order in which they are sent, each as often as it comes."""
        if not self.interleaved:
            return tuple(slot for slot in self.fields for _ in range(slot.repeat))
        runs = groupby(self.fields, key=lambda slot: slot.repeat)
        return tuple(slot for repeat, run in runs for slot in list(run) * repeat)

    @property
    def words(self) -> list[list[Slot]]:
        """The slots, in the shortest runs that fill whole bytes."""
        words: list[list[Slot]] = []
        bits = 0
        for slot in self.slots:
            if bits % 8 == 0:
                words.append([])
            words[-1].append(slot)
            bits += slot.bits
        return words

    @property
    def first_field_is_highest(self) -> bool:
        return self.bit_order == "msb" if self.bit_order else self.byte_order == "big"

    @property
    def delimiter(self) -> bytes:
        """The byte that ends a stuffed frame, and is in none."""
        return DELIMITERS[self.stuffing] if self.stuffing else b""

    @property
    def names(self) -> list[str]:
        return [slot.name for slot in self.slots]

    def places(self, name: str) -> list[int]:
        """Where a field is among the slots."""
        return [index for index, slot in enumerate(self.slots) if slot.name == name]

    def slot(self, name: str) -> Slot:
        fields = {slot.name: slot for slot in self.fields}
        if name not in fields:
            raise ValueError(f"the frame has no field {name!r}; {choices(name, fields)}")
        return fields[name]
