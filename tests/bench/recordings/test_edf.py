"""EDF and BDF files as recorders leave them. pyEDFlib writes them, and the tests then edit their bytes."""

from datetime import datetime

import numpy as np
import pyedflib
import pytest

from drowsebench.bench import read_recording
from drowsebench.scenarios import InputError

EDA = 5 + np.sin(np.arange(20 * 64) / 80)
EDF, BDF = pyedflib.FILETYPE_EDFPLUS, pyedflib.FILETYPE_BDFPLUS


def written(path, kind=EDF, code=""):
    top = 2**15 if kind == EDF else 2**23
    ranges = {"physical_min": -12.5, "physical_max": 12.5, "digital_min": -top, "digital_max": top - 1}
    other = ranges | {"physical_min": -77, "physical_max": 77}
    with pyedflib.EdfWriter(str(path), 2, kind) as file:
        file.setSignalHeader(0, {"label": "EDA", "dimension": "uS", "sample_frequency": 64} | ranges)
        file.setSignalHeader(1, {"label": "Fp1", "dimension": "uV", "sample_frequency": 64} | other)
        file.setStartdatetime(datetime(2024, 3, 1, 14, 5))
        file.setPatientCode(code)
        file.writeAnnotation(3, -1, "mude")
        file.writeSamples([EDA, -EDA])
    return path


def edited(path, *changes):
    content = path.read_bytes()
    for old, new in changes:
        assert old in content and len(old) == len(new)
        content = content.replace(old, new)
    path.write_bytes(content)
    return path


def eda_of(path):
    return read_recording(path).signals["eda"].values


@pytest.mark.parametrize(("name", "kind"), [("a.edf", EDF), ("a.bdf", BDF), ("a.edf", BDF), ("a.rec", EDF)])
def test_values_are_those_that_pyedflib_reads(tmp_path, name, kind):
    path = written(tmp_path / name, kind)
    with pyedflib.EdfReader(str(path)) as file:
        np.testing.assert_allclose(eda_of(path), file.readSignal(0), atol=1e-9)


@pytest.mark.parametrize("kind", [EDF, BDF])
@pytest.mark.parametrize(
    "changes",
    [
        [(b"12.5 ", b"12,5 ")],
        [(b"01.03.24", b"00.00.00"), (b"Startdate 01-MAR-2024", b"anonymous            ")],
        [(b"14.05.00", b"        ")],
        [(b"01-MAR-2024", b"02-MAR-2024")],
        [(b"20      1 ", b"-1      1 ")],
        [(b"20      1 ", b"0       1 ")],
        [(b"20      1   ", b"20      1,00")],
        [(b"1024    ", b"0       ")],
        [(b"EDA  ", b"EDA\0\0")],
        [(b"mude", b"m\xfcde")],
        [(b"+7\x14\x14", b"????")],
        [(b"-77 ", b"n/a ")],
    ],
)
def test_a_flaw_in_what_is_not_needed_changes_nothing(tmp_path, kind, changes):
    path = written(tmp_path / "a.edf", kind)
    clean = eda_of(path)
    np.testing.assert_array_equal(eda_of(edited(path, *changes)), clean)


def test_counts_are_never_taken_for_the_unit(tmp_path):
    with pytest.raises(InputError, match="EDA: its header gives no physical and digital range"):
        read_recording(edited(written(tmp_path / "a.edf"), (b"-12.5", b"     ")))


@pytest.mark.parametrize("kind", [EDF, BDF])
def test_a_pause_between_records_is_a_gap(tmp_path, kind):
    later = [(b"+%d\x14\x14" % second, b"+%d\x14\x14" % (second + 30)) for second in range(12, 20)]
    path = edited(written(tmp_path / "a.edf", kind), (b"DF+C", b"DF+D"), *later)
    np.testing.assert_allclose(eda_of(path), np.insert(EDA, 12 * 64, np.full(30 * 64, np.nan)), atol=1e-3)
    with pytest.raises(InputError, match="when each record starts"):
        read_recording(edited(path, (b"+45\x14", b"+15\x14")))


@pytest.mark.parametrize("kind", [EDF, BDF])
def test_a_file_that_is_cut_at_the_end_of_a_record_is_refused(tmp_path, kind):
    content = (path := written(tmp_path / "a.edf", kind)).read_bytes()
    path.write_bytes(content[: -(len(content) - 1024) // 20])
    with pytest.raises(InputError, match="19 of its 20 records"):
        read_recording(path)


@pytest.mark.parametrize(("code", "person"), [("P07", "P07"), ("", None), ("Anonymous", None)])
def test_the_patient_code_is_the_person(tmp_path, code, person):
    assert read_recording(written(tmp_path / "a.edf", code=code)).person == person
