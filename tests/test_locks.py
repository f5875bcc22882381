"""The versions that CI installs are the ones that pyproject.toml declares."""

import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

PYTHON_3_11 = {"python_version": "3.11", "python_full_version": "3.11.0"}


@pytest.fixture
def declared(root):
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    groups = {"": project["dependencies"], **extras}
    return [(extra, Requirement(text)) for extra, group in groups.items() for text in group]


def pins(path):
    lines = [Requirement(line) for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]
    return [(canonicalize_name(each.name), Version(next(iter(each.specifier)).version)) for each in lines]


def test_every_requirement_is_locked_within_its_range(root, declared):
    locked = pins(root / "constraints.txt")
    for _, requirement in declared:
        versions = [version for name, version in locked if name == canonicalize_name(requirement.name)]
        assert versions and all(each in requirement.specifier for each in versions), f"{requirement}: run `make lock`"


def test_what_users_install_has_a_lower_bound_and_the_lowest_lock_is_at_it(root, declared):
    lowest = dict(pins(root / "constraints-lowest.txt"))
    for extra, requirement in declared:
        applies = requirement.marker is None or requirement.marker.evaluate(PYTHON_3_11)
        if extra not in ("dev", "train") and applies:
            (bound,) = (Version(each.version) for each in requirement.specifier if each.operator == ">=")
            assert lowest[canonicalize_name(requirement.name)] == bound, f"{requirement}: run `make lock`"
