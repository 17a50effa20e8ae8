/* openmp.txt. */
#include "reports/profile/profile.h"

#include <otf2/otf2.h>

/* A parallel region on one thread. */
typedef struct {
    Key key; /* its routine */
    uint64_t calls, ticks, waiting;
} Share;

typedef struct {
    KEYED(Share) shares;
    uint64_t waited; /* on this thread so far */
} OpenmpState;

typedef struct {
    Key key;
    uint64_t most_calls;
    Sum waiting;
    Spread work;
} Parallel;

typedef KEYED(Parallel) Parallels;

static bool applies(View *view)
{
    return view_has_paradigm(view, OTF2_PARADIGM_OPENMP);
}

static bool is_parallel(const Routine *routine)
{
    return routine->role == OTF2_REGION_ROLE_PARALLEL;
}

static void feed(void *data, const Stretch *stretch)
{
    OpenmpState *state = data;
    const Routine *routines = stretch->routines->all.at;
    stretch_each (move, stretch) {
        state->waited += routines[move->running].work == WORK_THREADING ? move_ticks(move) : 0;
        if (!is_parallel(&routines[move->routine]) || !move->outermost)
            continue;
        Share *share = keyed_row(&state->shares, {move->routine, 0});
        uint64_t sign = (uint64_t)(int64_t)move->direction;
        share->calls += move_calls(move);
        share->ticks -= sign * move->time;
        share->waiting -= sign * state->waited;
    }
}

static void flush(void *result, void *data, const Stretch *stretch)
{
    OpenmpState *state = data;
    vec_each (share, &state->shares.rows) {
        Parallel *team = keyed_row((Parallels *)result, share->key);
        team->most_calls = MAX(team->most_calls, share->calls);
        team->waiting += share->waiting;
        spread_add(&team->work, share->ticks - share->waiting, stretch->location);
    }
    keyed_clear(&state->shares);
}

static void finish(void *result)
{
    keyed_sort((Parallels *)result);
}

static void visit_teams(Visitor *visitor, void *result)
{
    keyed_visit(visitor, (Parallels *)result);
}

static void visit_openmp_state(Visitor *visitor, void *state)
{
    keyed_visit(visitor, &((OpenmpState *)state)->shares);
}

const Consumer openmp_consumer = {
    .result_size = sizeof(Parallels),
    .state_size = sizeof(OpenmpState),
    .visit_result = visit_teams,
    .visit_state = visit_openmp_state,
    .applies = applies,
    .feed = feed,
    .flush = flush,
    .finish = finish,
};

static Shown show_imbalance(const Parallel *team)
{
    return show_percent((double)team->work.most - spread_mean(&team->work), team->work.most);
}

static void append_teams(View *view, const Profile *profile, const Parallels *teams, GString *text)
{
    auto_vec Ranking ranking = {0};
    for (size_t i = 0; i < teams->rows.count; i++)
        vec_push(&ranking, {teams->rows.at[i].work.sum + teams->rows.at[i].waiting, i});
    ranking_sort(&ranking);
    if (!ranking.count)
        report_say(text, "No parallel region is entered in this view.");
    g_autoptr(Grid) grid = grid_new("<region", "runs", "threads", "time", "waiting", "mean work",
                                    "most work", "<on", "imbalance");
    vec_each (ranked, &ranking) {
        const Parallel *team = &teams->rows.at[ranked->index];
        const char *name = profile->costs.at[team->key.a].routine->name;
        g_autofree char *brief = short_name(name);
        g_autofree char *busiest = location_label(view, team->work.most_at);
        if (ranked == ranking.at)
            report_say(text, "%s takes the most time, with %s waiting and %s imbalance.", brief,
                       show_percent(team->waiting, ranked->weight).text, show_imbalance(team).text);
        grid_row(grid, name, show_count(team->most_calls).text, show_count(team->work.count).text,
                 show_ticks(view, ranked->weight).text,
                 show_percent(team->waiting, ranked->weight).text,
                 show_ticks(view, spread_mean(&team->work)).text,
                 show_ticks(view, team->work.most).text, busiest, show_imbalance(team).text);
    }
    grid_append_section(grid, text, "Parallel regions");
}

static bool is_construct(const Routine *routine)
{
    return routine->paradigm == OTF2_PARADIGM_OPENMP;
}

static bool render(const Target *target, GString *text, GError **error)
{
    const Parallels *teams = pass_result(target->view, &openmp_consumer, error);
    const Profile *profile = teams ? view_profile(target->view, error) : NULL;
    if (!profile)
        return false;
    append_teams(target->view, profile, teams, text);
    g_autoptr(Grid) constructs = profile_grid(target->view, profile, is_construct, SIZE_MAX);
    grid_append_section(constructs, text, "Constructs, as in profile.txt");
    g_string_append_c(text, '\n');
    report_say(text, "Time is summed over the threads of all ranks. Waiting is the part in "
                     "barriers, task waits and locks, and work is the rest, by thread "
                     "(RANK.THREAD). Imbalance is (most - mean) / most.");
    return true;
}

const FileClass openmp_report = {
    .name = "openmp.txt",
    .summary = "parallel regions, their waiting and their imbalance",
    .applies = applies,
    .render = render,
};
