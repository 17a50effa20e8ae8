/* as=tau: a file in TAU's profile format for each location, for ParaProf and pprof. */
#include "base/escape.h"
#include "engine/folder.h"
#include "outputs/text/put.h"
#include "outputs/text/thread_ids.h"
#include "reports/profile/profile.h"
#include "trace/cursor.h"
#include "trace/names.h"

#include <math.h>
#include <otf2/otf2.h>

/* The samples of one member of a metric. TAU calls this a user event. */
typedef struct {
    uint64_t count;
    double most, least, sum, sum_of_squares;
} Statistic;

typedef struct {
    Profile profile;           /* of this one location */
    Words children;            /* by routine: the calls that it has made */
    VEC(Statistic) statistics; /* by member */
    size_t sampled;            /* members */
} Figures;

static void figures_clear(Figures *figures)
{
    state_clear(&figures->profile, sizeof figures->profile, profile_consumer.visit_result);
    vec_free(&figures->children);
    vec_free(&figures->statistics);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Figures, figures_clear)

static void add_samples(Figures *figures, const Defs *defs, const Batch *batch, const Event *event)
{
    Sample sample;
    for (size_t i = 0; metric_sample(defs, batch, event, i, &sample); i++) {
        double value = value_as_double(sample.type, sample.bits);
        if (!isfinite(value))
            continue;
        vec_pad(&figures->statistics, sample.member + 1);
        Statistic *statistic = &figures->statistics.at[sample.member];
        if (!statistic->count++) {
            statistic->most = statistic->least = value;
            figures->sampled++;
        }
        statistic->most = MAX(statistic->most, value);
        statistic->least = MIN(statistic->least, value);
        statistic->sum += value;
        statistic->sum_of_squares += value * value;
    }
}

static void add_stretch(Figures *figures, const Stretch *stretch)
{
    stretch_each (move, stretch) {
        figures->children.at[move->running] += move_calls(move);
        if (move->kind == EV_METRIC)
            add_samples(figures, stretch->view->defs, stretch->batch,
                        &stretch->batch->events.at[move->event]);
    }
}

/* Runs the profile's own consumer, as if the location were the only one of its trace. */
static bool measure(Figures *figures, const Target *target, GError **error)
{
    const Routines *routines = view_routines(target->view, error);
    g_autoptr(Cursor) cursor = routines ? cursor_open(target->view, target->location, error) : NULL;
    if (!cursor)
        return false;
    vec_each (routine, &routines->all)
        vec_push(&figures->profile.costs, {.routine = routine});
    vec_pad(&figures->profile.locations, 1);
    vec_pad(&figures->children, routines->all.count);
    g_auto(Batch) batch = {0};
    g_autofree void *state = g_malloc0(profile_consumer.state_size);
    Follower follower = {.routines = routines};
    Stretch stretch = {target->view, routines, &figures->profile, .batch = &batch};
    bool ok = true;
    while (!cursor->ended && (ok = cursor_next(cursor, &batch, WANT_ALL, error))) {
        follower_feed(&follower, &batch, cursor->ended);
        stretch.first = follower.moves.at + 1;
        stretch.end = follower.moves.at + follower.moves.count;
        profile_consumer.feed(state, &stretch);
        add_stretch(figures, &stretch);
    }
    if (ok) {
        profile_consumer.flush(&figures->profile, state, &stretch);
        profile_consumer.finish(&figures->profile);
    }
    state_clear(state, profile_consumer.state_size, profile_consumer.visit_state);
    follower_clear(&follower);
    return ok;
}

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

static void put_function(Bytes *out, const Cost *cost, uint64_t children,
                         const TickConverter *converter)
{
    unsigned paradigm = cost->routine->paradigm;
    g_autofree char *group = g_ascii_strup(name_of(paradigm_names, paradigm), -1);
    put_name(out, cost->routine->name);
    put_char(out, ' ');
    put_unsigned(out, cost->calls);
    put_char(out, ' ');
    put_unsigned(out, children);
    put_char(out, ' ');
    put_microseconds(out, ticks_to_nanoseconds(converter, (uint64_t)cost->exclusive.sum));
    put_char(out, ' ');
    put_microseconds(out, ticks_to_nanoseconds(converter, (uint64_t)cost->inclusive));
    put_text(out, " 0 GROUP=");
    put_name(out, paradigm <= OTF2_PARADIGM_COMPILER ? "TAU_DEFAULT" : group);
    put_text(out, " \n");
}

static void put_user_events(Bytes *out, const Defs *defs, const Figures *figures)
{
    put_unsigned(out, figures->sampled);
    put_text(out, " userevents\n# eventname numevents max min mean sumsqr\n");
    for (Ref member = 0; member < figures->statistics.count; member++) {
        const Statistic *of = &figures->statistics.at[member];
        if (!of->count)
            continue;
        const double columns[] = {(double)of->count, of->most, of->least,
                                  of->sum / (double)of->count, of->sum_of_squares};
        put_name(out, defs_name(defs, SPACE_MEMBER, member));
        for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
            put_char(out, ' ');
            put_double(out, columns[i]);
        }
        put_char(out, '\n');
    }
}

/* All at once; but as `write`, so that reading one file starts the passes of the next. */
static bool write_profile(const Target *target, void *state G_GNUC_UNUSED, Bytes *out, bool *ended,
                          GError **error)
{
    g_auto(Figures) figures = {0};
    if (!measure(&figures, target, error))
        return false;
    const Profile *profile = &figures.profile;
    TickConverter converter = tick_converter_new(0, target->view->defs->resolution);
    put_head(out, target, profile->order.count);
    vec_each (cost, &profile->order)
        put_function(out, *cost, figures.children.at[*cost - profile->costs.at], &converter);
    put_text(out, "0 aggregates\n");
    if (figures.sampled)
        put_user_events(out, target->view->defs, &figures);
    *ended = true;
    return true;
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
