/* report/queues.txt and the step queues. */
#include "../support/support.h"

#define METRIC " metric posted_receive_queue+unexpected_message_queue "

/*
 * Rank 1 posts at 20 and 30 for messages that are sent at 40 and 70. Those sent at 42, 44 and 46
 * wait for receives that begin at 100, 110 and 130.
 */
static const char both_queues[] =
    "0: 10 +main; 40 send 1; 42 send 1 tag=1; 44 send 1 tag=1; 46 send 1 tag=1; 70 send 1; 150 -\n"
    "1: 20 irecv_request 1; 30 irecv_request 2; 80 irecv 0 request=2; 81 irecv 0 request=1\n"
    "   100 +MPI_Recv; 105 recv 0 tag=1; 106 -; 110 +MPI_Recv; 115 recv 0 tag=1; 116 -\n"
    "   130 irecv_request 1; 140 irecv 0 tag=1 request=1";

TEST(the_whole_report)
{
    const char *rows = report_text(make_trace(both_queues), "report/queues.txt");
    assert_contains(
        rows,
        "The posted-receive queue peaks at 2, on rank 1. It sees 2 receives, for 30 ns on "
        "average."
        "\nThe unexpected-message queue peaks at 3, on rank 1. It sees 3 messages, for 69 ns on "
        "average.\n");
    assert_contains(rows, "their message\nrank|peak|first at|entries|mean stay|longest stay\n"
                          "1|2|20 ns|2|30 ns|40 ns\n");
    assert_contains(rows, "their receive\nrank|peak|first at|entries|mean stay|longest stay\n"
                          "1|3|36 ns|3|69 ns|84 ns\n");
}

/* Three messages wait from 42 to 70, between the calls of a. One waits from 95 into the second. */
TEST(a_peak_between_the_parts_of_within_is_not_in_the_view)
{
    const char *source =
        make_trace("0: 10 +a; 20 -; 40 send 1; 41 send 1; 42 send 1; 95 send 1; 100 +a; 120 -\n"
                   "1: 10 +a; 20 -; 70 recv 0; 71 recv 0; 72 recv 0; 100 +a; 110 recv 0; 120 -");
    assert_text(report_rows(read_report(source, "within=a/report/queues"), "unexpected",
                            "rank peak peak_at_ns"),
                "1 1 90\n");
}

static const struct {
    const char *trace, *samples; /* of rank 1 */
} cases[] = {
    {both_queues, "20 1,0 30 2,0 40 1,0 42 1,1 44 1,2 46 1,3 70 0,3 100 0,2 110 0,1 130 0,0 "},
    {"0: 1 +a; 2 -; 1: 10 irecv_request 1; 25 request_cancelled 1", "10 1,0 25 0,0 "},
    /* By the clocks, it is received before it is sent. */
    {"0: 900 send 1; 1: 10 +MPI_Recv; 20 recv 0; 21 -", "10 1,0 20 0,0 "},
    /* One receive leaves as the next is posted. */
    {"0: 20 send 1; 30 send 1\n"
     "1: 10 irecv_request 1; 20 irecv_request 2; 40 irecv 0 request=1; 41 irecv 0 request=2",
     "10 1,0 30 0,0 "},
    /* Another thread receives, before and after all events of the first. */
    {"0: 5 send 1; 1: 20 +a; 21 -; 1.1: 30 +MPI_Recv; 31 recv 0; 32 -", "5 0,1 30 0,0 "},
    {"0: 5 send 1; 1: 7 irecv_request 1", ""},
};

static const char *samples_of(const char *anchor, uint64_t location)
{
    g_autoptr(Trace) trace = trace_read(anchor);
    const GPtrArray *events = trace_location(trace, location)->events;
    GString *text = g_string_new(NULL);
    for (unsigned e = 0; e < events->len; e++) {
        const Record *event = events->pdata[e];
        if (event->kind == KIND_Metric)
            g_string_append_printf(text, "%u %u,%u ", (unsigned)event->time,
                                   (unsigned)event->field[2], (unsigned)event->field[4]);
    }
    return test_keep(g_string_free(text, FALSE));
}

TEST_EACH(the_step_adds_a_sample_at_each_change, G_N_ELEMENTS(cases))
{
    const char *source = make_trace(cases[i].trace), *view = export_view(source, "queues");
    assert_well_formed(view);
    assert_text(samples_of(view, 0), "");
    assert_text(samples_of(view, 1), cases[i].samples);
    assert_events(export_view(source, "queues/dropevents=metric"), events_of(source));
}

TEST(a_sample_parts_no_event_from_its_own)
{
    const char *view = assert_view(
        "0: 5 send 1; 1: 30 metric cycles 7; 30 +MPI_Recv; 31 recv 0", "queues",
        "0: 5 send 1\n"
        "1: 5" METRIC "0,1; 30" METRIC "0,0; 30 metric cycles 7; 30 +MPI_Recv; 31 recv 0");
    assert_python_reads(view);
}

/* Message k is sent at sent[k], and its receive is posted at posted[k]. */
typedef struct {
    unsigned count;
    unsigned *sent, *posted;
} Messages;

static void add_event(Trace *trace, uint64_t location, unsigned time, Kind kind,
                      const uint64_t *fields, unsigned count)
{
    Record *event = record_new(kind, fields, count, 0);
    event->time = time;
    g_ptr_array_add(trace_location(trace, location)->events, event);
}

/* Sender and receiver overtake each other, and one request is pending from start to end. */
static const char *drifting_trace(Messages *messages, unsigned seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    g_autoptr(Trace) trace = trace_parse("without clock; 0:; 1: 1 irecv_request 0");
    uint64_t world = record_get(trace_first(trace, KIND_Comm), "id");
    unsigned sent = 1, posted = 1, done = 0;
    for (unsigned k = 0; k < messages->count; k++) {
        messages->sent[k] = sent += g_rand_int_range(dice, 0, sent > posted + 999 ? 5 : 9);
        messages->posted[k] = posted += g_rand_int_range(dice, 0, posted > sent + 999 ? 5 : 9);
        add_event(trace, 0, sent, KIND_MpiSend, (uint64_t[]){1, world, 0, 0}, 4);
        for (; done < k && messages->sent[done] <= posted; done++)
            add_event(trace, 1, posted, KIND_MpiIrecv, (uint64_t[]){0, world, 0, 0, done + 1}, 5);
        add_event(trace, 1, posted, KIND_MpiIrecvRequest, (uint64_t[]){k + 1}, 1);
    }
    unsigned end = MAX(sent, posted) + 1;
    for (; done < messages->count; done++)
        add_event(trace, 1, end, KIND_MpiIrecv, (uint64_t[]){0, world, 0, 0, done + 1}, 5);
    add_event(trace, 1, end, KIND_MpiRequestCancelled, (uint64_t[]){0}, 1);
    return trace_write(trace, scratch_path("drifting"));
}

/* The last has so many changes that the step keeps some in a file. */
TEST_EACH(lengths_agree_with_a_count_at_every_tick, 3)
{
    unsigned count = i < 2 ? 30000 : 280000;
    Messages messages = {count, test_keep(g_new(unsigned, count)),
                         test_keep(g_new(unsigned, count))};
    const char *source = drifting_trace(&messages, (unsigned)i);
    unsigned end = MAX(messages.sent[count - 1], messages.posted[count - 1]) + 1;
    g_autoptr(GString) expected = g_string_new(NULL);
    unsigned sent = 0, posted = 0, before[2] = {0}, peaks[2] = {0};
    for (unsigned time = 1; time <= end; time++) {
        while (sent < count && messages.sent[sent] <= time)
            sent++;
        while (posted < count && messages.posted[posted] <= time)
            posted++;
        unsigned lengths[2] = {posted - MIN(sent, posted) + (time < end), sent - MIN(sent, posted)};
        if (lengths[0] != before[0] || lengths[1] != before[1])
            g_string_append_printf(expected, "%u %u,%u ", time, lengths[0], lengths[1]);
        for (int queue = 0; queue < 2; queue++) {
            before[queue] = lengths[queue];
            peaks[queue] = MAX(peaks[queue], lengths[queue]);
        }
    }
    assert_text(samples_of(export_view("--cache=0", source, "queues"), 1), expected->str);
    const char *report = cat_view(source, "report/queues.txt");
    assert_contains(report, format("posted-receive queue peaks at %u,", peaks[0]));
    assert_contains(report, format("unexpected-message queue peaks at %u,", peaks[1]));
}

TEST_EACH(the_step_changes_nothing_else, 6)
{
    Shape shape = random_shape(i);
    shape.metrics = false;
    const char *source = random_trace(shape), *view = export_view(source, "queues");
    assert_well_formed(view);
    assert_whole(view);
    assert_events(export_view(source, "queues/dropevents=metric"), events_of(source));
    assert_matches(samples_of(view, 0), "^$| 0,0 $");
}

MOUNT_TEST(a_mount_serves_the_same_bytes)
{
    const char *source = random_trace((Shape){.seed = 1, .ranks = 3, .actions = 12000});
    const char *mount = mount_trace("--cache=0", source);
    assert_same_files(format("%s/view/queues", mount), export_folder(source, "queues"));
    assert_text(read_file(format("%s/view/source/report/waits.txt", mount)),
                cat_view("--threads=1", source, "report/waits.txt"));
}
