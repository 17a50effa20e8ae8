/* queues.txt: how long MPI's matching queues grow, and how long entries stay in them. */
#include "engine/producer.h"
#include "reports/grid.h"
#include "reports/waiting/waiting.h"

enum { MOST_RANKS = 16 };

static const struct {
    const char *name, *entry, *heading;
} queues[QUEUE_COUNT] = {
    [QUEUE_POSTED] = {"posted-receive", "receive", "Posted receives, which wait for their message"},
    [QUEUE_UNEXPECTED] = {"unexpected-message", "message",
                          "Unexpected messages, which wait for their receive"},
};

typedef struct {
    View *view;
    uint64_t start;
    Queue queue;
    const Waiting *waiting;
    Ranking ranks; /* that use the queue, by peak */
    Spans stays;
} QueueReport;

static const QueueUse *use_at(const QueueReport *report, size_t place)
{
    return &report->waiting->ranks.at[report->ranks.at[place].index].queues[report->queue];
}

static Shown show_mean(const QueueReport *report, const Spans *stays)
{
    return show_ticks(report->view, (double)stays->total / (double)stays->count);
}

static void rank_by_peak(QueueReport *report)
{
    for (size_t rank = 0; rank < report->waiting->ranks.count; rank++) {
        const QueueUse *use = &report->waiting->ranks.at[rank].queues[report->queue];
        spans_add(&report->stays, use->stays);
        if (use->stays.count)
            vec_push(&report->ranks, {use->pieces.count ? use->pieces.at[0].peak : 0, rank});
    }
    ranking_sort(&report->ranks);
}

static void append_answer(const QueueReport *report, GString *text)
{
    const char *name = queues[report->queue].name;
    if (!report->ranks.count) {
        report_say(text, "No %s is seen in the %s queue.", queues[report->queue].entry, name);
        return;
    }
    report_say(text, "The %s queue peaks at %s, on rank %u. It sees %s %s%s, for %s on average.",
               name, show_count((uint64_t)report->ranks.at[0].weight).text,
               (Ref)report->ranks.at[0].index, show_count(report->stays.count).text,
               queues[report->queue].entry, plural(report->stays.count),
               show_mean(report, &report->stays).text);
}

static void append_ranks(const QueueReport *report, GString *text)
{
    g_autoptr(Grid) grid =
        grid_new("rank", "peak", "first at", "entries", "mean stay", "longest stay");
    for (size_t i = 0; i < MIN(report->ranks.count, MOST_RANKS); i++) {
        const QueueUse *use = use_at(report, i);
        g_autofree char *number = g_strdup_printf("%u", (Ref)report->ranks.at[i].index);
        Shown when = {"-"};
        if (use->pieces.count)
            when = show_ticks(report->view, (double)(use->pieces.at[0].peak_time - report->start));
        grid_row(grid, number, show_count((uint64_t)report->ranks.at[i].weight).text, when.text,
                 show_count(use->stays.count).text, show_mean(report, &use->stays).text,
                 show_ticks(report->view, (double)use->stays.longest).text);
    }
    grid_append_section(grid, text, queues[report->queue].heading);
    report_rest(text, report->ranks.count, MOST_RANKS);
}

static bool render(const Target *target, GString *text, GError **error)
{
    const Waiting *waiting = view_waiting(target->view, error);
    const Timing *timing = waiting ? view_timing(target->view, error) : NULL;
    if (!timing)
        return false;
    QueueReport reports[QUEUE_COUNT];
    for (Queue queue = 0; queue < QUEUE_COUNT; queue++) {
        reports[queue] = (QueueReport){target->view, timing->start, queue, .waiting = waiting};
        rank_by_peak(&reports[queue]);
        append_answer(&reports[queue], text);
    }
    report_say(text,
               "This is a reconstruction from posts, sends and completions, not a measurement "
               "inside MPI: a message is taken to arrive when it is sent. The step \"queues\" "
               "adds both lengths to the trace as metrics.");
    waiting_append_doubts(waiting, text);
    for (Queue queue = 0; queue < QUEUE_COUNT; queue++) {
        append_ranks(&reports[queue], text);
        vec_free(&reports[queue].ranks);
    }
    return true;
}

const FileClass queues_report = {
    .name = "queues.txt",
    .summary = "peaks and residence times of MPI's posted-receive and unexpected-message queues",
    .applies = exchange_applies,
    .render = render,
};
