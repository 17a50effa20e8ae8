/* Nothing that a step does not name changes: every kind of record, in every encoding. */
#include "everything.h"

#include "../support/report.h"
#include "../support/support.h"

static const char *assert_comes_through(const char *source, const char *chain)
{
    const char *anchor = export_view(source, chain);
    g_autoptr(Trace) expected = trace_read(source);
    g_autoptr(Trace) view = trace_read(anchor);

    assert_same_events(view, expected);
    assert_keeps_definitions(view, expected);
    return anchor;
}

TEST(the_archive_of_everything_lacks_no_kind)
{
    g_autoptr(Trace) trace = trace_read(make_trace(everything(false)));

    ck_assert_int_eq(EVENT_KIND_COUNT, 79);
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        require(trace_count(trace, kind) > 0 || kind == KIND_ClockOffset, "no %s",
                layout_of(kind)->word);
}

TEST_EACH(every_kind_comes_through, 2)
{
    const char *source = make_trace(everything(i));

    assert_well_formed(assert_comes_through(source, "source"));
    assert_comes_through(source, "drop=future");
    assert_comes_through(export_view(source, "source"), "source");
}

TEST(the_anchor_and_the_clock_come_through)
{
    const char *view = export_view(make_trace(everything(false)), "source");

    assert_matches(definitions_of(view, "archive"), "creator=.*maker.* machine=box .*all of it");
    assert_definitions(view, "clock",
                       "clock resolution=2500000000 start=10 length=39 date=1700000000123456789");
}

TEST_EACH(every_step_copes_with_every_kind, 2)
{
    const char *source = make_trace(everything(i));

    for (const char *const *chain =
             WORDS("nompi", "mpionly", "noomp", "time=30%..60%", "ranks=1", "ranks=0", "threads=1",
                   "locations=thread1.0", "dropevents=attributes,metric");
         *chain; chain++) {
        test_note("%s", *chain);
        assert_well_formed(export_view(source, *chain));
    }
    export_folder(source, "source/report");
}

TEST_EACH(big_endian_files_read_like_any_other, 2)
{
    Shape shape = {.ranks = 2, .actions = 20000, .metrics = true, .mapped = true, .offsets = true};
    const char *source = i ? random_trace(shape) : make_trace(everything(true));
    g_autoptr(Trace) little = trace_read(source);
    const char *expected = export_folder(source, "time=20%..");

    make_big_endian(source, 0);
    make_big_endian(source, 1);
    g_autoptr(Trace) big = trace_read(source);
    assert_same_events(big, little);
    assert_comes_through(source, "source");
    assert_same_files(format("%s/traces", export_folder(source, "time=20%..")),
                      format("%s/traces", expected));
}

TEST(clock_offsets_are_applied)
{
    /* A tenth of a tick is gained per tick up to 2000, and a fifth lost after it. */
    assert_view("offset 0 1000 50; offset 0 2000 150; offset 0 3000 -50\n"
                "0: 500 +a; 1000 +b; 1014 -b; 1016 flush 2500; 2000 +c; 2500 -c; 4000 -a",
                "source",
                "0: 500 +a; 1050 +b; 1065 -b; 1068 flush 2550; 2150 +c; 2550 -c; 3750 -a");
    assert_view("offset 0 1000 45000000000000001; offset 0 2000 45000000000000011\n"
                "0: 1100 +a; 1900 -a",
                "source", "0: 45000000000001102 +a; 45000000000001910 -a");
}

/* With up to five offsets, of a clock that drifts at every event, or only now and then. */
TEST_EACH(corrected_times_are_those_of_libotf2, 18)
{
    const int drift = (const int[]){500, 20, 3}[i / 6];
    g_autoptr(GRand) dice = g_rand_new_with_seed(i);
    g_autoptr(GString) text = g_string_new("0:");

    for (int offset = 0; offset < i % 6; offset++)
        g_string_append_printf(text, "\noffset 0 %d %d", 3000 + 2000 * offset,
                               g_rand_int_range(dice, -drift, drift));
    for (int time = 2000; time < 15000; time += 2)
        g_string_append_printf(text, "\n%d +a; -", time);
    assert_comes_through(make_trace(text->str), "source");
}

/* More of each than the decoder remembers, with ids of every size. */
TEST(many_sparse_ids_come_through)
{
    enum { IDS = 100 };
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new("");

    for (unsigned n = 0; n < IDS; n++) {
        unsigned id = 10 + n + (n % 5 ? 1U << (8 * (n % 5) - 1) : 0);

        g_string_append_printf(text, "region f%u id=%u; comm c%u id=%u 0; attribute x%u id=%u\n", n,
                               id, n, id, n, id);
    }
    g_string_append(text, "0:");
    for (int turn = 0; turn < 3000; turn++) {
        int n = g_rand_int_range(dice, 0, IDS), other = g_rand_int_range(dice, 0, IDS);

        g_string_append_printf(text, "\n+f%d; +f%d @x%d=7; %d send 0 comm=c%d @x%d=%d; -; -", n,
                               other, n, 100 * (turn + 1), other, n, turn);
    }
    assert_comes_through(make_trace(text->str), "source");
}

TEST_EACH(chunks_of_any_size_are_read, 3)
{
    static const unsigned sizes[] = {262144, 300001, 16777216};
    const char *trace = random_notation((Shape){.ranks = 1, .actions = 30000, .attributes = true});

    assert_comes_through(make_trace(format("archive chunk=%u; %s", sizes[i], trace)), "source");
}

TEST(a_record_past_the_limit_is_refused)
{
    g_autoptr(GString) text =
        g_string_new("archive chunk=1048576; 0: 1 program_begin a arguments=b");

    for (int argument = 0; argument < 150000; argument++)
        g_string_append(text, ",b");
    assert_fails(froomfs("export", make_trace(text->str), "source", "view"), 1, "256 KiB");
}

TEST(events_at_time_0_are_readable)
{
    static const char events[] = "0: 0 +a; 0 +b @x=1; 0 -b; 1 -a";

    assert_view(events, "source", events);
}

/* Replaces the first `count` bytes that equal `old` in the event file of location 0. */
static void splice(const char *anchor, const char *old, size_t count, const char *new, size_t size)
{
    const char *path = archive_file(anchor, 0, "evt");
    size_t total;
    const char *bytes = read_bytes(path, &total);
    const char *found = memmem(bytes, total, old, count);
    g_autoptr(GString) text = g_string_new_len(bytes, (gssize)total);

    ck_assert_ptr_ne(found, NULL);
    g_string_erase(text, found - bytes, (gssize)count);
    g_string_insert_len(text, found - bytes, new, (gssize)size);
    write_bytes(path, text->str, text->len);
}

#define SPLICE(anchor, old, new) splice(anchor, old, sizeof(old) - 1, new, sizeof(new) - 1)

/* The fork is the bytes 35 03 03 01 07: kind, length, paradigm and a compressed 7. */
static const char forked[] = "0: 10 +a; 20 fork 7; 30 join; 40 -a";
#define FORK "\x35\x03\x03\x01\x07"

TEST(what_readers_tolerate_is_tolerated)
{
    const char *source = make_trace(forked);

    /* Fields from a later version, two timestamps in a row, and bytes after the end. */
    SPLICE(source, FORK, "\x05\x14\0\0\0\0\0\0\0\x35\x05\x03\x01\x07\x01\x09");
    assert_succeeds(run_shell("echo >>'%s'", archive_file(source, 0, "evt")));
    assert_view(source, "source", forked);
}

static const struct {
    const char *bytes;
    size_t size;
} unknown_records[] = {
    {"\xc8\x03\x03\x01\x07", 5},
    {"\x59\x00", 2},                                  /* the next kind to be given out; empty */
    {"\xff\xff\x02\0\0\0\0\0\0\0\x0c\x0d", 12},       /* a long length */
    {"\x06\x05\x01\x01\x00\x01\x07\xc8\x01\x02", 10}, /* with an attribute */
};

TEST_EACH(an_unknown_kind_of_record_is_skipped_and_counted, G_N_ELEMENTS(unknown_records))
{
    const char *source = make_trace("0: 10 +a; 20 fork 7; 30 +b; 35 -b; 40 -a");

    splice(source, FORK, strlen(FORK), unknown_records[i].bytes, unknown_records[i].size);
    assert_contains(assert_succeeds(run("otf2-print", source)), "UNKNOWN");
    for (const char *const *chain = WORDS("source", "repair", "time=0%..100%"); *chain; chain++)
        assert_view(source, *chain, "0: 10 +a; 30 +b; 35 -b; 40 -a");
    assert_fails(froomfs("export", source, "source", "out"), 0, "warning", "unknown kind");
    assert_text(report_rows(read_report(source, "source/report/check"), "faults", "fault count"),
                "records of unknown kind, skipped 1\n");
    assert_contains(report_sentences(read_report(source, "source/report/profile"), "warnings"),
                    "unknown kind");
    assert_contains(cat_view(source, "source/report/steps.txt"), "unknown kind: 1 skipped");
    assert_contains(cat_view(source, "repair/README"), "skipped 1 record of unknown kind");
}

TEST(an_unknown_kind_whose_length_hides_records_is_damage)
{
    const char *source = make_trace(forked);

    /* The length takes in the next timestamp and the join. */
    SPLICE(source, FORK, "\xc8\x0f\x03\x01\x07");
    assert_fails(froomfs("export", source, "source", "view"), 1, "0.evt", "malformed");
}

TEST(the_readme_warns_of_a_later_otf2)
{
    enum { MAJOR_AT = 9, MINOR_AT };
    const char *source = make_trace(forked);
    size_t size;
    char *anchor = (char *)read_bytes(source, &size);

    for (char minor = 1; minor <= 2; minor++) {
        anchor[MAJOR_AT] = 3;
        anchor[MINOR_AT] = minor;
        write_bytes(source, anchor, size);
        const char *readme = cat_view(source, "nompi/README");
        ck_assert_int_eq(strstr(readme, "Warning: written by OTF2 3.") != NULL, minor == 2);
        assert_view(source, "source", forked);
    }
}
