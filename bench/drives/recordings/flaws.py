"""A flaw in one channel of a recording, which need not refuse it to those who read only the others."""

from collections.abc import Iterator
from contextlib import contextmanager

from ....pipeline import CHANNELS
from ....scenarios import InputError


class ChannelError(InputError):
    channel: str


@contextmanager
def about_channel(name: str) -> Iterator[None]:
    """Marks what is refused in here as a flaw of this channel alone, if it is a channel."""
    try:
        yield
    except InputError as error:
        if name not in CHANNELS:
            raise
        flaw = ChannelError(str(error))
        flaw.channel = name
        raise flaw from None
