import json
import subprocess
import tomllib
from pathlib import Path

import pytest

from drowsebench.hil.firmware.sources import unit_files
from drowsebench.pipeline.models import shipped_models


@pytest.fixture
def model():
    return json.loads(shipped_models()["steering"].read_text())


def test_a_users_text_stays_text(cli, write, model, needs):
    needs("cc")
    method = '*/ "\\\n#error planted ??/ {{ 1 }} 7\x001 müde'
    write('a "b".json', json.dumps(model | {"method": method, "made_by": "*/\n#error planted"}))
    assert cli("export", 'a "b".json').returncode == 0
    write(
        "show.c",
        """
        #include <stdio.h>
        #include "model.h"
        int main(void) { fwrite(MODEL_NAME MODEL_METHOD, 1, sizeof(MODEL_NAME MODEL_METHOD) - 1, stdout); }
        """,
    )
    subprocess.run(["cc", "-std=c11", "-Wall", "-Wpedantic", "-Werror", "show.c", "-o", "show"], check=True)
    assert subprocess.run(["./show"], capture_output=True).stdout.decode() == f'a "b".json{method}'


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("mine.py:Mine", "allowed: physio, steering, fusion, or a model file"),
        ("absent.json", "absent.json: No such file"),
        ("huge.json", "huge.json: holds the number 1e+60"),
        ("wide.json", "wide.json: has a layer 2000 wide"),
        ("physio --out firmware", "ends in .h"),
        ("physio --out other.h --sources", "called model.h"),
    ],
)
def test_what_the_firmware_cannot_run_is_refused(cli, write, model, words, message):
    member = model["members"][0]
    hidden = {"weights": [[0] * len(member["projection"]["bias"])] * 2000, "bias": [0] * 2000}
    wide = {"kind": "network", "cascade": False, "layers": [hidden, {"weights": [[0] * 2000], "bias": [0]}]}
    for name, change in (("huge", {"threshold": 1e60}), ("wide", {"classifier": wide})):
        write(f"{name}.json", json.dumps(model | {"members": [member | change]}))
    done = cli("export", *words.split())
    assert done.returncode == 2 and message in done.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["huge.json", "wide.json"]


def test_only_the_benchs_own_files_are_replaced(cli, write):
    write("theirs.h", "int mine;")
    assert cli("export", "physio", "--out", "theirs.h").returncode == 2
    assert Path("theirs.h").read_text() == "int mine;"

    for _ in range(2):
        assert cli("export", "physio", "--out", "fw/model.h", "--sources").returncode == 0
    header, port = Path("fw/model.h").read_text(), write("fw/ports/mps2/uarts.c", "/* my port */")
    done = cli("export", "steering", "--out", "fw/model.h", "--sources")
    assert done.returncode == 2 and "uarts.c: differs" in done.stderr
    assert Path("fw/model.h").read_text() == header

    assert cli("export", "steering", "--out", "fw/model.h").returncode == 0
    assert Path("fw/model.h").read_text() != header and port.read_text() == "/* my port */"


@pytest.mark.parametrize(("name", "feature_set"), [("physio",) * 2, ("steering",) * 2, ("fusion", "fusion-2")])
def test_the_examples_are_the_exported_unit_files(root, name, feature_set):
    example = (root / f"examples/cortex-m4/{name}.toml").read_text().replace(f"../../build/firmware/{name}/", "build/")
    assert tomllib.loads(example) == tomllib.loads(unit_files(feature_set)[Path("cortex-m4.toml")])
