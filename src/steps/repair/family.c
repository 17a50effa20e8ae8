#include "steps/registry.h"
#include "steps/repair/repair.h"

static const StepClass *const steps[] = {
    &repair_step,
    NULL,
};

const StepFamily repair_family = {"Repair", steps};
