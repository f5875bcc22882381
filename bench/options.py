"""The base of the frozen values that hold what a user asked for."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from pydantic import BaseModel


@dataclass(frozen=True, kw_only=True)
class Options:
    """A field whose default is `()` can be repeated. It may be given as one value, a list or None, and is a tuple."""

    def __post_init__(self) -> None:
        for each in fields(self):
            if isinstance(each.default, tuple):
                object.__setattr__(self, each.name, _as_tuple(getattr(self, each.name)))


def _as_tuple(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    is_one = isinstance(given, str | BaseModel) or not isinstance(given, Iterable)
    return (given,) if is_one else tuple(given)
