#include "steps/registry.h"

extern const StepClass time_step;
extern const StepClass ranks_step;
extern const StepClass threads_step;
extern const StepClass locations_step;
extern const StepClass dropevents_step;

static const StepClass *const steps[] = {
    &time_step, &ranks_step, &threads_step, &locations_step, &dropevents_step, NULL,
};

const StepFamily select_family = {"Select", steps};
