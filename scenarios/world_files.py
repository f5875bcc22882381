"""World files, shipped or the user's: a name for a few changes to the generator's constants."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from .files import InputError, check, locate, read_toml
from .identity import digest_of, later_defaults
from .world import World

ALL_WORLDS = "all"
_SHIPPED = ("central", "faint", "strong", "heart-rises", "poor-sensors")
_LABELS = {"format", "name", "description"}


class NamedWorld(World):
    """A world as a file holds it. Results call it by its name, and its hash covers only its constants."""

    format: Literal[1] = 1
    name: str = Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")
    description: str = ""

    @property
    def digest(self) -> str:
        return digest_of(self, without=_LABELS)

    def tables(self) -> dict[str, Any]:
        """The constants that differ from their defaults, as a file would give them."""
        return self.model_dump(mode="json", exclude=later_defaults(self) | dict.fromkeys(_LABELS, True))

    def as_written(self) -> str | dict[str, Any]:
        """The value of the key `world` in a scenario that needs no other file."""
        return self.name if self.name in _SHIPPED else {"name": self.name, **self.tables()}


WorldChoice = str | Path | World
CENTRAL = NamedWorld(name="central")
_CENTRAL_DIGEST = CENTRAL.digest


def shipped_worlds() -> dict[str, Path]:
    """The file of each shipped world, by name."""
    return {name: Path(__file__).parent / "worlds" / f"{name}.toml" for name in _SHIPPED}


def load_world(target: WorldChoice, folder: Path = Path()) -> NamedWorld:
    """A shipped world by its name, or one from a TOML file. A `World` made in Python is named after its hash."""
    if isinstance(target, NamedWorld):
        return target
    if isinstance(target, World):
        given = {name: getattr(target, name) for name in target.model_fields_set}
        return CENTRAL if target.digest == _CENTRAL_DIGEST else NamedWorld(name=f"custom-{target.digest[:8]}", **given)
    if not isinstance(target, str | Path):
        raise TypeError(f"world: got {target!r}; allowed: a name, a path or a drowsebench.scenarios.World")
    if target == ALL_WORLDS:
        raise InputError(f"world: got {ALL_WORLDS!r}; this takes one world: {', '.join(_SHIPPED)}, or a file")
    path = locate(target, shipped_worlds(), "world", folder)
    world = check(NamedWorld, {"name": path.stem} | read_toml(path), path)
    return world if path == shipped_worlds().get(world.name) else _truly_named(world, path)


def _truly_named(world: NamedWorld, source: str | Path) -> NamedWorld:
    """A score in a world called "faint" must be a score in the shipped one."""
    if world.name in _SHIPPED and world.digest != load_world(world.name).digest:
        raise InputError(f'{source}: differs from the shipped world {world.name!r}; give it another name = "..."')
    return world


def load_worlds(targets: Iterable[WorldChoice]) -> list[NamedWorld]:
    """Several worlds, each once. The shipped ones take the place of "all". No two may share a name."""
    worlds: dict[str, NamedWorld] = {}
    for target in targets:
        for world in map(load_world, _SHIPPED if target == ALL_WORLDS else [target]):
            first = worlds.setdefault(world.name, world)
            if first is not world and first.digest != world.digest:
                raise InputError(f'two worlds differ, and both are called {first.name!r}; give one a name = "..."')
    return list(worlds.values())


def is_central(world: World) -> bool:
    """Whether every constant has its default, whatever the world is called."""
    return world is CENTRAL or world.digest == _CENTRAL_DIGEST


def as_world(value: object) -> object:
    """What the key `world` of a scenario or suite stands for: a name, a path, or the tables of a world."""
    if isinstance(value, dict) and "name" in value:
        return _truly_named(check(NamedWorld, value, ""), "this table")
    if isinstance(value, dict):
        return load_world(check(World, value, ""))
    return load_world(value) if isinstance(value, WorldChoice) else value
