"""A flaw in one channel of a recording, which need not refuse it to those who read only the others."""

from collections.abc import Iterator
from contextlib import contextmanager

from ....pipeline import CHANNELS
from ....scenarios import InputError
from .states import SIDES


class ChannelError(InputError):
    channels: tuple[str, ...]  # the flaw is in one of these, and leaving out the first gets round it


@contextmanager
def about_channel(name: str, *others: str) -> Iterator[None]:
    """Marks what is refused in here as a flaw of this channel or of the KSS, or else of one of the `others`."""
    name = "indicator" if name in SIDES else name
    try:
        yield
    except InputError as error:
        if name not in (*CHANNELS, "kss"):
            raise
        flaw = ChannelError(str(error))
        flaw.channels = (name, *others)
        raise flaw from None
