"""WFDB records with flaws that do not matter, and Biopac files that were paused."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import bioread
import numpy as np
import pytest
from bioread.biopac import EventMarker

from drowsebench.bench import Reading, read_recording
from drowsebench.scenarios import InputError

COUNTS = 5000 + np.arange(640)
HEADER = "r 2 64 640 14:05:00 01/03/2024\nr.dat 16 1000/uS 16 0 0 0 0 EDA\neeg.dat 16 200/mV 16 0 0 0 0 Fp1\n"


@pytest.mark.parametrize(
    ("old", "new"), [("", ""), ("01/03/2024", "00/00/0000"), ("14:05:00", "99:99:99"), ("uS", "µS"), ("\n", "\r\n")]
)
def test_a_wfdb_record_needs_only_the_signals_in_use(tmp_path, old, new):
    (header := tmp_path / "r.hea").write_bytes(HEADER.replace(old, new).encode())
    COUNTS.astype("<i2").tofile(tmp_path / "r.dat")
    np.testing.assert_allclose(read_recording(header).signals["eda"].values, COUNTS / 1000)
    with pytest.raises(InputError, match=r"eeg\.dat is missing"):
        read_recording(header, Reading(columns=("resp=Fp1",)))
    COUNTS[:-1].astype("<i2").tofile(tmp_path / "r.dat")
    with pytest.raises(InputError, match="cut short"):
        read_recording(header)


def test_biopac_segments_lie_at_their_dates(tmp_path, monkeypatch):
    """No library writes the format, so this stands in for what bioread makes of a file."""
    start = datetime(2024, 3, 1, 14, 5, tzinfo=UTC)

    def marker(sample, after_s, code):
        created_ms = 1000 * (start + timedelta(seconds=after_s)).timestamp()
        return EventMarker(sample / 64, sample, "", None, date_created_ms=created_ms, type_code=code)

    skin = SimpleNamespace(name="EDA", units="uS", data=COUNTS / 1000, point_count=640, samples_per_second=64)
    markers = [marker(0, 0, "apnd"), marker(100, 9000, "defl"), marker(320, 25, "apnd")]
    file = SimpleNamespace(channels=[skin], event_markers=markers, samples_per_second=64)
    monkeypatch.setattr(bioread, "read_headers", lambda *_: file)
    monkeypatch.setattr(bioread, "read", lambda *_, **__: file)
    (path := tmp_path / "a.acq").write_bytes(b"\0")
    (log := tmp_path / "kss.csv").write_text("time,kss\n2024-03-01T14:05:27Z,6\n")
    drive = read_recording(path, Reading(kss=log))
    np.testing.assert_array_equal(drive.signals["eda"].values, np.insert(skin.data, 320, np.full(20 * 64, np.nan)))
    assert drive.reports.tolist() == [[27, 6]]
