"""A shared library with the functions of drowsebench.h."""

import ctypes
import math
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_char_p, c_double, c_int
from pathlib import Path
from typing import Any

from ....pipeline import DetectorInputError
from .code import Interface, Variable, element_names

_VERSION = 1
_MOST_VARIABLES, _MOST_SAMPLES = 1000, 100_000
_OUTPUTS = (Variable(name="alarm", kind="Boolean"), Variable(name="ready", kind="Boolean"), Variable(name="score"))
_STATE = Variable(name="closure_state", kind="integer")


class _CInput(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("unit", c_char_p), ("samples", c_int))


class _CParameter(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("value", c_double))


class _CDescription(ctypes.Structure):
    _fields_ = (
        ("version", c_int),
        ("step_s", c_double),
        ("inputs", POINTER(_CInput)),
        ("input_count", c_int),
        ("parameters", POINTER(_CParameter)),
        ("parameter_count", c_int),
    )


class _CDecision(ctypes.Structure):
    _fields_ = (("alarm", c_int), ("ready", c_int), ("score", c_double))


class Library:
    def __init__(self, path: Path) -> None:
        try:
            self._library = ctypes.CDLL(str(path))
        except OSError as error:
            raise DetectorInputError(f"cannot be loaded on this system: {error}") from None
        for name in ("drowsebench_describe", "drowsebench_start", "drowsebench_step"):
            if not hasattr(self._library, name):
                raise DetectorInputError(f"exports no {name}; `drowsebench header` prints the functions that it needs")
        self._library.drowsebench_describe.restype = POINTER(_CDescription)
        self._library.drowsebench_step.argtypes = (c_double, POINTER(c_double), POINTER(_CDecision))
        described = self._library.drowsebench_describe()
        if not described or described.contents.version != _VERSION:
            raise DetectorInputError(f"drowsebench_describe: must return a description whose version is {_VERSION}")
        description = described.contents
        parameters = _entries(description.parameters, description.parameter_count, "parameter_count")
        self._defaults = [(_text(each.name), each.value) for each in parameters]
        self._get_state = getattr(self._library, "drowsebench_closure_state", None)
        self.interface = Interface(
            inputs=_inputs(description),
            outputs=(*_OUTPUTS, _STATE) if self._get_state else _OUTPUTS,
            parameters=tuple(Variable(name=name) for name, _ in self._defaults),
            step_s=description.step_s,
            steps_allowed="its own",
            takes_nan=True,
        )
        self._inputs = (c_double * len(self.interface.inputs))()
        self._decision = _CDecision(alarm=0, ready=1, score=math.nan)
        self._started = False

    def start(self, parameters: Mapping[str, list[Any]], step_s: float, inputs: Sequence[float]) -> None:
        values = [parameters.get(name, [default])[0] for name, default in self._defaults]
        self._parameters = (c_double * len(values))(*values)  # the library may keep the pointer
        self._started = True
        if status := self._library.drowsebench_start(self._parameters):
            raise RuntimeError(f"drowsebench_start returned {status}")

    def step(self, time_s: float, inputs: Sequence[float]) -> Sequence[float]:
        decision = self._decision
        self._inputs[:] = list(inputs)
        if status := self._library.drowsebench_step(time_s, self._inputs, decision):
            raise RuntimeError(f"drowsebench_step returned {status}")
        outputs = decision.alarm != 0, decision.ready != 0, decision.score
        return (*outputs, self._get_state()) if self._get_state else outputs

    def close(self) -> None:
        if self._started and hasattr(self._library, "drowsebench_close"):
            self._library.drowsebench_close()


def _inputs(description: _CDescription) -> tuple[Variable, ...]:
    inputs = []
    for each in _entries(description.inputs, description.input_count, "input_count"):
        name = _text(each.name)
        if not 1 <= each.samples <= _MOST_SAMPLES:
            raise DetectorInputError(f"{name}: samples: got {each.samples}; allowed: 1 to {_MOST_SAMPLES:,}")
        inputs += [Variable(name=element, unit=_text(each.unit)) for element in element_names(name, each.samples)]
    return tuple(inputs)


def _entries(first: Any, count: int, field: str) -> list[Any]:
    if not 0 <= count <= (_MOST_VARIABLES if first else 0):
        raise DetectorInputError(f"{field}: got {count}; allowed: the length of its array, up to {_MOST_VARIABLES}")
    return [first[index] for index in range(count)]


def _text(string: bytes | None) -> str:
    return (string or b"").decode(errors="replace")
