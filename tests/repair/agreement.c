/* repair changes an event exactly when check reports a fault that repair mends. */
#include "../support/support.h"

/* Equal for archives with the same events, whatever the ids of their locations. */
static guint digest_events(const char *anchor)
{
    g_autoptr(Trace) trace = trace_read(anchor);
    g_autoptr(GString) text = g_string_new(NULL);
    /* The label of a metric instance has the id of its recorder. */
    g_autoptr(GRegex) recorder = g_regex_new("@[0-9.]+", G_REGEX_RAW, 0, NULL);
    guint digest = 0;

    for (unsigned l = 0; l < trace->locations->len; l++) {
        const GPtrArray *events = ((Location *)trace->locations->pdata[l])->events;

        g_string_truncate(text, 0);
        for (unsigned e = 0; e < events->len; e++)
            record_print(text, trace, events->pdata[e]);
        g_autofree char *bare = g_regex_replace_literal(recorder, text->str, -1, 0, "", 0, NULL);
        digest += g_str_hash(bare);
    }
    return digest;
}

static bool reports_broken_events(const char *source, const char *chain)
{
    return g_regex_match_simple("^(?!undefined references in definitions).*,repair\\r?$",
                                cat_view(source, format("%s/report/csv/check-faults.csv", chain)),
                                G_REGEX_MULTILINE, 0);
}

/* Gives whether it is broken. */
static bool assert_agreement(const char *source)
{
    const char *repaired = export_view(source, "repair");
    bool changes = digest_events(export_view(source, "source")) != digest_events(repaired);

    require(changes == reports_broken_events(source, "source"), "repair %s, and check says: %s",
            changes ? "changes events" : "changes nothing",
            cat_view(source, "source/report/check.txt"));
    require(!reports_broken_events(repaired, "source"), "after repair: %s",
            cat_view(repaired, "source/report/check.txt"));
    return changes;
}

/* One record at a time, so that no fault hides behind another. Some losses are no fault. */
TEST_EACH(after_the_loss_of_any_kind_of_record, 3)
{
    const char *whole = random_trace((Shape){(unsigned)i, 3, 2, 120, .metrics = i == 1});
    g_autoptr(GRand) random = g_rand_new_with_seed((unsigned)i);
    bool is_tried[KIND_COUNT] = {0};
    unsigned outcomes[2] = {0};

    ck_assert(!assert_agreement(whole));
    g_autoptr(Trace) trace = trace_read(whole);
    for (int attempt = 0; attempt < 5000; attempt++) {
        Location *location =
            trace->locations->pdata[g_rand_int_range(random, 0, (int)trace->locations->len)];
        if (!location->events->len)
            continue;
        unsigned index = (unsigned)g_rand_int_range(random, 0, (int)location->events->len);
        Kind kind = ((Record *)location->events->pdata[index])->kind;
        if (is_tried[kind])
            continue;
        is_tried[kind] = true;
        g_autoptr(Trace) damaged = trace_read(whole);
        g_ptr_array_remove_index(trace_location(damaged, location->id)->events, index);
        test_note("seed %d, without a %s", i, layout_of(kind)->word);
        outcomes[assert_agreement(trace_write(damaged, format("lost%d", kind)))]++;
    }
    ck_assert_uint_gt(outcomes[false], 0);
    ck_assert_uint_gt(outcomes[true], 10);
}

TEST_EACH(on_a_real_archive, corpus_count())
{
    assert_agreement(corpus_anchor(i));
}

static void assert_two_passes(const char *source, const char *finding)
{
    const char *top = mount_trace(source);
    uint64_t size =
        file_size(archive_file(source, 0, "evt")) + file_size(archive_file(source, 1, "evt"));

    assert_contains(read_file(format("%s/view/source/report/check.txt", top)), finding);
    ck_assert_uint_lt(mount_status(top, "source_bytes_read"), size * 3 / 2);
    assert_succeeds(run("cp", "-r", format("%s/view/source/report", top), "all"));
    ck_assert_uint_lt(mount_status(top, "source_bytes_read"), size * 5 / 2);
}

MOUNT_TEST(check_of_a_sound_trace_needs_only_the_shared_pass)
{
    assert_two_passes(random_trace((Shape){1, 2, 1, .actions = 60000}), "Nothing is broken");
}

MOUNT_TEST(so_does_that_of_one_that_has_lost_records)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int rank = 0; rank < 2; rank++) {
        const char *const *records =
            WORDS("+a", "+b", rank ? "recv 0" : "send 1", "-b", "fork 2", "join", "-a");
        for (int k = 0; k < 70000; k++)
            if (g_rand_int_range(random, 0, 100))
                g_string_append_printf(text, "%d: %d %s\n", rank, 10 + k + rank, records[k % 7]);
    }
    assert_two_passes(make_trace(text->str), "would remove");
}
