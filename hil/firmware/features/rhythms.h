/* Breathing and pulse, followed from block to block. What a block cannot tell is NaN, as all is without a signal. */
#pragma once

#include "model.h"

enum { RATE_MEAN, RATE_SD, HEIGHT_MEAN, HEIGHT_SD, RHYTHM_MEASURES };
enum { LOW_OVER_HIGH, LOW_SHARE, HIGH_SHARE, BAND_RATIOS };

void rhythms_restart(void);

/* These return whether there is a signal: the block is not flat, and it is a breath or a pulse. */
bool follow_breathing(const float *resp, size_t n, float rhythm[RHYTHM_MEASURES]);

bool follow_pulse(const float *ppg, size_t n, float rhythm[RHYTHM_MEASURES], float ratios[BAND_RATIOS]);
