/* made by {{ made_by }}: a trained model, with its device's frame and its features' constants. Do not edit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MODEL_NAME {{ name | string_literal }}
#define MODEL_METHOD {{ model.method | string_literal }}
#define MODEL_HASH "{{ hash }}"

/* The device */

typedef struct {
    const char *bytes;
    size_t size;
} Bytes;

typedef struct {
    size_t at, size;
} Field;

typedef struct {
    Bytes sync, end;
    Field id, counter, value, crc;
    unsigned crc_polynomial, crc_initial, crc_skip;
} Layout;

typedef struct {
    uint16_t id;
    double phase;        /* of a period: how long after a sample its frame leaves */
    float scale, offset; /* from a count to a value */
} Stream;

#define CHANNELS {{ device.streams | length }}
#define RATE_HZ {{ device.rate_hz }}
#define FRAME_BYTES {{ device.frame_bytes }}
#define MAX_LEAD_S {{ timeline.MAX_LEAD_S }}
#define MARGIN_S {{ timeline.MARGIN_S }}
#define PATIENCE_S {{ patience_s }}

static const Bytes GREETING = {{ device.greeting | bytes }};
static const Layout FRAME = {
    .sync = {{ device.layout.sync | bytes }},
    .end = {{ device.layout.end | bytes }},
{% for name, (at, size) in device.fields.items() %}
    .{{ name }} = { {{- at }}, {{ size -}} },
{% endfor %}
{% if device.layout.checksum %}
    .crc_polynomial = {{ "%#x" % device.layout.checksum.polynomial }},
    .crc_initial = {{ "%#x" % device.layout.checksum.initial }},
    .crc_skip = {{ device.layout.checksum.skip }},
{% endif %}
};
static const Stream STREAMS[CHANNELS] = {
{% for each in device.streams %}
    { {{- each.id }}, {{ each.phase }}, {{ each.scale | single }}, {{ each.offset | single -}} },
{% endfor %}
};

/* The features of both sets */

typedef struct {
    double {{ peaks.Rhythm._fields | join(", ") }};
} Rhythm;

enum { {{ physio.names_by_channel | join(", ") | upper }} };
enum {
    {{ physio.names | join(", ") | upper | wrapped }},
    PHYSIO_FEATURES
};
enum {
    {{ steering.MEASURES | join(", ") | upper | wrapped }},
    MEASURES
};

#define BODY_HZ {{ signals.BODY_HZ }}
#define PHYSIO_STEP {{ (physio.step_s * signals.BODY_HZ) | int }}
#define RATE_WINDOW_S {{ rhythms.RATE_WINDOW_S | single }}
#define RATE_COVERAGE {{ rhythms.RATE_COVERAGE | single }}
#define SPECTRUM_WINDOW_S {{ rhythms.SPECTRUM_WINDOW_S | single }}
#define SPECTRUM_COVERAGE {{ rhythms.SPECTRUM_COVERAGE | single }}
#define SPECTRUM_HZ {{ rhythms.SPECTRUM_HZ }}
#define SPECTRUM_SAMPLES {{ (rhythms.SPECTRUM_WINDOW_S * rhythms.SPECTRUM_HZ) | int }}
#define MOST_CYCLES {{ (rhythms.SPECTRUM_WINDOW_S / peaks.PULSE.shortest_s) | int + 2 }}
#define TOLERANCE_SD {{ entropy.TOLERANCE_SD | single }}
#define WAVELET_LEVELS {{ entropy.WAVELET_LEVELS }}
#define VEHICLE_HZ {{ signals.VEHICLE_HZ }}
#define STEERING_STEP {{ steering.STEP }}
#define STEERING_WINDOW {{ steering.WINDOW }}
#define HISTOGRAM_BINS {{ steering.HISTOGRAM_BINS }}
#define STILL_RANGE {{ steering.STILL_RANGE }}

static const Rhythm PULSE = { {{- peaks.PULSE | join(", ") -}} };
static const Rhythm BREATH = { {{- peaks.BREATH | join(", ") -}} };
static const float BANDS_HZ[][2] = { {{- rhythms.BANDS_HZ | map("singles") | join(", ") -}} };
static const float DB4[] = {{ entropy.DB4 | singles }};
static const double VELOCITY_TAPS[] = {{ steering.VELOCITY_TAPS.tolist() | braced }};

/* The model */

typedef struct {
    size_t inputs, outputs;
    const float *weights, *bias; /* a row of weights for each output */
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

#define FEATURE_SET {{ feature_set | upper }}
#define FEATURES {{ stream.names | length }}
#define STEP_S {{ stream.step_s }}
#define BLOCK_SAMPLES {{ (stream.step_s * device.rate_hz) | int }}
#define WIDEST_LAYER {{ widest }}
#define HAS_BASELINE {{ (model.baseline_s is not none) | lower }}
#define SIZE_FLOOR {{ size_floor | single }}
#define SMOOTHING_S {{ model.alarm.smoothing_s | single }}
#define HYSTERESIS {{ model.alarm.hysteresis | single }}
#define GIVE_UP_S {{ model.alarm.give_up_s | single }}

static const uint32_t SETTLE_ROWS = {{ settle_rows }}, BASELINE_ROWS = {{ baseline_rows }};
static const bool IS_SIZE[FEATURES] = {{ baseline.sizes.tolist() | map("int") | braced }};
static const bool IS_KURTOSIS[FEATURES] = {{ baseline.kurtoses.tolist() | map("int") | braced }};
{% macro arrays(name, layer) %}
static const float {{ name }}_WEIGHTS[] = {{ layer.weights | singles }};
static const float {{ name }}_BIAS[] = {{ layer.bias | singles }};
{%- endmacro %}
{% macro layer_of(name, layer) -%}
{ {{- layer.weights[0] | length }}, {{ layer.bias | length }}, {{ name }}_WEIGHTS, {{ name }}_BIAS}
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
