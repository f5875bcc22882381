"""Writes python.md from the public names of each layer: python docs/write_python_page.py"""

import inspect
import re
from dataclasses import fields
from pathlib import Path
from types import ModuleType

from drowsebench import bench, hil, pipeline, scenarios, synth
from drowsebench.bench.runs.spec import RunSpec

INTRODUCTION = """\
# Python names

[A script](write_python_page.py) writes this page from the code. `help(NAME)` shows the optional arguments, which
`...` stands for here. `demo`, `list`, `view`, `constants`, `header` and the commands for hardware have no
function.
"""


def page() -> str:
    names = {*inspect.signature(bench.run).parameters, *(each.name for each in fields(RunSpec))} - {"options"}
    options = ", ".join(f"`{name}`" for name in sorted(names))
    sections = [_section(layer) for layer in (bench, pipeline, scenarios, synth, hil)]
    sections[0] += f"\n`run` takes the command's options, and a few of its own, by these names: {options}.\n"
    return "\n".join([INTRODUCTION, *sections])


def _section(layer: ModuleType) -> str:
    members = {name: getattr(layer, name) for name in layer.__all__}
    lines = [f"## `{layer.__name__}`", ""]
    lines += [f"- `{name}{_call(each)}`: {_summary(each)}" for name, each in members.items() if _is_defined(each)]
    if others := [f"`{name}`" for name, each in members.items() if not _is_defined(each)]:
        lines.append(f"- Also {', '.join(others)}.")
    return "\n".join([*lines, ""])


def _is_defined(member: object) -> bool:
    return inspect.isfunction(member) or inspect.isclass(member)


def _call(member: object) -> str:
    if not inspect.isfunction(member):
        return ""
    parameters = inspect.signature(member).parameters.values()
    required = [each.name for each in parameters if each.default is each.empty and each.kind != each.VAR_KEYWORD]
    return f"({', '.join(required if len(required) == len(parameters) else [*required, '...'])})"


def _summary(member: object) -> str:
    """The first sentence of its own docstring. A dataclass without one has its signature there."""
    sentence = re.match(r"(.*?\.)(\s|$)", (member.__doc__ or "").partition("\n")[0])
    if not sentence:
        raise ValueError(f"{member!r} is public, so its docstring must start with a sentence on one line")
    return sentence[1]


if __name__ == "__main__":
    Path(__file__).with_name("python.md").write_text(page(), encoding="utf-8")
