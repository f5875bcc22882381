/* For the tests: steps of samples in, and for each a row of features out. All are raw floats. */
#include <stdio.h>

#include "feature_sets.h"
#include "model.h"

int main(void)
{
    float blocks[CHANNELS * BLOCK_SAMPLES], row[FEATURES];
    FEATURE_SET.restart();
    while (fread(blocks, sizeof blocks, 1, stdin)) {
        FEATURE_SET.step(blocks, row);
        fwrite(row, sizeof row, 1, stdout);
    }
}
