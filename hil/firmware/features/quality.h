/* Judge whether swings are a pulse or a breath at all. A true cycle earns seconds of trust, and time uses them up. */
#pragma once

#include "swings.h"

typedef struct {
    const QualityRules *rules;
    double trust_s, known_s, time_s; /* as they were at the last swing */
    double best_trust_s;
    uint32_t regular_cycles; /* in a row, up to the last */
    bool is_lost, was_steady;
    double intervals_s[PATTERN_CYCLES], heights[PATTERN_CYCLES]; /* newest first */
    double usual_height;
} QualityJudge;

void quality_restart(QualityJudge *judge, const QualityRules *rules);

/* Take in the next swing. Returns whether it is in doubt. */
bool quality_push(QualityJudge *judge, const Swing *swing);

/* Whether the signal is lost at this time, which is not before the last swing was known. */
bool quality_is_lost(const QualityJudge *judge, double time_s);
