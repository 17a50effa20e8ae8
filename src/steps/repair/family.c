#include "steps/registry.h"

extern const StepClass repair_step;

static const StepClass *const steps[] = {
    &repair_step,
    NULL,
};

const StepFamily repair_family = {"Repair", steps};
