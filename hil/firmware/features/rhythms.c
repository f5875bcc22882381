#include "rhythms.h"

#include "series.h"
#include "variability.h"

static Cycles breaths, pulses;

void rhythms_restart(void)
{
    static Cycle recent_breaths[MOST_BREATHS], recent_pulses[MOST_CYCLES];
    cycles_restart(&breaths, &BREATH, recent_breaths, MOST_BREATHS);
    cycles_restart(&pulses, &PULSE, recent_pulses, MOST_CYCLES);
    variability_restart();
}

bool follow_breathing(const float *resp, size_t n, float rhythm[RHYTHM_MEASURES])
{
    cycles_push(&breaths, resp, n);
    fill_nan(rhythm, RHYTHM_MEASURES);
    bool has_signal = varies(resp, n) && !peaks_are_lost(&breaths.finder);
    if (has_signal)
        rates_and_heights(&breaths, rhythm);
    return has_signal;
}

bool follow_pulse(const float *ppg, size_t n, float rhythm[RHYTHM_MEASURES], float ratios[BAND_RATIOS])
{
    cycles_push(&pulses, ppg, n);
    fill_nan(rhythm, RHYTHM_MEASURES);
    fill_nan(ratios, BAND_RATIOS);
    bool has_signal = varies(ppg, n) && !peaks_are_lost(&pulses.finder);
    if (has_signal) {
        rates_and_heights(&pulses, rhythm);
        band_ratios(&pulses, ratios);
    }
    return has_signal;
}
