/* as=tau: a file in TAU's profile format for each location, for ParaProf and pprof. */
#include "analysis/call_statistics.h"
#include "base/escape.h"
#include "outputs/formats.h"
#include "outputs/text/put.h"
#include "outputs/text/thread_ids.h"
#include "trace/names.h"

#include <math.h>
#include <otf2/otf2.h>

/* The samples of one member of a metric. TAU calls this a user event. */
typedef struct {
    uint64_t count;
    double max, min, sum, sum_of_squares;
} Statistic;

/* What TAU has beyond the profile. */
typedef struct {
    Words children;            /* by routine: the calls that it has made */
    VEC(Statistic) statistics; /* by member */
    size_t sampled;            /* members */
    CallStack stack;
} TauState;

static void add_samples(TauState *figures, const Defs *defs, const Batch *batch, const Event *event)
{
    Sample sample;
    for (size_t i = 0; metric_sample(defs, batch, event, i, &sample); i++) {
        double value = value_as_double(sample.type, sample.bits);
        if (!isfinite(value))
            continue;
        vec_pad(&figures->statistics, sample.member + 1);
        Statistic *statistic = &figures->statistics.at[sample.member];
        if (!statistic->count++) {
            statistic->max = statistic->min = value;
            figures->sampled++;
        }
        statistic->max = MAX(statistic->max, value);
        statistic->min = MIN(statistic->min, value);
        statistic->sum += value;
        statistic->sum_of_squares += value * value;
    }
}

typedef struct {
    TauState *state;
    const AnalysisInput *input;
} TauWalk;

INLINED void follow(void *data, CallTransition move)
{
    const TauWalk *walk = data;
    if (move.cause != CALL_RECORDED)
        return;
    walk->state->children.at[routine_of(walk->input->routines, ((PlainCall *)move.top)->slot)] +=
        move.direction > 0;
    if (move.event->kind == EV_METRIC)
        add_samples(walk->state, walk->input->view->defs, walk->input->batch, move.event);
}

static bool feed(void *state, const AnalysisInput *input, GError **error G_GNUC_UNUSED)
{
    TauWalk walk = {state, input};
    vec_pad(&walk.state->children, input->routines->all.count);
    walk_calls(&walk.state->stack, PlainCall, input->batch, follow, &walk);
    return true;
}

static void visit_tau_state(Visitor *visitor, void *data)
{
    TauState *state = data;
    visit_vec(visitor, &state->children);
    visit_vec(visitor, &state->statistics);
    stack_visit(visitor, &state->stack);
}

static const Analysis tau_analysis = {.state_size = sizeof(TauState), .feed = feed};

/* The format has no way to write a quote within a name. */
static void put_name(Bytes *out, const char *raw)
{
    g_autofree char *plain = text_plain(raw);
    put_char(out, '"');
    put_text(out, g_strdelimit(plain, "\"", '\''));
    put_char(out, '"');
}

static void put_metadata(Bytes *out, const char *name, const char *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "<attribute><name>%s</name><value>", name);
    escape_append_xml(text, value);
    put_text(out, g_string_append(text, "</value></attribute>")->str);
}

static void put_head(Bytes *out, const Target *target, size_t functions)
{
    const Defs *defs = target->view->defs;
    uint64_t process = defs_word(defs, SPACE_LOCATION, target->location, LOCATION_PROCESS);
    put_unsigned(out, functions);
    put_text(out, " templated_functions_MULTI_TIME\n"
                  "# Name Calls Subrs Excl Incl ProfileCalls # <metadata>");
    put_metadata(out, "Metric Name", "TIME");
    put_metadata(
        out, "Node Name",
        defs_name(defs, SPACE_NODE, defs_word(defs, SPACE_PROCESS, process, PROCESS_NODE)));
    put_metadata(out, "Process Name", defs_name(defs, SPACE_PROCESS, process));
    put_metadata(out, "Thread Name", defs_name(defs, SPACE_LOCATION, target->location));
    put_text(out, "</metadata>\n");
}

static void put_function(Bytes *out, const Routine *routine, uint64_t exclusive,
                         const LocalCalls *calls, uint64_t children, const TickConverter *converter)
{
    unsigned paradigm = routine->paradigm;
    g_autofree char *group = g_ascii_strup(name_of(paradigm_names, paradigm), -1);
    put_name(out, routine->name);
    put_char(out, ' ');
    put_unsigned(out, calls->calls);
    put_char(out, ' ');
    put_unsigned(out, children);
    put_char(out, ' ');
    put_microseconds(out, ticks_to_nanoseconds(converter, exclusive));
    put_char(out, ' ');
    put_microseconds(out, ticks_to_nanoseconds(converter, calls->inclusive));
    put_text(out, " 0 GROUP=");
    put_name(out, paradigm <= OTF2_PARADIGM_COMPILER ? "TAU_DEFAULT" : group);
    put_text(out, " \n");
}

static void put_user_events(Bytes *out, const Defs *defs, const TauState *figures)
{
    put_unsigned(out, figures->sampled);
    put_text(out, " userevents\n# eventname numevents max min mean sumsqr\n");
    for (Ref member = 0; member < figures->statistics.count; member++) {
        const Statistic *of = &figures->statistics.at[member];
        if (!of->count)
            continue;
        const double columns[] = {(double)of->count, of->max, of->min, of->sum / (double)of->count,
                                  of->sum_of_squares};
        put_name(out, defs_name(defs, SPACE_MEMBER, member));
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
            put_char(out, ' ');
            put_double(out, columns[i]);
        }
        put_char(out, '\n');
    }
}

static int compare_times(const void *a, const void *b, void *times)
{
    const RoutineTime *x = (RoutineTime *)times + *(const uint32_t *)a,
                      *y = (RoutineTime *)times + *(const uint32_t *)b;
    return key_compare((Key){y->exclusive, x->routine}, (Key){x->exclusive, y->routine});
}

static void put_profile(Bytes *out, const Target *target, const CallStatisticsState *own,
                        const TauState *more)
{
    const Routine *routines = view_routines(target->view, NULL)->all.at;
    TickConverter converter = tick_converter_new(0, target->view->defs->resolution);
    RoutineTime *times = own->profile.times.at;
    auto_vec Indices order = {0};
    for (uint32_t i = 0; i < own->routines.count; i++)
        vec_push(&order, i);
    g_qsort_with_data(order.at, (int)order.count, sizeof *order.at, compare_times, times);
    put_head(out, target, order.count);
    vec_each (place, &order) {
        RoutineTime time = times[*place];
        put_function(out, &routines[time.routine], time.exclusive, &own->routines.at[*place],
                     more->children.at[time.routine], &converter);
    }
    put_text(out, "0 aggregates\n");
    if (more->sampled)
        put_user_events(out, target->view->defs, more);
}

/* All at once; but as `write`, so that reading one file starts the passes of the next. */
static bool write_profile(const Target *target, void *state G_GNUC_UNUSED, Bytes *out, bool *ended,
                          GError **error)
{
    CallStatisticsState profile = {0};
    TauState more = {0};
    *ended =
        location_analyse(target->view, target->location,
                         (const Analysis *const[]){&call_statistics_analysis, &tau_analysis, NULL},
                         (void *const[]){&profile, &more}, error);
    if (*ended)
        put_profile(out, target, &profile, &more);
    state_clear(&profile, sizeof profile, call_statistics_analysis.visit_state);
    state_clear(&more, sizeof more, visit_tau_state);
    return *ended;
}

static char *name_for(View *view, Ref location)
{
    const ThreadId *thread_id = &view_thread_ids(view, NULL)[location];
    return g_strdup_printf("profile.%u.0.%u", thread_id->process, thread_id->thread);
}

/* Naming a file cannot fail, so the ids are found before. */
static bool list(View *view, const Memo *memo, void *listing, GError **error)
{
    return view_thread_ids(view, error) && listing_compute(view, memo, listing, error);
}

static const FileClass *const *classes(void)
{
    static const FileClass file = {
        .name = "profile.N.0.T",
        .per_location = true,
        .name_for = name_for,
        .write = write_profile,
    };
    static const FileClass *const all[] = {&file, NULL};
    return all;
}

const Folder tau_output = {{sizeof(Listing), list, listing_clear},
                           "as=tau",
                           "profile.N.0.T for ParaProf and pprof",
                           .classes = classes};
