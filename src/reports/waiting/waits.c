/* waits.txt: the time that MPI calls lose to partners that are late. */
#include "engine/producer.h"
#include "reports/grid.h"
#include "reports/waiting/waiting.h"

enum { MOST_PATHS = 40, MOST_RANKS = 16, PATH_WIDTH = 52 };

static const struct {
    const char *name, *meaning;
} causes[CAUSE_COUNT] = {
    [CAUSE_LATE_SENDER] = {"late sender", "a receive began before its send"},
    [CAUSE_LATE_RECEIVER] = {"late receiver", "a send blocked until its receive was posted"},
    [CAUSE_BARRIER] = {"barrier", "members waited for the last one"},
    [CAUSE_ALL_TO_ALL] = {"all to all", "members waited for the last one"},
    [CAUSE_LATE_ROOT] = {"late root", "a broadcast or scatter waited for its root"},
    [CAUSE_EARLY_ROOT] = {"early root", "a reduction's or gather's root waited"},
    [CAUSE_OTHER_COLLECTIVE] = {"other collective", "members waited for the last one"},
};

typedef struct {
    View *view;
    const Waiting *waiting;
    const Routines *routines;
    Spans by_cause[CAUSE_COUNT], all;
    Sum time;
    Ranking paths;
} Report;

/* The end of a path tells most, so outer calls give way first. The caller is always kept. */
static char *spell_path(const Report *report, uint32_t number)
{
    GString *text = g_string_new(NULL);
    for (unsigned parts = 0; number || !parts; parts++) {
        const CallPath *path = &report->waiting->paths.at[number];
        g_autofree char *name = short_name(report->routines->all.at[path->routine].name);
        g_autofree char *part = g_strconcat(name, parts ? "/" : "", NULL);
        if (parts > 1 && text->len + strlen(part) + (path->parent ? 4 : 0) > PATH_WIDTH) {
            g_string_prepend(text, ".../");
            break;
        }
        g_string_prepend(text, part);
        number = path->parent;
    }
    return g_string_free(text, FALSE);
}

static void append_answer(const Report *report, GString *text)
{
    const Waiting *waiting = report->waiting;
    if (!report->all.count) {
        report_say(text, "No call waits for a partner.");
    } else {
        const PathWaits *worst = &waiting->by_path.at[report->paths.at[0].index];
        g_autofree char *path = spell_path(report, worst->path);
        report_say(text, "Waiting for partners takes %s, which is %s of the ranks' time.",
                   show_ticks(report->view, (double)report->all.total).text,
                   show_percent((double)report->all.total, (double)report->time).text);
        report_say(text, "The most is lost in %s: %s (%s).", path,
                   show_ticks(report->view, (double)worst->waits.total).text,
                   causes[worst->cause].name);
    }
    report_say(text, "Judged from %s message%s and %s collective%s.",
               show_count(waiting->messages).text, plural(waiting->messages),
               show_count(waiting->collectives).text, plural(waiting->collectives));
    if (waiting->lone_collectives)
        report_say(text, "Left out, as some member has no record of them: %s collective call%s.",
                   show_count(waiting->lone_collectives).text, plural(waiting->lone_collectives));
    if (waiting->bare_records)
        report_say(text, "Only MPI calls are charged with waiting, and %s record%s outside them.",
                   show_count(waiting->bare_records).text,
                   waiting->bare_records == 1 ? " lies" : "s lie");
    waiting_append_doubts(waiting, text);
}

static void append_causes(const Report *report, GString *text)
{
    g_autoptr(Grid) grid = grid_new("<cause", "waiting", "share", "calls", "longest", "<meaning");
    for (Cause cause = 0; cause < CAUSE_COUNT; cause++) {
        const Spans *waits = &report->by_cause[cause];
        if (waits->count)
            grid_row(grid, causes[cause].name, show_ticks(report->view, (double)waits->total).text,
                     show_percent((double)waits->total, (double)report->all.total).text,
                     show_count(waits->count).text,
                     show_ticks(report->view, (double)waits->longest).text, causes[cause].meaning);
    }
    grid_append_section(grid, text, "By cause");
}

static void append_paths(const Report *report, GString *text)
{
    g_autoptr(Grid) grid = grid_new("<cause", "waiting", "calls", "longest", "<call path");
    for (size_t i = 0; i < MIN(report->paths.count, MOST_PATHS); i++) {
        const PathWaits *row = &report->waiting->by_path.at[report->paths.at[i].index];
        g_autofree char *path = spell_path(report, row->path);
        grid_row(grid, causes[row->cause].name,
                 show_ticks(report->view, (double)row->waits.total).text,
                 show_count(row->waits.count).text,
                 show_ticks(report->view, (double)row->waits.longest).text, path);
    }
    grid_append_section(grid, text, "By call path");
    report_rest(text, report->paths.count, MOST_PATHS);
}

static void append_ranks(const Report *report, GString *text)
{
    const Waiting *waiting = report->waiting;
    auto_vec Ranking ranking = {0};
    for (size_t rank = 0; rank < waiting->ranks.count; rank++)
        if (waiting->ranks.at[rank].caused || waiting->ranks.at[rank].waited)
            vec_push(&ranking, {waiting->ranks.at[rank].caused, rank});
    ranking_sort(&ranking);
    g_autoptr(Grid) grid = grid_new("rank", "others wait for it", "it waits", "of its time");
    for (size_t i = 0; i < MIN(ranking.count, MOST_RANKS); i++) {
        const RankWaits *rank = &waiting->ranks.at[ranking.at[i].index];
        g_autofree char *number = g_strdup_printf("%u", (Ref)ranking.at[i].index);
        grid_row(grid, number, show_ticks(report->view, (double)rank->caused).text,
                 show_ticks(report->view, (double)rank->waited).text,
                 show_percent((double)rank->waited, (double)rank->time).text);
    }
    grid_append_section(grid, text, "By rank, from the one that is waited for most");
    report_rest(text, ranking.count, MOST_RANKS);
}

static bool render(const Target *target, GString *text, GError **error)
{
    Report report = {target->view, .waiting = view_waiting(target->view, error)};
    report.routines = report.waiting ? view_routines(target->view, error) : NULL;
    if (!report.routines)
        return false;
    vec_each (row, &report.waiting->by_path) {
        spans_add(&report.by_cause[row->cause], row->waits);
        spans_add(&report.all, row->waits);
        vec_push(&report.paths, {row->waits.total, report.paths.count});
    }
    ranking_sort(&report.paths);
    vec_each (rank, &report.waiting->ranks)
        report.time += rank->time;
    append_answer(&report, text);
    append_causes(&report, text);
    append_paths(&report, text);
    append_ranks(&report, text);
    vec_free(&report.paths);
    return true;
}

const FileClass waits_report = {
    .name = "waits.txt",
    .summary = "late senders, late receivers and waiting in collectives, by call path and rank",
    .applies = exchange_applies,
    .render = render,
};
