"""What the bench makes of the stored files, as JSON. Run with the release, this wrote expected.json."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from drowsebench.bench import read_recording, run
from drowsebench.hil.devices.profile import load_profile
from drowsebench.hil.units.file import load_unit
from drowsebench.pipeline import load_detector
from drowsebench.scenarios import load_scenario, load_suite

HERE = Path(__file__).parent


def model_scores(name):
    """Every tenth score on eight minutes of waves that owe nothing to the generator."""

    def wave(rate_hz, frequency_hz):
        time_s = np.arange(480 * rate_hz) / rate_hz
        phase = frequency_hz * time_s * (1 - time_s / 4000) + 0.1 * np.sin(0.6 * time_s) + 0.05 * np.sin(1.5 * time_s)
        return (1 + 0.3 * np.sin(time_s / 17)) * np.sin(2 * np.pi * phase)

    signals = {
        "eda": 6 + 0.1 * wave(64, 0.05) + 0.003 * wave(64, 7.1),
        "resp": wave(64, 0.25),
        "ppg": wave(64, 1.2),
        "steering": wave(60, 0.13) + 0.2 * wave(60, 0.9),
    }
    detector = load_detector(str(HERE / name))()
    _, _, scores = detector.push({channel: signals[channel] for channel in detector.channels})
    return scores[np.isfinite(scores)][::10].tolist()


def drive(name):
    found = read_recording(HERE / name)
    return {
        "samples": {
            channel: [signal.rate_hz, len(signal.values), hashlib.sha256(signal.values.tobytes()).hexdigest()]
            for channel, signal in (found.signals | {"kss": found.kss}).items()
        },
        "origin": asdict(found.origin),
        "traits": found.truth.traits,
        "events": [asdict(event) for event in found.truth.events],
        "beats_s": found.truth.beats_s.tolist(),
        "breaths_s": found.truth.breaths_s.tolist(),
        "faults": [fault.model_dump() for fault in found.faults],
    }


def scenario(name):
    found = load_scenario(HERE / name)
    return found.model_dump() | {"hash": found.digest}


def population(name):
    found = load_scenario(HERE / "scenarios/short.toml", [f"population={(HERE / name).as_posix()}"])
    return found.driver.model_dump() | {"hash": found.digest}


def suite(name):
    found = load_suite(HERE / name)
    return found.model_dump(exclude={"scenarios", "limits"}) | {
        "scenarios": [[each.name, each.digest] for each in found.scenarios],
        "limits": [str(limit) for limit in found.limits],
    }


def unit(name):
    return load_unit(HERE / name).model_dump(exclude_unset=True, warnings=False)


def profile(name):
    return load_profile(HERE / name).model_dump(warnings=False)


def shipped_alarms(detector):
    results = run("standard", detector, only="bus-gradual", drivers=3, jobs=1)
    return [each.alarms for each in results.drives]


def as_json(value):
    return json.loads(json.dumps(value, default=bytes.hex))


CASES = {
    model_scores: [f"models/{path.name}" for path in sorted(HERE.glob("models/*.json"))],
    drive: [f"drives/{format}-000" for format in ("csv", "edf", "mdf")],
    scenario: [*(f"scenarios/{name}.toml" for name in ("every-key", "short", "logged")), "participant.toml"],
    population: ["population.toml"],
    suite: ["scenarios/suite.toml"],
    unit: [f"units/{name}.toml" for name in ("board", "lockstep", "pygame", "frames", "reference", "can")],
    profile: [f"units/{name}.toml" for name in ("kingfar", "vehicle", "binary-profile", "text-profile")],
    shipped_alarms: ["physio", "steering", "fusion"],
}

if __name__ == "__main__":
    lines = [
        f"{json.dumps(f'{observe.__name__} {name}')}: {json.dumps(as_json(observe(name)))}"
        for observe, names in CASES.items()
        for name in names
    ]
    print("{\n" + ",\n".join(lines) + "\n}")
