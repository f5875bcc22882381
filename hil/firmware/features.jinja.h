/* The features of physio and steering */

typedef struct {
    double {{ swings.SwingRules._fields | join(", ") }};
} SwingRules;
typedef struct {
    double {{ quality.QualityRules._fields | join(", ") | wrapped }};
} QualityRules;
typedef struct {
    SwingRules swings;
    QualityRules quality;
    bool has_second_waves;
    double shortest_s, longest_s, outlier_ratio;
} Rhythm;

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
#define MOST_BREATHS {{ (rhythms.SPECTRUM_WINDOW_S / peaks.BREATH.shortest_s) | int + 2 }}
#define MOST_CYCLES {{ (rhythms.SPECTRUM_WINDOW_S / peaks.PULSE.shortest_s) | int + 2 }}
#define PAUSE_RATIO {{ rhythms.PAUSE_RATIO | single }}
#define EARLY_SHARE {{ rhythms.EARLY_SHARE }}
#define EARLY_OUTLIER_RATIO {{ rhythms.EARLY_OUTLIER_RATIO | single }}
{% for name in ("ALTERNATING_SHARE", "MIDWAY", "MEMORY_SWINGS", "TIMING_S", "RIPPLE_SHARE", "RIPPLE_NOISE",
                "RIPPLE_REACH_S", "JOLT_RATIO") %}
#define {{ name }} {{ second_waves[name] }}
{% endfor %}
{% for name in ("PATTERN_CYCLES", "MOST_UNLIKE", "MOST_STEEPNESS", "STEADY_MERIT", "STEADY_HEIGHT",
                "STEADY_ROUGHNESS", "REGULAR_CYCLES", "REGULAR_INTERVAL",
                "ENOUGH_TRUST", "SPENT_TRUST", "FAINT_SHARE", "MEMORY_CYCLES") %}
#define {{ name }} {{ quality[name] }}
{% endfor %}
#define TOLERANCE_SD {{ entropy.TOLERANCE_SD | single }}
#define WAVELET_LEVELS {{ entropy.WAVELET_LEVELS }}
#define VEHICLE_HZ {{ signals.VEHICLE_HZ }}
#define STEERING_STEP {{ steering.STEP }}
#define STEERING_WINDOW {{ steering.WINDOW }}
#define HISTOGRAM_BINS {{ steering.HISTOGRAM_BINS }}
#define STILL_RANGE {{ steering.STILL_RANGE }}

{% for name in ("PULSE", "BREATH") %}
static const Rhythm {{ name }} = {
    .swings = {{ peaks[name].swings | braced }},
    .quality = {{ peaks[name].quality | braced }},
    .has_second_waves = {{ peaks[name].has_second_waves | lower }},
    .shortest_s = {{ peaks[name].shortest_s }},
    .longest_s = {{ peaks[name].longest_s }},
    .outlier_ratio = {{ peaks[name].outlier_ratio }},
};
{% endfor %}
static const double WAVE_DELAYS_S[] = {{ second_waves.WAVE_DELAYS_S | braced }};
static const double WAVE_SHARES[] = {{ second_waves.WAVE_SHARES | braced }};
static const float BANDS_HZ[][2] = { {{- rhythms.BANDS_HZ | map("singles") | join(", ") -}} };
static const float DB4[] = {{ entropy.DB4 | singles }};
static const double VELOCITY_TAPS[] = {{ steering.VELOCITY_TAPS.tolist() | braced }};

/* The features of fusion-2 */

typedef struct {
    float full, none; /* where a step counts in full, and where it no longer counts */
} Limits;

#define FUSION_STEP_S {{ fusion_2.Fusion2Stream.step_s | int }}
#define THIN_HZ {{ control.THIN_HZ }}
#define KNOWN_SHARE {{ control.KNOWN_SHARE }}
#define STILL_DEG {{ control.STILL_DEG | single }}
#define STRAIGHT_DEG {{ fusion_2.STRAIGHT_DEG | single }}
#define LANE_SAMPLES {{ control.LANE_SAMPLES }}
#define LANE_JUMP_M {{ control.LANE_JUMP_M | single }}
#define LANE_GAP {{ control.LANE_GAP }}
#define LARGEST_STRAY_M {{ control.LARGEST_STRAY_M | single }}
#define LANE_CENTRE_STEPS {{ control.LANE_CENTRE_STEPS }}
{% for name in ("BASELINE_S", "SETTLE_S", "STALE_S", "LARGEST_RATIO", "DOUBT_S") %}
#define EVIDENCE_{{ name }} {{ evidence[name] | single }}
{% endfor %}

{% for name in ("SPEED_MPS", "ACCELERATION_MPS2", "CORNERING_MPS2", "BEND_DEG", "LANE_QUALITY") %}
static const Limits {{ name }}_LIMITS = {{ fusion_2[name] | singles }};
{% endfor %}
static const float EVIDENCE_MEMORIES_S[] = {{ evidence.MEMORIES_S.values() | list | singles }};
static const float BEND_TAPS[] = {{ control.BEND_TAPS | singles }};

/* The features of fusion, which the models of release 0.1.0 read */

{% for name in ("SETTLE_S", "FORGET_S", "LANE_JUMP_M", "LANE_CHANGE_STEPS", "LANE_CENTRE_STEPS") %}
#define FUSION_1_{{ name }} {{ fusion[name] | single }}
{% endfor %}

static const float FUSION_1_MEMORIES_S[] = {{ fusion.MEMORIES_S.values() | list | singles }};
