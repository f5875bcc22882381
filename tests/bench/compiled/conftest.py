import re
import subprocess
import zipfile
from functools import cache
from pathlib import Path

import fmpy
import pytest

VARIABLES = [  # name, type, causality and other attributes, in the order of model.c
    ("In.SteeringAngle", "Real", "input", 'unit="rad" start="0"'),
    ("In.VehicleSpeed", "Real", "input", 'unit="km/h" start="0"'),
    ("Enable", "Boolean", "input", 'start="false"'),
    ("limit", "Real", "parameter", 'start="1"'),
    ("mishap", "Integer", "parameter", 'start="0"'),
    ("Out.Alarm", "Boolean", "output", ""),
    ("Out.Score", "Real", "output", ""),
    ("Out.Level", "Integer", "output", ""),
]
DESCRIPTION = """<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="{version}.0" modelName="model" {token}="1" variableNamingConvention="structured">
<CoSimulation modelIdentifier="model" canBeInstantiatedOnlyOncePerProcess="true" {fixed}/>
<UnitDefinitions><Unit name="knot"><BaseUnit m="1" s="-1" factor="0.514444"/></Unit></UnitDefinitions>
<DefaultExperiment startTime="0" stopTime="10" stepSize="0.02"/>
<ModelVariables>{variables}</ModelVariables>
<ModelStructure/>
</fmiModelDescription>"""


def description(version):
    offsets = ["lane_offset[1]", "lane_offset[2]", "lane_offset[3]"] if version == 2 else ["lane_offset"]
    rows, lines = VARIABLES + [(name, "Real", "input", 'unit="cm" start="0"') for name in offsets], []
    for reference, (name, kind, causality, more) in enumerate(rows):
        variability = "tunable" if causality == "parameter" else "discrete"
        common = f'name="{name}" valueReference="{reference}" causality="{causality}" variability="{variability}"'
        if version == 2:
            lines.append(f"<ScalarVariable {common}><{kind} {more}/></ScalarVariable>")
        else:
            kind = {"Real": "Float64", "Integer": "Int32"}.get(kind, kind)
            dimension = '<Dimension start="3"/>' if name in offsets else ""
            lines.append(f"<{kind} {common} {more}>{dimension}</{kind}>")
    token, fixed = ("guid", "") if version == 2 else ("instantiationToken", 'fixedInternalStepSize="0.02"')
    return DESCRIPTION.format(version=version, token=token, fixed=fixed, variables="\n".join(lines))


@pytest.fixture(scope="session")
def binary(tmp_path_factory, root, needs):
    needs("cc")

    @cache
    def binary(version):
        path = tmp_path_factory.mktemp("binary") / "model.so"
        # The standard wants every function exported. Those that the model leaves out fail.
        standard = Path(fmpy.__file__).parent / "c-code"
        names = re.findall(r"#define (fmi\w+) +fmi\dFullName", (standard / f"fmi{version or 2}Functions.h").read_text())
        others = path.with_name("others.c")
        others.write_text("".join(f"__attribute__((weak)) int {name}() {{ return 3; }}\n" for name in names))
        headers = f"-I{root / 'bench/subjects/compiled'}", f"-I{standard}"
        sources = Path(__file__).with_name("model.c"), others
        subprocess.run(
            ["cc", "-shared", "-fPIC", f"-DFMI={version}", *headers, *sources, "-o", path, "-lm"], check=True
        )
        return path.read_bytes()

    return binary


@pytest.fixture
def build(binary, write):
    """The model as a library (0) or an FMU (2, 3) in the working folder. `changes` replace text in its description."""

    def build(version, changes=(), platform=None):
        if not version:
            Path("model.so").write_bytes(binary(0))
            return str(Path("model.so"))
        text = description(version)
        for old, new in dict(changes).items():
            assert old in text
            text = text.replace(old, new)
        platform = platform or (fmpy.platform if version == 2 else fmpy.platform_tuple)
        with zipfile.ZipFile("model.fmu", "w") as archive:
            archive.writestr("modelDescription.xml", text)
            archive.writestr(f"binaries/{platform}/model{fmpy.sharedLibraryExtension}", binary(version))
        return "model.fmu"

    return build
