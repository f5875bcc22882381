#include "peaks.h"

#include <math.h>

void peaks_restart(PeakFinder *finder, const Rhythm *rhythm)
{
    *finder = (PeakFinder){.rhythm = rhythm, .last_s = (double)NAN};
    swings_restart(&finder->swings, &rhythm->swings);
    quality_restart(&finder->judge, &rhythm->quality);
}

bool peaks_push(PeakFinder *f, double sample, Peak *found)
{
    Swing swing;
    if (!swings_push(&f->swings, sample, &swing) || (f->rhythm->has_second_waves && !is_beat(&f->second_waves, &swing)))
        return false;
    bool in_doubt = quality_push(&f->judge, &swing);
    if (f->judge.is_lost) {
        f->last_s = (double)NAN;
        return false;
    }
    double interval_s = swing.is_first ? (double)NAN : swing.time_s - f->last_s;
    if (interval_s < f->rhythm->shortest_s)
        return false;
    f->last_s = swing.time_s;
    bool has_interval = !in_doubt && interval_s <= f->rhythm->longest_s;
    *found = (Peak){swing.time_s, (float)swing.height, has_interval ? (float)interval_s : NAN};
    return true;
}

bool peaks_are_lost(const PeakFinder *f)
{
    return quality_is_lost(&f->judge, (double)f->swings.count / BODY_HZ);
}
