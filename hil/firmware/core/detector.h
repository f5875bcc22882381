/* The model as a detector: features, baseline, vote, alarm. */
#pragma once

#include "model.h"

typedef struct {
    bool alarm;
    float score; /* how far the mean vote is above its threshold; NaN without a usable signal */
} Decision;

void detector_restart(void);

/* Take the next BLOCK_SAMPLES of each channel, one channel after the other, NaN where lost. */
Decision detector_update(const float *blocks);
