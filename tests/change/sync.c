/* sync. */
#include "../support/support.h"

static const struct {
    const char *what, *source, *events; /* NULL if it is unchanged */
} cases[] = {
    {"a message that takes no time is in order", "0: 10 send 1; 1: 10 recv 0", NULL},
    {"a late clock is shifted as a whole",
     "0: 100 +a; 110 send 1; 120 -a; 1: 10 +b; 20 recv 0; 25 flush 28; 30 -b",
     "0: 100 +a; 110 send 1; 120 -a; 1: 100 +b; 110 recv 0; 115 flush 118; 120 -b"},
    {"a jump is spread back to the send that holds it, on every thread",
     "0: 110 recv 1; 400 send 1; 1: 50 +b; 100 send 0; 200 +c; 250 -c; 300 recv 0; 350 -b\n"
     "1.1: 200 +t; 400 -t",
     "0: 110 recv 1; 400 send 1; 1: 60 +b; 110 send 0; 255 +c; 328 -c; 400 recv 0; 450 -b\n"
     "1.1: 255 +t; 500 -t"},
    {"the correction bends around a send that has little room",
     "0: 100 recv 1; 210 recv 1; 400 send 1; 1: 100 send 0; 150 +c; 200 send 0; 250 -c; 300 recv 0",
     "0: 100 recv 1; 210 recv 1; 400 send 1; 1: 100 send 0; 155 +c; 210 send 0; 305 -c; 400 recv "
     "0"},
    {"a send and a receive of one time come apart",
     "0: 105 recv 1; 120 send 1; 1: 100 +x; 100 send 0; 100 recv 0; 100 -x",
     "0: 105 recv 1; 120 send 1; 1: 105 +x; 105 send 0; 120 recv 0; 120 -x"},
    {"a correction travels on", "0: 90 send 1; 1: 10 recv 0; 20 send 2; 2: 50 recv 1",
     "0: 90 send 1; 1: 90 recv 0; 100 send 2; 2: 100 recv 1"},
    {"two late clocks move together",
     "0: 1030 send 1; 1: 10 send 2; 30 recv 0; 40 send 2; 2: 11 recv 1; 41 recv 1",
     "0: 1030 send 1; 1: 1010 send 2; 1030 recv 0; 1040 send 2; 2: 1010 recv 1; 1040 recv 1"},
    {"receives pair in the order of their posting",
     "0: 50 send 1; 90 send 1; 1: 1 irecv_request 1; 2 irecv_request 2; 60 irecv 0 request=2\n"
     "61 irecv 0 request=1",
     "0: 50 send 1; 90 send 1; 1: 31 irecv_request 1; 32 irecv_request 2; 90 irecv 0 request=2\n"
     "91 irecv 0 request=1"},
    {"an Isend counts from its start", "0: 10 isend 1 request=1; 90 isend_complete 1; 1: 20 recv 0",
     NULL},
    {"an accelerator goes with its process",
     "process gpu type=accelerator creator=rank1; location 1.1 type=gpu process=gpu\n"
     "0: 50 send 1; 1: 20 recv 0; 1.1: 5 +k; 6 -k",
     "0: 50 send 1; 1: 50 recv 0; 1.1: 35 +k; 36 -k"},
    {"ranks that share no epoch", "0: 1000000000000000000 send 1; 1: 5 recv 0",
     "0: 1000000000000000000 send 1; 1: 1000000000000000000 recv 0"},
    {"half messages hold up nothing",
     "0: 5 recv 1 tag=9; 6 send 1 tag=8; 50 send 1; 1: 1 irecv_request 4; 20 recv 0; 21 recv 0",
     "0: 5 recv 1 tag=9; 6 send 1 tag=8; 50 send 1; 1: 31 irecv_request 4; 50 recv 0; 51 recv 0"},
    {"a message to oneself from the future", "0: 10 recv 0; 20 send 0", NULL},
    {"a cycle is broken at one message", "0: 10 recv 1; 20 send 1; 1: 10 recv 0; 20 send 0",
     "0: 20 recv 1; 30 send 1; 1: 10 recv 0; 20 send 0"},
    {"a cycle is broken at a collective rather than a message",
     "0: 10 collective_begin; 11 collective_end barrier; 50 send 1\n"
     "1: 20 recv 0; 30 collective_begin; 31 collective_end barrier",
     "0: 10 collective_begin; 11 collective_end barrier; 50 send 1\n"
     "1: 50 recv 0; 60 collective_begin; 61 collective_end barrier"},
    {"a member that never comes is not waited for",
     "0: 50 collective_begin; 51 collective_end barrier; 2: 99 collective_begin\n"
     "1: 10 collective_begin; 11 collective_end barrier",
     "0: 50 collective_begin; 51 collective_end barrier\n"
     "1: 49 collective_begin; 50 collective_end barrier; 2: 99 collective_begin"},
    {"a non-blocking collective lasts from its request to its completion",
     "0: 50 icollective_request 1; 51 icollective_complete barrier request=1\n"
     "1: 10 icollective_request 1; 20 icollective_complete barrier request=1",
     "0: 50 icollective_request 1; 51 icollective_complete barrier request=1\n"
     "1: 40 icollective_request 1; 50 icollective_complete barrier request=1"},
};

TEST_EACH(hand_worked_corrections, G_N_ELEMENTS(cases))
{
    test_note("%s", cases[i].what);
    assert_view(cases[i].source, "sync", cases[i].events ? cases[i].events : cases[i].source);
}

TEST(the_report_says_what_sync_did)
{
    const char *late = make_trace("0: 50 send 1; 1: 10 +f; 20 recv 0; 21 -f");
    const char *report = cat_view(late, "sync/report/steps.txt");

    assert_matches(report, "^sync +4 +- +- +3 +-$");
    assert_contains(report, "Put 1 clock forward by up to 30");
    assert_contains(report, "; every interval keeps its length.");
    assert_contains(cat_view(late, "sync/sync/report/steps.txt"), "Found no skew.");
    assert_contains(cat_view(make_trace("0: 10 recv 0; 20 send 0"), "sync/report/steps.txt"),
                    "Left 1 operation too late");
}

/* Ranks 0, 1 and 2 begin at 20, 10 and 30, and end one tick later. */
static const struct {
    const char *record;
    uint64_t ends[3];
} collectives[] = {
    {"barrier", {30, 30, 31}},
    {"allreduce sent=8 received=8", {30, 30, 31}},
    {"allreduce", {21, 11, 31}},
    {"bcast root=0 received=8", {21, 20, 31}},
    {"bcast root=1 received=8", {21, 11, 31}},
    {"bcast comm=back root=0 received=8", {30, 30, 31}},
    {"reduce root=1 sent=8", {21, 30, 31}},
    {"reduce root=2 sent=8", {21, 11, 31}},
    {"scan sent=8", {21, 20, 31}},
    {"scan comm=back sent=8", {30, 30, 31}},
    {"alltoallv sent=8 received=8", {21, 11, 31}},
    {"create_handle", {21, 11, 31}},
    {"barrier comm=alone", {21, 11, 31}},
    {"barrier comm=bridge", {29, 30, 31}},
};

TEST_EACH(a_collective_waits_as_its_kind_demands, G_N_ELEMENTS(collectives))
{
    static const unsigned begins[] = {20, 10, 30};
    g_autoptr(GString) text =
        g_string_new("comm back 2,1,0; comm alone self; intercomm bridge 0,2 1");
    for (unsigned rank = 0; rank < 3; rank++)
        g_string_append_printf(text,
                               "\n%u: 1 collective_begin; 2 collective_end bcast comm=alone sent=1"
                               "; %u collective_begin; %u collective_end %s",
                               rank, begins[rank], begins[rank] + 1, collectives[i].record);
    test_note("%s", collectives[i].record);
    g_autoptr(Trace) view = trace_read(export_view(make_trace(text->str), "sync"));

    for (unsigned rank = 0; rank < 3; rank++)
        ck_assert_uint_eq(((Record *)trace_location(view, rank)->events->pdata[3])->time,
                          collectives[i].ends[rank]);
}

TEST(a_send_that_is_pending_for_the_whole_run_still_counts)
{
    enum { ROUNDS = 70000 };
    g_autoptr(GString) text = g_string_new("1: 5 recv 0 tag=1");
    for (unsigned n = 0; n < ROUNDS; n++)
        g_string_append_printf(text, "; %u send 0", 10 + n);
    g_string_append(text, "\n0: 50 isend 1 tag=1 request=1");
    for (unsigned n = 0; n < ROUNDS; n++)
        g_string_append_printf(text, "; %u recv 1", 100 + n);
    g_string_append(text, "; 99999 isend_complete 1");
    g_autoptr(Trace) view = trace_read(export_view(make_trace(text->str), "sync"));

    ck_assert_uint_eq(((Record *)trace_location(view, 0)->events->pdata[0])->time, 50);
    ck_assert_uint_eq(((Record *)trace_location(view, 1)->events->pdata[0])->time, 50);
}

/* Random traces, in which a message is known by its length and a collective by what it sends. */

static Shape plain_shape(int seed)
{
    Shape shape = random_shape((unsigned)seed);
    shape.mapped = shape.offsets = false;
    shape.actions = seed % 8 ? 150 : 3000;
    return shape;
}

TEST_EACH(a_trace_without_skew_is_unchanged, 8)
{
    const char *source = random_trace(random_shape((unsigned)i));
    const char *synced = export_folder(source, "synced"), *plain = export_folder(source, "source");

    assert_same_files(format("%s/traces", synced), format("%s/traces", plain));
    assert_text(definitions_of(format("%s/traces.otf2", synced), NULL),
                definitions_of(format("%s/traces.otf2", plain), NULL));
}

typedef struct {
    uint64_t latest_cause, earliest_effect;
} Window;

enum { MOST_OPERATIONS = 1 << 17 };

static void note_event(Window *windows, const Trace *trace, const Location *location,
                       const Record *event, uint64_t begin)
{
    bool sends = event->kind == KIND_MpiSend || event->kind == KIND_MpiIsend;
    bool receives = event->kind == KIND_MpiRecv || event->kind == KIND_MpiIrecv;
    uint64_t number = sends || receives ? 2 * record_get(event, "bytes") : 0, cause = event->time;
    if (event->kind == KIND_MpiCollectiveEnd) {
        uint64_t root = record_get(event, "root");
        number = 2 * record_get(event, "sent") + 1;
        sends = root == NONE || trace_peer(trace, location, record_get(event, "comm"), root) ==
                                    location_process(location);
        receives = true;
        cause = begin;
    }
    require(number < MOST_OPERATIONS, "too many operations");
    Window *window = &windows[number];
    if (sends)
        window->latest_cause = MAX(window->latest_cause, cause);
    if (receives && (!window->earliest_effect || event->time < window->earliest_effect))
        window->earliest_effect = event->time;
}

static unsigned count_violations(const Trace *trace)
{
    g_autofree Window *windows = g_new0(Window, MOST_OPERATIONS);
    for (unsigned l = 0; l < trace->locations->len; l++) {
        const Location *location = trace->locations->pdata[l];
        uint64_t begin = 0;
        for (unsigned e = 0; e < location->events->len; e++) {
            const Record *event = location->events->pdata[e];
            begin = event->kind == KIND_MpiCollectiveBegin ? event->time : begin;
            note_event(windows, trace, location, event, begin);
        }
    }
    unsigned count = 0;
    for (const Window *window = windows; window < windows + MOST_OPERATIONS; window++)
        count += window->earliest_effect && window->earliest_effect < window->latest_cause;
    return count;
}

enum { MOST_SKEW = 5000 };

/* Each rank's clock gets an offset, and may drift and tick coarsely. */
static const char *skew(Trace *trace, unsigned seed, bool drifts, unsigned tick)
{
    for (unsigned l = 0; l < trace->locations->len; l++) {
        const Location *location = trace->locations->pdata[l];
        uint64_t rank = (uint32_t)location->id;
        for (unsigned e = 0; e < location->events->len; e++) {
            Record *event = location->events->pdata[e];
            event->time += drifts ? event->time * ((rank * 7 + seed) % 5) / 40 : 0;
            event->time = event->time / tick * tick + (rank * 1931 + seed * 377ULL) % MOST_SKEW;
        }
    }
    return trace_write(trace, scratch_path("skewed"));
}

static int compare_moves(const void *a, const void *b)
{
    const uint64_t *x = a, *y = b;
    int at = x[0] == y[0];
    return (x[at] > y[at]) - (x[at] < y[at]);
}

/* Across all threads of a rank, later events move no less; gives the largest move. */
static uint64_t assert_one_clock(const Trace *before, Trace *after, unsigned rank)
{
    g_autoptr(GArray) moves = g_array_new(FALSE, FALSE, sizeof(uint64_t[2]));
    for (unsigned l = 0; l < before->locations->len; l++) {
        const Location *old = before->locations->pdata[l], *new = after->locations->pdata[l];
        for (unsigned e = 0; (uint32_t)old->id == rank && e < old->events->len; e++) {
            Record *from = old->events->pdata[e], *to = new->events->pdata[e];
            require(to->time >= from->time, "an event moved back");
            g_array_append_vals(moves, (uint64_t[]){from->time, to->time - from->time}, 1);
            to->time = from->time;
        }
    }
    g_array_sort(moves, compare_moves);
    uint64_t(*move)[2] = (void *)moves->data;
    for (unsigned m = 1; m < moves->len; m++)
        require(move[m][1] >= move[m - 1][1], "an interval of rank %u shrank", rank);
    return move[moves->len - 1][1];
}

TEST_EACH(no_skew_is_left, 24)
{
    Shape shape = plain_shape(i);
    g_autoptr(Trace) before = trace_read(random_trace(shape));
    const char *source = skew(before, (unsigned)i, i % 3, i % 3 == 2 ? 64 : 1);
    const char *view = export_view(source, "sync");
    g_autoptr(Trace) after = trace_read(view);

    test_note("seed %d", i);
    ck_assert_uint_gt(count_violations(before), 0);
    ck_assert_uint_eq(count_violations(after), 0);
    assert_well_formed(view);
    assert_same_files(format("%s/traces", export_folder("--threads=1", source, "sync/sync")),
                      format("%s/traces", folder_of(view)));
    for (unsigned rank = 0; rank < shape.ranks; rank++)
        require(assert_one_clock(before, after, rank) < MOST_SKEW || i % 3, "moved too far");
    assert_same_events(after, before);
}

/* Gives whether there is skew. */
static bool assert_sync_agrees_with_check(const char *source)
{
    bool has_skew = report_fact(read_report(source, "report/check"), "skew_s") > 0;
    const Run *difference = run("diff", "-rq", format("%s/traces", export_folder(source, "source")),
                                format("%s/traces", export_folder(source, "sync")));
    require(difference->status == has_skew, "check finds %sskew, but diff says: %s",
            has_skew ? "" : "no ", difference->out);
    assert_near(report_fact(read_report(source, "sync/report/check"), "skew_s"), 0, 0);
    return has_skew;
}

/* A small offset often hides in the time that messages and collectives take. */
TEST(sync_moves_an_event_exactly_when_check_finds_skew)
{
    enum { SEEDS = 16 };
    unsigned skewed = 0;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        g_autoptr(Trace) trace = trace_parse(
            format("without clock\n%s", random_notation((Shape){seed, .ranks = 3, .actions = 20})));
        const GPtrArray *events = trace_location(trace, seed % 3)->events;
        for (unsigned e = 0; e < events->len; e++)
            ((Record *)events->pdata[e])->time += seed * seed / 2;
        test_note("seed %u", seed);
        skewed += assert_sync_agrees_with_check(trace_write(trace, scratch_path("offset")));
    }
    require(skewed > 2 && skewed < SEEDS - 2, "%u traces have skew", skewed);
}

TEST_EACH(so_it_does_in_a_real_trace, corpus_count())
{
    assert_sync_agrees_with_check(corpus_anchor(i));
}

TEST_EACH(a_broken_trace_comes_through_with_all_its_events, 12)
{
    Shape shape = plain_shape(i + 1);
    g_autoptr(Trace) before = trace_read(random_trace(shape));
    g_autoptr(GRand) dice = g_rand_new_with_seed((guint32)i);

    for (unsigned l = 0; l < before->locations->len; l++) {
        GPtrArray *events = ((Location *)before->locations->pdata[l])->events;
        for (unsigned e = events->len; e-- > 1;)
            if (!g_rand_int_range(dice, 0, 5 + 10 * i))
                g_ptr_array_remove_index(events, e);
    }
    const char *view = export_view(skew(before, (unsigned)i, true, 1), "sync");
    g_autoptr(Trace) after = trace_read(view);

    assert_well_formed(view);
    for (unsigned rank = 0; rank < shape.ranks; rank++)
        assert_one_clock(before, after, rank);
    assert_same_events(after, before);
}

MOUNT_TEST(a_long_trace_is_corrected_alike_when_blocks_are_evicted)
{
    Shape shape = {.seed = 5, .ranks = 2, .actions = 40000};
    g_autoptr(Trace) before = trace_read(random_trace(shape));
    const char *source = skew(before, 1, true, 64), *view = export_view(source, "sync");
    g_autoptr(Trace) after = trace_read(view);

    ck_assert_uint_eq(count_violations(after), 0);
    assert_same_files(format("%s/fixed/synced", mount_trace("--cache=0", source)), folder_of(view));
}
