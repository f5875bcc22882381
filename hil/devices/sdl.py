"""A G29 as a virtual joystick of the SDL that pygame has loaded. Only this process can see it."""

import ctypes
import os
import sys
import warnings
from pathlib import Path
from types import ModuleType

from . import g29
from .codec import Row

# The axes of wheel, throttle, brake and clutch, as SDL numbers those of a real wheel.
AXES = (0, 1, 2, 3) if sys.platform == "win32" else (0, 2, 3, 1)
AT_REST = (g29.CENTRE, g29.RELEASED, g29.RELEASED, g29.RELEASED)
_WHEEL_TYPE, _BUTTONS, _HATS = 2, 25, 1


class _Description(ctypes.Structure):
    """SDL_VirtualJoystickDesc, of SDL 2.24 and later."""

    _fields_ = (
        *((name, ctypes.c_uint16) for name in ("version", "type", "axes", "buttons", "hats", "vendor", "product", "_")),
        ("masks", ctypes.c_uint32 * 2),
        ("name", ctypes.c_char_p),
        ("callbacks", ctypes.c_void_p * 7),
    )


def import_pygame() -> ModuleType:
    """Quietly, and so that it reads joysticks while its window lacks the focus."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    os.environ.setdefault("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1")
    os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")
    with warnings.catch_warnings(action="ignore"):  # its own use of pkg_resources
        import pygame

    return pygame


class VirtualWheel:
    """pygame's joystick module must be initialised. What is set shows after the next event pump."""

    def __init__(self, report: Row = AT_REST) -> None:
        module = Path(import_pygame().joystick.__file__)
        # Except on Windows, a module's handle also finds the symbols of the libraries that it is linked to.
        # PyDLL keeps the interpreter's lock, so that another thread does not read the wheel before it is set.
        self._sdl = sdl = ctypes.PyDLL(str(module.with_name("SDL2.dll") if sys.platform == "win32" else module))
        sdl.SDL_JoystickOpen.restype = ctypes.c_void_p
        sdl.SDL_GetError.restype = ctypes.c_char_p
        sdl.SDL_JoystickSetVirtualAxis.argtypes = (ctypes.c_void_p, ctypes.c_int, ctypes.c_int16)
        description = _Description(
            version=1,
            type=_WHEEL_TYPE,
            axes=len(AXES),
            buttons=_BUTTONS,
            hats=_HATS,
            vendor=g29.VENDOR_ID,
            product=g29.PRODUCT_ID,
        )
        description.name = g29.NAME.encode()
        self.index: int = sdl.SDL_JoystickAttachVirtualEx(ctypes.byref(description))
        if self.index < 0:
            raise OSError(f"SDL could not attach the wheel: {sdl.SDL_GetError().decode()}")
        self._handle = ctypes.c_void_p(sdl.SDL_JoystickOpen(self.index))
        self._pedals: Row = ()
        self.set(report)
        sdl.SDL_JoystickUpdate()

    def set(self, report: Row) -> None:
        self._sdl.SDL_JoystickSetVirtualAxis(self._handle, AXES[0], report[0] - g29.CENTRE)
        if report[1:] != self._pedals:
            self._pedals = report[1:]
            for axis, count in zip(AXES[1:], self._pedals, strict=True):
                self._sdl.SDL_JoystickSetVirtualAxis(self._handle, axis, count * 257 - 32768)

    def detach(self) -> None:
        self._sdl.SDL_JoystickClose(self._handle)
        self._sdl.SDL_JoystickDetachVirtual(self.index)
