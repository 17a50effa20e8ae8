/* Waits in seeded traces: against what libotf2 reads, and in records that make no sense. */
#include "../support/support.h"

#include <inttypes.h>

typedef struct {
    uint64_t rank, entered;
    const Record *record;
} Arrival;

/* In a random trace, a length tells a message or collective from all others. */
static GArray *arrivals_of(const Trace *trace)
{
    GArray *arrivals = g_array_new(FALSE, FALSE, sizeof(Arrival));
    for (unsigned l = 0; l < trace->locations->len; l++) {
        const Location *location = trace->locations->pdata[l];
        Arrival arrival = {location->id & UINT32_MAX, 0, NULL};
        for (unsigned e = 0; e < location->events->len; e++) {
            arrival.record = location->events->pdata[e];
            Kind kind = arrival.record->kind;
            if (kind == KIND_Enter)
                arrival.entered = arrival.record->time;
            if (kind == KIND_MpiSend || kind == KIND_MpiIsend || kind == KIND_MpiRecv ||
                kind == KIND_MpiIrecv || kind == KIND_MpiCollectiveEnd)
                g_array_append_val(arrivals, arrival);
        }
    }
    return arrivals;
}

static const char *cause_of(const Record *record)
{
    if (record->kind == KIND_MpiCollectiveEnd) {
        const char *operation = type_word(layout_of(record->kind)->field[0].type, record->field[0]);
        return g_str_equal(operation, "barrier") ? "wait_at_barrier"
               : g_str_equal(operation, "bcast") ? "late_broadcast"
                                                 : "wait_at_nxn";
    }
    return record->kind == KIND_MpiRecv || record->kind == KIND_MpiIrecv ? "late_sender" : "";
}

static bool waits_for(const Trace *trace, const Arrival *own, const Arrival *other)
{
    const Record *a = own->record, *b = other->record;
    if (a->kind != KIND_MpiCollectiveEnd)
        return !*cause_of(b) && record_get(a, "bytes") == record_get(b, "bytes");
    return b->kind == a->kind && record_get(a, "sent") == record_get(b, "sent") &&
           (record_get(a, "root") == NONE ||
            trace_peer(trace, trace_location(trace, own->rank), record_get(a, "comm"),
                       record_get(a, "root")) ==
                location_process(trace_location(trace, other->rank)));
}

TEST_EACH(each_rank_waits_until_its_last_partner_comes, 8)
{
    Shape shape = random_shape((unsigned)i);
    const char *source = random_trace(shape);
    g_autoptr(Trace) trace = trace_read(source);
    g_autoptr(GArray) arrivals = arrivals_of(trace);
    const Arrival *first = (Arrival *)arrivals->data, *end = first + arrivals->len;
    Json *waits = read_report(source, "report/waits");
    for (const char *const *cause =
             WORDS("late_sender", "wait_at_barrier", "late_broadcast", "wait_at_nxn");
         *cause; cause++) {
        for (uint64_t rank = 0; rank < shape.ranks; rank++) {
            uint64_t sum = 0;
            for (const Arrival *own = first; own < end; own++) {
                if (own->rank != rank || !g_str_equal(cause_of(own->record), *cause))
                    continue;
                uint64_t last = own->entered;
                for (const Arrival *other = first; other < end; other++)
                    last = waits_for(trace, own, other) ? MAX(last, other->entered) : last;
                sum += last - own->entered;
            }
            test_note("%s of rank %" PRIu64, *cause, rank);
            assert_near(report_sum(waits, "paths", "waiting_ns", format("cause=%s", *cause),
                                   format("rank=%" PRIu64, rank)),
                        (double)sum, 0);
        }
    }
    ck_assert_double_gt(report_fact(waits, "waiting_s"), 0);
}

/* clang-format off */
static const char *const regions[] = {
    "f", "par", "bar", "MPI_Wait", "MPI_Probe", "MPI_Mrecv", "MPI_Finalize", "MPI_Win_start",
    "MPI_Win_post", "MPI_Neighbor_alltoall", "MPI_Request_free", "pthread_mutex_lock",
};

/* Each N becomes a digit from 0 to 2. */
static const char *const records[] = {
    "send N tag=N", "recv N tag=N", "isend N request=N", "isend_complete N", "irecv_request N",
    "irecv N request=N", "request_cancelled N", "collective_begin", "collective_begin",
    "collective_end N root=N sent=N", "collective_end 1N root=N received=N",
    "collective_end N comm=bridge root=N sent=N", "icollective_request N",
    "icollective_complete N root=N request=N", "rma_collective_begin",
    "rma_collective_end barrier level=3 window=w", "rma_group_sync window=w group=N",
    "rma_request_lock w N type=1", "rma_release_lock w N", "rma_put w N matching=N",
    "rma_complete_blocking w matching=N", "fork 2", "join", "team_begin team", "team_end team",
    "acquire_lock N order=N", "release_lock N order=N", "task_switch team 0 N",
    "task_complete team 0 N", "thread_create team N", "thread_begin team N", "thread_end team N",
    "thread_wait team N", "io_begin h write bytes=N matching=N", "io_complete h matching=N",
};
/* clang-format on */

static const char *nonsense(unsigned seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    g_autoptr(GString) trace = g_string_new(
        "group threads type=comm_locations paradigm=openmp members=0,0.1; intercomm bridge 0,1 2;"
        "group both paradigm=openmp members=0,1; comm team both;"
        "region par paradigm=openmp role=parallel; region bar paradigm=openmp role=barrier");
    for (const char *const *location = WORDS("0", "0.1", "1", "2"); *location; location++) {
        g_string_append_printf(trace, "\n%s:", *location);
        for (int event = 0, time = 1; event < 600; event++, time += g_rand_int_range(dice, 0, 4)) {
            int roll = g_rand_int_range(dice, 0, 4);
            g_string_append_printf(trace, " %d %s", time, roll > 1 ? "" : roll ? "+" : "-");
            const char *word = roll > 1 ? records[g_rand_int(dice) % G_N_ELEMENTS(records)]
                                        : regions[g_rand_int(dice) % G_N_ELEMENTS(regions)];
            for (; *word; word++)
                g_string_append_c(trace, roll > 1 && *word == 'N'
                                             ? (char)g_rand_int_range(dice, '0', '3')
                                             : *word);
            g_string_append_c(trace, ';');
        }
    }
    return make_trace(trace->str);
}

TEST_EACH(nonsense_is_doubted_and_its_windows_still_add_up, 12)
{
    const char *source = nonsense((unsigned)i), *folder = export_folder(source, "report");
    assert_matches(read_file(format("%s/waits.txt", folder)), "\\AWarning: ");
    Json *waits = parse_json(read_file(format("%s/waits.json", folder)));
    assert_near(report_fact(read_report(source, "time=..40%/report/waits"), "waiting_ns") +
                    report_fact(read_report(source, "time=40%../report/waits"), "waiting_ns"),
                report_fact(waits, "waiting_ns"), 0);
    assert_well_formed(export_view(source, "sync/queues"));
}
