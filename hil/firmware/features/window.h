/* Three steps of a vehicle's channel, averaged down to THIN_HZ.
 *
 * It is the middle step that is measured. Only with its neighbours in view can a bend be told from a correction, and
 * the start of a lane change from a drift.
 */
#pragma once

#include "feature_sets.h"

enum { THIN_STEP = FUSION_STEP_S * THIN_HZ, WINDOW = 3 * THIN_STEP };

typedef struct {
    float samples[WINDOW];
    bool has_signal; /* the newest step is neither lost nor flat */
} Window;

void window_restart(Window *window);

/* Move on by this step of the channel. */
void window_advance(Window *window, ReadBlock *read, ChannelName name);

/* The samples, with straight lines across their gaps. False if too few are known. */
bool window_bridged(const Window *window, float out[WINDOW]);

static inline const float *middle_of(const float samples[WINDOW])
{
    return samples + THIN_STEP;
}
