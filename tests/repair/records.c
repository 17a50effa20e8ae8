/* Calls, scopes, messages and collectives become whole. */
#include "../support/support.h"

#define BARRIER(time) #time " collective_begin; " #time " collective_end barrier"
#define SWITCH(time, task) #time " task_switch t 0 " #task

static const char *const cases[][2] = {
    /* Calls */
    {"0: 10 -a; 20 +b; 30 -b", "0: 20 +b; 30 -b"},
    {"0: 10 +a; 20 +b; 30 -b", "0: 10 +a; 20 +b; 30 -b; 30 -a"},
    {"0: 10 +a; 20 +b; 30 -a; 40 -b", "0: 10 +a; 20 +b; 30 -b; 30 -a"},
    {"0: 10 +a; 20 +a @x=1; 30 +b; 40 -a", "0: 10 +a; 20 +a @x=1; 30 +b; 40 -b; 40 -a; 40 -a"},
    {"0: 10 context_enter a; 20 context_enter a/b; 30 context_leave a; 40 context_leave a",
     "0: 10 context_enter a; 20 context_enter a/b; 30 context_leave a/b; 30 context_leave a"},
    {"0: 1 metric m 1; 1 +a; 2 metric m 2; 2 +b; 3 metric m 3; 3 +c; 4 metric m 4; 4 -b",
     "0: 1 metric m 1; 1 +a; 2 metric m 2; 2 +b; 3 metric m 3; 3 +c; 4 metric m 4; 4 -c\n"
     "4 metric m 4; 4 -b; 4 metric m 4; 4 -a"},
    /* Tasks: one that moves, one that moves and returns, one that never goes on */
    {"0: 9 +p; " SWITCH(10, 1) "; 11 +a; 12 +b @x=1; " SWITCH(13, 0) "; 14 -p\n"
                                                                     "0.1: " SWITCH(
                                                                         20, 1) "; 21 -b; 22 -a",
     "0: 9 +p; " SWITCH(10, 1) "; 11 +a; 12 +b @x=1; 13 -b; 13 -a; " SWITCH(
         13, 0) "; 14 -p\n"
                "0.1: " SWITCH(20, 1) "; 20 +a; 20 +b @x=1; 21 -b; 22 -a"},
    {"0: " SWITCH(10, 1) "; 11 +a; " SWITCH(12, 0) "; " SWITCH(
         30, 1) "; 31 -b; 32 -a\n"
                "0.1: " SWITCH(20, 1) "; 21 +b; " SWITCH(22, 0),
     "0: " SWITCH(10, 1) "; 11 +a; 12 -a; " SWITCH(12, 0) "; " SWITCH(
         30, 1) "; 30 +a; 30 +b\n"
                "31 -b; 32 -a; 0.1: " SWITCH(20, 1) "; 20 +a; 21 +b; 22 -b; 22 -a; " SWITCH(22, 0)},
    {"0: 9 +p; " SWITCH(10, 1) "; 11 +a; " SWITCH(12, 2) "; 13 +b",
     "0: 9 +p; " SWITCH(10, 1) "; 11 +a; 12 -a; " SWITCH(12, 2) "; 13 +b; 13 -b\n" SWITCH(
         13, 0) "\n"
                "13 -p"},
    /* Scopes */
    {"0: 1 +a; 2 fork 2; 3 team_begin t; 4 +b; 5 acquire_lock 7",
     "0: 1 +a; 2 fork 2; 3 team_begin t; 4 +b; 5 acquire_lock 7; 5 release_lock 7; 5 -b\n"
     "5 team_end t; 5 join; 5 -a"},
    {"0: 1 team_end t; 2 join; 3 fork 2; 4 join", "0: 3 fork 2; 4 join"},
    /* Messages */
    {"0: 1 send 1; 2 send 1; 3 send 1 tag=1; 1: 4 recv 0; 5 recv 0 tag=2",
     "0: 1 send 1; 1: 4 recv 0"},
    {"0: 1 send 1; 2 send 7; 1: 3 recv 0; 4 recv 0 comm=none", "0: 1 send 1; 1: 3 recv 0"},
    {"0: 1 isend 1 request=5; 2 request_test 5; 3 isend_complete 5; 4 recv 1; 1: 1 send 0",
     "0: 4 recv 1; 1: 1 send 0"},
    {"0: 1 irecv_request 1; 2 request_test 1; 3 isend_complete 2; 4 request_cancelled 3", "0:"},
    {"0: 1 isend 1 request=5; 2 isend 1 request=5; 3 isend_complete 5; 1: 4 recv 0\n"
     "5 irecv 0 request=6",
     "0: 1 isend 1 request=5; 1 isend_complete 5; 2 isend 1 request=5; 3 isend_complete 5\n"
     "1: 4 recv 0; 5 irecv_request 6; 5 irecv 0 request=6"},
    {"0: 1 send 1; 2 isend 1 request=1; 1: 1 irecv_request 1",
     "0: 1 send 1; 2 isend 1 request=1; 2 isend_complete 1; 1:"},
    {"0: 1 io_begin f read; 2 io_complete f; 3 io_begin f read",
     "0: 1 io_begin f read; 2 io_complete f"},
    /* Collectives */
    {"0: " BARRIER(1) "; " BARRIER(2) "; 1: " BARRIER(1) "; 2 collective_begin",
     "0: " BARRIER(1) "; 1: " BARRIER(1)},
    {"0: " BARRIER(1) "; 1: " BARRIER(1) "; 2:", "0:; 1:; 2:"},
    {"0: " BARRIER(1) "; 1: 2 collective_end barrier", "0: " BARRIER(1) "; 1: " BARRIER(2)},
    {"comm pair 0,1; 0: " BARRIER(1) " comm=pair; 1: " BARRIER(
         1) " comm=pair\n"
            "2: " BARRIER(1) " comm=pair; " BARRIER(2) " comm=t",
     "0: " BARRIER(1) " comm=pair; 1: " BARRIER(1) " comm=pair; 2: " BARRIER(2) " comm=t"},
    {"0: 1 icollective_request 1; 2 icollective_complete barrier request=1\n"
     "1: 1 icollective_request 1",
     "0:; 1:"},
};

TEST_EACH(a_broken_trace_becomes_whole, G_N_ELEMENTS(cases))
{
    const char *view = assert_view(format("comm t self; %s", cases[i][0]), "repair", cases[i][1]);
    g_autoptr(Trace) trace = trace_read(view);

    if (trace_count(trace, KIND_MpiRecv) || !trace_count(trace, KIND_MpiSend))
        assert_whole(view);
    assert_events(export_view(view, "repair"), cases[i][1]);
}

static const char *const lawful[] = {
    "0: " SWITCH(10, 1) "; 11 +a; " SWITCH(12, 2) "; 13 +b; " SWITCH(14, 1) "; 15 -a\n" SWITCH(
        16, 2) "\n"
               "17 -b",
    "0: 1 +a; 2 omp_task_switch 7; 3 -a",
    "0: 1 isend 1; 0.1: 2 isend_complete 0; 1: 1 irecv_request 0; 1.1: 3 irecv 0",
    "0: 1 irecv_request 1; 2 request_cancelled 1",
    "0: 1 acquire_lock 7; 0.1: 2 release_lock 7",
    "0: 1 comm_create t; 2 io_create f; 3 io_destroy g; 4 rma_put w 0",
};

TEST_EACH(what_only_looks_broken_stays, G_N_ELEMENTS(lawful))
{
    const char *source = make_trace(format("comm t self; %s", lawful[i]));

    assert_view(source, "repair", lawful[i]);
    assert_contains(cat_view(source, "source/report/check.txt"), "Nothing is broken");
}

TEST(locations_are_numbered_as_score_p_does)
{
    assert_view("location 7 process=p; location 9 process=p; location 8 process=q\n"
                "group all type=comm_locations members=8,7; without mpi\n"
                "7: 1 +a; 2 -a; 8: 1 +b; 2 -b; 9: 1 +c; 2 -c",
                "repaired", "0: 1 +b; 2 -b; 1: 1 +a; 2 -a; 1.1: 1 +c; 2 -c");
}

TEST_EACH(a_whole_trace_is_unchanged, 12)
{
    const char *source = random_trace(random_shape((unsigned)i));
    g_autoptr(Trace) before = trace_read(source), after = trace_read(export_view(source, "repair"));

    assert_same_events(after, before);
    assert_keeps_definitions(after, before);
    assert_contains(cat_view(source, "source/report/check.txt"), "Nothing is broken");
}

/* A plain reference for calls: a stray Leave goes, and any other leaves what is open inside it. */
static void balance(Location *location)
{
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    GPtrArray *events = location->events;
    uint64_t time = 0;

    for (unsigned e = 0; e < events->len || stack->len;) {
        Record *event = e < events->len ? events->pdata[e] : NULL;
        unsigned depth = stack->len;

        time = event ? event->time : time;
        if (event && event->kind != KIND_Leave) {
            if (event->kind == KIND_Enter)
                g_ptr_array_add(stack, event);
            e++;
            continue;
        }
        while (event && depth && ((Record *)stack->pdata[depth - 1])->field[0] != event->field[0])
            depth--;
        if (!depth) {
            g_ptr_array_remove_index(events, e);
            continue;
        }
        const Record *enter = g_ptr_array_remove_index(stack, stack->len - 1);
        if (!event || depth <= stack->len) {
            Record *leave = record_new(KIND_Leave, enter->field, 1, 0);
            leave->time = time;
            g_ptr_array_insert(events, (int)e, leave);
        }
        e++;
    }
}

static void lose_records(Trace *trace, unsigned seed, bool calls_only)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);

    for (unsigned l = 0; l < trace->locations->len; l++) {
        GPtrArray *events = ((Location *)trace->locations->pdata[l])->events;

        for (unsigned e = events->len; e--;) {
            Kind kind = ((Record *)events->pdata[e])->kind;
            if ((!calls_only || kind == KIND_Enter || kind == KIND_Leave) &&
                g_rand_int_range(random, 0, 20) == 0)
                g_ptr_array_remove_index(events, e);
        }
    }
}

TEST_EACH(lost_calls_are_mended_as_by_a_plain_reference, 8)
{
    g_autoptr(Trace) trace =
        trace_read(random_trace((Shape){(unsigned)i, 2, 1, i ? 600 : 20000, .attributes = i % 2}));

    lose_records(trace, (unsigned)i, true);
    g_autoptr(Trace) view = trace_read(export_view(trace_write(trace, "run"), "repair"));
    for (unsigned l = 0; l < trace->locations->len; l++)
        balance(trace->locations->pdata[l]);
    assert_same_events(view, trace);
}

TEST_EACH(whatever_is_lost_the_rest_becomes_whole, 16)
{
    Shape shape = random_shape((unsigned)i);

    shape.offsets = false;
    g_autoptr(Trace) trace = trace_read(random_trace(shape));
    lose_records(trace, (unsigned)i, false);
    const char *view = export_view(trace_write(trace, "run"), "repair");
    assert_well_formed(view);
    assert_whole(view);
}

static size_t count_calls(const Trace *trace, const char *name)
{
    size_t calls = 0;

    for (unsigned l = 0; l < trace->locations->len; l++) {
        const GPtrArray *events = ((Location *)trace->locations->pdata[l])->events;

        for (unsigned e = 0; e < events->len; e++) {
            const Record *event = events->pdata[e];
            calls += event->kind == KIND_Enter &&
                     !g_strcmp0(trace_name(trace, TYPE_REGION, event->field[0]), name);
        }
    }
    return calls;
}

TEST_EACH(a_real_archive_becomes_whole, corpus_count())
{
    const char *source = corpus_anchor(i);
    g_autoptr(Trace) after = trace_read(export_view(source, "repair"));
    Defects left = trace_defects(after);
    size_t receives = trace_count(after, KIND_MpiRecv) + trace_count(after, KIND_MpiIrecv);

    ck_assert_uint_eq(left.count[UNBALANCED_CALLS], 0);
    ck_assert_uint_le(left.count[UNPAIRED_REQUESTS], count_calls(after, "MPI_Request_free"));
    ck_assert_uint_eq(left.count[PARTIAL_COLLECTIVES], 0);
    if (receives)
        ck_assert_uint_le(left.count[UNMATCHED_MESSAGES],
                          count_calls(after, "MPI_Mrecv") + count_calls(after, "MPI_Imrecv"));
    else
        ck_assert_uint_eq(left.count[UNMATCHED_MESSAGES],
                          trace_count(after, KIND_MpiSend) + trace_count(after, KIND_MpiIsend));
}
