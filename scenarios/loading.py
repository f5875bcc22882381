"""Scenario files: shipped or the user's, with what they extend, the files they name, and overrides."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from .driver import Driver
from .files import InputError, Section, assignment, check, locate, read_toml
from .scenario import Scenario
from .sleepiness import SOURCES
from .tables import read_kss
from .track import with_track_files
from .world_files import NamedWorld, load_world

_DRAWS = {"uniform", "normal", "lognormal"}
_OWN_TIMES = {"duration", *(f"sleepiness.{name}" for name in SOURCES)}  # an override of one of these drops the shift


class Population(Section):
    """A file of drivers that scenarios can share."""

    format: Literal[1] = 1
    description: str = ""
    driver: Driver


def shipped_scenarios() -> dict[str, Path]:
    """The file of each shipped scenario, by name."""
    return {path.stem: path for path in sorted((Path(__file__).parent / "library").glob("*.toml"))}


def load_scenario(target: str | Path, overrides: Iterable[str] = (), *, usual_world: object = None) -> Scenario:
    """A shipped scenario by its name, or one from a TOML file. An override is such as "driver.effect=0".

    It is in `usual_world`, as a suite gives it, unless it names its own.
    """
    path = locate(target, shipped_scenarios(), "scenario")
    data = _read(path, ())
    return _checked(data if usual_world is None else {"world": usual_world} | data, overrides, str(path))


def overridden(scenario: Scenario, overrides: Sequence[str]) -> Scenario:
    """A scenario that was made in Python, changed as its file would be."""
    if not overrides:
        return scenario
    data = scenario.model_dump(mode="json", exclude_unset=True, exclude={"world"})
    return _checked(data | {"world": scenario.world}, overrides, scenario.name)


def _checked(written: dict[str, Any], overrides: Iterable[str], source: str) -> Scenario:
    """The scenario in these tables after the overrides, with its luck as written. Errors name `source`."""
    data, keys = written, set()
    for override in overrides:
        data = _override(data, override)
        keys.add(assignment(override)[0])
        source += f" --set {override}"
    keeps_shift = "sleepiness.shift" not in keys and _shift(data) == _shift(written)
    if keeps_shift and (keys & _OWN_TIMES or data.get("duration") != written.get("duration")):
        data = _unshifted(data)
    scenario = check(Scenario, data, source)
    if not keys:
        return scenario
    before = _as_written(written, scenario)
    for name in keys & {"events", "faults"} if keeps_shift else ():
        items = (
            each if each in getattr(before, name) else scenario.laid_over(each) for each in getattr(scenario, name)
        )
        scenario = scenario.model_copy(update={name: tuple(items)})
    return scenario if "luck" in keys else scenario.with_luck(before.noise_key)


def _as_written(written: dict[str, Any], overridden: Scenario) -> Scenario:
    """A file may be whole only with its overrides. Its script still gives the luck, if that much is whole."""
    script = {key: written[key] for key in ("track", "sleepiness", "luck") if key in written}
    for data in (written, script | {"name": overridden.name, "duration": overridden.duration}):
        with suppress(InputError):
            return check(Scenario, data, "")
    return overridden


def _shift(data: dict[str, Any]) -> object:
    return data["sleepiness"].get("shift") if isinstance(data.get("sleepiness"), dict) else None


def _unshifted(data: dict[str, Any]) -> dict[str, Any]:
    """Whoever writes times of their own, such as a duration, means those very times. So an inherited shift goes."""
    if _shift(data) is None:
        return data
    return data | {"sleepiness": {key: value for key, value in data["sleepiness"].items() if key != "shift"}}


def scenario_schema() -> dict[str, Any]:
    """The JSON Schema of a scenario file. Nothing is required, because a file may extend another."""
    schema = Scenario.model_json_schema()
    del schema["required"], schema["$defs"]["ThreeProcess"]["required"]
    schema["properties"] |= {
        "extends": {"type": "string", "description": "A shipped scenario, or a path from this file"},
        "population": {"type": "string", "description": "A file with a [driver] table, as `calibrate` writes"},
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _read(path: Path, children: tuple[Path, ...]) -> dict[str, Any]:
    """A file's tables, merged over those of the file that it extends. `children` are the files that led here."""
    if path.resolve() in children:
        raise InputError(f"{path}: extends: leads back to this file")
    data = {"name": path.stem, "description": ""} | _with_files(read_toml(path), path.parent)
    if "extends" not in data:
        return data
    try:
        parent = locate(str(data.pop("extends")), shipped_scenarios(), "scenario", path.parent)
    except InputError as error:
        raise InputError(f"{path}: extends: {error}") from None
    base = _read(parent, (*children, path.resolve()))
    own_kss = isinstance(data.get("sleepiness"), dict) and any(name in data["sleepiness"] for name in SOURCES)
    own_times = "duration" in data or data.get("events") or data.get("faults")
    return _merge(_unshifted(base) if own_kss or own_times else base, data)


def _with_files(data: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Put the content of a KSS log, a world and a population file in place of their names."""
    sleepiness = data.get("sleepiness")
    if isinstance(sleepiness, dict) and [name for name in SOURCES if name in sleepiness] == ["log"]:
        time_s, kss = read_kss(folder / str(sleepiness.pop("log")))
        sleepiness["kss"] = list(zip(time_s.tolist(), kss.tolist(), strict=True))
    if "track" in data:
        data["track"] = with_track_files(data["track"], folder)
    if isinstance(data.get("world"), str):
        data["world"] = load_world(data["world"], folder)
    if "population" in data:
        file = folder / str(data.pop("population"))
        population = read_toml(file)
        check(Population, population, file)
        data = _merge({"driver": population["driver"]}, data)
    return data


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables merge key by key. Lists and draws are replaced, and so is the source of sleepiness."""
    if any(name in changes for name in SOURCES):
        base = {key: value for key, value in base.items() if key not in SOURCES or key in changes}
    merged = base | changes
    for key, value in changes.items():
        old = base[key].tables() if isinstance(base.get(key), NamedWorld) else base.get(key)
        if isinstance(value, dict) and isinstance(old, dict) and not _DRAWS & {*value, *old}:
            merged[key] = _merge(old, value)
    return merged


def _override(data: dict[str, Any], override: str) -> dict[str, Any]:
    key, value = assignment(override)
    path = key.replace("[", ".").replace("]", "").split(".")
    data = _with_rate_fitting(data, path)
    return _merge(data, _with_files(_nested(data, path, value, key), Path()))


def _with_rate_fitting(data: dict[str, Any], path: list[str]) -> dict[str, Any]:
    """One rate means the same as a pair of equal rates. If `path` leads into a rate, write it as the path expects."""
    match path, data.get("rates"):
        case ["rates", kind, step, *_], dict(rates) if kind in rates:
            rate = rates[kind]
            if step.isdecimal() and not isinstance(rate, list):
                rate = [rate, rate]
            elif not step.isdecimal() and isinstance(rate, list) and len(rate) == 2 and rate[0] == rate[1]:
                rate = rate[0]
            return data | {"rates": rates | {kind: rate}}
    return data


def _nested(old: Any, path: list[str], value: Any, key: str) -> Any:
    """The change that sets `path`: nested tables, and whole lists with one item changed."""
    if not path:
        return value
    step, rest = path[0], path[1:]
    if not isinstance(old, list):
        return {step: _nested(old.get(step) if isinstance(old, dict) else None, rest, value, key)}
    if not step.isdecimal() or int(step) >= len(old):
        raise InputError(f"--set {key}: got the index {step!r}; the list has {len(old)} items, counted from 0")
    index = int(step)
    item = _merge({"item": old[index]}, {"item": _nested(old[index], rest, value, key)})["item"]
    return [*old[:index], item, *old[index + 1 :]]
