/* Find pulses and breaths as they happen: the swings of a signal, less its second waves, while it can be trusted. */
#pragma once

#include "quality.h"
#include "second_waves.h"

typedef struct {
    double time_s;
    float height;
    float interval_s; /* NaN for the first of a chain, and for a cycle that is in doubt */
} Peak;

typedef struct {
    const Rhythm *rhythm;
    SwingFinder swings;
    SecondWaves second_waves;
    QualityJudge judge;
    double last_s; /* the time of the previous cycle */
} PeakFinder;

void peaks_restart(PeakFinder *finder, const Rhythm *rhythm);

/* Whether this sample completes a cycle. */
bool peaks_push(PeakFinder *finder, double sample, Peak *found);

/* Whether the signal is no pulse or breath, as of the last sample. */
bool peaks_are_lost(const PeakFinder *finder);
