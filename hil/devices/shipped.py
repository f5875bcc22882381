"""The devices that `--via hil` and `--quantise` use, and the channels that they carry."""

from collections.abc import Collection, Iterable, Sequence

from ...scenarios import InputError
from .device import Device, channels_of
from .g29 import G29
from .profile import load_profile
from .recorders import Recorders

_PROFILES = {name: load_profile(name) for name in ("kingfar", "vehicle", "adas", "camera")}
USUAL_LINES = {name: tuple(profile.channels) for name, profile in _PROFILES.items()}  # the wheel is on its own


def usual_devices() -> list[Device]:
    """Their order seeds the fault lost-frames, so a new one goes last."""
    body, *others = (Recorders(profile, profile.channels) for profile in _PROFILES.values())
    return [body, G29(), *others]


def lacking_channels(
    sent: Collection[str], channels: Sequence[str], optional: Collection[str], context: Collection[str]
) -> str:
    """What a detector needs besides the channels that are sent, as text. Empty if it can decide on those."""
    if required := [name for name in channels if name not in sent and name not in optional]:
        return ", ".join(required)
    telling = [name for name in channels if name not in context]
    return "" if set(telling) & set(sent) else " or ".join(telling)


def require_carried(channels: Iterable[str], devices: Sequence[Device], where: str) -> None:
    """Refuse channels that none of the devices sends. `where` is the option that needs them sent."""
    carried = [name for device in devices for name in channels_of(device)]
    if lacking := [name for name in channels if name not in carried]:
        raise InputError(f"{where}: no device carries {', '.join(lacking)}; the devices carry: {', '.join(carried)}")
