/* The streaming features of pipeline/features/. model.h names the set that its model reads. */
#pragma once

typedef struct {
    void (*restart)(void);
    /* From a step's samples, one channel after the other, to a row. A channel that is lost or flat gives NaN. */
    void (*step)(const float *blocks, float *row);
} FeatureSet;

extern const FeatureSet PHYSIO, STEERING;
