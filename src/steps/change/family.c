#include "steps/registry.h"

extern const StepClass align_step;
extern const StepClass anonymize_step;
extern const StepClass rename_step;
extern const StepClass scale_step;
extern const StepClass shift_step;
extern const StepClass sync_step;

static const StepClass *const steps[] = {
    &rename_step, &anonymize_step, &shift_step, &scale_step, &align_step, &sync_step, NULL,
};

const StepFamily change_family = {"Change", steps};
