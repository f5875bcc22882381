"""The pages of a multiplexed message, and the order in which they are sent."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ...scenarios import InputError

if TYPE_CHECKING:
    from cantools.database.can import Message


class MessagePage(NamedTuple):
    """One layout of a message. Only a multiplexed one has several."""

    multiplexers: dict[str, int]
    signal_names: frozenset[str]


def pages_in_turn(
    message: "Message", constants: Mapping[str, float], wanted: Sequence[int], key: str
) -> list[MessagePage]:
    """Those that the raw `constants` leave; or of those the `wanted` ones, by their first multiplexer."""
    pages = [
        page
        for page in _pages(message.signal_tree)
        if all(constants.get(name, value) == value for name, value in page.multiplexers.items())
    ]
    if not wanted:
        return pages
    firsts = [next(iter(page.multiplexers.values()), None) for page in pages]
    if unknown := [value for value in wanted if value not in firsts]:
        allowed = ", ".join(str(each) for each in dict.fromkeys(firsts) if each is not None)
        raise InputError(f"{key}.pages: got {unknown[0]}; allowed: {allowed or 'none, as it has none'}")
    return [pages[at] for value in wanted for at, first in enumerate(firsts) if first == value]


def _pages(tree: Sequence[Any]) -> Iterator[MessagePage]:
    """cantools' tree lists the names of signals, and for each multiplexer {name: {value: tree}}."""
    names = frozenset(each for each in tree if isinstance(each, str))
    multiplexers = [each for each in tree if not isinstance(each, str)]
    if not multiplexers:
        yield MessagePage({}, names)
        return
    ((name, branches),) = multiplexers[0].items()
    for value, branch in sorted(branches.items()):
        for page in _pages([*branch, *multiplexers[1:]]):
            yield MessagePage({name: value} | page.multiplexers, names | {name} | page.signal_names)
