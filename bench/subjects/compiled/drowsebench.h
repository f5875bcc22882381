/* A drowsiness detector as a shared library, for `drowsebench run --detector FILE.so`.
 *
 * Each drive loads the library in a new process, and calls start once, step for each cycle, and close once.
 * So static variables are fine. */
#ifndef DROWSEBENCH_H
#define DROWSEBENCH_H

#define DROWSEBENCH_VERSION 1

#ifdef _WIN32
#define DROWSEBENCH_API __declspec(dllexport)
#else
#define DROWSEBENCH_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *name; /* a channel, such as "steering"; or any name, which --param then maps */
    const char *unit; /* the one that you want it in, such as "rad", "km/h" or "%"; "" for a flag or a waveform */
    int samples;      /* how many of its latest samples each step gets: 1 or more */
} drowsebench_input;

typedef struct {
    const char *name;
    double value; /* unless --param gives another */
} drowsebench_parameter;

typedef struct {
    int version;   /* DROWSEBENCH_VERSION */
    double step_s; /* the cycle, such as 0.02 */
    const drowsebench_input *inputs;
    int input_count;
    const drowsebench_parameter *parameters;
    int parameter_count;
} drowsebench_description;

/* It keeps its values from one step to the next. */
typedef struct {
    int alarm;    /* 1 to warn; 0 at first */
    int ready;    /* 1 at first; set it to 0 while the detector is still learning */
    double score; /* higher is drowsier; NaN at first, which means none */
} drowsebench_decision;

/* The result must stay valid. It may be asked for before start, and without one. */
DROWSEBENCH_API const drowsebench_description *drowsebench_describe(void);

/* `parameters` has a value for each, in their order. Return 0, or the drive is an error. */
DROWSEBENCH_API int drowsebench_start(const double *parameters);

/* `inputs` has the samples of each input in turn, oldest first, and NaN for a lost one. All were taken before
 * `time_s`, the end of this step. Return 0, or the drive is an error. */
DROWSEBENCH_API int drowsebench_step(double time_s, const double *inputs, drowsebench_decision *decision);

enum { DROWSEBENCH_NO_CLOSURE, DROWSEBENCH_MICROSLEEP, DROWSEBENCH_SLEEP, DROWSEBENCH_UNRESPONSIVE };

/* Optional. It is asked after each step, and returns one of the above: the eye closure that is going on. */
DROWSEBENCH_API int drowsebench_closure_state(void);

/* Optional. It follows every start, also after an error. */
DROWSEBENCH_API void drowsebench_close(void);

#ifdef __cplusplus
}
#endif
#endif
