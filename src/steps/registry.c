#include "steps/registry.h"

static VEC(const StepClass *) added;
static StepFamily added_family = {"From plugins", (const StepClass *const[]){NULL}};

const StepFamily *const *step_families(void)
{
    static const StepFamily *const families[] = {
        &select_family,  &shrink_family,  &change_family, &repair_family,
        &combine_family, &analyse_family, &added_family,  NULL,
    };
    return families;
}

const StepClass *step_find(const char *name)
{
    const StepClass *found = NULL;
    for (const StepFamily *const *family = step_families(); *family; family++)
        for (const StepClass *const *step = (*family)->steps; *step; step++)
            found = g_str_equal((*step)->name, name) ? *step : found;
    return found;
}

void step_register(const StepClass *class)
{
    vec_push(&added, class);
    *vec_reserve(&added, 1) = NULL;
    added_family.steps = added.at;
}
