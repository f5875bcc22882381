/* Heart-rate variability, from the spectrum of the intervals between beats. */
#pragma once

#include "cycles.h"

void variability_restart(void);

/* Low over high frequency power, and the share of each in all three bands. Left as they are without a spectrum. */
void band_ratios(const Cycles *pulses, float out[3]);
