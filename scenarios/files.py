"""TOML files checked against a schema, with errors that name the file, the field and the value."""

import difflib
import reprlib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

MAX_TOML_BYTES = 5_000_000


class InputError(ValueError):
    """The user's input is wrong, and the message says how."""


class Section(BaseModel):
    """A table in a file that users write. An unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        allowed = [field.alias or name for name, field in cls.model_fields.items()]
        for key in data if isinstance(data, dict) else ():
            if key not in allowed:
                raise ValueError(f"unknown key {key!r}; {choices(key, allowed)}")
        return data


S = TypeVar("S", bound=BaseModel)


def choices(given: str, allowed: Iterable[str]) -> str:
    """What is allowed in place of a wrong name, led by the likeliest."""
    names = list(allowed)
    guess = "".join(f"did you mean {name!r}? " for name in difflib.get_close_matches(given.lower(), names, 1))
    return f"{guess}Allowed: {', '.join(names)}" if guess else f"allowed: {', '.join(names)}"


def locate(target: str | Path, shipped: Mapping[str, Path], kind: str, folder: Path = Path()) -> Path:
    """The file behind a shipped name, or behind a path from `folder`."""
    if isinstance(target, str) and target in shipped:
        return shipped[target]
    path = folder / Path(target).expanduser()
    if not path.is_file():
        raise InputError(f"{path}: no such file, and no shipped {kind}; {choices(str(target), shipped)}")
    return path


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_TOML_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_TOML_BYTES // 10**6} MB")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None


def assignment(text: str) -> tuple[str, Any]:
    """The two sides of key=value on a command line. The value is TOML, except that a string needs no quotes."""
    key, _, value = (part.strip() for part in text.partition("="))
    if not (key and value):
        raise InputError(f"got {text!r}; allowed: key=value")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        return key, value


def assignments(texts: Iterable[str], option: str) -> dict[str, Any]:
    """The values of a repeated key=value option, by key. A key may not be given two values."""
    values: dict[str, Any] = {}
    for key, value in map(assignment, texts):
        if key in values and values[key] != value:
            raise InputError(f"{option} {key}: got both {values[key]!r} and {value!r}; give it once")
        values[key] = value
    return values


def check(schema: type[S], data: Any, source: str | Path) -> S:
    """`data` as an instance of `schema`, or an error about the first thing that is wrong with it."""
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        problem = error.errors()[0]
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    if problem["type"] == "missing":
        cause = "is missing"
    elif problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    else:
        cause = f"got {reprlib.repr(problem['input'])}; {problem['msg'][0].lower()}{problem['msg'][1:]}"
    raise InputError(": ".join(filter(None, [str(source), field, cause])))
