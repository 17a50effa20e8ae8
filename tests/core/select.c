/* ranks, threads and locations. */
#include "../support/support.h"

/* A location's line in the view, then those of the source that it names. */
static const char *origins(const char *anchor)
{
    g_autoptr(Trace) trace = trace_read(anchor);
    const char *text = "";

    for (unsigned l = 0; l < trace->locations->len; l++) {
        uint64_t id = ((Location *)trace->locations->pdata[l])->id;

        text = format("%s%s%u.%u=%s", text, l ? " " : "", (unsigned)id, (unsigned)(id >> 32),
                      trace_name(trace, TYPE_LOCATION, id));
    }
    return text;
}

static const struct {
    const char *chain, *events;
} lists[] = {
    {"ranks=0", "0: 1 +a; 2 -a"},
    {"ranks=2", "0: 1 +c; 2 -c"},
    {"ranks=1-2", "0: 1 +b; 2 -b; 1: 1 +c; 2 -c"},
    {"ranks=3,0", "0: 1 +a; 2 -a; 1: 1 +d; 2 -d"},
    {"ranks=2-", "0: 1 +c; 2 -c; 1: 1 +d; 2 -d"},
    {"ranks=3-99", "0: 1 +d; 2 -d"},
    {"ranks=not:0-1,3", "0: 1 +c; 2 -c"},
    {"ranks=1-/ranks=1", "0: 1 +c; 2 -c"},
};

TEST_EACH(ranks_are_renumbered_from_0, G_N_ELEMENTS(lists))
{
    test_note("%s", lists[i].chain);
    assert_view("0: +a; -; 1: +b; -; 2: +c; -; 3: +d; -", lists[i].chain, lists[i].events);
}

TEST(names_stay_and_groups_follow)
{
    const char *view = export_view(make_trace("comm c 3,0,1; 0:; 1:; 2:; 3:"), "ranks=1,3");

    assert_definitions(view, "location",
                       "location 0 name=thread1.0 process=rank1\n"
                       "location 1 name=thread3.0 process=rank3");
    assert_definitions(view, "process", "process rank1; process rank3");
    assert_definitions(view, "group",
                       "group locations type=comm_locations members=0,1\n"
                       "group world members=0,1; group 1,0");
}

TEST(a_rank_is_a_place_in_the_group_of_mpi_locations)
{
    const char *source = make_trace("group locations type=comm_locations members=2,0\n"
                                    "0: +a; -; 1: +other; -; 2: +c; -");

    assert_view(source, "ranks=0", "0: 1 +c; 2 -c");
    assert_view(source, "ranks=1", "0: 1 +a; 2 -a");
    assert_view(source, "ranks=2", "0: 1 +other; 2 -other");
    assert_view("without mpi; 0: +a; -; 1: +b; -", "ranks=1", "0: 1 +b; 2 -b");
}

static const struct {
    const char *trace, *events;
} without_rank_1[] = {
    {"0: 1 send 1; 2 send 3; 1: 3 recv 0; 4 send 2; 2: 5 recv 1; 3: 6 recv 0",
     "0: 2 send 2; 1:; 2: 6 recv 0"},
    {"0: 1 isend 1 request=1; 2 isend 2 request=2; 3 isend_complete 1; 4 isend_complete 2\n"
     "1: 5 recv 0; 6 send 2; 2: 1 irecv_request 1; 2 irecv_request 2; 7 irecv 0 request=2\n"
     "8 irecv 1 request=1; 3:",
     "0: 2 isend 1 request=2; 4 isend_complete 2; 1: 2 irecv_request 2; 7 irecv 0 request=2; 2:"},
    {"comm c 3,1,0; 0: 1 send 0 comm=c; 2 send 1 comm=c; 1: 3 recv 2 comm=c; 2:; 3: 4 recv 2 "
     "comm=c",
     "0: 1 send 0 comm=c; 1:; 2: 4 recv 1 comm=c"},
    {"comm c self; 0:; 1:; 2: 1 send 0 comm=c; 2 recv 0 comm=c; 3:",
     "0:; 1: 1 send 0 comm=c; 2 recv 0 comm=c; 2:"},
    {"intercomm c 1,0 3,2; 0: 1 send 1 comm=c; 1: 2 send 0 comm=c; 2: 3 recv 1 comm=c\n"
     "3: 4 recv 0 comm=c",
     "0: 1 send 1 comm=c; 1: 3 recv 0 comm=c; 2:"},
    {"group g flags=1 members=1,2,3; comm c g; 0:; 1:; 2: 1 send 3 comm=c; 3: 2 recv 2 comm=c",
     "0:; 1: 1 send 2 comm=c; 2: 2 recv 1 comm=c"},
    {"comm c 1,2; 0:; 3:; 1: 1 collective_begin; 2 collective_end bcast comm=c root=0\n"
     "3 collective_begin; 4 collective_end bcast comm=c root=1\n"
     "2: 1 collective_begin; 2 collective_end bcast comm=c root=0\n"
     "3 collective_begin; 4 collective_end bcast comm=c root=1",
     "0:; 1: 1 collective_begin; 2 collective_end bcast comm=c\n"
     "3 collective_begin; 4 collective_end bcast comm=c root=0; 2:"},
    {"0: 1 rma_put w 3; 2 rma_complete_blocking w; 1:; 2:; 3:",
     "0: 1 rma_put w 2; 2 rma_complete_blocking w; 1:; 2:"},
    {"0: 1 isend 1 request=1; 0.1: 2 isend_complete 1; 1: 3 recv 0; 2:; 3:", "0:; 0.1:; 1:; 2:"},
};

TEST_EACH(peers_and_roots_follow, G_N_ELEMENTS(without_rank_1))
{
    test_note("%s", without_rank_1[i].trace);
    assert_whole(assert_view(without_rank_1[i].trace, "ranks=not:1", without_rank_1[i].events));
}

TEST(topologies_follow)
{
    const char *source =
        make_trace("0:; 1:; 2:; dimension x 3; topology line x\n"
                   "coordinate line 0 0; coordinate line 1 1; coordinate line 2 2");

    assert_definitions(export_view(source, "ranks=0,2"), "coordinate",
                       "coordinate line 0 0; coordinate line 1 2");
}

TEST(markers_follow)
{
    const char *source = make_trace("0: +a; 9 -; 1: +b; -; marker 1 m text=all\n"
                                    "marker 2 m scope=location of=0 text=first\n"
                                    "marker 3 m scope=location of=1 text=second");

    assert_definitions(export_view(source, "ranks=1"), "marker",
                       "marker 1 m text=all; marker 3 m scope=location text=second");
}

/* Two nodes with a rank and a meter each; rank 1 has a second thread and a GPU. */
static const char machine[] =
    "process rank1 node=node1; process gpu type=accelerator node=node1 creator=rank1\n"
    "process meter0 type=unknown; process meter1 type=unknown node=node1\n"
    "location 0 name=main0; location 1 name=main1; location 1.1 name=worker\n"
    "location 2 name=stream type=gpu process=gpu\n"
    "location 3 name=meter0 type=metric process=meter0\n"
    "location 4 name=meter1 type=metric process=meter1\n"
    "metric watts+volts occurrence=asynchronous\n"
    "instance watts+volts@3 node node0; instance watts+volts@4 node node1\n"
    "0: +a; -; 1: +b; -; 1.1: +w; -; 2: +kernel; -\n"
    "3: 1 metric watts+volts@3 10,1; 4: 1 metric watts+volts@4 20,2";

static const struct {
    const char *chain;
    const char *present, *absent; /* among the events */
} parts[] = {
    {"ranks=0", "+a 10,1", "+b +w +kernel 20,2"},
    {"ranks=1", "+b +w +kernel 20,2", "+a 10,1"},
    {"threads=0", "+a +b", "+w"},
    {"threads=1", "+w", "+a +b"},
    {"locations=worker", "+w", "+a +b +kernel 10,1 20,2"},
    {"locations=main*", "+a +b", "+w +kernel 10,1 20,2"},
    {"locations=type:cpu", "+a +b +w", "+kernel 10,1 20,2"},
    {"locations=type:gpu", "+kernel", "+a +b +w 10,1 20,2"},
    {"locations=type:metric", "10,1 20,2", "+a +b +w +kernel"},
    {"locations=node:node1", "+b +w +kernel 20,2", "+a 10,1"},
    {"locations=not:type:gpu,main0", "+b +w 20,2", "+a +kernel"},
};

TEST_EACH(accelerators_and_meters_follow, G_N_ELEMENTS(parts))
{
    const char *view = export_view(make_trace(machine), parts[i].chain);
    const char *events = events_of(view);

    test_note("%s", parts[i].chain);
    assert_well_formed(view);
    for (char **word = test_keep(g_strsplit(parts[i].present, " ", 0)); *word; word++)
        assert_contains(events, *word);
    for (char **word = test_keep(g_strsplit(parts[i].absent, " ", 0)); *word; word++)
        assert_lacks(events, *word);
}

TEST(an_instance_keeps_its_scope)
{
    assert_matches(definitions_of(export_view(make_trace(machine), "ranks=1"), "instance"),
                   "\\Ainstance watts\\+volts@[0-9.]+ node node1\n\\z");
}

TEST(locations_are_numbered_as_score_p_does)
{
    const char *source = make_trace("without mpi; location 7 process=p; location 8 process=p\n"
                                    "location 9 process=p; location 20 process=q");

    assert_text(origins(export_view(source, "ranks=0-")),
                "0.0=thread7.0 0.1=thread8.0 0.2=thread9.0 1.0=thread20.0");
    assert_text(origins(export_view(source, "source")),
                "7.0=thread7.0 8.0=thread8.0 9.0=thread9.0 20.0=thread20.0");
}

TEST(a_process_keeps_its_first_thread)
{
    const char *source = make_trace("0: +a; -; 0.1: +b; -; 0.2: +c; -; 1: +d; -; 1.1: +e; -");

    assert_view(source, "threads=0", "0: 1 +a; 2 -a; 1: 1 +d; 2 -d");
    assert_view(source, "threads=1", "0:; 0.1: 1 +b; 2 -b; 1:; 1.1: 1 +e; 2 -e");
    assert_view(source, "threads=2", "0:; 0.1: 1 +c; 2 -c");
    assert_view(source, "locations=thread1.1", "0:; 0.1: 1 +e; 2 -e");
}

TEST(what_loses_a_record_goes_whole)
{
    assert_view("0: 1 send 1 bytes=1; 3 send 1 bytes=3; 0.1: 2 send 1 bytes=2\n"
                "1: 4 recv 0 bytes=1; 5 recv 0 bytes=2; 1.1: 6 recv 0 bytes=3",
                "threads=0", "0: 1 send 1 bytes=1; 1: 4 recv 0 bytes=1");
    assert_view("0: 1 collective_begin; 2 collective_end barrier\n"
                "3 collective_begin; 4 collective_end scan\n"
                "1.1: 1 collective_begin; 2 collective_end barrier\n"
                "1: 3 collective_begin; 4 collective_end scan",
                "threads=0",
                "0: 3 collective_begin; 4 collective_end scan\n"
                "1: 3 collective_begin; 4 collective_end scan");
    assert_whole(export_view(
        make_trace("0: 1 isend 1 request=1; 0.1: 2 isend_complete 1; 1: 3 recv 0"), "threads=0"));
}

TEST(selecting_nothing_is_an_error)
{
    const char *source = make_trace("0: +a; -");

    for (const char *const *step = WORDS("ranks=1", "threads=1", "locations=nobody"); *step; step++)
        assert_fails(froomfs("export", source, *step, "view"), 1, *step);
    ck_assert(!file_exists("view"));
}

/* The sum of the lengths of the messages from one process to another, both given by name. */
static uint64_t traffic(const Trace *trace, const char *from, const char *to)
{
    uint64_t sum = 0;

    for (unsigned l = 0; l < trace->locations->len; l++) {
        const Location *location = trace->locations->pdata[l];

        if (strcmp(trace_name(trace, TYPE_PROCESS, location_process(location)), from) != 0)
            continue;
        for (unsigned e = 0; e < location->events->len; e++) {
            const Record *event = location->events->pdata[e];

            if (event->kind != KIND_MpiSend && event->kind != KIND_MpiIsend)
                continue;
            uint64_t peer =
                trace_peer(trace, location, record_get(event, "comm"), record_get(event, "peer"));
            if (strcmp(trace_name(trace, TYPE_PROCESS, peer), to) == 0)
                sum += record_get(event, "bytes");
        }
    }
    return sum;
}

TEST_EACH(kept_ranks_exchange_the_same_messages, 10)
{
    Shape shape = random_shape(i);
    const char *const *kept = WORDS("rank0", "rank2", "rank4");

    shape.ranks = 6;
    shape.actions *= 4;
    const char *source = random_trace(shape);
    const char *anchor = export_view(source, "ranks=0,2,4");
    g_autoptr(Trace) whole = trace_read(source);
    g_autoptr(Trace) view = trace_read(anchor);

    for (unsigned pair = 0; pair < 9; pair++)
        ck_assert_uint_eq(traffic(view, kept[pair / 3], kept[pair % 3]),
                          traffic(whole, kept[pair / 3], kept[pair % 3]));
    assert_well_formed(anchor);
    assert_whole(anchor);
}
