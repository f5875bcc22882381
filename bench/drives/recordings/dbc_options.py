"""What --dbc names: a DBC file, or a unit file that names one and says which signal is which channel."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from ....hil.canbus.dbc_text import read_dbc
from ....hil.canbus.settings import BusSettings
from ....scenarios.files import check, read_toml
from ...hashing import hash_files


@dataclass(frozen=True)
class DbcOption:
    """One --dbc."""

    settings: BusSettings
    folder: Path = Path()
    bus: str | None = None  # the only one that it describes

    @classmethod
    def parse(cls, text: str) -> Self:
        """From `car.dbc` or `unit.toml`, which may follow a bus: `2=car.dbc`."""
        bus, name = split_bus(text)
        if not name.lower().endswith(".toml"):
            return cls(BusSettings(dbc=name), bus=bus)
        return cls.of_unit_file(Path(name), bus)

    @classmethod
    def of_unit_file(cls, path: Path, bus: str | None = None) -> Self:
        table = read_toml(path).get("can")
        keys = {key: table[key] for key in BusSettings.model_fields if key in table} if isinstance(table, dict) else {}
        return cls(check(BusSettings, keys, f"{path}: can"), path.parent, bus)

    @property
    def dbc_digest(self) -> str:
        """Of its text, whatever its line ends."""
        return hash_files([], read_dbc(self.settings.dbc, self.folder))

    @property
    def digest(self) -> str:
        """Of all that decides what is read, but the bus."""
        settings = self.settings
        addresses = {name: each.source_address for name, each in settings.messages.items()}
        mapping = settings.model_dump_json(include={"send", "ranges", "j1939"}, exclude_defaults=True)
        return hash_files([], f"{self.dbc_digest} {mapping} {addresses}")


def split_bus(text: str) -> tuple[str | None, str]:
    bus, equals, name = text.partition("=")
    if not equals or Path(text).exists():
        return None, text
    return bus.strip(), str(Path(name).expanduser()) if name.startswith("~") else name
