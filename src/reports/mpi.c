/* The report mpi, and matrix.csv. */
#include "analysis/call_statistics.h"
#include "comm/volumes.h"
#include "reports/registry.h"

#include <inttypes.h>

static const TableClass routine_table = {
    "routines",
    COLUMNS({"region", CELL_TEXT, "routine", COLUMN_KEY}, {"calls", CELL_COUNT, "calls"},
            {"mean_bytes", CELL_COUNT, "mean bytes"}, {"time_s", CELL_SECONDS, "time"},
            {"share", CELL_SHARE, "share"}, {"min_s", CELL_SECONDS, "min"},
            {"mean_s", CELL_SECONDS, "mean"}, {"max_s", CELL_SECONDS, "max"},
            {"max_rank", CELL_RANK, "on"},
            {"shortest_s", CELL_SECONDS, "shortest", COLUMN_CONTINUED},
            {"median_s", CELL_SECONDS, "median", COLUMN_CONTINUED},
            {"longest_s", CELL_SECONDS, "longest", COLUMN_CONTINUED}),
    "Routines, with the spread of their time over ranks", .continued_heading = "Single calls"};

static const TableClass rank_table = {
    "ranks",
    COLUMNS({"rank", CELL_RANK, "rank", COLUMN_KEY}, {"time_s", CELL_SECONDS, "time"},
            {"share", CELL_SHARE, "of its run"}, {"messages_out", CELL_COUNT, "messages out"},
            {"out_bytes", CELL_BYTES, "bytes out"}, {"messages_in", CELL_COUNT, "messages in"},
            {"in_bytes", CELL_BYTES, "bytes in"}),
    "The ranks with the max, median and min time in communication"};

static const TableClass size_table = {
    "sizes",
    COLUMNS({"region", CELL_TEXT, "routine", COLUMN_KEY}, {"flow", CELL_TEXT, "flow", COLUMN_KEY},
            {"from_bytes", CELL_COUNT, "from", COLUMN_KEY}, {"to_bytes", CELL_COUNT, "to"},
            {"count", CELL_COUNT, "count"}, {"mean_bytes", CELL_COUNT, "mean bytes"},
            {"total_bytes", CELL_BYTES, "total"}),
    "Message sizes"};

typedef struct {
    Key key;  /* the complement of its time in MPI, and the rank */
    Sum span; /* of its first thread, and of the others that call MPI */
} RankTime;

static void add_ranks(Report *report, const Profile *profile, const CommVolumes *volumes)
{
    View *view = report->view;
    auto_vec VEC(RankTime) ranks = {0};
    size_t threads = 0;
    for (Ref rank = 0; rank < volumes->ranks.count; rank++)
        vec_push(&ranks, {{UINT64_MAX, rank}, 0});
    for (Ref location = 0; location < profile->locations.count; location++) {
        const LocationProfile *own = &profile->locations.at[location];
        const LocationInfo *place = &view_layout(view)->places.at[location];
        if (place->rank < ranks.count && (own->in_mpi || place->thread == 0)) {
            ranks.at[place->rank].key.a -= own->in_mpi;
            ranks.at[place->rank].span += location_time(own);
            threads++;
        }
    }
    vec_sort(&ranks, compare_keyed);
    Sum in_mpi = 0, span = 0;
    Volume sent = {0};
    for (size_t i = 0; i < ranks.count; i++) {
        const RankTime *rank = &ranks.at[i];
        const RankVolumes *own = &volumes->ranks.at[rank->key.b];
        report_row(report, &rank_table, NUMBER(rank->key.b), TICKS(~rank->key.a),
                   cell_ratio(~rank->key.a, rank->span), NUMBER(own->sent.count),
                   NUMBER(own->sent.bytes), NUMBER(own->received.count),
                   NUMBER(own->received.bytes));
        if (i && i != ranks.count / 2 && i != ranks.count - 1)
            report_hide_last_row(report, &rank_table);
        in_mpi += ~rank->key.a;
        span += rank->span;
        volume_add(&sent, &own->sent);
    }
    report_fact(report, "communication_s", CELL_SECONDS, NULL, TICKS(in_mpi));
    report_fact(report, "time_s", CELL_SECONDS, NULL, TICKS(span));
    report_fact(report, "messages", CELL_COUNT, NULL, NUMBER(sent.count));
    report_fact(report, "sent_bytes", CELL_BYTES, NULL, NUMBER(sent.bytes));
    g_autofree char *callers =
        threads > ranks.count
            ? g_strdup_printf("the %s threads that call MPI on ", show_count(threads).text)
            : g_strdup("");
    report_say(report, "Communication takes %s of the time: %s of %s, summed over %s%s rank%s.",
               show_percent(in_mpi, span).text, show_ticks(view, in_mpi).text,
               show_ticks(view, span).text, callers, show_count(ranks.count).text,
               plural(ranks.count));
    report_say(report, "Point to point, %s message%s carried %s.", show_count(sent.count).text,
               plural(sent.count), show_bytes(sent.bytes).text);
}

static void add_routines(Report *report, const CallStatistics *statistics, const Routines *routines,
                         const Volumes *sizes)
{
    const Profile *profile = &statistics->profile;
    Sum ticks = 0;
    vec_each (routine, &profile->order)
        if (routines->all.at[*routine].work == WORK_MPI)
            ticks += profile->routines.at[*routine].by_location.sum;
    vec_each (routine, &profile->order) {
        const RoutineProfile *cost = &profile->routines.at[*routine];
        const RoutineCalls *calls = &statistics->routines.at[*routine];
        if (routines->all.at[*routine].work != WORK_MPI)
            continue;
        Volume total = {0};
        for (size_t i = vec_bisect(&sizes->rows, row, row->key.a < *routine);
             i < sizes->rows.count && sizes->rows.at[i].key.a == *routine; i++)
            volume_add(&total, &sizes->rows.at[i]);
        report_row(report, &routine_table, TEXT(routines->all.at[*routine].name),
                   NUMBER(calls->calls), cell_ratio(total.bytes, total.count),
                   TICKS(cost->by_location.sum), cell_ratio(cost->by_location.sum, ticks),
                   SPREAD_CELLS(report, &cost->by_rank), TICKS(calls->shortest),
                   TICKS(calls->median), TICKS(calls->longest));
    }
}

static bool build(Report *report, View *view, GError **error)
{
    static const char *const flows[] = {"sent", "received", "collective", "one-sided"};
    const CommVolumes *volumes = view_volumes(view, error);
    if (!volumes)
        return false;
    const Routines *routines = view_routines(view, NULL);
    add_ranks(report, view_profile(view, NULL), volumes);
    add_routines(report, view_call_statistics(view, NULL), routines, &volumes->sizes);
    vec_each (size, &volumes->sizes.rows) {
        int bin = (int)(size->key.b % SIZE_BINS);
        report_row(report, &size_table, TEXT(routines->all.at[size->key.a].name),
                   TEXT(flows[size->key.b / SIZE_BINS]), NUMBER(bin < 2 ? bin : ldexp(1, bin) + 1),
                   NUMBER(bin ? ldexp(2, bin) : 0), NUMBER(size->count),
                   cell_ratio(size->bytes, size->count), NUMBER(size->bytes));
    }
    report_note(report, "Communication is the exclusive time of all routines but MPI_Init and "
                        "MPI_Finalize. Mean bytes are per message; for a collective, what a rank "
                        "gives to all, or else what it takes.");
    return true;
}

const ReportClass mpi_report = {
    .name = "mpi",
    .summary = "time and bytes by MPI routine, message sizes, and the ranks that communicate most",
    .applies = view_has_mpi,
    .analyses = ANALYSES(&call_statistics_analysis, &comm_analysis),
    .tables = TABLES(&routine_table, &rank_table, &size_table),
    .build = build,
};

static bool write_matrix(const Target *target, void *state, Bytes *out, bool *ended, GError **error)
{
    const CommVolumes *volumes = reports_analyse(target->view, ANALYSES(&comm_analysis), error)
                                     ? view_volumes(target->view, error)
                                     : NULL;
    if (!volumes)
        return false;
    size_t *next = state;
    g_autoptr(GString) text = g_string_new(*next ? NULL : "sender,receiver,messages,bytes\n");
    for (; *next < volumes->pairs.rows.count && text->len < BLOCK_SIZE; ++*next) {
        const Volume *pair = &volumes->pairs.rows.at[*next];
        g_string_append_printf(text, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%s\n", pair->key.a,
                               pair->key.b, pair->count, show_sum(pair->bytes).text);
    }
    vec_append(out, text->str, text->len);
    *ended = *next == volumes->pairs.rows.count;
    return true;
}

const FileClass matrix_csv = {
    .name = "matrix.csv",
    .summary = "messages and bytes by pair of ranks",
    .applies = view_has_mpi,
    .write = write_matrix,
    .state_size = sizeof(size_t),
};
