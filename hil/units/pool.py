"""The `[[board]]` tables of a unit file: a pool of like boards, each with what is its own."""

import os
from copy import deepcopy
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, PlainValidator, model_validator

from ...scenarios import InputError
from ...scenarios.files import Section, choices
from ..devices.layout import as_bytes
from .cables import Sensor


def _reset(value: object) -> object:
    if value in ("dtr", "rts", "none"):
        return value
    if isinstance(value, list | tuple) and value and all(isinstance(word, str) for word in value):
        return tuple(value)
    try:
        return as_bytes(value or None)
    except ValueError:
        allowed = '"dtr", "rts", "none", bytes as "52 0A" or { text = "R\\n" }, or a command as a list'
        raise ValueError(f"got {value!r}; allowed: {allowed}") from None


Reset = Annotated[Literal["dtr", "rts", "none"] | bytes | tuple[str, ...], PlainValidator(_reset)]


class Board(Section):
    """What it gives takes the place of the same key in the rest of the unit file."""

    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")
    ports: dict[str, Any] = Field({}, description='By a sensor\'s name, or by "wheel", "can" or "alarm"')
    command: tuple[str, ...] | None = Field(None, min_length=1)
    reset: Reset | None = None

    def laid_over(self, unit_file: dict[str, Any], source: str) -> dict[str, Any]:
        """The keys of a unit file for this board alone. In commands, {board} becomes its name."""
        keys = deepcopy(unit_file) | {"board": self}
        keys |= {"command": self.command} if self.command else {}
        keys |= {"reset": self.reset.hex(" ") if isinstance(self.reset, bytes) else self.reset} if self.reset else {}
        for name in ("command", "reset"):
            if isinstance(words := keys.get(name), list | tuple):
                keys[name] = [word.replace("{board}", self.name) if isinstance(word, str) else word for word in words]
        tables = _cable_tables(keys)
        if "board" in tables:
            raise InputError(f"{source}: sensor.name: got 'board', which in a pool stands for the board's name")
        for name, port in self.ports.items():
            if name not in tables:
                raise InputError(f"{source}: ports: unknown key {name!r}; {choices(name, tables)}")
            tables[name]["port"] = port
        return keys


class BoardList(Section):
    board: tuple[Board, ...] = Field(min_length=1, max_length=60)

    @model_validator(mode="before")
    @classmethod
    def _is_a_list(cls, keys: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(keys["board"], list):
            raise ValueError("board: is not a list; give each board a table of its own under [[board]]")
        return keys

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [board.name.lower() for board in self.board]
        for index, board in enumerate(self.board):
            if board.name.lower() in names[:index]:
                raise ValueError(f"board[{index}].name: got {board.name!r}, which is taken; give it its own")
        return self


def port_identity(port: str, folder: Path) -> str:
    """The same for all ways to write one port, such as a link under /dev/serial/by-id and its target."""
    if "://" in port:
        url = urlsplit(port)
        if url.scheme in ("listen", "socket", "rfc2217"):
            return f"{'127.0.0.1' if url.hostname in ('localhost', '0.0.0.0') else url.hostname}:{url.port}"
        if url.scheme not in ("spy", "alt"):  # which wrap a device
            return port
        port = url.netloc + url.path
    return os.path.realpath(folder / port) if "/" in port else port.removeprefix("\\\\.\\").upper()


def _cable_tables(keys: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By name. A table of the wrong shape is left for the unit's own check to refuse."""
    sensors = keys["sensor"] if isinstance(keys.get("sensor"), list) else []
    unnamed = Sensor.model_fields["name"].default
    tables = {str(table.get("name", unnamed)): table for table in sensors if isinstance(table, dict)}
    return tables | {name: keys[name] for name in ("wheel", "can", "alarm") if isinstance(keys.get(name), dict)}
