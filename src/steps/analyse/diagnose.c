/* diagnose: the analysis inside the trace, where any viewer shows it. */
#include "steps/analyse/diagnose.h"

#include "base/text.h"
#include "comm/findings.h"
#include "comm/waits.h"
#include "engine/step.h"

#include <otf2/otf2.h>

G_STATIC_ASSERT(CAUSE_COUNT <= 32);

static Work waiting_work(WaitCause cause)
{
    return cause == CAUSE_DEVICE           ? WORK_GPU
           : cause >= CAUSE_THREAD_BARRIER ? WORK_THREADING
                                           : WORK_MPI;
}

/* Returns whether anything waits. */
static bool add_regions(Defs *defs, Diagnosis *diagnosis, const Waits *waits)
{
    auto_vec Words members = {0};
    for (WaitCause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (!waits->causes[cause].ticks)
            continue;
        const WaitCauseInfo *info = &wait_causes[cause];
        g_autofree char *canonical =
            g_strconcat(wait_call_prefix(waiting_work(cause)), info->name, NULL);
        diagnosis->regions[cause] =
            defs_add(defs, DEF_REGION, defs_intern(defs, info->name), defs_intern(defs, canonical),
                     defs_intern(defs, info->meaning), OTF2_REGION_ROLE_ARTIFICIAL,
                     OTF2_PARADIGM_NONE, OTF2_REGION_FLAG_NONE, defs_intern(defs, ""), 0, 0);
        vec_push(&members, diagnosis->regions[cause]);
    }
    const uint64_t head[GROUP_MEMBERS] = {defs_intern(defs, "Waiting"), OTF2_GROUP_TYPE_REGIONS,
                                          OTF2_PARADIGM_NONE, OTF2_GROUP_FLAG_NONE};
    if (members.count)
        defs_append(defs, group_make(defs, head, &members));
    return members.count;
}

/* A wait can lie in any context at or below a routine that has one of its cause. */
static void add_contexts(Defs *defs, Diagnosis *diagnosis, const Waits *waits)
{
    auto_vec Indices of_routine = {0}, of_context = {0}; /* a bit for each cause */
    vec_pad(&of_routine, waits->routines->all.count);
    vec_each (row, &waits->paths)
        of_routine.at[path_waits_routine(waits, row)] |= 1U << path_waits_cause(row);
    for (Ref context = 0, count = defs_count(defs, SPACE_CONTEXT); context < count; context++) {
        const uint64_t *words = defs_at(defs, SPACE_CONTEXT, context)->words;
        uint32_t causes =
            of_routine.at[routine_of(waits->routines, region_slot((Ref)words[CONTEXT_REGION]))] |
            (words[CONTEXT_PARENT] < context ? of_context.at[words[CONTEXT_PARENT]] : 0);
        vec_push(&of_context, causes);
        for (WaitCause cause = 0; causes >> cause; cause++)
            if (causes >> cause & 1)
                table_set(
                    &diagnosis->contexts, (Key){context, cause},
                    1 + defs_add(defs, DEF_CONTEXT, diagnosis->regions[cause], NO_REF, context));
    }
}

/* Nothing was measured where a wait begins and ends, so no metric has a value at every call. */
static void relax_metrics(Defs *defs)
{
    for (Ref metric = 0; metric < defs_count(defs, SPACE_METRIC); metric++) {
        const Def *def = defs_at(defs, SPACE_METRIC, metric);
        if (def->kind == DEF_METRIC_CLASS &&
            def->words[CLASS_OCCURRENCE] == OTF2_METRIC_SYNCHRONOUS_STRICT)
            defs_edit(defs, SPACE_METRIC, metric)->words[CLASS_OCCURRENCE] =
                OTF2_METRIC_SYNCHRONOUS;
    }
}

static void add_metric(Defs *defs, Diagnosis *diagnosis)
{
    const Scope *scope = diagnosis->scope;
    Ref member = defs_add(defs, DEF_MEMBER, defs_intern(defs, "critical_path"),
                          defs_intern(defs, "1 while the location is on the critical path"),
                          OTF2_METRIC_TYPE_OTHER, OTF2_METRIC_ABSOLUTE_NEXT, OTF2_TYPE_UINT64,
                          OTF2_BASE_DECIMAL, 0, defs_intern(defs, "#"));
    diagnosis->metric = defs_add(defs, DEF_METRIC_CLASS, OTF2_METRIC_ASYNCHRONOUS,
                                 OTF2_RECORDER_KIND_ABSTRACT, member);
    for (Ref location = 0; location < defs_count(defs, SPACE_LOCATION); location++)
        vec_push(&diagnosis->uncut_locations, NO_REF);
    for (Ref uncut = 0; uncut < scope->locations.count; uncut++) {
        Ref location = scope->locations.at[uncut];
        if (location == NO_REF || !diagnosis->states->logs->locations.at[uncut].has_calls)
            continue;
        diagnosis->uncut_locations.at[location] = uncut;
        defs_add(defs, DEF_METRIC_RECORDER, diagnosis->metric, location);
    }
}

static bool list_critical_edges(Diagnosis *diagnosis, const CriticalPath *path, GError **error)
{
    const Scope *scope = diagnosis->scope;
    vec_pad(&diagnosis->critical_edges, diagnosis->uncut_locations.count);
    for (size_t i = 0; i < critical_count(path); i++) {
        const CriticalInterval interval = critical_interval(path, i);
        const Scope own = scope_at(scope, interval.location);
        Ref location = scope->locations.at[interval.location];
        if (location == NO_REF)
            continue;
        Spill *edges = &diagnosis->critical_edges.at[location];
        scope_each_part (part, &own, interval.from, interval.to)
            vec_append(&edges->tail, (const uint8_t *)&part, sizeof part);
        if (!spill_flush(edges, 0, error))
            return false;
    }
    vec_each (edges, &diagnosis->critical_edges)
        if (!spill_finish(edges, error))
            return false;
    return true;
}

static Ref add_text(Defs *defs, const char *text)
{
    return defs_append(defs, defs_make_text(defs, DEF_TEXT, text));
}

static void add_markers(View *view, const Findings *findings, const Routines *routines)
{
    Diagnosis *diagnosis = view->data;
    Defs *defs = view->defs;
    g_auto(Table) kinds = {0}; /* a key -> its marker kind + 1 */
    vec_each (finding, &findings->found) {
        const char *key = finding_keys[finding->kind];
        Key interned = {g_quark_from_static_string(key), 0};
        if (!table_get(&kinds, interned))
            table_set(&kinds, interned,
                      1 + defs_add(defs, DEF_MARKER_KIND, add_text(defs, "Findings"),
                                   add_text(defs, key), OTF2_SEVERITY_MEDIUM));
        g_autofree char *text =
            g_strdup_printf("Finding %td: %s%s%s. Mending it would gain %s (%s).",
                            finding - findings->found.at + 1, key, finding->routine ? " in " : "",
                            finding->routine ? routines->all.at[finding->routine].name : "",
                            show_ticks(view, finding->gain).text,
                            show_percent(finding->gain, (double)findings->length).text);
        Ref location =
            finding->location == NO_REF ? NO_REF : findings->scope->locations.at[finding->location];
        MarkerTime when = {finding->place.from, finding->place.to - finding->place.from, false};
        defs_add(defs, DEF_MARKER, table_get(&kinds, interned) - 1, when.time, when.duration,
                 location == NO_REF ? OTF2_MARKER_SCOPE_GLOBAL : OTF2_MARKER_SCOPE_LOCATION,
                 location == NO_REF ? 0 : location, add_text(defs, text));
        vec_push(&diagnosis->markers, when);
    }
}

static bool define(View *view, GError **error)
{
    Diagnosis *diagnosis = view->data;
    const Routines *routines = view_routines(view->input, error);
    if (!routines)
        return false;
    if (routines->has_wait_calls) {
        view_warn(view, "Adds nothing, since the trace is diagnosed already.");
        return true;
    }
    const Findings *findings = view_findings(view->input, error);
    const Scope *scope = diagnosis->scope = findings ? findings->scope : NULL;
    const CriticalPath *path = scope ? scope_critical_path(scope, error) : NULL;
    /* A cut has the regions of the whole, so that analyses of the two agree on their routines. */
    const Waits *waits = path ? view_waits(scope->uncut, error) : NULL;
    if (!waits)
        return false;
    diagnosis->states = path->states;
    if (add_regions(view->defs, diagnosis, waits)) {
        add_contexts(view->defs, diagnosis, waits);
        relax_metrics(view->defs);
    }
    add_metric(view->defs, diagnosis);
    add_markers(view, findings, waits->routines);
    view_note(view,
              "Adds each wait as a call of the group Waiting, the metric critical_path, and %zu "
              "finding%s as markers.",
              findings->found.count, plural(findings->found.count));
    if (findings->doubt)
        view_note(view, "No gain is predicted, since %s.",
                  prediction_doubt_reason(findings->doubt));
    if (comm_skew(waits->model))
        view_warn(
            view,
            "The clocks disagree by at least %s, so waits and the critical path may be wrong. "
            "Put sync before this step.",
            show_ticks(view, (double)comm_skew(waits->model)).text);
    return list_critical_edges(diagnosis, path, error);
}

static bool retime(View *view, Timing *timing, GError **error G_GNUC_UNUSED)
{
    const Diagnosis *diagnosis = view->data;
    vec_append(&timing->markers, diagnosis->markers.at, diagnosis->markers.count);
    return true;
}

static void clear(void *data)
{
    Diagnosis *diagnosis = data;
    vec_free(&diagnosis->uncut_locations);
    visit_nested(&(Visitor){.mode = VISIT_FREE}, &diagnosis->critical_edges, spill_visit);
    table_clear(&diagnosis->contexts);
    vec_free(&diagnosis->markers);
}

const StepClass diagnose_step = {
    .name = "diagnose",
    .usage = "diagnose",
    .example = "diagnose",
    .summary =
        "Puts the analysis into the trace, for any viewer: each wait becomes a call named by "
        "its cause, the critical path a metric, and the findings markers.",
    .yields_to_views = true,
    .view = {.data_size = sizeof(Diagnosis),
             .clear = clear,
             .define = define,
             .reads_events = true,
             .commutes_with_cuts = true,
             .retime = retime,
             .state_size = sizeof(DiagnoseState),
             .visit = diagnose_visit,
             .apply = diagnose_apply},
};
