#include "steps/registry.h"

static const StepClass *const steps[] = {
    NULL,
};

const StepFamily repair_family = {"Repair", steps};
