#include "classifier.h"

#include <math.h>

static void apply(const Layer *layer, const float *in, float *out)
{
    const float *weight = layer->weights;
    for (size_t unit = 0; unit < layer->outputs; unit++) {
        size_t first = layer->diagonal ? unit : 0, stop = layer->diagonal ? unit + 1 : layer->inputs;
        float total = layer->bias[unit];
        for (size_t k = first; k < stop; k++)
            total += *weight++ * in[k];
        out[unit] = total;
    }
}

/* Hidden layers of tanh, and one logistic output. In a cascade, each layer also sees all that came before. */
static float network(const Member *member, float *x)
{
    static float out[WIDEST_LAYER];
    const Layer *last = &member->layers[member->count - 1];
    for (const Layer *layer = member->layers; layer < last; layer++) {
        apply(layer, x, out);
        for (size_t unit = 0; unit < layer->outputs; unit++)
            x[(member->cascade ? layer->inputs : 0) + unit] = tanhf(out[unit]);
    }
    apply(last, x, out);
    return (1 + tanhf(out[0] / 2)) / 2;
}

static float squared_distance(const Member *member, size_t vector, const float *x)
{
    size_t size = member->projection.outputs;
    const float *other = member->vectors + vector * size;
    float total = 0;
    for (size_t k = 0; k < size; k++)
        total += (x[k] - other[k]) * (x[k] - other[k]);
    return total;
}

static float svm(const Member *member, const float *x)
{
    float margin = member->bias;
    for (size_t vector = 0; vector < member->count; vector++)
        margin += member->weights[vector] * expf(-member->gamma * squared_distance(member, vector, x));
    return fminf(fmaxf((margin + 1) / 2, 0), 1);
}

/* Each pass finds the next nearest, so that no distances need be stored. */
static float neighbours(const Member *member, const float *x)
{
    float total = 0, reached = -1;
    for (size_t pass = 0, taken = 0; pass < member->k; pass++) {
        float least = INFINITY;
        size_t nearest = 0;
        for (size_t vector = 0; vector < member->count; vector++) {
            float distance = squared_distance(member, vector, x);
            if (distance < least && (distance > reached || (distance == reached && vector > taken))) {
                least = distance;
                nearest = vector;
            }
        }
        total += member->weights[nearest];
        reached = least;
        taken = nearest;
    }
    return total / (float)member->k;
}

float vote(const Member *member, const float row[FEATURES])
{
    static float read[WIDEST_LAYER], x[WIDEST_LAYER]; /* not on the stack, so that the linker checks their room */
    for (size_t k = 0; k < member->projection.inputs; k++) {
        read[k] = row[member->features[k]];
        if (isnan(read[k]))
            return NAN;
    }
    apply(&member->projection, read, x);
    return member->kind == NETWORK ? network(member, x) : member->kind == SVM ? svm(member, x) : neighbours(member, x);
}
