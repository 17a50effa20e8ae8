/* merge. */
#include "../core/everything.h"
#include "../support/support.h"

#include <stdio.h>

/* The archives are the source, then the inputs b and c. */
static const char *merged(const char *a, const char *b, const char *c, const char *chain)
{
    const char *first = make_trace(a), *second = format("b=%s", make_trace(b));
    const char *view = c ? export_view(first, second, format("c=%s", make_trace(c)), chain)
                         : export_view(first, second, chain);
    assert_well_formed(view);
    return view;
}

#define DATED(nanoseconds) "clock date=1700000000000000" #nanoseconds ";"

static const struct {
    const char *a, *b, *chain, *events, *clock;
} alignments[] = {
    {"0: 10 +a; 50 -a", "0: 40 +b; 60 -b", "merge", "0: 10 +a; 50 -a; 1: 40 +b; 60 -b",
     "clock start=10 length=50"},
    {"0: 10 +a; 50 -a", "0: 400 +b; 420 -b", "merge", "0: 10 +a; 50 -a; 1: 10 +b; 30 -b",
     "clock start=10 length=40"},
    {"0: 10 +a; 50 -a", "0: 400 +b; 420 -b", "merge=align:clock",
     "0: 10 +a; 50 -a; 1: 400 +b; 420 -b", "clock start=10 length=410"},
    {"0: 10 +a; 50 -a", "0: 40 +b; 60 -b", "merge=b,align:start,shift:5ns",
     "0: 10 +a; 50 -a; 1: 15 +b; 35 -b", "clock start=10 length=40"},
    {"0: 10 +a; 50 -a", "0: 40 +b; 60 -b", "merge=align:start,shift:100%",
     "0: 10 +a; 50 -a; 1: 50 +b; 70 -b", "clock start=10 length=60"},
    {"0: 10 +a; 50 -a", "0: 40 +b; 60 -b", "merge=align:start,shift:-30ns",
     "0: 30 +a; 70 -a; 1: 0 +b; 20 -b", "clock start=0 length=70"},
    {DATED(100) "0: 10 +a; 50 -a", DATED(095) "0: 7000 +b; 7020 -b", "merge",
     "0: 10 +a; 50 -a; 1: 5 +b; 25 -b", "clock start=5 length=45 date=1700000000000000095"},
    {DATED(100) "0: 10 +a; 50 -a", DATED(900) "0: 20 +b; 30 -b", "merge",
     "0: 10 +a; 50 -a; 1: 10 +b; 20 -b", "clock start=10 length=40 date=1700000000000000100"},
    {"0: 10 +a; 50 -a", DATED(100) "0: 40 +b; 60 -b", "merge", "0: 10 +a; 50 -a; 1: 40 +b; 60 -b",
     "clock start=10 length=50 date=1700000000000000070"},
    {"0: 110 +a; 120 +i; 130 -i; 150 -a", "0: 500 +i; 510 +i; 520 -i; 540 -i; 550 +i; 560 -i",
     "merge=align:region:i",
     "0: 110 +a; 120 +i; 130 -i; 150 -a; 1: 90 +i; 100 +i; 110 -i; 130 -i; 140 +i; 150 -i",
     "clock start=90 length=60"},
    {"clock resolution=1000; 0: 10 +a; 11 flush 12; 13 -a",
     "clock resolution=2500; 0: 26 +b; 27 -b", "merge",
     "0: 25 +a; 28 flush 30; 33 -a; 1: 26 +b; 27 -b", "clock resolution=2500 start=25 length=8"},
    {"clock resolution=1; 0: 9000000000000000000 +a; 9000000000000000002 -a",
     "clock resolution=10; 0: 5 +b; 6 -b", "merge", "0: 0 +a; 20 -a; 1: 0 +b; 1 -b",
     "clock resolution=10 start=0 length=20"},
};

TEST_EACH(traces_are_aligned, G_N_ELEMENTS(alignments))
{
    const char *view = merged(alignments[i].a, alignments[i].b, NULL, alignments[i].chain);

    assert_events(view, alignments[i].events);
    assert_definitions(view, "clock", alignments[i].clock);
}

TEST(a_clock_is_believed_through_a_trace_in_between)
{
    assert_events(merged("0: 10 +a; 20 -a", "0: 30 +b; 40 -b", "0: 15 +c; 35 -c", "merge"),
                  "0: 10 +a; 20 -a; 1: 30 +b; 40 -b; 2: 15 +c; 35 -c");
    assert_events(merged("0: 10 +a; 20 -a", "0: 30 +b; 40 -b", "0: 15 +c; 25 -c", "merge=c,b"),
                  "0: 10 +a; 20 -a; 1: 15 +c; 25 -c; 2: 10 +b; 20 -b");
}

TEST(the_report_says_how_each_was_aligned)
{
    const char *report =
        cat_view(make_trace("0: 10 +a; 20 -a"), format("b=%s", make_trace("0: 15 +a; 30 -a")),
                 format("c=%s", make_trace("0: 90 +a; 99 -a")), "merge/report/steps.txt");

    assert_contains(report, "b is aligned by clock (timestamps), and begins 5");
    assert_contains(report, "c is aligned by start");
}

TEST(equal_definitions_become_one)
{
    const char *view = merged("0: 1 metric m 5; 1 +x; 2 +y; 3 -y; 4 -x",
                              "region x file=other.c; process rank0 node=node1; node node0\n"
                              "0: 1 metric m 6; 1 +y; 2 +x; 3 -x; 4 -y",
                              NULL, "merge");
    g_autoptr(Trace) trace = trace_read(view);

    ck_assert_uint_eq(trace_count(trace, KIND_Region), 3);
    ck_assert_uint_eq(trace_count(trace, KIND_MetricClass), 1);
    ck_assert_uint_eq(trace_count(trace, KIND_SystemTreeNode), 3);
    ck_assert_uint_eq(trace_count(trace, KIND_LocationGroup), 2);
}

TEST(what_one_trace_defines_twice_stays_two)
{
    const char *twice = "attribute p name=n; attribute q name=n; 0: 1 +a @p=1 @q=2; 2 -a";
    g_autoptr(Trace) trace = trace_read(merged(twice, twice, NULL, "merge"));
    const Record *enter = trace_location(trace, 1)->events->pdata[0];

    ck_assert_uint_eq(trace_count(trace, KIND_Attribute), 2);
    ck_assert_uint_ne(enter->attribute[0].id, enter->attribute[1].id);
}

TEST(markers_follow_their_trace)
{
    assert_definitions(merged("marker 12 note text=one; 0: 10 +a; 50 -a",
                              "clock resolution=500000000\n"
                              "marker 902 duration=3 note scope=location of=0; 0: 900 +a; 910 -a",
                              NULL, "merge"),
                       "marker",
                       "marker 12 note text=one; marker 14 duration=6 note scope=location of=1");
}

static uint64_t first_peer(const Trace *trace, uint64_t id)
{
    const Location *location = trace_location(trace, id);
    const Record *send = location->events->pdata[0];
    return trace_peer(trace, location, record_get(send, "comm"), record_get(send, "peer"));
}

static const char *const jobs[] = {
    "0: 1 send 2; 1:; 2: 2 recv 0",
    "comm c 2,0; 0: 1 send 0 comm=c; 1:; 2: 2 recv 1 comm=c",
    "group g flags=1 members=0,2; comm c g; 0: 1 send 2 comm=c; 1:; 2: 2 recv 0 comm=c",
    "intercomm c 0 1,2; 0: 1 send 1 comm=c; 1:; 2: 2 recv 0 comm=c",
};

TEST_EACH(each_job_keeps_its_peers, G_N_ELEMENTS(jobs))
{
    const char *view = merged(jobs[i], "without mpi; 0: +a; -; 0.1: +a; -", jobs[i], "merge");
    g_autoptr(Trace) trace = trace_read(view);

    assert_whole(view);
    ck_assert_uint_eq(trace_location(trace, UINT64_C(1) << 32 | 3)->events->len, 2);
    ck_assert_uint_eq(first_peer(trace, 0), location_process(trace_location(trace, 2)));
    ck_assert_uint_eq(first_peer(trace, 4), location_process(trace_location(trace, 6)));
}

TEST(a_claim_of_completeness_must_hold_for_all)
{
    assert_contains(
        definitions_of(merged("property OTF2::MPI_COMMUNICATION_COMPLETE true; 0: +a; -",
                              "property OTF2::MPI_COMMUNICATION_COMPLETE false; 0: +a; -", NULL,
                              "merge"),
                       "property"),
        "COMPLETE false");
}

/* Events of two traces mean the same: kinds, times, numbers, and the names of what they refer to.
 */
static void assert_carried(const char *source, const char *view, unsigned first_rank)
{
    g_autoptr(Trace) before = trace_read(source);
    g_autoptr(Trace) after = trace_read(view);

    for (unsigned l = 0; l < before->locations->len; l++) {
        const Location *old = before->locations->pdata[l];
        const Location *new = trace_location(after, old->id + first_rank);

        ck_assert_uint_eq(new->events->len, old->events->len);
        for (unsigned e = 0; e < old->events->len; e++) {
            g_autoptr(GString) expected = g_string_new(NULL);
            g_autoptr(GString) actual = g_string_new(NULL);

            record_print(expected, before, old->events->pdata[e]);
            record_print(actual, after, new->events->pdata[e]);
            assert_text(actual->str, expected->str);
        }
    }
}

TEST(every_kind_is_carried)
{
    const char *source = make_trace(everything(false));
    const char *other = make_trace("clock resolution=1000; without mpi; io_paradigm MPI-IO\n"
                                   "region z; attribute k; parameter j; member y; file f\n"
                                   "location 0 type=metric");
    const char *view = export_view(other, source, "merge=align:clock");

    assert_well_formed(view);
    assert_carried(source, view, 0);
    view = export_view(source, source, "merge");
    assert_well_formed(view);
    g_autoptr(Trace) once = trace_read(source);
    g_autoptr(Trace) twice = trace_read(view);
    ck_assert_uint_eq(trace_count(twice, KIND_COUNT), 2 * trace_count(once, KIND_COUNT));
    ck_assert_uint_eq(trace_count(twice, KIND_Marker), 2 * trace_count(once, KIND_Marker));
    ck_assert_uint_eq(trace_count(twice, KIND_IoParadigm), 1);
    ck_assert_uint_eq(trace_count(twice, KIND_IoHandle), 4);
}

TEST_EACH(ranks_takes_a_merged_trace_apart_again, 6)
{
    Shape first = random_shape((unsigned)i), second = random_shape((unsigned)i + 100);
    first.offsets = second.offsets = false;
    const char *a = random_trace(first), *b = random_trace(second);

    assert_whole(export_view(a, b, "merge"));
    assert_text(events_of(export_view(a, b, format("merge/ranks=0-%u", first.ranks - 1))),
                events_of(a));
    assert_text(events_of(export_view(a, b, format("merge=align:clock/ranks=%u-", first.ranks))),
                events_of(b));
}

TEST_EACH(other_steps_work_before_and_after, 24)
{
    const char *const *steps =
        WORDS("nompi", "drop=f{0-7}", "time={0-40}%..{60-100}%", "ranks=not:1", "threads=0",
              "dropevents=metric", "sync", "repair", "scale=1.5", "align=*", "anonymize",
              "merge=shift:{0-50}%", "depth={1-4}");
    const char *a = random_trace(random_shape((unsigned)i + 20));
    const char *b = random_trace(random_shape((unsigned)i + 40));
    const char *chain = format("%s/merge/%s", random_chain((unsigned)i, steps, 2),
                               random_chain((unsigned)i + 50, steps, 2));

    test_note("%s", chain);
    const char *view = export_view(a, b, chain);
    assert_well_formed(view);
    assert_whole(view);
}

TEST(repair_reaches_an_added_trace)
{
    const char *whole = make_trace("0: 10 +a; 20 -a");
    const char *cut = make_trace("0: 10 +b; 15 +c; 20 -c; 1: 10 +d; 20 -d");

    ck_assert_int_eq(remove(archive_file(cut, 1, "evt")), 0);
    assert_fails(froomfs("export", whole, cut, "merge", "out"), 1, "1.evt", "repair");
    assert_events(export_view(whole, cut, "merge/repair"),
                  "0: 10 +a; 20 -a; 1: 10 +b; 15 +c; 20 -c; 20 -b; 2:");
}

static size_t event_count(const char *anchor)
{
    g_autoptr(Trace) trace = trace_read(anchor);
    return trace_count(trace, KIND_COUNT);
}

/* Real archives are compared by libotf2's reading, which the largest would make too slow. */
static bool is_small(const char *anchor)
{
    size_t size = 0;
    for (const char *const *file = list_files(folder_of(anchor)); *file; file++)
        size += file_size(format("%s/%s", folder_of(anchor), *file));
    return size < 1000000;
}

TEST_EACH(real_archives_merge, corpus_count())
{
    const char *a = corpus_anchor(i), *b = corpus_anchor((i + 7) % corpus_count());
    const char *view = export_view(a, b, "merge");

    assert_succeeds(run("otf2-print", "-Werror", "-G", view));
    if (is_small(a) && is_small(b)) {
        assert_well_formed(view);
        ck_assert_uint_eq(event_count(view), event_count(a) + event_count(b));
    }
}

TEST(wrong_inputs_are_refused)
{
    const char *a = make_trace("0: +a; -"), *b = format("b=%s", make_trace("0: +b; -"));
    const char *table = write_file("power.csv", "time,w\n0,1\n");

    assert_fails(froomfs("export", a, b, table, "merge=x", "out"), 2, "\"x\"", "b, power.csv");
    assert_fails(froomfs("export", a, b, format("merge=..%%2F%s", "b"), "out"), 2, "no input");
    assert_fails(froomfs("export", a, table, "merge", "out"), 2, "no input is a trace");
    assert_fails(froomfs("export", a, table, "merge=power", "out"), 2, "metrics=power");
    assert_fails(froomfs("export", a, b, "merge=align:end", "out"), 2, "clock, start or region");
    assert_fails(froomfs("export", a, b, "merge=align:region:a", "out"), 1, "ends in b");
    ck_assert(!file_exists("out"));
}

MOUNT_TEST(a_mount_reads_no_events_for_the_anchor)
{
    Shape shape = {.seed = 1, .ranks = 2, .actions = 3000};
    const char *a = random_trace(shape), *b = random_trace(shape), *mount = mount_trace(a, b);
    uint64_t before = mount_status(mount, "source_bytes_read");

    assert_succeeds(run("ls", "-l", format("%s/view/merge", mount)));
    read_file(format("%s/view/merge/traces.otf2", mount));
    ck_assert_uint_eq(mount_status(mount, "source_bytes_read"), before);
    assert_same_files(format("%s/view/merge", mount), export_folder(a, b, "merge"));
}
