#include "quality.h"

#include <math.h>

void quality_restart(QualityJudge *judge, const QualityRules *rules)
{
    *judge = (QualityJudge){.rules = rules, .time_s = (double)NAN};
    judge->trust_s = judge->best_trust_s = rules->first_trust_s;
    for (size_t k = 0; k < PATTERN_CYCLES; k++)
        judge->intervals_s[k] = judge->heights[k] = (double)NAN;
}

/* It is the limit if `earlier` is NaN. */
static double unlikeness(double value, double earlier)
{
    return fmin(fabs(log(value / earlier)), MOST_UNLIKE);
}

/* The seconds of trust that a cycle earns for each second that it lasts. */
static double merit_of(QualityJudge *j, const Swing *swing, double interval_s)
{
    const QualityRules *rules = j->rules;
    double roughness = log(fmax(swing->pitch_hz * sqrt(sqrt(interval_s)) / rules->smooth_hz, 1));
    double steepness = swing->steepest > swing->steepest_fall ? log(swing->steepest / swing->steepest_fall) : 0;
    double cost = (double)INFINITY;
    bool is_steady = false;
    for (size_t k = 0; k < PATTERN_CYCLES; k++) {
        double in_interval = unlikeness(interval_s, j->intervals_s[k]);
        double in_height = unlikeness(swing->height, j->heights[k]);
        cost = fmin(cost, rules->interval_cost * in_interval + rules->height_cost * in_height);
        is_steady |= in_interval < rules->steady_interval && in_height < STEADY_HEIGHT && roughness < STEADY_ROUGHNESS;
    }
    double merit = rules->merit - cost - rules->roughness_cost * roughness;
    merit += rules->steepness_gain * fmin(steepness, MOST_STEEPNESS);
    bool is_regular = unlikeness(interval_s, j->intervals_s[0]) < REGULAR_INTERVAL && roughness < STEADY_ROUGHNESS;
    j->regular_cycles = is_regular ? j->regular_cycles + 1 : 0;
    double least = (is_steady && j->was_steady) || j->regular_cycles >= REGULAR_CYCLES ? STEADY_MERIT : 0;
    j->was_steady = is_steady;
    return merit > least && interval_s <= rules->slow_s ? fmin(merit, rules->most_merit) : least;
}

static void remember(QualityJudge *j, const Swing *swing, double interval_s)
{
    j->time_s = swing->time_s;
    for (size_t k = PATTERN_CYCLES - 1; k > 0; k--) {
        j->intervals_s[k] = j->intervals_s[k - 1];
        j->heights[k] = j->heights[k - 1];
    }
    j->intervals_s[0] = interval_s;
    j->heights[0] = swing->height;
}

bool quality_push(QualityJudge *j, const Swing *swing)
{
    const QualityRules *rules = j->rules;
    double spent_s = swing->known_s - j->known_s - swing->gaps_s;
    if (!isnan(j->heights[PATTERN_CYCLES - 1]) || spent_s > rules->longest_s) /* the first swings are free */
        j->trust_s -= spent_s;
    j->known_s = swing->known_s;
    if (j->trust_s <= 0) {
        j->trust_s = j->usual_height = 0;
        j->is_lost = true;
    }
    double interval_s = swing->is_first ? (double)NAN : swing->time_s - j->time_s, merit = 0;
    bool is_faint = swing->height < FAINT_SHARE * j->usual_height;
    if (rules->shortest_s <= interval_s && interval_s <= rules->longest_s) {
        merit = merit_of(j, swing, interval_s);
        j->trust_s = fmin(j->trust_s + merit * interval_s, rules->most_trust_s);
        double height = j->usual_height > 0 ? fmin(swing->height, 2 * j->usual_height) : swing->height;
        if (j->was_steady)
            j->usual_height += (height - j->usual_height) / MEMORY_CYCLES;
    }
    if (j->trust_s >= ENOUGH_TRUST * rules->most_trust_s)
        j->is_lost = false;
    remember(j, swing, interval_s);
    j->best_trust_s = fmax(j->best_trust_s, j->trust_s);
    bool is_failing = j->best_trust_s - j->trust_s > SPENT_TRUST * rules->most_trust_s;
    return merit < 1 && (is_faint || is_failing);
}

bool quality_is_lost(const QualityJudge *j, double time_s)
{
    return j->is_lost || time_s >= j->known_s + j->trust_s;
}
