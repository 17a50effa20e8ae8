/* The report queues: how long MPI's matching queues grow, and how long entries stay in them. */
#include "comm/queues.h"

#include "comm/waits.h"
#include "reports/report.h"

#include <otf2/otf2.h>

#define QUEUE_COLUMNS                                                                              \
    COLUMNS({"rank", CELL_RANK, "rank", COLUMN_KEY}, {"peak", CELL_COUNT, "peak"},                 \
            {"peak_at_s", CELL_SECONDS, "first at"}, {"entries", CELL_COUNT, "entries"},           \
            {"mean_stay_s", CELL_SECONDS, "mean stay"},                                            \
            {"longest_stay_s", CELL_SECONDS, "longest stay"})

static const TableClass tables[QUEUE_COUNT] = {
    {"posted", QUEUE_COLUMNS, "Posted receives, which wait for their message", 16},
    {"unexpected", QUEUE_COLUMNS, "Unexpected messages, which wait for their receive", 16},
};

static const struct {
    const char *name, *entry;
} queues[QUEUE_COUNT] = {{"posted-receive", "receive"}, {"unexpected-message", "message"}};

typedef struct {
    WaitTotal stays;
    uint64_t peak, peak_time;
} QueueUse;

typedef struct {
    const Scope *scope;
    QueueLengths latest;
    QueueUse queues[QUEUE_COUNT];
} RankQueues;

typedef struct {
    View *view;
    const Scope *scope;
    const CommModel *model;
    VEC(RankQueues) ranks;
} QueueSurvey;

static void hear_interval(void *data, const QueueInterval *interval)
{
    RankQueues *rank = data;
    uint64_t ticks = scope_clip(rank->scope, interval->from, interval->to);
    wait_total_add(&rank->queues[interval->queue].stays,
                   (WaitTotal){ticks, scope_has(rank->scope, interval->from), ticks});
}

/* Lengths count if they hold at some time that the view has. Both queues end empty. */
static void hear_lengths(void *data, const QueueLengths *now)
{
    RankQueues *rank = data;
    TimeSpan seen = scope_first_part(rank->scope, rank->latest.time, now->time);
    for (MatchingQueue queue = 0; queue < QUEUE_COUNT && seen.from < seen.to; queue++) {
        QueueUse *use = &rank->queues[queue];
        if (rank->latest.lengths[queue] > use->peak) {
            use->peak = rank->latest.lengths[queue];
            use->peak_time = seen.from;
        }
    }
    rank->latest = *now;
}

static bool survey_rank(void *data, size_t uncut_rank, GError **error)
{
    QueueSurvey *survey = data;
    const Layout *layout = view_layout(survey->scope->uncut);
    Ref process = layout->first_threads.at[uncut_rank];
    Ref rank = scope_rank(survey->scope, survey->view, process);
    if (rank != NO_REF) {
        const Scope own = scope_at(survey->scope, process);
        survey->ranks.at[rank].scope = &own;
        comm_queues(survey->model, layout, process, hear_interval, hear_lengths,
                    &survey->ranks.at[rank]);
    }
    return job_continues(error);
}

static void add_queue(Report *report, const QueueSurvey *survey, MatchingQueue queue,
                      uint64_t start)
{
    WaitTotal all = {0};
    for (Ref rank = 0; rank < survey->ranks.count; rank++) {
        const QueueUse *use = &survey->ranks.at[rank].queues[queue];
        wait_total_add(&all, use->stays);
        if (use->stays.count || use->peak)
            report_row(report, &tables[queue], NUMBER(rank), NUMBER(use->peak),
                       use->peak ? TICKS(use->peak_time - start) : UNKNOWN,
                       NUMBER(use->stays.count),
                       TICKS(cell_ratio(use->stays.ticks, use->stays.count).number),
                       TICKS(use->stays.longest));
    }
    report_sort(report, &tables[queue], "peak");
    const ReportTable *table = report_table(report, tables[queue].name);
    if (!table->rows) {
        report_say(report, "No %s is seen in the %s queue.", queues[queue].entry,
                   queues[queue].name);
        return;
    }
    report_say(report, "The %s queue peaks at %s, on %s. It sees %s %s%s, for %s on average.",
               queues[queue].name, show_count((uint64_t)table_value(table, 0, "peak").number).text,
               report_rank(report, (Ref)table_value(table, 0, "rank").number),
               show_count(all.count).text, queues[queue].entry, plural(all.count),
               show_ticks(report->view, (double)all.ticks / (double)MAX(all.count, 1)).text);
}

static bool build(Report *report, View *view, GError **error)
{
    QueueSurvey survey = {view, view_scope(view, error)};
    const Timing *timing = survey.scope ? view_timing(view, error) : NULL;
    if (!timing || !(survey.model = view_comm(survey.scope->uncut, error)))
        return false;
    vec_pad(&survey.ranks, layout_rank_count(view_layout(view)));
    bool ok = pool_for_runs("queues", layout_rank_count(view_layout(survey.scope->uncut)),
                            survey_rank, &survey, error);
    for (MatchingQueue queue = 0; ok && queue < QUEUE_COUNT; queue++)
        add_queue(report, &survey, queue, timing->start);
    report_note(report,
                "This is a reconstruction from posts, sends and completions, not a measurement "
                "inside MPI: a message is taken to arrive when it is sent. The step \"queues\" "
                "adds both lengths to the trace as metrics.");
    vec_free(&survey.ranks);
    return ok;
}

static bool applies(View *view)
{
    return view_layout(view)->locations_of[OTF2_PARADIGM_MPI] != NULL;
}

const ReportClass queues_report = {
    .name = "queues",
    .summary = "peaks and residence times of MPI's posted-receive and unexpected-message queues",
    .applies = applies,
    .analyses = ANALYSES(&comm_analysis),
    .tables = TABLES(&tables[QUEUE_POSTED], &tables[QUEUE_UNEXPECTED]),
    .build = build,
};
