#include "steps/registry.h"

extern const StepClass merge_step;
extern const StepClass metrics_step;
extern const StepClass match_step;
extern const StepClass compare_step;

static const StepClass *const steps[] = {
    &merge_step, &metrics_step, &match_step, &compare_step, NULL,
};

const StepFamily combine_family = {"Combine", steps};
