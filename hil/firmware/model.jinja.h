/* made by {{ made_by }}: a trained model, with its devices' frames and its features' constants. Do not edit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FIRMWARE_VERSION "{{ version }}"
#define MODEL_NAME {{ name | string_literal }}
#define MODEL_METHOD {{ model.method | string_literal }}
#define MODEL_HASH "{{ hash }}"

{% include "devices.jinja.h" %}

{% include "features.jinja.h" %}

/* The model */

typedef struct {
    size_t inputs, outputs;
    const float *weights, *bias; /* a row of weights for each output */
    bool diagonal;               /* it only scales each input, and has one weight for each */
} Layer;

typedef struct {
    const uint8_t *features; /* places in a row, one for each input of the projection */
    Layer projection;
    float threshold;
    enum { NETWORK, SVM, NEIGHBOURS } kind;
    size_t count; /* of layers, or of vectors */
    const Layer *layers;
    bool cascade;
    const float *vectors, *weights; /* a neighbour's weight is 1 if it is drowsy */
    float gamma, bias;
    size_t k;
} Member;

#define FEATURE_SET {{ feature_set | upper | replace("-", "_") }}_SET
#define FEATURES {{ stream.names | length }}
#define STEP_S {{ stream.step_s }}
#define WIDEST_LAYER {{ widest }}
#define SIZE_FLOOR {{ size_floor | single }}
#define SMOOTHING_S {{ model.alarm.smoothing_s | single }}
#define HYSTERESIS {{ model.alarm.hysteresis | single }}
#define GIVE_UP_S {{ model.alarm.give_up_s | single }}

static const uint32_t SETTLE_ROWS = {{ settle_rows }}, BASELINE_ROWS = {{ baseline_rows }};
static const bool IS_SIZE[FEATURES] = {{ baseline.sizes.tolist() | map("int") | braced }};
static const bool IS_KURTOSIS[FEATURES] = {{ baseline.kurtoses.tolist() | map("int") | braced }};
static const bool IS_CENTRED[FEATURES] = {{ baseline.centred.tolist() | map("int") | braced }};
{% macro arrays(name, layer) %}
static const float {{ name }}_WEIGHTS[] = {{ layer | compact_weights | singles }};
static const float {{ name }}_BIAS[] = {{ layer.bias | singles }};
{%- endmacro %}
{% macro layer_of(name, layer) -%}
{ {{- layer.weights[0] | length }}, {{ layer.bias | length }}, {{ name }}_WEIGHTS, {{ name }}_BIAS, {{ (layer is diagonal) | lower }}}
{%- endmacro %}
{% for member in model.members %}
{% set name, classifier = "MEMBER%d" % loop.index0, member.classifier %}

static const uint8_t {{ name }}_FEATURES[] = {{ member.features | map("place") | braced }};
{{ arrays(name ~ "_PROJECTION", member.projection) }}
{% if classifier.kind == "network" %}
{% for layer in classifier.layers %}
{{ arrays(name ~ "_LAYER%d" % loop.index0, layer) }}
{% endfor %}
static const Layer {{ name }}_LAYERS[] = {
{% for layer in classifier.layers %}
    {{ layer_of(name ~ "_LAYER%d" % loop.index0, layer) }},
{% endfor %}
};
{% else %}
{% set is_svm = classifier.kind == "svm" %}
static const float {{ name }}_VECTORS[] = {{ (classifier.vectors if is_svm else classifier.rows) | singles }};
static const float {{ name }}_WEIGHTS[] = {{ (classifier.weights if is_svm else classifier.drowsy) | singles }};
{% endif %}
{% endfor %}

/* The first whose features are all usable votes. */
static const Member MEMBERS[] = {
{% for member in model.members %}
{% set name, classifier = "MEMBER%d" % loop.index0, member.classifier %}
    {
        .features = {{ name }}_FEATURES,
        .projection = {{ layer_of(name ~ "_PROJECTION", member.projection) }},
        .threshold = {{ member.threshold | single }},
        .kind = {{ classifier.kind | upper }},
{% if classifier.kind == "network" %}
        .count = {{ classifier.layers | length }},
        .layers = {{ name }}_LAYERS,
        .cascade = {{ classifier.cascade | lower }},
{% else %}
        .count = sizeof {{ name }}_WEIGHTS / sizeof(float),
        .vectors = {{ name }}_VECTORS,
        .weights = {{ name }}_WEIGHTS,
{% endif %}
{% if classifier.kind == "svm" %}
        .gamma = {{ classifier.gamma | single }},
        .bias = {{ classifier.bias | single }},
{% elif classifier.kind == "neighbours" %}
        .k = {{ classifier.k }},
{% endif %}
    },
{% endfor %}
};
