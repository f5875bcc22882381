"""The text from which a scenario's hash and its random streams are made. A new field leaves that text as it is.

Users keep hashes in their baselines, so the fields of the first release are written as that release wrote them. Any
later field is written only where it differs from its default. Whoever adds a field has nothing to do here.

The noise is keyed by the track and the sleepiness as the file writes them. Scenarios that differ only in events,
sensors or faults can thus be compared sample by sample. --set and a world keep that luck, and the hash covers it.
"""

import hashlib
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel, TypeAdapter

# By class. This table is history: never add to it.
_FIRST_RELEASE_FIELDS = {
    "Scenario": "format name description track duration sleepiness reports driver sensors events faults rates",
    "Sleepiness": "kss log three_process waxing waxing_time",
    "ThreeProcess": "clock history start_level mapping time_on_task offset",
    "Day": "sleep awake",
    "Reports": "every noise",
    "Sensors": "placement movement",
    "Event": "at kind duration size channel",
    "Fault": "at kind duration seed channel share size_bytes every by ppm range_deg width_deg",
    "Driver": """
        effect body_signs heart_rate_bpm sinus_arrhythmia mayer_wave heart_wander pulse_height pulse_rise_s
        pulse_fall_s pulse_reflection breath_rate_per_min breath_variation eda_level_us responses_per_min
        response_size response_decay_s restlessness heart_rate_change sinus_arrhythmia_change mayer_wave_change
        heart_wander_change pulse_height_change breath_rate_change breath_depth_change breath_variation_change
        eda_level_change responses_change attention unsteadiness creep lane_wander_m lane_bias_m pace steering_signs
        wander_share report_bias
    """,
}


def digest_of(section: BaseModel, without: Collection[str] = ()) -> str:
    """The SHA-256 of a section of a file, in hexadecimal. The fields named in `without` do not count."""
    text = section.model_dump_json(exclude=later_defaults(section) | dict.fromkeys(without, True))
    return hashlib.sha256(text.encode()).hexdigest()


def random_key(section: BaseModel) -> str:
    """A section as the JSON text that seeds the random streams which depend on it."""
    return section.model_dump_json(exclude=later_defaults(section), exclude_defaults=True)


def faults_text(faults: Sequence[BaseModel]) -> str:
    """Faults as the text that enters the hash of a recording over which they are laid."""
    texts = []
    for fault in faults:
        left_out = later_defaults(fault)
        fields = ", ".join(f"{name}={value!r}" for name, value in fault if left_out.get(name) is not True)
        texts.append(f"Fault({fields})")
    return f"({texts[0]},)" if len(texts) == 1 else f"({', '.join(texts)})"


def later_defaults(value: object, default: object = None) -> dict[Any, Any]:
    """The fields at any depth that came after the first release and are at their default, as pydantic's `exclude`.

    If the section `value` itself has a `default`, that gives the defaults of its fields.
    """
    inner: dict[Any, Any] = {}
    if isinstance(value, BaseModel):
        defaults = _later_fields(type(value))
        if isinstance(default, type(value)):
            defaults = {name: getattr(default, name) for name in defaults}
        for name, part in value:
            at_default = name in defaults and part == defaults[name]
            inner[name] = at_default or later_defaults(part, defaults.get(name))
    elif isinstance(value, dict | tuple | list):
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        inner = {key: later_defaults(part) for key, part in parts if isinstance(part, BaseModel)}
    return {key: excluded for key, excluded in inner.items() if excluded}


@cache
def _later_fields(schema: type[BaseModel]) -> dict[str, object]:
    """The default of each field that the first release lacked, as a loaded file would hold it."""
    released = {name for base in schema.__mro__ for name in _FIRST_RELEASE_FIELDS.get(base.__name__, "").split()}
    defaults = {}
    for name, field in schema.model_fields.items():
        if name not in released:
            default = field.get_default(call_default_factory=True)
            if field.validate_default and not field.is_required():  # such as a draw, which is declared as a table
                default = TypeAdapter(field.rebuild_annotation()).validate_python(default)
            defaults[name] = default
    return defaults
