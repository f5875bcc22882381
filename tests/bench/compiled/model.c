/* One model as a library (FMI=0) and as an FMU (FMI=2 or 3). As in generated code, all its state is static. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { ANGLE, SPEED, ENABLE, LIMIT, MISHAP, ALARM, SCORE, LEVEL, OFFSETS, COUNT = OFFSETS + 3 };
enum { NONE, CRASH, HANG, FAIL };
static double v[COUNT] = {[LIMIT] = 1}, mean;
static long steps;

static int step(void) {
    if (++steps == 100) {
        if (v[MISHAP] == CRASH) raise(SIGSEGV);
        while (*(volatile double *)&v[MISHAP] == HANG) continue;
        if (v[MISHAP] == FAIL) return 1;
    }
    mean += 0.01 * (fabs(v[ANGLE]) * v[SPEED] - mean);
    v[SCORE] = mean + (v[OFFSETS] + 2 * v[OFFSETS + 1] + 4 * v[OFFSETS + 2]) / 1000;
    v[ALARM] = v[ENABLE] && v[SCORE] > v[LIMIT];
    v[LEVEL] = 1 + v[ALARM];
    return 0;
}

static void note_closing(void) {
    FILE *log = fopen("closed.txt", "a");
    fprintf(log, "%ld\n", steps);
    fclose(log);
}

#if FMI == 0
#include "drowsebench.h"

const drowsebench_description *drowsebench_describe(void) {
    static const drowsebench_input inputs[] = {
        {"In.SteeringAngle", "rad", 1}, {"In.VehicleSpeed", "km/h", 1}, {"Enable", "", 1}, {"lane_offset", "cm", 3}};
    static const drowsebench_parameter parameters[] = {{"limit", 1}, {"mishap", NONE}};
    static const drowsebench_description description = {DROWSEBENCH_VERSION, 0.02, inputs, 4, parameters, 2};
    return &description;
}

int drowsebench_start(const double *parameters) {
    v[LIMIT] = parameters[0], v[MISHAP] = parameters[1];
    return 0;
}

int drowsebench_step(double time_s, const double *inputs, drowsebench_decision *decision) {
    for (int i = 0; i < 3; i++) v[i] = inputs[i], v[OFFSETS + i] = inputs[3 + i];
    int failed = step();
    decision->alarm = v[ALARM], decision->score = v[SCORE];
    return failed;
}

void drowsebench_close(void) { note_closing(); }

#else
static int instances;

/* A fixed-step solver takes only whole steps, one after the other. */
static int do_step(double time_s, double step_s) {
    if (fabs(time_s - steps * 0.02) > 1e-9 || fabs(remainder(step_s, 0.02)) > 1e-12) return 1;
    for (long left = lround(step_s / 0.02); left; left--)
        if (step()) return 1;
    return 0;
}

#if FMI == 2
#include "fmi2Functions.h"
#define ACCESS(T) \
    fmi2Status fmi2Set##T(fmi2Component c, const fmi2ValueReference r[], size_t n, const fmi2##T x[]) { \
        while (n--) v[r[n]] = x[n]; \
        return fmi2OK; \
    } \
    fmi2Status fmi2Get##T(fmi2Component c, const fmi2ValueReference r[], size_t n, fmi2##T x[]) { \
        while (n--) x[n] = v[r[n]]; \
        return fmi2OK; \
    }
ACCESS(Real) ACCESS(Integer) ACCESS(Boolean)
static fmi2CallbackLogger logger;

fmi2Component fmi2Instantiate(fmi2String name, fmi2Type type, fmi2String guid, fmi2String resources,
                              const fmi2CallbackFunctions *functions, fmi2Boolean visible, fmi2Boolean logging) {
    logger = functions->logger;
    return instances++ ? NULL : v;
}
fmi2Status fmi2SetupExperiment(fmi2Component c, fmi2Boolean a, fmi2Real b, fmi2Real start, fmi2Boolean d, fmi2Real e) {
    return fmi2OK;
}
fmi2Status fmi2EnterInitializationMode(fmi2Component c) { return fmi2OK; }
fmi2Status fmi2ExitInitializationMode(fmi2Component c) { return fmi2OK; }
fmi2Status fmi2Terminate(fmi2Component c) { return fmi2OK; }
void fmi2FreeInstance(fmi2Component c) { note_closing(); }
fmi2Status fmi2DoStep(fmi2Component c, fmi2Real time_s, fmi2Real step_s, fmi2Boolean final) {
    if (!do_step(time_s, step_s)) return fmi2OK;
    logger(NULL, "model", fmi2Error, "error", "gave up at step %ld", steps);
    return fmi2Error;
}

#else
#include "fmi3Functions.h"
#define EACH_VALUE(action) \
    size_t at = 0; \
    for (size_t i = 0; i < n; i++) \
        for (int k = 0; k < (r[i] == OFFSETS ? 3 : 1); k++, at++) action; \
    return at == count ? fmi3OK : fmi3Error;
#define ACCESS(T) \
    fmi3Status fmi3Set##T(fmi3Instance c, const fmi3ValueReference r[], size_t n, const fmi3##T x[], size_t count) { \
        EACH_VALUE(v[r[i] + k] = x[at]) \
    } \
    fmi3Status fmi3Get##T(fmi3Instance c, const fmi3ValueReference r[], size_t n, fmi3##T x[], size_t count) { \
        EACH_VALUE(x[at] = v[r[i] + k]) \
    }
ACCESS(Float64) ACCESS(Int32) ACCESS(UInt8) ACCESS(Boolean)
static fmi3LogMessageCallback logger;

fmi3Instance fmi3InstantiateCoSimulation(fmi3String name, fmi3String token, fmi3String resources, fmi3Boolean visible,
                                         fmi3Boolean logging, fmi3Boolean events, fmi3Boolean early,
                                         const fmi3ValueReference required[], size_t n, fmi3InstanceEnvironment host,
                                         fmi3LogMessageCallback log, fmi3IntermediateUpdateCallback update) {
    logger = log;
    return instances++ ? NULL : v;
}
fmi3Status fmi3EnterInitializationMode(fmi3Instance c, fmi3Boolean a, fmi3Float64 b, fmi3Float64 start, fmi3Boolean d,
                                       fmi3Float64 e) {
    return fmi3OK;
}
fmi3Status fmi3ExitInitializationMode(fmi3Instance c) { return fmi3OK; }
fmi3Status fmi3Terminate(fmi3Instance c) { return fmi3OK; }
void fmi3FreeInstance(fmi3Instance c) { note_closing(); }
fmi3Status fmi3DoStep(fmi3Instance c, fmi3Float64 time_s, fmi3Float64 step_s, fmi3Boolean final, fmi3Boolean *event,
                      fmi3Boolean *terminate, fmi3Boolean *early, fmi3Float64 *reached_s) {
    if (!do_step(time_s, step_s)) return fmi3OK;
    logger(NULL, fmi3Error, "error", "gave up at step 100");
    return fmi3Error;
}
#endif
#endif
