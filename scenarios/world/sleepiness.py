"""The constants behind the true KSS and the driver's reports of it."""

from typing import Annotated, Self

from pydantic import model_validator

from .constants import Constants, Positive, Seconds, Signed, Size, assumed, between, published

_MODEL = "Åkerstedt and Folkard"
_INGRE = "Ingre 2014"
_FIPS = "FIPS"
_Hour = Annotated[float, between(0, 24)]


class ThreeProcessConstants(Constants):
    """Alertness is the sum of a homeostatic process S, a circadian process C and an ultradian process U."""

    lowest_level: Size = published(2.4, "", "What S falls towards when awake", source=_MODEL)
    brake_level: Size = published(12.2, "", "Above this, sleep restores S ever more slowly", source=_MODEL)
    highest_level: Size = published(14.3, "", "What S rises towards in sleep", source=_MODEL)
    wake_decay_per_h: Positive = published(0.0353, "an hour", "How fast S falls", source=_MODEL)
    sleep_gain_per_h: Positive = published(0.3813564, "an hour", "How fast S rises", source=_MODEL)
    circadian_amplitude: Size = published(2.5, "", "Of C", source=_MODEL)
    circadian_peak_h: _Hour = published(16.8, "h", "The time of day at which C peaks", source=_MODEL)
    ultradian_mean: Signed = published(-0.5, "", "Of U", source=_MODEL)
    ultradian_amplitude: Size = published(0.5, "", "Of U", source=_MODEL)
    ultradian_peak_h: _Hour = published(19.8, "h", "A time of day at which U peaks", source=_MODEL)
    ingre_intercept_kss: Size = published(9.68, "KSS", "At an alertness of 0, in the `ingre` mapping", source=_INGRE)
    ingre_slope_kss: Size = published(0.46, "KSS", "Less for each unit of alertness", source=_INGRE)
    fips_intercept_kss: Size = published(10.6, "KSS", "At an alertness of 0, in the `fips` mapping", source=_FIPS)
    fips_slope_kss: Size = published(0.6, "KSS", "Less for each unit of alertness", source=_FIPS)
    inertia: Size = published(
        5.72, "", "Alertness that sleep inertia takes on waking, in the `fips` mapping", source=_FIPS
    )
    inertia_decay_per_h: Positive = published(1.51, "an hour", "How fast sleep inertia fades", source=_FIPS)

    @model_validator(mode="after")
    def _levels_rise(self) -> Self:
        levels = [self.lowest_level, self.brake_level, self.highest_level]
        if not self.lowest_level < self.brake_level < self.highest_level:
            raise ValueError(f"got the levels {levels}; allowed: lowest_level < brake_level < highest_level")
        return self


class SleepinessConstants(Constants):
    """What moves the true KSS, beside the scenario's script."""

    time_on_task_s: Seconds = assumed(2400, "s", "Time constant of time on task")
    break_relief_kss: Size = assumed(3, "KSS", "The relief of a long break")
    break_rise_s: Seconds = assumed(480, "s", "Time constant with which that relief sets in")
    break_fade_s: Seconds = assumed(1500, "s", "Time constant with which it fades")
    caffeine_relief_kss: Size = assumed(1.5, "KSS", "The relief of a cup")
    caffeine_rise_s: Seconds = assumed(900, "s", "Time constant with which a cup reaches the blood")
    caffeine_half_life_s: Seconds = assumed(5 * 3600, "s", "Of a cup in the blood")
    relief_floor_kss: Annotated[float, between(1, 9)] = assumed(3, "KSS", "No relief takes the KSS below this")
    report_covers_s: Annotated[float, between(1, 3600)] = published(300, "s", "What a self-report covers")
    three_process: ThreeProcessConstants = ThreeProcessConstants()
