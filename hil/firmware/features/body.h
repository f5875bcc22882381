/* What both fusion sets measure of the body in a step. Call rhythms_restart before a drive. */
#pragma once

#include "feature_sets.h"

enum {
    EDA_TONIC, EDA_RISE,
    BREATH_RATE, BREATH_VARIATION, BREATH_DEPTH,
    HEART_RATE, HEART_VARIATION, PULSE_HEIGHT, HEART_BALANCE,
    BODY_MEASURES
};

typedef struct {
    float value;
    bool has_signal; /* its channel is neither lost nor flat; otherwise the value is NaN */
} Measure;

void measure_body(ReadBlock *read, Measure out[BODY_MEASURES]);
