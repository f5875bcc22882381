import ast
import shutil
import subprocess
import sys
import zipfile
from collections import defaultdict
from importlib.util import resolve_name

import pytest

MAY_IMPORT = {
    "scenarios": ["scenarios"],
    "pipeline": ["pipeline"],
    "synth": ["synth", "scenarios", "pipeline.signals", "pipeline.beats"],
    "hil": ["hil", "pipeline", "scenarios"],
    "bench": ["bench", "hil", "synth", "pipeline", "scenarios"],
}
# Top first: a part may import only the rows below its own.
HIL_PARTS = [
    ["checking"],
    ["session", "emulation", "launcher", "firmware"],
    ["wiring", "health", "reference", "captures"],
    ["units", "clocks"],
    ["canbus"],
    ["wires", "samples"],
    ["devices"],
    ["answer", "notices"],
]
BENCH_PARTS = [
    ["__init__", "__main__", "pytest_plugin"],
    ["cli"],
    ["studies", "viewer", "firmware"],
    ["runs"],
    ["reports"],
    ["subjects"],
    ["drives"],
    ["scoring"],
    ["outputs", "hashing", "options", "workers"],
]


def imported(root, path):
    """The dotted names of ours that a file imports, without `drowsebench.` in front."""
    package = ".".join(["drowsebench", *path.relative_to(root).parts[:-1]])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import | ast.ImportFrom) else []
        if isinstance(node, ast.ImportFrom):
            names = [f"{resolve_name('.' * node.level + (node.module or ''), package)}.{name}" for name in names]
        yield from (name.removeprefix("drowsebench.") for name in names if name.startswith("drowsebench."))


def python(*words, cwd=None):
    return subprocess.run([sys.executable, *map(str, words)], cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_what_lies_below_it(root, layer):
    imports = [(path, name) for path in (root / layer).rglob("*.py") for name in imported(root, path)]
    assert imports
    for path, name in imports:
        assert any(f"{name}.".startswith(f"{each}.") for each in MAY_IMPORT[layer]), (path, name)


@pytest.mark.parametrize(("layer", "rows"), [("bench", BENCH_PARTS), ("hil", [["__init__"], *HIL_PARTS])])
def test_imports_between_the_parts_of_a_layer_go_down_only(root, layer, rows):
    depth = {part: number for number, row in enumerate(rows) for part in row}
    for path in (root / layer).rglob("*.py"):
        part = path.relative_to(root / layer).parts[0].removesuffix(".py")
        assert part in depth, f"give {layer}/{part} a row"
        for name in imported(root, path):
            top, other, *_ = name.split(".")
            if top == layer and other != part:
                assert depth[other] > depth[part], (path, name)


def test_no_class_name_is_defined_twice(root):
    homes = defaultdict(list)
    for layer in MAY_IMPORT:
        for path in (root / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ClassDef):
                    homes[node.name].append(path.relative_to(root).as_posix())
    assert homes["Scenario"] == ["scenarios/scenario.py"]
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


@pytest.mark.parametrize("layer", ["synth", "pipeline"])
def test_the_bare_name_is_refused(root, layer):
    assert f"import this package as drowsebench.{layer}" in python("-c", f"import {layer}", cwd=root).stderr


@pytest.mark.parametrize("module", ["pytest_plugin", "cli"])
def test_starting_up_imports_nothing_heavy(module):
    loaded = python("-c", f"import sys, drowsebench.bench.{module}; print(*sys.modules)").stdout.split()
    assert f"drowsebench.bench.{module}" in loaded
    assert not {"numpy", "numba", "pydantic", "torch"} & set(loaded)


def test_a_kernel_survives_an_upgrade_that_renames_the_type_of_its_argument(write):
    for name in ("Old", "Newer"):
        lines = ["import collections", "from drowsebench.pipeline.signals import kernel"]
        lines += [f"{name} = collections.namedtuple('{name}', 'x')", "@kernel", "def first(pair): return pair.x"]
        write("upgraded.py", "\n".join([*lines, f"print(first({name}(7)))"]))
        assert python("-c", "import upgraded").stdout == "7\n"


def test_the_wheel_holds_every_module_and_data_file(root, tmp_path):
    for layer in MAY_IMPORT:
        shutil.copytree(root / layer, tmp_path / layer, ignore=shutil.ignore_patterns("__pycache__", "build"))
    files = {f"drowsebench/{path.relative_to(tmp_path).as_posix()}" for path in tmp_path.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(root / name, tmp_path)
    built = python("-m", "build", "--wheel", "--no-isolation", cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("drowsebench/")} == files
