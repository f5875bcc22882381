/* Find pulses and breaths as they happen: each is a swing that is large for the signal's recent size.
 *
 * This works in double precision, as rounding here would not shift a value a little, but add or drop a whole cycle.
 */
#pragma once

#include "model.h"

typedef struct {
    double time_s;
    float height;
    float interval_s; /* NaN for the first of a chain */
} Peak;

typedef struct {
    const Rhythm *rhythm;
    double b0, a1, a2, delay_s; /* of the low-pass */
    int64_t count, lost, peak_at;
    double peak, before, after;
    struct { /* starts again after a gap */
        double age, origin, x1, x2, y1, y2, mean, size, noise, extreme, trough, last_s;
        bool rising;
    } chain;
} PeakFinder;

void peaks_restart(PeakFinder *finder, const Rhythm *rhythm);

/* Whether this sample completes a cycle. */
bool peaks_push(PeakFinder *finder, double sample, Peak *found);
