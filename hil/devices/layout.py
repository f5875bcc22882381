"""A frame as data: sync, fields, checksum and end. With a separator it is a line of text."""

from typing import Annotated, Literal, Self

from pydantic import Field, PlainValidator, model_validator

from ...scenarios.files import Section, choices
from .checksums import Checksum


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


class Slot(Section):
    """One field of a frame."""

    name: str = Field(min_length=1)
    type: Literal["u8", "i8", "u16", "i16", "u24", "i24", "u32", "i32", "f32"] = "i32"
    value: int | None = Field(None, description="Makes it a constant, such as a length or a version")
    decimals: int = Field(0, ge=0, le=9, description="In a line of text: the count 1234 with 2 decimals is 12.34")

    @property
    def size(self) -> int:
        return int(self.type[1:]) // 8

    @property
    def limits(self) -> tuple[float, float]:
        half = 1 << 8 * self.size - 1
        return {"u": (0, 2 * half - 1), "i": (-half, half - 1), "f": (-3e38, 3e38)}[self.type[0]]

    def require_fit(self, what: str, value: float) -> None:
        low, high = self.limits
        if not low <= value <= high:
            raise ValueError(f"{what}: got {value}; the {self.type} field {self.name!r} holds {low} to {high}")


class Layout(Section):
    sync: Bytes = b""
    fields: tuple[Slot, ...] = Field(min_length=1, max_length=64)
    byte_order: Literal["little", "big"] = "little"
    checksum: Checksum | None = None
    end: Bytes = b""
    separator: str | None = Field(None, min_length=1, description="Between the fields of a line of text")

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        text = self.separator is not None
        for index, slot in enumerate(self.fields):
            if self.names.count(slot.name) > 1:
                raise ValueError(f"fields[{index}].name: got {slot.name!r} twice; each field needs its own name")
            if slot.value is not None:
                slot.require_fit(f"fields[{index}].value", slot.value)
            if text and slot.type == "f32":
                raise ValueError(f"fields[{index}].type: got 'f32'; a line of text takes whole counts, with decimals")
            if not text and (slot.decimals or "type" not in slot.model_fields_set):
                raise ValueError(f"fields[{index}]: a binary field needs a type such as 'u16', and takes no decimals")
        if text and not self.end:
            raise ValueError('end: is missing; a line of text needs one, such as { text = "\\r\\n" }')
        if self.separator and set(self.separator) & set("0123456789.-"):
            raise ValueError(f"separator: got {self.separator!r}; allowed: text that cannot be part of a number")
        if self.checksum and self.checksum.prefix and not text:
            raise ValueError("checksum.prefix: only a line of text takes one")
        if self.checksum and self.checksum.skip >= (size := len(self.sync) + sum(s.size for s in self.fields)):
            raise ValueError(f"checksum.skip: got {self.checksum.skip}; allowed: under the frame's {size} bytes")
        return self

    @property
    def names(self) -> list[str]:
        return [slot.name for slot in self.fields]

    def slot(self, name: str) -> Slot:
        if name not in self.names:
            raise ValueError(f"the frame has no field {name!r}; {choices(name, self.names)}")
        return self.fields[self.names.index(name)]
