#include "steps/registry.h"

extern const StepClass drop_step;
extern const StepClass keep_step;

static const StepClass *const steps[] = {
    &drop_step,
    &keep_step,
    NULL,
};

const StepFamily shrink_family = {"Shrink", steps};
