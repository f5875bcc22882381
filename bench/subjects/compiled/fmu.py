"""A co-simulation FMU of FMI 2 or 3, through FMPy."""

import math
import tempfile
import zipfile
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, chdir, contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import fmpy
from fmpy.fmi1 import FMICallException
from fmpy.simulation import instantiate_fmu

from ....pipeline import DetectorInputError
from .. import recorder
from .code import Interface, Kind, Variable, element_names

_MOST_BYTES, _MOST_ELEMENTS = 4 * 2**30, 100_000
_KINDS: dict[str, Kind] = {"Real": "real", "Float32": "real", "Float64": "real", "Boolean": "Boolean", "String": "text"}
_INTEGER_LIMITS = {
    **{f"Int{bits}": (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) for bits in (8, 16, 32, 64)},
    **{f"UInt{bits}": (0, 2**bits - 1) for bits in (8, 16, 32, 64)},
    **dict.fromkeys(("Integer", "Enumeration"), (-(2**31), 2**31 - 1)),
}
_PYTHON_TYPES = {"real": float, "integer": int, "Boolean": bool, "text": str}
_SI_UNITS = {(1, 0, 0): "m", (1, -1, 0): "m/s", (0, 0, 1): "rad", (0, -1, 1): "rad/s"}  # by the powers of m, s and rad
_FATAL = 4  # after this status, no function of the FMU may be called


def read_fmu(spec: str) -> Any:
    """Its model description, if it can run here."""
    try:
        with zipfile.ZipFile(spec) as archive:
            names, size = archive.namelist(), sum(each.file_size for each in archive.infolist())
        if size > _MOST_BYTES:
            raise ValueError(f"it unpacks to {size:,} bytes; allowed: up to {_MOST_BYTES:,}")
        description = fmpy.read_model_description(spec, validate=False)  # exporters bend the schema harmlessly
    except Exception as error:  # FMPy raises the bare class
        raise DetectorInputError(f"{spec}: cannot be read as an FMU: {error}") from None
    if description.fmiVersion == "1.0":
        raise DetectorInputError(f"{spec}: is of FMI 1; allowed: FMI 2 and 3")
    if description.coSimulation is None:
        raise DetectorInputError(f"{spec}: is not for co-simulation, so it has no solver; export it for co-simulation")
    platform = fmpy.platform if description.fmiVersion == "2.0" else fmpy.platform_tuple
    binary = f"binaries/{platform}/{description.coSimulation.modelIdentifier}{fmpy.sharedLibraryExtension}"
    if binary not in names:
        folders = {PurePosixPath(name).parent for name in names if not name.endswith("/")}
        built_for = ", ".join(sorted(each.name for each in folders if each.parent.name == "binaries")) or "none"
        advice = "`fmpy compile` builds its sources" if PurePosixPath("sources") in folders else "export it here"
        raise DetectorInputError(f"{spec}: lacks {binary}, for this system; it has binaries for: {built_for}; {advice}")
    return description


class Fmu:
    """It is unpacked and instantiated only as it starts, since some allow one instance in a process."""

    def __init__(self, path: Path, description: Any) -> None:
        self._path = path
        self._description = description
        self._log: deque[str] = deque(maxlen=5)
        self._cleanup = ExitStack()
        self._status = 0  # of the call that failed
        self._steps = 0
        self._units = {unit.name: unit.baseUnit for unit in description.unitDefinitions}
        self._inputs, self._parameters = self._declared("input"), self._declared("parameter")
        self._outputs = [each for each in self._declared("output") if _kind(each) not in (None, "text")]
        for each in self._inputs:
            if _kind(each) in (None, "text"):
                raise DetectorInputError(f"input {each.name}: is a {each.type}; allowed: numbers and Booleans")
        kind = description.coSimulation
        usual_s = _seconds(description.defaultExperiment and description.defaultExperiment.stepSize)
        internal_s = _seconds(kind.fixedInternalStepSize)
        self.interface = Interface(
            inputs=self._elements(self._inputs),
            outputs=self._elements(self._outputs),
            parameters=tuple(self._variable(each) for each in self._parameters if _kind(each)),
            step_s=usual_s or internal_s,
            steps_allowed="any" if kind.canHandleVariableCommunicationStepSize and not internal_s else "multiples",
            base_step_s=internal_s or usual_s,
            takes_nan=False,  # one would stay in a model's filters for good
        )

    def start(self, parameters: Mapping[str, list[Any]], step_s: float, inputs: Sequence[float]) -> None:
        log = recorder.current_log()  # whose folder goes after the drive, even if that crashes
        scratch = tempfile.TemporaryDirectory(prefix="drowsebench-", dir=log and log.parent, ignore_cleanup_errors=True)
        folder = fmpy.extract(self._path, self._cleanup.enter_context(scratch))
        self._step_s = step_s
        with self._explained():
            with chdir(Path.cwd()):  # FMPy leaves it if the binary does not load
                self._fmu = fmu = instantiate_fmu(str(folder), self._description, "CoSimulation", logger=self._hear)
            self._cleanup.callback(lambda: self._status == _FATAL or fmu.freeInstance())
            for each in self._parameters:
                if each.name in parameters:
                    _Values(fmu, [each]).set(parameters[each.name])
            self._input_values, self._output_values = _Values(fmu, self._inputs), _Values(fmu, self._outputs)
            if self._description.fmiVersion == "2.0":
                fmu.setupExperiment(startTime=0.0)
            fmu.enterInitializationMode()
            self._input_values.set(inputs)
            fmu.exitInitializationMode()
            self._cleanup.callback(lambda: self._status or fmu.terminate())

    def step(self, time_s: float, inputs: Sequence[float]) -> Sequence[float]:
        with self._explained():
            self._input_values.set(inputs)
            flags = self._fmu.doStep(self._steps * self._step_s, self._step_s)  # only FMI 3 has them
            self._steps += 1
            if flags and flags[1]:
                raise RuntimeError("the FMU asked to end the simulation; export it without a stop time")
            return self._output_values.get()

    def close(self) -> None:
        with self._explained():
            self._cleanup.close()

    def _hear(self, *arguments: Any) -> None:
        self._log.append((arguments[-1] or b"").decode(errors="replace"))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, FMICallException):
                self._status = error.status
            if self._log:
                error.add_note(f"The FMU said: {' | '.join(self._log)}")
            raise

    def _declared(self, causality: str) -> list[Any]:
        found = [each for each in self._description.modelVariables if each.causality == causality and not each.alias]
        if causality != "parameter" and (count := sum(map(_size, found))) > _MOST_ELEMENTS:
            raise DetectorInputError(f"has {count:,} {causality}s; allowed: up to {_MOST_ELEMENTS:,}")
        return found

    def _elements(self, declared: list[Any]) -> tuple[Variable, ...]:
        variables = map(self._variable, declared)
        return tuple(
            replace(each, name=name, size=1) for each in variables for name in element_names(each.name, each.size)
        )

    def _variable(self, declared: Any) -> Variable:
        unit = declared.unit or (declared.declaredType and declared.declaredType.unit) or ""
        return Variable(
            name=declared.name,
            kind=_kind(declared) or "text",
            limits=_INTEGER_LIMITS.get(declared.type, (-math.inf, math.inf)),
            unit=unit,
            si_unit=_si_unit(self._units.get(unit)),
            size=_size(declared),
        )


class _Values:
    """Sets or gets variables as one list with all of their elements, in a call for each type."""

    def __init__(self, fmu: Any, variables: Sequence[Any]) -> None:
        self._is_fmi2 = hasattr(fmu, "getReal")
        enumeration = "Integer" if self._is_fmi2 else "Int64"
        by_type: dict[str, tuple[Any, list[int], list[int]]] = {}
        self._size = 0
        for each in variables:
            name = enumeration if each.type == "Enumeration" else each.type
            _, references, places = by_type.setdefault(name, (_PYTHON_TYPES[_kind(each) or "text"], [], []))
            references.append(each.valueReference)
            places += range(self._size, self._size + _size(each))
            self._size += _size(each)
        self._groups = [
            (getattr(fmu, f"set{name}"), getattr(fmu, f"get{name}"), *rest) for name, rest in by_type.items()
        ]

    def set(self, values: Sequence[Any]) -> None:
        for set_values, _, as_type, references, places in self._groups:
            set_values(references, [as_type(values[place]) for place in places])

    def get(self) -> list[float]:
        values = [0.0] * self._size
        for _, get_values, as_type, references, places in self._groups:
            got = get_values(references) if self._is_fmi2 else get_values(references, len(places))
            for place, value in zip(places, got, strict=True):
                values[place] = as_type(value)
        return values


def _kind(declared: Any) -> Kind | None:
    return "integer" if declared.type in _INTEGER_LIMITS else _KINDS.get(declared.type)


def _size(declared: Any) -> int:
    return int(math.prod(declared.shape or ()))


def _seconds(text: str | float | None) -> float | None:
    try:
        return float(text or 0) or None
    except ValueError:
        raise DetectorInputError(f"its step size: got {text!r}; allowed: a number") from None


def _si_unit(base: Any) -> str:
    if base is None or any((base.kg, base.A, base.K, base.mol, base.cd, base.offset)):
        return ""
    name = _SI_UNITS.get((base.m, base.s, base.rad))
    return f"{base.factor:.20f}{name}" if name else ""
