"""Driver traits in words."""

from typing import NamedTuple


class TraitWords(NamedTuple):
    words: str
    unit: str  # as it follows the number; "%" and "signed %" are for shares

    def amount(self, value: float) -> str:
        if self.unit.endswith("%"):
            return f"{100 * value:{'+' if self.unit == 'signed %' else ''}.3g}%"
        return f"{value:.3g} {self.unit}"


_USUAL = "times the usual"
TRAITS = {
    "effect": TraitWords("strength of all signs of sleepiness", _USUAL),
    "body_signs": TraitWords("strength of the bodily signs of sleepiness", _USUAL),
    "heart_rate_bpm": TraitWords("heart rate", "beats a minute"),
    "sinus_arrhythmia": TraitWords("sway of heart rate with breathing", "%"),
    "mayer_wave": TraitWords("sway of heart rate at 0.1 Hz", "%"),
    "heart_wander": TraitWords("slow wander of heart rate", "%"),
    "pulse_height": TraitWords("pulse height", _USUAL),
    "pulse_rise_s": TraitWords("pulse rise time", "s"),
    "pulse_fall_s": TraitWords("pulse fall time", "s"),
    "pulse_reflection": TraitWords("relative height of the pulse's second wave", "%"),
    "pulse_reflection_s": TraitWords("delay of the pulse's second wave", "s"),
    "pulse_run_off": TraitWords("share of the pulse that runs off slowly", "%"),
    "vasomotion": TraitWords("waxing and waning of pulse height", "%"),
    "breath_rate_per_min": TraitWords("breath rate", "breaths a minute"),
    "breath_variation": TraitWords("variation of breath length", "%"),
    "eda_level_us": TraitWords("skin conductance", "microsiemens"),
    "responses_per_min": TraitWords("rate of skin responses", "a minute"),
    "response_size": TraitWords("relative size of skin responses", "%"),
    "response_decay_s": TraitWords("decay time of skin responses", "s"),
    "restlessness": TraitWords("restlessness", _USUAL),
    "heart_rate_change": TraitWords("change of heart rate when drowsy", "signed %"),
    "sinus_arrhythmia_change": TraitWords("change of the heart's sway with breathing when drowsy", "signed %"),
    "mayer_wave_change": TraitWords("change of the heart's sway at 0.1 Hz when drowsy", "signed %"),
    "heart_wander_change": TraitWords("change of the heart's slow wander when drowsy", "signed %"),
    "pulse_height_change": TraitWords("change of pulse height when drowsy", "signed %"),
    "breath_rate_change": TraitWords("change of breath rate when drowsy", "signed %"),
    "breath_depth_change": TraitWords("change of breath depth when drowsy", "signed %"),
    "breath_variation_change": TraitWords("change of breath variation when drowsy", "signed %"),
    "eda_level_change": TraitWords("change of skin conductance when drowsy", "signed %"),
    "responses_change": TraitWords("change of the rate of skin responses when drowsy", "signed %"),
    "attention": TraitWords("promptness in correcting the steering", _USUAL),
    "unsteadiness": TraitWords("unsteadiness of steering", _USUAL),
    "creep": TraitWords("creep of the wheel between corrections", _USUAL),
    "steering_ratio": TraitWords("steering ratio", _USUAL),
    "lane_wander_m": TraitWords("wander in the lane", "m"),
    "lane_bias_m": TraitWords("usual place in the lane", "m left of its centre"),
    "pace": TraitWords("pace", "on a scale from 0 (slow) to 1 (fast)"),
    "signalling": TraitWords("share of lane changes and turns indicated", "%"),
    "steering_signs": TraitWords("strength of the signs of sleepiness in steering", _USUAL),
    "wander_share": TraitWords("share of sleepiness that shows as wander", "%"),
    "eye_opening": TraitWords("opening of the eyes", _USUAL),
    "blinks_per_min": TraitWords("blink rate", "blinks a minute"),
    "blink_s": TraitWords("blink length", "s"),
    "long_blinks": TraitWords("rate of long blinks", _USUAL),
    "glances_per_min": TraitWords("rate of glances down", "a minute"),
    "squints_per_h": TraitWords("rate of squints", "an hour"),
    "glasses": TraitWords("wearing of glasses", "on a scale from 0 (none) to 1 (glasses)"),
    "eye_signs": TraitWords("strength of the signs of sleepiness in the eyes", _USUAL),
    "blink_rate_change": TraitWords("change of blink rate when drowsy", "signed %"),
    "blink_length_change": TraitWords("change of blink length when drowsy", "signed %"),
    "eye_opening_change": TraitWords("change of the opening of the eyes when drowsy", "signed %"),
    "report_bias": TraitWords("bias in rating their own sleepiness", "KSS steps"),
}
