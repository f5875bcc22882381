/* Find the swings of a waveform as they happen: each is a rise and a fall that are large for its recent size.
 *
 * This and what judges the swings work in double precision, as rounding here would not shift a value a little, but add
 * or drop a whole cycle.
 */
#pragma once

#include "model.h"

typedef struct {
    double time_s, known_s; /* of its peak, and when the finder could first tell */
    bool is_first;          /* since the signal began, or came back after a gap */
    double gaps_s;          /* the length of such gaps since the last swing */
    double peak, height, noise, steepest, steepest_fall;
    double pitch_hz; /* of a sine whose slope changes as fast as the signal's since the last swing */
} Swing;

typedef struct {
    const SwingRules *rules;
    double b0, a1, a2, delay_s; /* of the low-pass */
    int64_t count, lost, skipped, peak_at;
    double peak, before, after;
    struct { /* starts again after a gap */
        double age, origin, x1, x2, y1, y2, mean, size, noise, extreme, trough, slope, slope_end, slope_age;
        double steepest, steepest_fall, slopes, bends; /* since the last swing */
        bool rising, is_first;
    } chain;
} SwingFinder;

void swings_restart(SwingFinder *finder, const SwingRules *rules);

/* Whether this sample completes a swing. */
bool swings_push(SwingFinder *finder, double sample, Swing *found);
