#include "steps/registry.h"

extern const StepClass diagnose_step, distinct_step, queues_step, whatif_step;

static const StepClass *const steps[] = {
    &diagnose_step, &distinct_step, &queues_step, &whatif_step, NULL,
};

const StepFamily analyse_family = {"Analyse", steps};
