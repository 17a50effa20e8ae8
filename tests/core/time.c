/* The step time. Most tests walk both edges of the window across every event of a tiny trace. */
#include "../support/support.h"

#include <inttypes.h>

enum { START = 100, END = 170 };

/* Location 0 has two events that pin the clock, and rank 0 takes no part in the test. */
#define PINNED "0: 100 metric pin 0; 170 metric pin 0; metric pin occurrence=asynchronous\n"

/* At each event, which lie at multiples of 10, and a tick after it. */
static const unsigned edges[] = {100, 110, 111, 120, 121, 130, 131, 140, 141, 150, 151, 170};

typedef struct {
    unsigned from, to;
} Window;

static bool inside(Window window, uint64_t time)
{
    return time >= window.from && (time < window.to || window.to == END);
}

static const char *when(bool condition, const char *text)
{
    return condition ? text : "";
}

/* Checks every window that starts at edges[first]. `expect` gives the events after location 0. */
static void walk(int first, const char *trace, const char *(*expect)(Window))
{
    const char *source = make_trace(format(PINNED "%s", trace));

    for (unsigned last = first + 1; last < G_N_ELEMENTS(edges); last++) {
        Window window = {edges[first], edges[last]};

        test_note("window %u..%u", window.from, window.to);
        const char *view =
            assert_view(source, format("time=%uns..%uns", window.from - START, window.to - START),
                        format("0: %s%s\n%s", when(inside(window, START), "100 metric pin 0;"),
                               when(inside(window, END), "170 metric pin 0"), expect(window)));
        assert_definitions(
            view, "clock",
            format("clock start=%u length=%u", window.from, window.to - window.from));
    }
}

#define WALK(name, trace)                                                                          \
    static const char *expect_##name(Window w);                                                    \
    TEST_EACH(name, G_N_ELEMENTS(edges) - 1)                                                       \
    {                                                                                              \
        walk(i, trace, expect_##name);                                                             \
    }                                                                                              \
    static const char *expect_##name(Window w)

/* A pair of records around `inner`, moved to the edges if it is open there. */
static const char *clipped(Window w, unsigned begin, const char *open, unsigned end,
                           const char *close, const char *inner)
{
    return when(end >= w.from && begin < w.to,
                format("%u %s; %s%u %s; ", MAX(begin, w.from), open, inner, MIN(end, w.to), close));
}

WALK(calls_are_clipped, "1: 110 +main; 120 +a; 130 -a; 130 +b; 140 +b; 140 -b; 150 -b; 170 -main")
{
    const char *a = clipped(w, 120, "+a", 130, "-a", "");
    const char *b = clipped(w, 130, "+b", 150, "-b", clipped(w, 140, "+b", 140, "-b", ""));

    return format("1: %s", clipped(w, 110, "+main", 170, "-main", format("%s%s", a, b)));
}

WALK(forks_and_teams_are_clipped, "comm team self; 1: 110 fork 1; 120 team_begin team; 130 +a\n"
                                  "140 -a; 150 team_end team; 150 join")
{
    const char *team = clipped(w, 120, "team_begin team", 150, "team_end team",
                               clipped(w, 130, "+a", 140, "-a", ""));

    return format("1: %s", clipped(w, 110, "fork 1", 150, "join", team));
}

WALK(a_message_stays_only_whole, "1: 120 send 2 bytes=1; 130 send 2 bytes=2\n"
                                 "2: 140 recv 1 bytes=1; 150 recv 1 bytes=2")
{
    bool first = inside(w, 120) && inside(w, 140), second = inside(w, 130) && inside(w, 150);

    return format("1: %s%s\n2: %s%s", when(first, "120 send 2 bytes=1;"),
                  when(second, "130 send 2 bytes=2"), when(first, "140 recv 1 bytes=1;"),
                  when(second, "150 recv 1 bytes=2"));
}

WALK(request_records_are_supplied_at_the_edge, "1: 120 isend 2 request=7; 150 isend_complete 7\n"
                                               "2: 110 irecv_request 9; 140 irecv 1 request=9")
{
    if (!inside(w, 120) || !inside(w, 140))
        return "1:; 2:";
    return format("1: 120 isend 2 request=7; %u isend_complete 7\n"
                  "2: %u irecv_request 9; 140 irecv 1 request=9",
                  MIN(150, w.to), MAX(110, w.from));
}

WALK(a_collective_stays_only_whole,
     "comm c 1,2; 1: 120 collective_begin; 150 collective_end barrier comm=c\n"
     "2: 130 collective_begin; 140 collective_end barrier comm=c")
{
    if (!inside(w, 120) || !inside(w, 150))
        return "1:; 2:";
    return "1: 120 collective_begin; 150 collective_end barrier comm=c\n"
           "2: 130 collective_begin; 140 collective_end barrier comm=c";
}

WALK(rma_and_io_operations_stay_only_whole,
     "1: 120 rma_put w 2 matching=1; 140 rma_complete_blocking w matching=1\n"
     "2: 130 io_begin h write matching=2; 150 io_complete h matching=2")
{
    return format("1: %s\n2: %s",
                  when(inside(w, 120) && inside(w, 140),
                       "120 rma_put w 2 matching=1; 140 rma_complete_blocking w matching=1"),
                  when(inside(w, 130) && inside(w, 150),
                       "130 io_begin h write matching=2; 150 io_complete h matching=2"));
}

static const struct {
    const char *trace, *events;
} cuts[] = {
    /* Strictly synchronous metrics are interpolated if they accumulate, and levels are not. */
    {"1: 110 metric c 5; 110 +f; 130 metric c 7; 130 +g; 140 metric c 8; 140 -g\n"
     "160 metric c 9; 160 -f",
     "1: 120 metric c 6; 120 +f; 130 metric c 7; 130 +g; 140 metric c 8; 140 -g\n"
     "150 metric c 8; 150 -f"},
    {"member w mode=absolute_point; 1: 110 metric c+w 0,0; 110 +f; 160 metric c+w 50,50; 160 -f",
     "1: 120 metric c+w 10,0; 120 +f; 150 metric c+w 40,0; 150 -f"},
    /* Between calls, and for other metrics, the samples stand alone. */
    {"1: 105 metric c 0; 105 +f; 110 metric c 10; 110 -f; 160 metric c 60; 160 +f",
     "1: 120 metric c 20; 150 metric c 50"},
    {"member e type=double; metric e occurrence=asynchronous; 1: 110 metric e 1; 150 metric e 2",
     "1: 120 metric e 1.25; 150 metric e 2"},
    /* A total that is reset keeps its value until then. */
    {"metric c occurrence=asynchronous; 1: 110 metric c 9; 160 metric c 2", "1: 120 metric c 9"},
    /* A level is carried in, unless it has a sample at the edge; an increment is not. */
    {"member w mode=absolute_point; metric w occurrence=asynchronous\n"
     "1: 105 metric w 3; 110 metric w 5; 160 metric w 9; 2: 110 metric w 5; 120 metric w 6",
     "1: 120 metric w 5; 2: 120 metric w 6"},
    {"member n mode=relative_point; metric n occurrence=asynchronous\n"
     "1: 110 metric n 5; 160 metric n 9",
     "1:"},
    /* The last value of a log lasts, and that of a thread ends with it. */
    {"member w mode=absolute_point; metric w occurrence=asynchronous; location 1.1 type=metric\n"
     "1: 110 metric w 5; 1.1: 110 metric w 7",
     "1:; 1.1: 120 metric w 7"},
    /* At the edge, the exit status is OTF2's undefined one. */
    {"1: 110 program_begin app arguments=-v; 160 program_end",
     "1: 120 program_begin app arguments=-v; 150 program_end status=-9223372036854775808"},
    {"comm t self; 1: 110 thread_begin t 1; 160 thread_end t 1",
     "1: 120 thread_begin t 1; 150 thread_end t 1"},
    {"1: 110 acquire_lock 3 order=1; 160 release_lock 3 order=1",
     "1: 120 acquire_lock 3 order=1; 150 release_lock 3 order=1"},
    {"1: 110 io_create h mode=1; 160 io_destroy h", "1: 120 io_create h mode=1; 150 io_destroy h"},
    {"1: 110 context_enter f; 160 context_leave f", "1: 120 context_enter f; 150 context_leave f"},
    /* Sends pair with receives in the order of posting, not of completion. */
    {"1: 110 send 2 bytes=1; 130 send 2 bytes=2\n"
     "2: 121 irecv_request 1; 122 irecv_request 2; 140 irecv 1 bytes=2 request=2\n"
     "141 irecv 1 bytes=1 request=1",
     "1: 130 send 2 bytes=2; 2: 122 irecv_request 2; 140 irecv 1 bytes=2 request=2"},
    /* The request posted first completes after the window, on the same channel. */
    {"1: 125 send 2 bytes=1; 130 send 2 bytes=2\n"
     "2: 121 irecv_request 1; 140 recv 1 bytes=2; 160 irecv 1 bytes=1 request=1",
     "1: 130 send 2 bytes=2; 2: 140 recv 1 bytes=2"},
    /* Tags and communicators are channels of their own. */
    {"comm c 2,1; 1: 110 send 2 tag=1; 111 send 0 comm=c; 130 send 2\n"
     "2: 135 recv 1; 140 recv 1 tag=1; 141 recv 1 comm=c",
     "1: 130 send 2; 2: 135 recv 1"},
    {"intercomm c 1 2; 1: 110 send 0 comm=c bytes=1; 130 send 0 comm=c bytes=2\n"
     "2: 135 recv 0 comm=c bytes=1; 140 recv 0 comm=c bytes=2",
     "1: 130 send 0 comm=c bytes=2; 2: 140 recv 0 comm=c bytes=2"},
    /* A channel that does not balance is cut by time alone. */
    {"1: 110 send 2; 130 send 2; 160 send 2; 2:", "1: 130 send 2; 2:"},
    /* Requests and channels belong to the process. */
    {"1: 110 isend 2 request=5; 131 isend 2 request=6; 1.1: 125 isend_complete 5\n"
     "135 isend_complete 6; 2: 126 recv 1; 2.1: 140 recv 1",
     "1: 131 isend 2 request=6; 1.1: 135 isend_complete 6; 2:; 2.1: 140 recv 1"},
    /* A request id is used again. */
    {"1: 110 isend 2 request=1; 125 isend_complete 1; 130 isend 2 request=1; 135 isend_complete 1\n"
     "145 isend 2 request=1; 146 isend_complete 1; 2: 126 recv 1; 140 recv 1; 160 recv 1",
     "1: 130 isend 2 request=1; 135 isend_complete 1; 2: 140 recv 1"},
    /* A receive that skew puts before its send. */
    {"1: 130 send 2; 2: 110 recv 1", "1:; 2:"},
};

TEST_EACH(a_window_from_120_to_150, G_N_ELEMENTS(cuts))
{
    test_note("%s", cuts[i].trace);
    assert_view(format(PINNED "%s", cuts[i].trace), "time=20ns..50ns",
                format("0:; %s", cuts[i].events));
}

static const struct {
    const char *chain;
    uint64_t from, to; /* in milliseconds after the first event */
} spellings[] = {
    {"time=1s..2s", 1000, 2000},
    {"time=1..2", 1000, 2000},
    {"time=1.5s..2500ms", 1500, 2500},
    {"time=1000000us..2000000000ns", 1000, 2000},
    {"time=0.5min..1h", 30000, 3600000},
    {"time=25%..50%", 1800000, 3600000},
    {"time=..1s", 0, 1000},
    {"time=1h..", 3600000, 7200000},
    {"time=1h..100h", 3600000, 7200000},
    {"time=10s..20s/time=1s..50%", 11000, 15000},
    {"drop=main/time=1s..2s", 1000, 2000},
};

TEST_EACH(times_count_from_the_start_of_the_clock, G_N_ELEMENTS(spellings))
{
    const char *source = make_trace("clock resolution=1000; 0: 5000 +main; 7205000 -main");

    test_note("%s", spellings[i].chain);
    assert_definitions(export_view(source, spellings[i].chain), "clock",
                       format("clock resolution=1000 start=%" PRIu64 " length=%" PRIu64,
                              5000 + spellings[i].from, spellings[i].to - spellings[i].from));
}

TEST(a_window_is_clipped_but_must_not_end_before_it_begins)
{
    const char *source = make_trace("0: 10 +main; 20 -main");

    assert_fails(froomfs("export", source, "time=5ns..40%", "view"), 1, "the view lasts 10");
    assert_view(source, "time=9h..10h", "0:");
    assert_view(source, "time=11ns..", "0:");
    assert_view(source, "time=4ns..40%", "0:");
}

/* The serial number of a random trace's message or collective, or 0. A collective's begin is
 * followed by its end. */
static uint64_t serial_at(const GPtrArray *events, unsigned index)
{
    const Record *event = events->pdata[index];

    if (event->kind == KIND_MpiCollectiveBegin)
        return serial_at(events, index + 1);
    if (event->kind == KIND_MpiCollectiveEnd)
        return record_get(event, "sent");
    return layout_find(layout_of(event->kind), "peer") < 0 ? 0 : record_get(event, "bytes");
}

/* For each serial number, how many of its records lie in [from, to). */
static GArray *count_records(const Trace *trace, uint64_t from, uint64_t to)
{
    GArray *counts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(int)), 100000);

    for (unsigned l = 0; l < trace->locations->len; l++) {
        const GPtrArray *events = ((Location *)trace->locations->pdata[l])->events;

        for (unsigned e = 0; e < events->len; e++) {
            uint64_t time = ((Record *)events->pdata[e])->time;

            g_array_index(counts, int, serial_at(events, e)) += time >= from && time < to;
        }
    }
    return counts;
}

/* `from` and `to` count from the trace's first event. Gives the window's anchor. */
static const char *assert_keeps_operations(const char *source, const Trace *whole, uint64_t from,
                                           uint64_t to)
{
    uint64_t first, last;

    trace_span(whole, &first, &last);
    const char *anchor = export_view(source, format("time=%" PRIu64 "ns..%" PRIu64 "ns", from, to));
    g_autoptr(Trace) view = trace_read(anchor);
    g_autoptr(GArray) all = count_records(whole, 0, NONE);
    g_autoptr(GArray) within = count_records(whole, first + from, first + to);
    g_autoptr(GArray) kept = count_records(view, 0, NONE);

    for (unsigned serial = 1; serial < all->len; serial++) {
        int records = g_array_index(all, int, serial);
        int wanted = g_array_index(within, int, serial) == records ? records : 0;

        require(g_array_index(kept, int, serial) == wanted, "operation %u has %d records, not %d",
                serial, g_array_index(kept, int, serial), wanted);
    }
    return anchor;
}

TEST_EACH(exactly_the_operations_inside_stay, 24)
{
    Shape shape = random_shape(i);
    uint64_t first, last;

    shape.actions *= i < 2 ? 400 : 1;
    const char *source = random_trace(shape);
    g_autoptr(Trace) whole = trace_read(source);
    trace_span(whole, &first, &last);
    uint64_t from = (last - first) * (1 + i % 6) / 10,
             to = from + (last - first) * (1 + i % 4) / 12;
    const char *anchor = assert_keeps_operations(source, whole, from, to);

    assert_well_formed(anchor);
    assert_whole(anchor);
}

enum { LONG_STEPS = 80000 };

/* The steps in which a message with a tag of its own is posted, sent and received. */
static const unsigned slow_messages[][3] = {
    {32000, 1600, 32000},  {78000, 48000, 78000}, {3999, 24000, 36000},
    {44000, 40000, 77000}, {800, 3200, 79000},    {28000, 28000, 52000},
};

/* Two ranks with several of the index's marks, and a quick message in every `pace`-th step. */
static const char *long_trace(const unsigned slow[3], unsigned pace)
{
    g_autoptr(GString) sender = g_string_new("0: 0 +main\n");
    g_autoptr(GString) receiver = g_string_new("1: 0 +main\n");

    for (unsigned step = 1; step < LONG_STEPS; step++) {
        g_string_append_printf(sender, "%u +f; %u -f\n", step, step);
        g_string_append_printf(receiver, "%u +f; %u -f\n", step, step);
        if (step % pace == 0) {
            g_string_append_printf(sender, "%u send 1 bytes=%u\n", step, step);
            g_string_append_printf(receiver, "%u recv 0 bytes=%u\n", step, step);
        }
        if (step == slow[0])
            g_string_append_printf(receiver, "%u irecv_request 7\n", step);
        if (step == slow[1])
            g_string_append_printf(sender, "%u send 1 tag=1 bytes=1\n", step);
        if (step == slow[2])
            g_string_append_printf(receiver, "%u irecv 0 tag=1 bytes=1 request=7\n", step);
    }
    return make_trace(
        format("%s%u -main\n%s%u -main", sender->str, LONG_STEPS, receiver->str, LONG_STEPS));
}

/* Planning leaps from one edge to the other, or where messages are rare, reads the index's log. */
TEST_EACH(slow_messages_are_cut_far_from_the_edges, G_N_ELEMENTS(slow_messages) + 2)
{
    bool is_rare = (size_t)i >= G_N_ELEMENTS(slow_messages);
    const char *source =
        long_trace(slow_messages[i % G_N_ELEMENTS(slow_messages)], is_rare ? 1000 : 20);
    g_autoptr(Trace) whole = trace_read(source);

    assert_whole(assert_keeps_operations(source, whole, LONG_STEPS / 20, LONG_STEPS / 20 * 19));
}

/* Locks are taken, some again while they are held, and released in any order. */
TEST_EACH(locks_that_are_held_open_the_window_in_their_order, 5)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(i);
    g_autoptr(GString) source = g_string_new("0: 1 +main"),
                       expected = g_string_new("0: 1001 +main");
    struct {
        int lock, order;
    } held[500];
    int count = 0;

    for (int time = 2; time < 500; time++) {
        int lock = g_rand_int_range(dice, 0, 40), innermost = count - 1;
        while (innermost >= 0 && held[innermost].lock != lock)
            innermost--;
        if (innermost < 0 || g_rand_int_range(dice, 0, 5) < 2) {
            held[count].lock = lock;
            held[count++].order = time;
            g_string_append_printf(source, "; %d acquire_lock %d order=%d", time, lock, time);
        } else {
            g_string_append_printf(source, "; %d release_lock %d order=%d", time, lock,
                                   held[innermost].order);
            memmove(&held[innermost], &held[innermost + 1], (--count - innermost) * sizeof *held);
        }
    }
    for (int k = 0; k < count; k++)
        g_string_append_printf(expected, "; 1001 acquire_lock %d order=%d", held[k].lock,
                               held[k].order);
    for (int k = count; k--;)
        g_string_append_printf(expected, "; 1501 release_lock %d order=%d", held[k].lock,
                               held[k].order);
    assert_view(format("%s; 2000 -main", source->str), "time=1000ns..1500ns",
                format("%s; 1501 -main", expected->str));
}

TEST(a_window_can_be_given_by_its_length)
{
    static const char *const same[][2] = {{"20ns..+30ns", "20ns..50ns"},
                                          {"..+30ns", "..30ns"},
                                          {"20%..+30ns", "20ns..50ns"},
                                          {"20ns..+30%", "20ns..50ns"},
                                          {"90ns..+1h", "90ns.."}};
    const char *source = make_trace("0: 10 +main; 35 +f; 70 -; 110 -");
    for (size_t each = 0; each < G_N_ELEMENTS(same); each++) {
        const char *expected = export_view(source, format("time=%s", same[each][1]));
        const char *view =
            assert_view(source, format("time=%s", same[each][0]), events_of(expected));
        assert_definitions(view, "clock", definitions_of(expected, "clock"));
    }
    assert_fails(froomfs("export", source, "time=1s..+0", "out"), 2, "must have a length");
    assert_fails(froomfs("export", source, "time=1s..+", "out"), 2, "is not a time");
    assert_fails(froomfs("export", source, "time=1s..+-1s", "out"), 2, "is negative");
}
