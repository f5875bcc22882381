/* When wheel and lane count: only while the driver is keeping a lane, at speed. A lost channel holds nothing back. */
#pragma once

#include "window.h"

typedef struct {
    float keeping_lane; /* from 0 to 1: how surely it is the driver who steers, and only to keep the lane */
    float seeing_lane;  /* from 0 to 1: how well the camera sees it */
    float speed_mps;    /* the mean over the window */
} Context;

void context_restart(void);

/* Move on by this step. Returns the context of the step before. */
Context context_advance(ReadBlock *read);

/* 1 at the first limit and 0 at the second, with a straight line between. 1 where the value is not known. */
float weight_of(float value, Limits limits);
