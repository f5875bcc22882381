#include "peaks.h"

#include <math.h>
#include <string.h>

#include "series.h"

void peaks_restart(PeakFinder *finder, const Rhythm *rhythm)
{
    double warp = tan(PI * rhythm->low_pass_hz / BODY_HZ); /* a second-order Butterworth low-pass */
    double damping = sqrt(2) * warp, scale = 1 / (1 + damping + warp * warp);
    *finder = (PeakFinder){
        .rhythm = rhythm,
        .b0 = warp * warp * scale,
        .a1 = 2 * (warp * warp - 1) * scale,
        .a2 = (1 - damping + warp * warp) * scale,
        .delay_s = 1 / (damping * BODY_HZ),
    };
}

static void mark_peak(PeakFinder *f, double y)
{
    f->peak = y;
    f->peak_at = f->count;
    f->before = f->chain.y1;
}

/* Time the peak between samples, and keep it unless it is noise or comes too soon. */
static bool accept_peak(PeakFinder *f, Peak *found)
{
    double bend = f->before - 2 * f->peak + f->after;
    double between = bend < 0 ? fmin(fmax((f->before - f->after) / (2 * bend), -0.5), 0.5) : 0;
    double time_s = ((double)(f->peak_at - 1) + between) / BODY_HZ - f->delay_s;
    double height = f->peak - f->chain.trough, interval_s = time_s - f->chain.last_s;
    if (height <= f->rhythm->above_noise * f->chain.noise || interval_s < f->rhythm->shortest_s)
        return false;
    *found = (Peak){time_s, (float)height, interval_s <= f->rhythm->longest_s ? (float)interval_s : NAN};
    f->chain.last_s = time_s;
    return true;
}

static bool follow_rise(PeakFinder *f, double y, double band, Peak *found)
{
    double fall = f->rhythm->fall * f->chain.size;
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

static void follow_fall(PeakFinder *f, double y, double band)
{
    double rise = f->rhythm->rise * f->chain.size;
    f->chain.extreme = fmin(f->chain.extreme, band);
    f->chain.trough = fmin(f->chain.trough, y);
    if (band > f->chain.extreme + rise && y > f->chain.trough + 0.5 * rise + 1e-9 * fabs(y)) {
        f->chain.rising = true;
        f->chain.extreme = band;
        mark_peak(f, y);
    }
}

bool peaks_push(PeakFinder *f, double sample, Peak *found)
{
    f->count++;
    f->lost = isnan(sample) ? f->lost + 1 : 0;
    if ((double)f->lost > f->rhythm->bridge_s * BODY_HZ || (f->lost && f->chain.age == 0)) {
        f->chain.age = 0;
        return false;
    }
    if (f->chain.age == 0) {
        memset(&f->chain, 0, sizeof f->chain);
        f->chain.origin = sample;
        f->chain.last_s = (double)NAN;
    }
    double x1 = f->chain.x1, x2 = f->chain.x2, x = f->lost ? x1 : sample - f->chain.origin;
    double y = f->b0 * (x + 2 * x1 + x2) - f->a1 * f->chain.y1 - f->a2 * f->chain.y2;
    f->chain.mean += 2 * PI * f->rhythm->high_pass_hz / BODY_HZ * (y - f->chain.mean);
    double band = y - f->chain.mean, forget = 1 / fmin(++f->chain.age, f->rhythm->memory_s * BODY_HZ);
    f->chain.size += forget * (fabs(band) - f->chain.size);
    f->chain.noise += forget * (fabs(x - 2 * x1 + x2) / 1.95 - f->chain.noise); /* 1.95 SD for white noise */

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
