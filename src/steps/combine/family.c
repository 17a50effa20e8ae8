#include "steps/registry.h"

static const StepClass *const steps[] = {
    NULL,
};

const StepFamily combine_family = {"Combine", steps};
