"""Prints the lower bounds of pyproject.toml as pins, from which `make lock` makes constraints-lowest.txt."""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

# Older wheels of torch bring gigabytes of CUDA with them, so it stays as it is in constraints.txt.
KEPT = "torch"

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for group in (project["dependencies"], *project["optional-dependencies"].values()):
    for requirement in map(Requirement, group):
        for bound in requirement.specifier:
            if bound.operator == ">=" and requirement.name != KEPT:
                print(f"{requirement.name}=={bound.version}")
locked = Path("constraints.txt").read_text(encoding="utf-8").splitlines()
print(*(line for line in locked if line.startswith(f"{KEPT}==")), sep="\n")
