/* Which analyses share a pass. A view has one pass at a time, and whoever needs it waits for it. */
#include "analysis/pass.h"
#include "analysis/scope.h"

typedef struct {
    Lock lock;
    AnalysisResults done;
    GSList *passes; /* of Once, the latest first */
} AnalysisSchedule;

typedef struct {
    View *view;
    AnalysisSchedule *schedule;
    const Analysis *const *wanted, *const *likely;
} AnalysisRequest;

static void *find_result(const AnalysisResults *results, const Analysis *analysis)
{
    vec_each (known, results)
        if (known->analysis == analysis || known->analysis->includes == analysis)
            return known->result;
    return NULL;
}

static void free_results(AnalysisResults *results)
{
    vec_each (each, results) {
        state_clear(each->result, each->analysis->size, each->analysis->visit);
        g_free(each->result);
    }
    vec_free(results);
}

/* Adds the analysis, or else the first that it needs, unless that is there. */
static void choose(const AnalysisResults *done, const Analysis *analysis, AnalysisResults *chosen)
{
    while (analysis->needs && !find_result(done, analysis->needs))
        analysis = analysis->needs;
    if (find_result(done, analysis) || find_result(chosen, analysis))
        return;
    for (size_t i = 0; i < chosen->count; i++) {
        if (chosen->at[i].analysis == analysis->includes) {
            g_free(chosen->at[i].result);
            vec_remove(chosen, i, 1);
        }
    }
    vec_push(chosen, {analysis, g_malloc0(analysis->size)});
    if (analysis->initial)
        memcpy(vec_last(chosen)->result, analysis->initial, analysis->size);
}

static void choose_all(const AnalysisRequest *request, AnalysisResults *chosen)
{
    AnalysisSchedule *schedule = request->schedule;
    HOLD(&schedule->lock);
    for (const Analysis *const *each = request->wanted; *each; each++)
        choose(&schedule->done, *each, chosen);
    for (const Analysis *const *each = request->likely; schedule->done.count && *each; each++)
        choose(&schedule->done, *each, chosen);
}

static bool run_pass(void *data, GError **error)
{
    const AnalysisRequest *request = data;
    View *view = request->view;
    AnalysisResults chosen = {0};
    choose_all(request, &chosen);
    bool ok = true;
    vec_each (each, &chosen)
        ok = ok && (!each->analysis->begin || each->analysis->begin(each->result, view, error));
    ok = ok && analysis_pass(view, &chosen, error);
    vec_each (each, &chosen)
        ok = ok && (!each->analysis->finish || each->analysis->finish(each->result, view, error));
    if (ok) {
        HOLD(&request->schedule->lock);
        vec_append(&request->schedule->done, chosen.at, chosen.count);
        chosen.count = 0;
    }
    free_results(&chosen);
    return ok;
}

/* The pass to run or wait for; NULL if all that is wanted is there. */
static Once *next_pass(const AnalysisRequest *request)
{
    AnalysisSchedule *schedule = request->schedule;
    HOLD(&schedule->lock);
    const Analysis *const *missing = request->wanted;
    while (*missing && find_result(&schedule->done, *missing))
        missing++;
    if (!*missing)
        return NULL;
    if (!schedule->passes || once_is_done(schedule->passes->data))
        schedule->passes = g_slist_prepend(schedule->passes, g_new0(Once, 1));
    return schedule->passes->data;
}

static bool start_schedule(View *view G_GNUC_UNUSED, const Memo *memo G_GNUC_UNUSED,
                           void *result G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

static void free_once(void *once)
{
    once_clear(once);
    g_free(once);
}

static void clear_schedule(void *data)
{
    AnalysisSchedule *schedule = data;
    free_results(&schedule->done);
    g_slist_free_full(schedule->passes, free_once);
}

static bool serve(AnalysisRequest *request, GError **error)
{
    static const Memo memo = {sizeof(AnalysisSchedule), start_schedule, clear_schedule};
    if (!(request->schedule = view_memo(request->view, &memo, error)))
        return false;
    for (Once *pass; (pass = next_pass(request));)
        if (!once_run(pass, run_pass, request, error))
            return false;
    return true;
}

const void *view_analysis(View *view, const Analysis *analysis, GError **error)
{
    const Analysis *const wanted[] = {analysis, NULL};
    AnalysisRequest request = {view, NULL, wanted, wanted + 1};
    if (!serve(&request, error))
        return NULL;
    HOLD(&request.schedule->lock);
    return find_result(&request.schedule->done, analysis);
}

typedef VEC(const Analysis *) Analyses;

/* Those that are to be had of this view, and not of its uncut one. */
static Analyses list_own(View *view, const Analysis *const *all)
{
    Analyses own = {0};
    for (; all && *all; all++)
        if ((!(*all)->of_uncut || !view_is_cut(view)) &&
            (!(*all)->applies || (*all)->applies(view)))
            vec_push(&own, *all);
    vec_push(&own, NULL);
    return own;
}

bool view_analyse(View *view, const Analysis *const *wanted, const Analysis *const *likely,
                  GError **error)
{
    auto_vec Analyses own_wanted = list_own(view, wanted), own_likely = list_own(view, likely);
    return serve(&(AnalysisRequest){view, NULL, own_wanted.at, own_likely.at}, error);
}

static Analyses list_of_uncut(const Analysis *const *all, const Analysis *also)
{
    Analyses uncut = {0};
    for (; all && *all; all++)
        if ((*all)->of_uncut)
            vec_push(&uncut, *all);
    if (also)
        vec_push(&uncut, also);
    vec_push(&uncut, NULL);
    return uncut;
}

bool scope_analyse(const Scope *scope, const Analysis *const *wanted, const Analysis *also,
                   const Analysis *const *likely, GError **error)
{
    auto_vec Analyses uncut_wanted = list_of_uncut(wanted, also),
                      uncut_likely = list_of_uncut(likely, NULL);
    return view_analyse(scope->uncut, uncut_wanted.at, uncut_likely.at, error);
}
