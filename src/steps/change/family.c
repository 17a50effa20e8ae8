#include "steps/registry.h"

static const StepClass *const steps[] = {
    NULL,
};

const StepFamily change_family = {"Change", steps};
