#include "steps/registry.h"

static const StepClass *const steps[] = {
    NULL,
};

const StepFamily analyse_family = {"Analyse", steps};
