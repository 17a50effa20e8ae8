#include "steps/registry.h"

extern const StepClass call_step;
extern const StepClass collapse_step;
extern const StepClass depth_step;
extern const StepClass drop_step;
extern const StepClass filter_step;
extern const StepClass fit_step;
extern const StepClass keep_step;
extern const StepClass longer_step;
extern const StepClass throttle_step;
extern const StepClass within_step;

static const StepClass *const steps[] = {
    &call_step,   &within_step, &drop_step,     &keep_step, &collapse_step, &depth_step,
    &longer_step, &filter_step, &throttle_step, &fit_step,  NULL,
};

const StepFamily shrink_family = {"Shrink", steps};
