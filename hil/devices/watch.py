"""A device may call the user's code, which may hang. Whoever plays the drive says how such a call is watched."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Watch = Callable[[], AbstractContextManager[object]]

_watch: ContextVar[Watch] = ContextVar("watch", default=nullcontext)


@contextmanager
def watching(watch: Watch) -> Iterator[None]:
    token = _watch.set(watch)
    try:
        yield
    finally:
        _watch.reset(token)


def watched() -> AbstractContextManager[object]:
    """Goes round each call of the user's code."""
    return _watch.get()()
