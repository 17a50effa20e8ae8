/* What threads share, what RMA joins, and what is pending for long, through time and subsets. */
#include "../support/support.h"

#define PINNED "0: 100 +main; 170 -main\n"
#define WINDOW "time=20ns..50ns"
#define MAIN "0: 120 +main; 150 -main\n"

static const struct {
    const char *trace, *chain, *events;
} cases[] = {
    /* A scope that another thread closes: before the window, within it, and after it. */
    {PINNED "1: 105 io_create h; 160 +a; 161 -a; 1.1: 110 io_destroy h", WINDOW, MAIN "1:; 1.1:"},
    {PINNED "1: 105 io_create h; 1.1: 130 io_destroy h", WINDOW,
     MAIN "1: 120 io_create h; 1.1: 130 io_destroy h"},
    {PINNED "1: 130 comm_create world; 160 +a; 161 -a; 1.1: 160 comm_destroy world", WINDOW,
     MAIN "1: 130 comm_create world; 1.1: 150 comm_destroy world"},
    {PINNED "1: 110 acquire_lock 3; 160 +a; 161 -a; 1.1: 130 release_lock 3", WINDOW,
     MAIN "1: 120 acquire_lock 3; 1.1: 130 release_lock 3"},
    {"0: 1 io_create h; 2 io_create g; 3 io_destroy g; 0.1: 4 io_destroy h", "threads=0",
     "0: 2 io_create g; 3 io_destroy g"},
    /* Two threads write to one handle at the same time, with the one id of blocking I/O. */
    {"0: 1 io_begin h write; 3 io_complete h; 0.1: 2 io_begin h write; 4 io_complete h",
     "threads=0", "0: 1 io_begin h write; 3 io_complete h"},
    {PINNED "1: 110 io_begin h write; 130 io_complete h\n"
            "1.1: 125 io_begin h write; 140 io_complete h",
     WINDOW, MAIN "1:; 1.1: 125 io_begin h write; 140 io_complete h"},
    /* One thread cancels the send of another. */
    {PINNED "1: 101 isend 2 request=1; 110 send 2 bytes=1; 1.1: 102 request_cancelled 1\n"
            "2: 130 recv 1 bytes=1",
     WINDOW, MAIN "1:; 1.1:; 2:"},
    /* A remote completion goes with its transfer. */
    {PINNED "1: 110 rma_put w 0; 115 rma_complete_nonblocking w; 125 rma_complete_remote w\n"
            "130 rma_get w 0; 131 rma_complete_nonblocking w; 132 rma_complete_remote w",
     WINDOW, MAIN "1: 130 rma_get w 0; 131 rma_complete_nonblocking w; 132 rma_complete_remote w"},
    {"0: 1 rma_put w 1; 2 rma_complete_nonblocking w; 3 rma_complete_remote w\n"
     "4 rma_put w 2; 5 rma_complete_nonblocking w; 6 rma_complete_remote w; 1:; 2:",
     "ranks=0,2", "0: 4 rma_put w 1; 5 rma_complete_nonblocking w; 6 rma_complete_remote w; 1:"},
    /* One completion for several transfers stays as long as any of them does. */
    {"0: 1 rma_put w 1; 2 rma_put w 1; 3 rma_complete_blocking w\n"
     "4 rma_put w 1; 5 rma_put w 2; 6 rma_complete_blocking w; 1:; 2:",
     "ranks=0,2", "0: 5 rma_put w 1; 6 rma_complete_blocking w; 1:"},
    /* An id is used again within one tick. */
    {PINNED "1: 110 rma_put w 0; 125 rma_test w; 130 rma_complete_blocking w; 130 rma_get w 0\n"
            "140 rma_complete_blocking w",
     WINDOW, MAIN "1: 130 rma_get w 0; 140 rma_complete_blocking w"},
};

TEST_EACH(pairs_stay_whole, G_N_ELEMENTS(cases))
{
    test_note("%s", cases[i].trace);
    assert_whole(assert_view(cases[i].trace, cases[i].chain, cases[i].events));
}

/* Rank 0 begins a barrier before the window, and ends it long after it has lost its place. */
TEST(a_collective_that_is_pending_for_long_goes_everywhere)
{
    g_autoptr(GString) trace =
        g_string_new("1: 30 icollective_request 1; 40 collective_begin; 41 collective_end scan\n"
                     "90000 icollective_complete barrier request=1; 99000 +a; 99001 -a\n"
                     "0: 10 icollective_request 1; 40 collective_begin; 41 collective_end scan\n");

    for (unsigned time = 100; time < 70000; time += 2)
        g_string_append_printf(trace, "%u send 0; %u recv 0\n", time, time + 1);
    g_string_append(trace, "90000 icollective_complete barrier request=1");
    const char *view = export_view(make_trace(trace->str), "time=10ns..95000ns");

    assert_text(location_events(view, "1"), "40 collective_begin; 41 collective_end scan");
    assert_whole(view);
}

/* Each rank has three threads, and any of them may end what another has begun. */
typedef struct {
    GRand *random;
    GString *threads[2][3];
    GPtrArray *owed; /* records that end something, each after the digit of its rank */
    unsigned time;
} Hybrid;

static int pick(Hybrid *hybrid, unsigned count)
{
    return g_rand_int_range(hybrid->random, 0, (int)count);
}

static void emit(Hybrid *hybrid, int rank, const char *record)
{
    g_string_append_printf(hybrid->threads[rank][pick(hybrid, 3)], "%u %s\n", ++hybrid->time,
                           record);
}

static void begin(Hybrid *hybrid, int rank, const char *record, const char *end)
{
    emit(hybrid, rank, record);
    g_ptr_array_add(hybrid->owed, (char *)format("%d%s", rank, end));
}

static void begin_something(Hybrid *hybrid)
{
    int rank = pick(hybrid, 2), choice = pick(hybrid, 6);
    unsigned id = hybrid->time;

    if (choice == 0) {
        begin(hybrid, rank, format("isend %d request=%u", !rank, id),
              format("isend_complete %u", id));
        begin(hybrid, !rank, format("irecv_request %u", id),
              format("irecv %d request=%u", rank, id));
    }
    if (choice == 1)
        begin(hybrid, rank, format("irecv_request %u", id), format("request_cancelled %u", id));
    for (int member = 0; choice == 2 && member < 2; member++)
        begin(hybrid, member, format("icollective_request %u", id),
              format("icollective_complete barrier request=%u", id));
    if (choice == 3)
        begin(hybrid, rank, format("io_create h%u", id), format("io_destroy h%u", id));
    if (choice == 4)
        begin(hybrid, rank, format("acquire_lock %u", id), format("release_lock %u", id));
    if (choice == 5)
        begin(hybrid, rank, format("io_begin h write matching=%u", id),
              format("io_complete h matching=%u", id));
}

static const char *hybrid_trace(unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GPtrArray) owed = g_ptr_array_new();
    Hybrid hybrid = {random, .owed = owed};
    const char *text = "";

    for (int t = 0; t < 6; t++)
        hybrid.threads[t / 3][t % 3] = g_string_new(NULL);
    while (hybrid.time < 300 || owed->len) {
        if (hybrid.time < 300 && pick(&hybrid, 16) >= (int)owed->len) {
            begin_something(&hybrid);
            continue;
        }
        const char *end = g_ptr_array_remove_index(owed, (unsigned)pick(&hybrid, owed->len));
        emit(&hybrid, *end - '0', end + 1);
    }
    for (int t = 0; t < 6; t++)
        text = format("%s%d.%d:\n%s", text, t / 3, t % 3,
                      (char *)test_keep(g_string_free(hybrid.threads[t / 3][t % 3], FALSE)));
    return make_trace(text);
}

TEST_EACH(what_threads_share_stays_whole, 40)
{
    const char *source = hybrid_trace(i);
    const char *view =
        export_view(source, random_chain(i,
                                         WORDS("time={0-45}%..{50-100}%", "threads=not:{1-2}",
                                               "locations=not:thread{0-1}.0"),
                                         3));

    assert_whole(source);
    assert_well_formed(view);
    assert_whole(view);
}

/* Each stray Leave would search the whole stack. */
TEST(stray_leaves_on_a_deep_stack_pass_through)
{
    g_autoptr(GString) trace = g_string_new("0: 1 +main\n");

    for (unsigned calls = 0; calls < 5000; calls++)
        g_string_append(trace, "+a; -b\n");
    g_string_append(trace, "20000 +c; 20001 +d; 20002 -c; 20010 +e; 20020 -e");
    const char *events = events_of(export_view(make_trace(trace->str), "time=20005ns.."));

    assert_contains(events, "20006 +a; 20010 +e; 20020 -e");
    assert_lacks(events, "+c");
}
