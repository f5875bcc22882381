#include "evidence.h"

#include <math.h>

static void fade(Evidence *evidence)
{
    for (size_t memory = 0; memory < MEMORIES; memory++) {
        float kept = expf(-FUSION_STEP_S / EVIDENCE_MEMORIES_S[memory]);
        evidence->totals[memory] *= kept;
        evidence->totals_s[memory] *= kept;
    }
}

static void count(Evidence *evidence, float value, float weight_s)
{
    if (evidence->counted_s >= EVIDENCE_SETTLE_S)
        value = fminf(value, EVIDENCE_LARGEST_RATIO * evidence->usual);
    evidence->counted_s += weight_s;
    evidence->idle_s = 0;
    if (evidence->counted_s <= EVIDENCE_BASELINE_S)
        evidence->usual += (value - evidence->usual) * weight_s / evidence->counted_s;
    for (size_t memory = 0; memory < MEMORIES; memory++) {
        evidence->totals[memory] += weight_s * value;
        evidence->totals_s[memory] += weight_s;
    }
}

void evidence_add(Evidence *evidence, float value, float weight)
{
    fade(evidence);
    if (value > 0 && weight > 0)
        count(evidence, value, weight * FUSION_STEP_S);
    else
        evidence->idle_s += FUSION_STEP_S;
}

float evidence_level(const Evidence *evidence, size_t memory)
{
    if (evidence->counted_s < EVIDENCE_SETTLE_S || evidence->idle_s >= EVIDENCE_STALE_S)
        return NAN;
    float total = evidence->totals[memory] + EVIDENCE_DOUBT_S * evidence->usual;
    return total / (evidence->totals_s[memory] + EVIDENCE_DOUBT_S);
}

float evidence_change(const Evidence *evidence, size_t memory)
{
    return logf(evidence_level(evidence, memory) / evidence->usual);
}
