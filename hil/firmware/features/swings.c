#include "swings.h"

#include <math.h>
#include <string.h>

#include "series.h"

void swings_restart(SwingFinder *finder, const SwingRules *rules)
{
    double warp = tan(PI * rules->low_pass_hz / BODY_HZ); /* a second-order Butterworth low-pass */
    double damping = sqrt(2) * warp, scale = 1 / (1 + damping + warp * warp);
    *finder = (SwingFinder){
        .rules = rules,
        .b0 = warp * warp * scale,
        .a1 = 2 * (warp * warp - 1) * scale,
        .a2 = (1 - damping + warp * warp) * scale,
        .delay_s = 1 / (damping * BODY_HZ),
    };
}

static void mark_peak(SwingFinder *f, double y)
{
    f->peak = y;
    f->peak_at = f->count;
    f->before = f->chain.y1;
}

static void add_slope(SwingFinder *f, double y)
{
    double slope = y - f->chain.slope_end, bend = slope - f->chain.slope;
    f->chain.steepest = fmax(f->chain.steepest, slope);
    f->chain.steepest_fall = fmax(f->chain.steepest_fall, -slope);
    f->chain.slopes += slope * slope;
    f->chain.bends += bend * bend;
    f->chain.slope = slope;
    f->chain.slope_end = y;
    f->chain.slope_age = f->chain.age;
}

/* Describe the swing whose peak has just been confirmed, unless it is noise. The peak is timed between samples. */
static bool accept_peak(SwingFinder *f, Swing *found)
{
    double height = f->peak - f->chain.trough;
    if (height <= f->rules->above_noise * f->chain.noise)
        return false;
    double bend = f->before - 2 * f->peak + f->after;
    double between = bend < 0 ? fmin(fmax((f->before - f->after) / (2 * bend), -0.5), 0.5) : 0;
    *found = (Swing){
        .time_s = ((double)(f->peak_at - 1) + between) / BODY_HZ - f->delay_s,
        .known_s = (double)f->count / BODY_HZ,
        .is_first = f->chain.is_first,
        .gaps_s = (double)f->skipped / BODY_HZ,
        .peak = f->peak,
        .height = height,
        .noise = f->chain.noise,
        .steepest = f->chain.steepest,
        .steepest_fall = f->chain.steepest_fall,
        .pitch_hz = sqrt(f->chain.bends / f->chain.slopes) * BODY_HZ / f->rules->slope_samples / (2 * PI),
    };
    f->chain.is_first = false;
    f->skipped = 0;
    f->chain.steepest = f->chain.steepest_fall = f->chain.slopes = f->chain.bends = 0;
    return true;
}

static bool follow_rise(SwingFinder *f, double y, double band, Swing *found)
{
    double fall = f->rules->fall * f->chain.size;
    f->chain.extreme = fmax(f->chain.extreme, band);
    if (y > f->peak)
        mark_peak(f, y);
    else if (f->count == f->peak_at + 1)
        f->after = y;
    if (band >= f->chain.extreme - fall || y >= f->peak - 0.2 * fall)
        return false;
    bool accepted = accept_peak(f, found);
    f->chain.rising = false;
    f->chain.extreme = band;
    f->chain.trough = y;
    return accepted;
}

static void follow_fall(SwingFinder *f, double y, double band)
{
    double rise = f->rules->rise * f->chain.size;
    f->chain.extreme = fmin(f->chain.extreme, band);
    f->chain.trough = fmin(f->chain.trough, y);
    if (band > f->chain.extreme + rise && y > f->chain.trough + 0.5 * rise + 1e-9 * fabs(y)) {
        f->chain.rising = true;
        f->chain.extreme = band;
        mark_peak(f, y);
    }
}

bool swings_push(SwingFinder *f, double sample, Swing *found)
{
    f->count++;
    f->lost = isnan(sample) ? f->lost + 1 : 0;
    if ((double)f->lost > f->rules->bridge_s * BODY_HZ || (f->lost && f->chain.age == 0)) {
        f->chain.age = 0;
        f->skipped++;
        return false;
    }
    if (f->chain.age == 0) {
        memset(&f->chain, 0, sizeof f->chain);
        f->chain.origin = sample;
        f->chain.is_first = true;
    }
    double x1 = f->chain.x1, x2 = f->chain.x2, x = f->lost ? x1 : sample - f->chain.origin;
    double y = f->b0 * (x + 2 * x1 + x2) - f->a1 * f->chain.y1 - f->a2 * f->chain.y2;
    f->chain.mean += 2 * PI * f->rules->high_pass_hz / BODY_HZ * (y - f->chain.mean);
    double band = y - f->chain.mean, forget = 1 / fmin(++f->chain.age, f->rules->memory_s * BODY_HZ);
    f->chain.size += forget * (fabs(band) - f->chain.size);
    f->chain.noise += forget * (fabs(x - 2 * x1 + x2) / 1.95 - f->chain.noise); /* 1.95 SD for white noise */
    if (f->chain.age == f->chain.slope_age + f->rules->slope_samples)
        add_slope(f, y);

    bool complete = false;
    if (f->chain.rising)
        complete = follow_rise(f, y, band, found);
    else
        follow_fall(f, y, band);
    f->chain.x2 = x1;
    f->chain.x1 = x;
    f->chain.y2 = f->chain.y1;
    f->chain.y1 = y;
    return complete;
}
