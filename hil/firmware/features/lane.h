/* The path in the lane in the middle step of a window. */
#pragma once

#include "window.h"

enum { LANE_STRAY, LANE_SPREAD, LANE_SPEED, LANE_MEASURES };

void lane_restart(void);

/* Whether the offset jumps to another lane, or has a gap in which it may have. */
bool changes_lane(const Window *offsets);

/* The RMS distance from the usual place, the SD, and the mean sideways speed; NaN if flat or too little is known.
 * The step moves that usual place by its weight. */
void measure_lane(const Window *offsets, float weight, float out[LANE_MEASURES]);
