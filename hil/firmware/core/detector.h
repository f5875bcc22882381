/* The model as a detector: features, baseline, vote, alarm. */
#pragma once

#include "feature_sets.h"

typedef struct {
    bool alarm;
    float score; /* how far the mean vote is above its threshold; NaN without a usable signal */
} Decision;

void detector_restart(void);

/* Take the next step. */
Decision detector_update(ReadBlock *read);
