/* The cycles of one signal in a trailing window, and their rates and heights. */
#pragma once

#include "peaks.h"

typedef struct {
    float time_s; /* back from the newest sample, so that it stays exact however long the drive */
    float height, interval_s;
} Cycle;

typedef struct {
    PeakFinder finder;
    Cycle *recent;
    size_t count, room;
} Cycles;

/* Indexes into `recent`. */
typedef struct {
    uint16_t at[MOST_CYCLES];
    size_t count;
} Sound;

/* `store` has room for so many cycles, which is MOST_CYCLES at most. */
void cycles_restart(Cycles *cycles, const Rhythm *rhythm, Cycle *store, size_t room);

void cycles_push(Cycles *cycles, const float *block, size_t n);

/* The cycles whose interval is plausible and in the window. False if they fill too little of it. */
bool cycles_sound(const Cycles *cycles, float window_s, float coverage, Sound *sound);

/* The mean and SD of the rate a minute, then of the height. They are left as they are if there are too few cycles. */
void rates_and_heights(const Cycles *cycles, float out[4]);
