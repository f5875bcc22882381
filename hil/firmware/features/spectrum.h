/* The spectral measures of a steering window. */
#pragma once

#include "model.h"

void spectrum_restart(void);

/* From FREQUENCY_VARIABILITY to MEAN_PSD, of a window that moves and has its mean removed. */
void spectral_measures(const float x[STEERING_WINDOW], float out[MEASURES]);
