/* compare: the chain before it, applied to other runs too. reports/compare/ makes its files. */
#include "analysis/runs.h"
#include "engine/views.h"
#include "steps/params.h"

#define SOURCE_RUN "source"

/* A new reference to what the steps up to `step` make of another input. */
static View *apply_chain(const View *compare, View *step, Input *input, GError **error)
{
    if (!step->input || !step->label)
        return views_open_other(compare, input, error);
    g_autoptr(View) before = apply_chain(compare, step->input, input, error);
    return before ? view_apply_again(step, before) : NULL;
}

static bool define(View *view, GError **error)
{
    ComparedRuns *runs = view->data;
    vec_push(runs, {SOURCE_RUN, view->input});
    vec_each (input, (const InputList *)view->config) {
        View *other = apply_chain(view, view->input, *input, error);
        if (other)
            vec_push(&view->others, other);
        if (!other || !view_define(other, error)) {
            g_prefix_error(error, "%s: ", (*input)->name);
            return false;
        }
        vec_push(runs, {(*input)->name, other});
    }
    return true;
}

/* Rows tell the runs apart by their names. */
static bool check(void *config, Parsing *parsing G_GNUC_UNUSED, GError **error)
{
    const InputList *inputs = config;
    vec_each (input, inputs) {
        if (g_str_equal((*input)->name, SOURCE_RUN))
            return fail(error, ERROR_USAGE,
                        "\"" SOURCE_RUN
                        "\" stands for the mounted trace; give that input another name");
        for (Input *const *earlier = inputs->at; earlier < input; earlier++)
            if (*earlier == *input)
                return fail(error, ERROR_USAGE, "\"%s\" is named twice", (*input)->name);
    }
    return true;
}

const StepClass compare_step = {
    .name = "compare",
    .usage = "compare=INPUT[,INPUT...]",
    .example = "compare=fixed",
    .summary = "A last step. Applies the chain before it to other runs too, and reports what has "
               "changed; with runs of several sizes, how the program scales.",
    .params = (const Param[]){{.type = &traces_param}, {0}},
    .config_size = sizeof(InputList),
    .check = check,
    .yields_to_views = true,
    .view = {.data_size = sizeof(ComparedRuns),
             .clear = vec_cleanup,
             .define = define,
             .reads_events = true,
             .compares = true},
};
