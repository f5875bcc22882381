/* Evidence gathered over minutes: weighted running means of one positive measure, as levels and as changes. */
#pragma once

#include "model.h"

enum { MEMORIES = sizeof EVIDENCE_MEMORIES_S / sizeof *EVIDENCE_MEMORIES_S };

/* All zeros at the start of a drive. */
typedef struct {
    float usual;                                /* its mean over the first minutes that counted */
    float counted_s, idle_s;                    /* how long it has counted, and how long not since */
    float totals[MEMORIES], totals_s[MEMORIES]; /* the fading sums of the weighted values, and of the weights */
} Evidence;

/* A step counts by its weight, from 0 to 1, and not at all where its value is NaN. */
void evidence_add(Evidence *evidence, float value, float weight);

/* The mean over this memory. NaN before enough has counted, and once that is stale. */
float evidence_level(const Evidence *evidence, size_t memory);

/* The logarithm of that over the usual size. */
float evidence_change(const Evidence *evidence, size_t memory);
