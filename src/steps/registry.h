/* Every step there is, by family. Each family's folder lists its own. */
#pragma once

#include "engine/step.h"

typedef struct {
    const char *title;
    const StepClass *const *steps; /* ends with NULL */
} StepFamily;

extern const StepFamily select_family, shrink_family, change_family, repair_family, combine_family,
    analyse_family;

/* Ends with NULL. */
const StepFamily *const *step_families(void);
/* Of two with one name, the one that was added at run time. */
const StepClass *step_find(const char *name);

/* Adds a step at run time, before the first chain is parsed. It must live to the end. */
void step_register(const StepClass *class);
